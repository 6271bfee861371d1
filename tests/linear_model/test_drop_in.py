"""Changing the import from scikit-learn changes nothing else."""

import inspect

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn import linear_model as theirs
from sklearn.datasets import make_regression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from regulyn import linear_model as ours

TIGHT = {"tol": 1e-11, "max_iter": 100_000}


def data(n=40, p=15, n_targets=1):
    x, y = make_regression(n, p, n_informative=5, n_targets=n_targets, noise=30, random_state=0)
    return x + 1, y / 50


def assert_same_fit(mine, reference):
    for name in vars(reference):
        if not name.endswith("_") or name.startswith("_"):
            continue
        value, expected = getattr(mine, name), getattr(reference, name)
        assert np.shape(value) == np.shape(expected), name
        if name not in ("n_iter_", "dual_gap_"):
            np.testing.assert_allclose(value, expected, rtol=1e-5, atol=1e-6, err_msg=name)


@parametrize_with_checks([ours.ElasticNet(), ours.Lasso(), ours.ElasticNetCV(), ours.LassoCV()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["ElasticNet", "Lasso", "ElasticNetCV", "LassoCV", "enet_path"])
def test_takes_every_argument(name):
    mine, reference = (inspect.signature(getattr(home, name)).parameters for home in (ours, theirs))
    assert set(reference) - {"params"} <= set(mine)


@pytest.mark.parametrize("name", ["ElasticNet", "Lasso"])
@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}, {"positive": True}])
@pytest.mark.parametrize("columns", [0, slice(1), slice(3)])
@pytest.mark.parametrize("container", [np.asarray, sparse.csc_matrix])
def test_one_alpha(name, options, columns, container):
    x, y = data(n_targets=3)
    mine, reference = (
        getattr(home, name)(0.1, **options, **TIGHT).fit(container(x), y[:, columns], np.arange(40))
        for home in (ours, theirs)
    )
    assert_same_fit(mine, reference)
    assert mine.predict(x).shape == reference.predict(x).shape
    np.testing.assert_allclose(mine.predict(x), reference.predict(x), atol=1e-5)
    assert mine.sparse_coef_.shape == reference.sparse_coef_.shape


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"l1_ratio": [0.2, 1], "cv": 3},
        {"l1_ratio": [0.2, 1], "alphas": [0.01, 1, 0.1], "cv": LeaveOneOut()},
        {"cv": TimeSeriesSplit(3), "fit_intercept": False},
        {"cv": ShuffleSplit(2, test_size=0.2, train_size=0.6, random_state=0)},
        {"cv": [(np.arange(60) % 30, np.array([39, 31, 31, 35]))], "eps": 0.01},
    ],
)
@pytest.mark.parametrize(
    ("p", "container"), [(15, np.array), (120, np.array), (15, sparse.csr_array)]
)
def test_cross_validation(options, p, container):
    x, y = data(p=p)
    options = {"eps": 0.03, **options, **TIGHT}
    mine, reference = (
        home.ElasticNetCV(**options).fit(container(x), y, sample_weight=np.arange(1, 41))
        for home in (ours, theirs)
    )
    assert_same_fit(mine, reference)


def test_lasso_cross_validation_with_an_outlier_held_out():
    x, y = data()
    x[3, 0] = 1e7
    mine, reference = (
        home.LassoCV(alphas=[0.3, 0.1], precompute=False, **TIGHT).fit(x, y)
        for home in (ours, theirs)
    )
    assert_same_fit(mine, reference)


@pytest.mark.parametrize("name", ["enet_path", "lasso_path"])
def test_paths(name):
    mine, reference = (getattr(home, name)(*data(), **TIGHT) for home in (ours, theirs))
    for value, expected in zip(mine, reference, strict=True):
        assert (value.shape, value.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(value, expected, atol=1e-6)


def test_single_precision_stays_single():
    x, y = data(p=200)
    model = ours.ElasticNet(0.1).fit(x.astype(np.float32), y)
    assert model.coef_.dtype == model.predict(x.astype(np.float32)).dtype == np.float32
    np.testing.assert_allclose(
        model.coef_, theirs.ElasticNet(0.1, **TIGHT).fit(x, y).coef_, atol=1e-3
    )


def test_grid_search_over_a_pipeline_of_data_frames():
    x, y = data()
    frame = pd.DataFrame(x).add_prefix("gene")
    mine, reference = (
        GridSearchCV(
            make_pipeline(StandardScaler().set_output(transform="pandas"), home.Lasso(**TIGHT)),
            {"lasso__alpha": [1, 0.1, 0.01]},
        ).fit(frame, y)
        for home in (ours, theirs)
    )
    assert mine.best_score_ == pytest.approx(reference.best_score_)
    assert list(mine.best_estimator_[-1].feature_names_in_) == list(frame.columns)


def test_groups_reach_the_splitter_directly_and_by_routing():
    x, y = data()
    groups = np.arange(40) % 4
    expected = ours.LassoCV(cv=list(GroupKFold(4).split(x, y, groups))).fit(x, y).mse_path_
    direct = ours.LassoCV(cv=GroupKFold(4)).fit(x, y, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(ours.LassoCV(cv=GroupKFold(4))).fit(x, y, groups=groups)
    np.testing.assert_array_equal(direct.mse_path_, expected)
    np.testing.assert_array_equal(routed[-1].mse_path_, expected)
