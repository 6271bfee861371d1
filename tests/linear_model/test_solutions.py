"""The solver against independent optimisers and the conditions for a minimum."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning

from regulyn.linear_model import ElasticNet, Lasso, enet_path

pytestmark = pytest.mark.filterwarnings("error")


def problem(n, p, seed=0, shared=1.0):
    rng = np.random.default_rng(seed)
    x = shared * rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) + rng.normal(size=(n, p))
    y = x[:, :5] @ rng.normal(size=min(p, 5)) + rng.normal(size=n)
    return x, y, rng.uniform(0.2, 2, n), rng.uniform(0.2, 2, p)


def objective(x, y, coef, alpha, l1_ratio, weights, factors):
    penalty = factors @ (l1_ratio * np.abs(coef) + (1 - l1_ratio) * coef**2 / 2)
    return np.average((y - x @ coef) ** 2, weights=weights) / 2 + alpha * penalty


def violation(x, y, coef, alpha, l1_ratio, weights, factors, positive=False):
    """The largest breach of the optimality conditions, as a correlation."""
    allowed = np.isfinite(factors)
    assert not coef[~allowed].any()
    x, coef, factors = x[:, allowed], coef[allowed], factors[allowed]
    weights = weights / weights.sum()
    slope = x.T @ (weights * (y - x @ coef)) - alpha * (1 - l1_ratio) * factors * coef
    l1 = alpha * l1_ratio * factors
    at_zero = np.maximum((slope if positive else np.abs(slope)) - l1, 0)
    breach = np.where(coef == 0, at_zero, np.abs(slope - l1 * np.sign(coef)))
    return (breach / (np.sqrt((weights @ x**2) * (weights @ y**2)) + 1e-300)).max(initial=0)


def centred(values, weights):
    return values - np.average(values, axis=0, weights=weights)


@pytest.mark.parametrize("l1_ratio", [0, 0.3, 1])
@pytest.mark.parametrize("positive", [False, True])
def test_matches_a_bounded_quasi_newton_optimiser(isa, l1_ratio, positive):
    x, y, weights, factors = problem(40, 12)
    factors[2] = 0
    share = weights / weights.sum()

    def split_objective(z):  # coef = plus - minus, both at least 0; then the intercept
        coef = z[:12] - z[12:24]
        residual = y - x @ coef - z[24]
        smooth = 0.1 * (1 - l1_ratio) * factors * coef - x.T @ (share * residual)
        l1 = 0.1 * l1_ratio * factors
        value = share @ residual**2 / 2 + l1 @ (z[:12] + z[12:24])
        value += 0.05 * (1 - l1_ratio) * factors @ coef**2
        return value, np.r_[l1 + smooth, l1 - smooth, -share @ residual]

    bounds = [(0, None)] * 12 + [(0, 0 if positive else None)] * 12 + [(None, None)]
    options = {"ftol": 1e-16, "gtol": 1e-11, "maxiter": 5000}
    z = optimize.minimize(split_objective, np.zeros(25), jac=True, bounds=bounds, options=options).x
    model = ElasticNet(0.1, l1_ratio=l1_ratio, positive=positive, penalty_factor=factors, tol=1e-10)
    model.fit(x, y, sample_weight=weights)
    np.testing.assert_allclose(model.coef_, z[:12] - z[12:24], atol=1e-5)
    assert model.intercept_ == pytest.approx(z[24], abs=1e-5)


@pytest.mark.parametrize("shape", [(12, 3000), (90, 700), (400, 130)])
@pytest.mark.parametrize("l1_ratio", [0.02, 0.5, 1])
def test_default_path_is_within_its_gap_of_the_minimum(isa, shape, l1_ratio):
    x, y, weights, factors = problem(*shape)
    options = {"l1_ratio": l1_ratio, "sample_weight": weights, "penalty_factor": factors}
    alphas, coefs, gaps = enet_path(x, y, alphas=40, **options)
    exact = enet_path(x, y, alphas=alphas, tol=1e-12, **options)[1]
    assert not coefs[:, 0].any()
    assert coefs[:, 1].any()
    for alpha, coef, gap, best in zip(alphas, coefs.T, gaps, exact.T, strict=True):
        rest = (alpha, l1_ratio, weights, factors)
        assert violation(x, y, best, *rest) < 1e-6
        reached = objective(x, y, coef, *rest)
        assert reached - objective(x, y, best, *rest) <= gap + 1e-13
        assert gap <= 1.001e-6 * reached


@settings(max_examples=250)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([1, 2, 7, 30, 150]),
    p=st.sampled_from([1, 3, 49, 97, 400]),
    l1_ratio=st.sampled_from([0, 1e-3, 0.5, 0.999, 1]),
    alpha=st.sampled_from([1e-4, 1e-2, 1]),
    quirks=st.sets(
        st.sampled_from(
            ["duplicate", "constant", "scales", "means", "free", "excluded", "unweighted", "zeros"]
        )
    ),
    container=st.sampled_from([np.ascontiguousarray, np.asfortranarray, sparse.csr_array]),
    positive=st.booleans(),
)
def test_awkward_data_meets_the_optimality_conditions(
    seed, n, p, l1_ratio, alpha, quirks, container, positive
):
    x, y, weights, factors = problem(n, p, seed)
    rng = np.random.default_rng(seed)
    if "zeros" in quirks:
        x *= rng.random(x.shape) < 0.2
    if "duplicate" in quirks:
        x[:, p // 2 :] = x[:, : p - p // 2]
    if "scales" in quirks:
        x *= 10.0 ** rng.integers(-4, 4, p)
    if "free" in quirks:
        factors[::20] = 0
    if "excluded" in quirks:
        factors[1::3] = np.inf
    if "unweighted" in quirks:
        weights[1::4] = 0
    if "means" in quirks:
        x += 1e5 * x.std(axis=0)
    if "constant" in quirks:
        x[:, -1] = 0.1
    model = ElasticNet(
        alpha, l1_ratio=l1_ratio, positive=positive, penalty_factor=factors, tol=1e-8
    )
    model.fit(container(x), y, sample_weight=weights)
    residual = np.average(y - model.predict(x), weights=weights)
    assert residual == pytest.approx(0, abs=1e-6)
    assert not positive or model.coef_.min() >= 0
    x, y = centred(x - x[0], weights), centred(y - y[0], weights)
    assert violation(x, y, model.coef_, alpha, l1_ratio, weights, factors, positive) < 1e-4


@pytest.mark.parametrize(
    ("shape", "l1_ratio", "alpha"), [((60, 6000), 0.001, 0.5), ((1800, 1500), 0.9, 0.002)]
)
def test_active_sets_in_the_thousands(shape, l1_ratio, alpha):
    x, y, weights, factors = problem(*shape)
    options = {"l1_ratio": l1_ratio, "sample_weight": weights, "penalty_factor": factors}
    coef = enet_path(x, y, alphas=[alpha], tol=1e-9, **options)[1][:, 0]
    assert np.count_nonzero(coef) > 1000
    assert violation(x, y, coef, alpha, l1_ratio, weights, factors) < 1e-6


def test_ridge_and_least_squares_limits():
    x, y, _, _ = problem(30, 500)
    ridge = x.T @ np.linalg.solve(x @ x.T + 30 * 0.3 * np.eye(30), y)
    fitted = ElasticNet(0.3, l1_ratio=0, fit_intercept=False, tol=1e-12).fit(x, y)
    np.testing.assert_allclose(fitted.coef_, ridge, atol=1e-8)
    fitted = Lasso(0, fit_intercept=False).fit(x[:, :10], y)
    np.testing.assert_allclose(fitted.coef_, np.linalg.lstsq(x[:, :10], y, rcond=None)[0], 1e-6)


def test_weights_equal_repeated_rows():
    x, y, _, _ = problem(30, 200)
    repeats = np.arange(30) % 4
    weighted = ElasticNet(0.05, tol=1e-12).fit(x, y, sample_weight=repeats)
    repeated = ElasticNet(0.05, tol=1e-12).fit(x.repeat(repeats, axis=0), y.repeat(repeats))
    np.testing.assert_allclose(weighted.coef_, repeated.coef_, atol=1e-7)


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_units_far_outside_single_precision_change_nothing(scale):
    x, y, _, _ = problem(30, 300)
    expected = Lasso(0.05).fit(x, y).coef_
    np.testing.assert_allclose(Lasso(0.05 * scale).fit(x * scale, y).coef_ * scale, expected, 1e-6)
    np.testing.assert_allclose(Lasso(0.05 * scale).fit(x, y * scale).coef_ / scale, expected, 1e-6)


def test_constant_target_is_all_intercept():
    model = ElasticNet(1e-9).fit(problem(20, 200)[0], np.full(20, 0.1))
    assert not model.coef_.any()
    assert model.intercept_ == 0.1


def test_automatic_grid_starts_where_penalised_features_enter():
    x, y, weights, factors = problem(50, 120)
    factors[:2], factors[2] = 0, np.inf
    alphas = enet_path(x, y, penalty_factor=factors, sample_weight=weights)[0]
    around = alphas[0] * np.array([1.001, 0.99])
    coefs = enet_path(x, y, alphas=around, penalty_factor=factors, sample_weight=weights)[1]
    assert np.flatnonzero(coefs[:, 0]).tolist() == [0, 1]
    assert coefs[3:, 1].any()


def test_warm_start_reaches_the_cold_solution_and_stays_there():
    x, y, _, _ = problem(50, 400)
    model = ElasticNet(1.0, warm_start=True, tol=1e-10).fit(x, y)
    model.set_params(alpha=0.02).fit(x, y)
    np.testing.assert_allclose(model.coef_, ElasticNet(0.02, tol=1e-10).fit(x, y).coef_, atol=1e-5)
    assert model.fit(x, y).n_iter_ == 0


def test_too_few_iterations_warn_and_report_an_honest_gap():
    x, y, _, _ = problem(50, 900)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        _, rough, gaps, iterations = enet_path(x, y, alphas=[0.01], max_iter=1, return_n_iter=True)
    best = enet_path(x, y, alphas=[0.01])[1]
    values = [objective(x, y, coef[:, 0], 0.01, 0.5, None, np.ones(900)) for coef in (rough, best)]
    assert iterations == [1]
    assert 0 < values[0] - values[1] <= gaps[0]
