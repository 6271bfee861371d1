"""Many targets on one design, and threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from regulyn.linear_model import ElasticNet, ElasticNetCV


def data(n, p, n_targets):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + 100
    y = x[:, :4] @ rng.normal(size=(4, n_targets)) + rng.normal(size=(n, n_targets))
    return x, y, rng.uniform(0.5, 2, n), rng.uniform(0.5, 2, (n_targets, p))


@pytest.mark.parametrize("shape", [(30, 300), (140, 200)], ids=["own Gram", "shared Gram"])
def test_each_column_is_fitted_as_if_alone(isa, shape):
    x, y, weights, factors = data(*shape, 4)
    factors[1, 0], factors[2, 1] = 0, np.inf
    options = {"l1_ratio": [0.3, 1], "alphas": 12, "eps": 0.01, "cv": 3, "tol": 1e-12}
    together = ElasticNetCV(penalty_factor=factors, **options).fit(x, y, weights)
    for target in range(4):
        alone = ElasticNetCV(penalty_factor=factors[target], **options).fit(
            x, y[:, target], weights
        )
        for name in ("alpha_", "l1_ratio_", "alphas_", "mse_path_", "coef_", "intercept_"):
            value, expected = getattr(together, name)[target], getattr(alone, name)
            np.testing.assert_allclose(value, expected, rtol=1e-5, atol=1e-6, err_msg=name)
    assert together.predict(x).shape == y.shape


@pytest.mark.parametrize("n_targets", [1, 5])
def test_threads_change_no_bit(n_targets):
    x, y, weights, factors = data(60, 250, n_targets)

    def fit(n_jobs):
        return ElasticNetCV(alphas=20, penalty_factor=factors, n_jobs=n_jobs).fit(x, y, weights)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(fit, [1, 2, 3, 7])
    for other in others:
        np.testing.assert_array_equal(other.mse_path_, first.mse_path_)
        np.testing.assert_array_equal(other.coef_, first.coef_)


@pytest.mark.parametrize("outlier", [1, 1e4])
def test_folds_of_a_large_design_match_fits_of_their_own_rows(outlier):
    rng = np.random.default_rng(0)
    x, weights = 5 + rng.normal(size=(45, 100_000)), rng.uniform(0.1, 2, 45)
    y = x[:, :3].sum(axis=1)
    x[0] *= outlier
    train, test, alphas = np.r_[10:45, 20:25], np.arange(1, 10), [1, 0.5, 0.1]
    model = ElasticNetCV(alphas=alphas, cv=[(train, test)], tol=1e-8).fit(x, y, weights)
    for alpha, error in zip(alphas, model.mse_path_, strict=True):
        alone = ElasticNet(alpha, tol=1e-8).fit(x[train], y[train], weights[train])
        squares = (alone.predict(x[test]) - y[test]) ** 2
        assert error == pytest.approx(np.average(squares, weights=weights[test]), rel=1e-4)
