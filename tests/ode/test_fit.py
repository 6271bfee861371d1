import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares

from regulyn import ode

models = pytest.mark.parametrize("model", ["linear", "sigmoid"])


@models
@pytest.mark.parametrize("k", [1, 3])
def test_recovers_the_parameters(isa, truth, model, k):
    data = truth.courses(model, k, times=np.linspace(0, 10, 201), noise=0)
    fit = ode.fit(*data, model)
    assert fit.converged
    assert_allclose(fit.params, truth.params(model, k), atol=0.01)


@models
@pytest.mark.parametrize("mode", ["trajectory", "step"])
def test_reaches_the_minimum_that_scipy_finds_from_the_truth(isa, truth, model, mode):
    data = truth.courses(model, 2)
    peer = least_squares(truth.errors, truth.params(model, 2), args=(*data, model, mode))
    fit = ode.fit(*data, model, mode)
    assert fit.sse == pytest.approx(2 * peer.cost, rel=1e-7)
    sse, gradient, hessian = ode.objective(fit.params, *data, model, mode)
    assert sse == pytest.approx(fit.sse, rel=1e-10)
    assert np.abs(gradient).max() < 1e-6
    assert np.linalg.eigvalsh(hessian).min() > 0


@models
def test_pruning_finds_the_minima_of_the_full_search(truth, model):
    excess = []
    for seed in range(10):
        times, target, regulators = truth.courses("sigmoid", 3, n_series=20, noise=0.1, seed=seed)
        pruned, full = (
            ode.fit(times, target, regulators[..., seed % 3], model, prune=prune).sse
            for prune in (True, False)
        )
        excess.append(pruned / full - 1)
    assert np.median(excess) < 1e-6
    assert max(excess) < 0.005


def test_a_crowd_of_fast_decays_does_not_displace_a_better_slow_one(public_data):
    frame = pd.read_table(public_data / "dream3/Size10/InSilicoSize10-Yeast3-trajectories.tsv")
    levels = frame[["G4", "G7", "G10", "G5", "G1"]].to_numpy().reshape(4, 21, 5)
    problem = frame["Time"].to_numpy()[:21], levels[..., 0], levels[..., 1:], "linear"
    assert ode.fit(*problem).sse == pytest.approx(ode.fit(*problem, prune=False).sse)


@pytest.mark.parametrize("mode", ["trajectory", "step"])
@pytest.mark.parametrize("seed", range(4))
def test_no_switch_fits_noise_better(isa, truth, mode, seed):
    """Every threshold is a local minimum. One start cannot find the best by luck."""
    rng = np.random.default_rng(seed)
    times, levels = np.arange(8.0), rng.normal(size=(10, 8, 1))
    target = np.exp(-0.3 * times) * rng.uniform(5, 10, (10, 1)) + rng.normal(size=(10, 8))
    target[0, 3] = np.nan
    fit = ode.fit(times, target, levels, mode=mode, restarts=1)

    def least_error(threshold, slope):
        data = times, target, levels, "sigmoid", mode
        idle, on = (
            truth.errors([-slope * threshold, slope, r, fit.params[-1]], *data) for r in (0, 1)
        )
        return idle @ idle - (idle @ (on - idle)) ** 2 / np.sum((on - idle) ** 2)

    ordered = np.sort(levels, axis=None)
    middles = (ordered[1:] + ordered[:-1]) / 2
    assert fit.sse < 1.01 * min(least_error(at, slope) for at in middles for slope in (-1e9, 1e9))


@models
@pytest.mark.parametrize(("time", "level", "shift"), [(3600, 1e6, 1e3), (1e-9, 1e-40, 0)])
def test_units_do_not_matter(truth, model, time, level, shift):
    times, target, regulators = truth.courses(model, 2)
    plain = ode.fit(times, target, regulators, model)
    scaled = ode.fit(times * time, target * level, (regulators + shift) * level, model)
    assert scaled.sse / level**2 == pytest.approx(plain.sse, rel=1e-7)
    assert scaled.params[-1] * time == pytest.approx(plain.params[-1], rel=1e-4)


@models
def test_decay_stays_in_the_stable_range_when_the_target_explodes(truth, model):
    times, _, regulators = truth.courses(model, 1)
    target = np.outer([1, -1, 2, -2], np.exp(0.2 * times))
    fit = ode.fit(times, target, regulators, model)
    assert 0 < fit.params[-1] * (times[1] - times[0]) < 2
    assert fit.converged


@models
@pytest.mark.parametrize("seed", range(4))
def test_a_tie_goes_to_the_decay_that_is_integrated_accurately(truth, model, seed):
    fit = ode.fit(*truth.courses(model, 0, seed=seed), model, random_state=seed)
    assert fit.params[-1] == pytest.approx(0.4, abs=0.03)


@models
def test_idle_and_duplicate_regulators_change_nothing(isa, truth, model):
    times, target, regulators = truth.courses(model, 1)
    padded = np.dstack([regulators, regulators, np.full_like(regulators, 0.1)])
    expected = ode.fit(times, target, regulators, model).sse
    assert ode.fit(times, target, padded, model).sse == pytest.approx(expected, rel=1e-6)


def test_threads_change_nothing(isa, truth):
    data = truth.courses("sigmoid", 2)
    one, three = (ode.fit(*data, restarts=750, random_state=5, n_jobs=n) for n in (1, 3))
    assert_array_equal(one.params, three.params)
    assert one.sse <= ode.fit(*data, random_state=5).sse


def test_progress_is_reported_and_can_stop_the_search(truth):
    data = truth.courses("sigmoid", 1)
    seen = []

    def stop(_name, done, total):
        seen.append((done, total))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ode.fit(*data, restarts=10_000_000, n_jobs=2, progress=stop)
    [(done, total)] = seen
    assert done < total == 10_000_000
