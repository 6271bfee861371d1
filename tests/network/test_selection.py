"""The selection kernel against enumeration of all models and a dense Gaussian likelihood."""

from itertools import product

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import expit, softmax

from regulyn import _native
from regulyn.network.joint.timing import relax


def problem(first, activity, level, precision, log_odds, interval=None):
    n = len(level)
    return _native.selection.Problem(
        first,
        activity,
        np.zeros(n) if interval is None else interval,
        np.zeros(n),
        level[None],
        np.full((1, n), precision),
        np.arange(len(activity))[None],
        np.array([log_odds]),
    )


def test_probabilities_match_the_enumeration_of_all_models(isa):
    rng, n, sd = np.random.default_rng(1), 60, 0.1
    activity = rng.uniform(0, 1, (6, n))
    activity[1] = 0.9 * activity[0] + 0.1 * activity[1]  # a rival that only sampling can weigh
    level = 0.25 * activity[0] - 0.11 * activity[2] + rng.normal(0, sd, n)
    log_odds = np.array([-1.0, -1, -1, -2, 0, -3])
    regression = problem((0, 0, n, n), activity, level, sd**-2, log_odds)
    evidence, coefficient, _, variance = regression.select_regulators(
        (0.5, 1, 10), [0.0], (1, 1, 1), 4000, 0, 0, None
    )[:, -1, 0]

    x, y = (activity.T - activity.mean(axis=1)) / sd, (level - level.mean()) / sd
    models = np.array(list(product((False, True), repeat=6)))
    log_posterior = []
    for model in models:
        covariance = np.eye(n) + 0.15 / variance[0] * x[:, model] @ x[:, model].T
        misfit = y @ np.linalg.solve(covariance, y) + 4
        likelihood = -np.linalg.slogdet(covariance)[1] / 2 - (n + 3) / 2 * np.log(misfit)
        log_posterior.append(likelihood + log_odds[model].sum())
    exact = softmax(log_posterior) @ models
    assert ((exact > 0.15) & (exact < 0.85)).sum() >= 2
    np.testing.assert_allclose(expit(evidence + log_odds), exact, atol=0.03)
    assert coefficient[0] > 0 > coefficient[2]


def test_series_errors_are_those_of_a_gaussian_process(isa):
    rng, noise, (decay, drift, start) = np.random.default_rng(0), 0.01, (0.4, 2.0, 9.0)
    times = np.array([0, 1, 2, 2.5, 4, 7, 8])
    interval, level = np.diff(times, prepend=0), rng.normal(size=7)
    regression = problem((0, 0, 0, 7), np.zeros((1, 7)), level, 1 / noise, [0.0], interval)
    errors = regression.prediction_errors((decay, drift, start), [0.0], None)[0, :, -1]

    apart, summed = np.abs(times[:, None] - times), times[:, None] + times
    hidden = drift * np.exp(-decay * apart) + (start - drift) * np.exp(-decay * summed)
    whitened = np.linalg.solve(np.linalg.cholesky(noise * (hidden + np.eye(7))), level)
    np.testing.assert_allclose(errors, whitened, rtol=1e-4, atol=1e-4)


def test_relax_solves_its_equation():
    times, inputs = np.array([0, 1, 1.5, 4]), np.array([0.2, 1, 0.4, 0.9])
    exact = solve_ivp(
        lambda t, x: 0.7 * (np.interp(t, times, inputs) - x), (0, 4), [0.2], t_eval=times, rtol=1e-9
    ).y[0]
    twice = relax(np.tile(inputs, 2)[None], np.tile(np.diff(times, prepend=0), 2), 0.7)
    np.testing.assert_allclose(twice[0], np.tile(exact, 2), atol=1e-4)
