"""Each method against an independent answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.stats import spearmanr
from sklearn.linear_model import ElasticNet, QuantileRegressor
from sklearn.neighbors import NearestNeighbors

import regulyn
from regulyn.expression import METHODS
from regulyn.expression.baselines import AbsoluteDeviations, rates
from regulyn.expression.gustafsson import ElasticNets
from regulyn.expression.study import Samples, Source, Study
from regulyn.expression.tuning import spearman_by_sample


def centred_parts(strains):
    """Training predictors and targets, new predictors, and the targets' means."""
    values = strains.whole.to_numpy().T
    means = values[:18].mean(axis=0)
    centred = values - means
    return centred[:18, 12:], centred[:18, :12], centred[18:, 12:], means[:12]


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("knn", "rlad")])
def test_hidden_values_are_recovered_nearly_to_the_noise(strains, method):
    prediction = regulyn.predict(strains.marked, method=method)
    assert prediction.values.index.equals(strains.truth.index)
    assert prediction.values.columns.equals(strains.truth.columns)
    assert strains.rmse(prediction.values) < 0.3 < strains.truth.to_numpy().std() / 4


def test_knn_is_the_mean_of_the_nearest_genes(strains):
    known, new = strains.whole.to_numpy()[:, :18], strains.whole.to_numpy()[12:, 18:]
    nearest = NearestNeighbors(n_neighbors=4).fit(known[12:]).kneighbors(known[:12])[1]
    prediction = regulyn.predict(strains.marked, method="knn", neighbours=4)
    np.testing.assert_allclose(prediction.values, new[nearest].mean(axis=1))


def test_least_l2_is_the_pseudo_inverse(strains):
    x, y, new, means = centred_parts(strains)
    prediction = regulyn.predict(strains.marked, method="least_l2")
    np.testing.assert_allclose(prediction.values.T, new @ np.linalg.pinv(x, 1e-10) @ y + means)


def test_least_l1_is_basis_pursuit(strains):
    x, y, new, means = centred_parts(strains)
    prediction = regulyn.predict(strains.marked, method="least_l1")
    for target in range(3):
        parts = linprog(np.ones(2 * x.shape[1]), A_eq=np.hstack([x, -x]), b_eq=y[:, target]).x
        expected = new @ np.subtract(*np.split(parts, 2)) + means[target]
        np.testing.assert_allclose(prediction.values.iloc[target], expected, atol=1e-3)


def test_absolute_deviations_reach_the_minimum_of_median_regression(strains):
    x, y, *_ = centred_parts(strains)
    ((features, coefs),) = AbsoluteDeviations().solve_centred(x, y[:, :1], lambda _: None)
    alphas = np.abs(np.sign(y[:, 0]) @ x).max() * np.geomspace(0.7, 0.01, 8)
    for alpha, coef in zip(alphas, coefs.T, strict=True):
        peer = QuantileRegressor(alpha=alpha / 36, fit_intercept=False).fit(x, y[:, 0]).coef_
        least = np.abs(y[:, 0] - x @ peer).sum() + alpha * np.abs(peer).sum()
        reached = np.abs(y[:, 0] - x[:, features] @ coef).sum() + alpha * np.abs(coef).sum()
        assert reached == pytest.approx(least, rel=1e-6)


def test_rlad_predicts(strains):
    prediction = regulyn.predict(strains.marked.iloc[9:], method="rlad")
    assert (prediction.values - strains.truth).stack().abs().mean() < 0.4


def test_rates_are_central_differences_within_each_series():
    times = np.array([0.0, 1, 3, 0, 2])
    samples = Samples((times**2)[:, None], np.array([0, 0, 0, 1, 1]), times)
    np.testing.assert_allclose(rates(samples)[:, 0], [0, 3, 4, 0, 2])


def test_rates_become_predictors(strains):
    both = regulyn.predict(strains.marked, method="least_l2", inputs="both")
    alone = regulyn.predict(strains.marked, method="least_l1", inputs="rates")
    assert strains.rmse(both.values) < 0.3
    assert alone.predictors["predictor"].str.fullmatch(r"d g\d+/dt").all()


def test_gustafssons_fit_has_weighted_external_rows_and_shared_tf_penalties():
    rng = np.random.default_rng(0)
    own, other = rng.normal(size=(10, 31)), rng.normal(size=(25, 31))
    other -= other.mean(axis=0)
    bound = (rng.random((31, 6)) < 0.5) | (np.arange(6) == 0)
    sources = (
        Source("external", False, other.T[1:], other.T[:1]),
        Source("prior", True, bound[1:] * 1.0, bound[:1] * 1.0),
    )
    study = Study(Samples(own[:, 1:], np.arange(10), np.zeros(10)), own[:, :1], sources)
    model = ElasticNets(np.ones((1, 1)), (0.2, 0.7), n_alphas=2, smallest_alpha=0.1)
    ((fit,),) = model.fit(study, study.rows, np.arange(1), lambda _: None)

    share = (bound[1:] & bound[0]).sum(axis=1) / np.sqrt(bound[1:].sum(axis=1) * bound[0].sum())
    rows, weights = np.vstack([own - own.mean(axis=0), other]), np.repeat([1, 0.2], [10, 25])
    x, y = rows[:, 1:] / (1 - 0.7 * share), rows[:, 0]
    alpha = 0.1 * np.abs((weights * y) @ x).max() / weights.sum()
    peer = ElasticNet(alpha, l1_ratio=1, fit_intercept=False, tol=1e-12).fit(x, y, weights)
    coef = np.zeros(30)
    coef[fit.features] = fit.coefs[:, -1]
    np.testing.assert_allclose(coef, peer.coef_ / (1 - 0.7 * share), atol=1e-4)


def test_spearman_skips_constant_samples_and_missing_values():
    predicted, measured = np.random.default_rng(0).normal(size=(2, 20, 4)).round(1)
    measured[:, 0], measured[3, 1] = 0, np.nan
    each = [spearmanr(predicted[:, k], measured[:, k], nan_policy="omit")[0] for k in (1, 2, 3)]
    assert spearman_by_sample(predicted, measured) == pytest.approx(each)


@pytest.mark.parametrize("method", ["adaptive", "gustafsson"])
@pytest.mark.parametrize("kind", ["external", "prior"])
def test_a_telling_source_earns_weight_and_a_shuffled_one_does_not(tangled, method, kind):
    genes = tangled.whole.index
    shuffled = np.random.default_rng(0).permutation(genes)
    if kind == "external":
        sources = [tangled.elsewhere(), tangled.elsewhere().set_axis(shuffled)]
    else:
        factors = [f"TF{module}" for module in tangled.loadings.argmax(axis=1)]
        sources = [pd.DataFrame({"source": factors, "target": to}) for to in (genes, shuffled)]
    alone = regulyn.predict(tangled.marked, method=method)
    helped = regulyn.predict(tangled.marked, method=method, **{kind: sources})
    assert helped.source_weights.iloc[0] > 0 == helped.source_weights.iloc[1]
    assert tangled.rmse(helped.values) < tangled.rmse(alone.values)
