"""Any input gives the right answer or a clear error."""

import _thread
import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from regulyn.linear_model import ElasticNet, ElasticNetCV, enet_path

X = np.random.default_rng(0).normal(size=(20, 110))
Y = X[:, 0] - X[:, 1]


def spoiled(values, value):
    values = values.copy()
    values.flat[0] = value
    return values


def unaligned(values):
    records = np.zeros(values.shape, dtype=[("flag", "u1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": spoiled(X, np.nan)}, "X contains NaN"),
        ({"X": spoiled(X, np.inf)}, "X contains infinity"),
        ({"X": sparse.csc_array(spoiled(X, np.nan))}, "X contains NaN"),
        ({"X": spoiled(X, np.nan), "sample_weight": np.arange(20)}, "X contains NaN"),
        ({"X": spoiled(X, 1e200)}, "overflow"),
        ({"X": X[:, :0]}, "0 feature"),
        ({"X": X[0]}, "2D array"),
        ({"X": sparse.csc_array(([1.0], [99], [0, 1]), shape=(20, 1))}, "ind"),
        ({"y": spoiled(Y, np.nan)}, "y contains NaN"),
        ({"y": Y[1:]}, "inconsistent numbers of samples"),
        ({"y": X[:, :2]}, "multi-task"),
        ({"y": Y + 1j}, "real numbers"),
        ({"sample_weight": -np.ones(20)}, "Negative"),
        ({"sample_weight": np.zeros(20)}, "all zero"),
        ({"sample_weight": np.ones(3)}, "shape"),
        ({"penalty_factor": np.ones(3)}, "one factor per feature"),
        ({"penalty_factor": spoiled(np.ones(110), np.nan)}, "NaN or a negative"),
        ({"coef_init": np.ones(3)}, "coef_init has shape"),
        ({"alphas": [1, -1]}, "alphas must be"),
        ({"alphas": 10**12}, "alphas must be"),
        ({"l1_ratio": 1.1}, "from 0 to 1"),
        ({"l1_ratio": 0}, "Give the alphas"),
        ({"tol": np.nan}, "tol must be"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"positive": "yes"}, "True or False"),
        ({"selection": "greedy"}, "selection must be"),
    ],
)
def test_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        enet_path(**{"X": X, "y": Y, **arguments})


@pytest.mark.parametrize("cv", [[], [([0, 1], [99])], [([0, 1], [])], [([0.5], [1])]])
def test_bad_folds_are_refused(cv):
    with pytest.raises(ValueError, match="cv"):
        ElasticNetCV(cv=cv).fit(X, Y)


@pytest.mark.parametrize(
    "dress",
    [
        np.asfortranarray,
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: x.repeat(2, axis=1)[:, ::2],
        lambda x: np.broadcast_to(x, x.shape),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: x.tolist(),
        unaligned,
    ],
    ids=[
        "fortran",
        "reversed",
        "strided",
        "read-only",
        "big-endian",
        "object",
        "list",
        "unaligned",
    ],
)
def test_layout_changes_no_bit(dress):
    np.testing.assert_array_equal(enet_path(dress(X), Y)[1], enet_path(X, Y)[1])


def test_duplicate_sparse_entries_are_summed_on_a_copy():
    doubled = sparse.csc_array((np.ones(3), [0, 0, 1], [0, 3]), shape=(3, 1))
    fitted = ElasticNet(0.01).fit(doubled, [2, 1, 0])
    assert doubled.nnz == 3
    assert fitted.coef_ == pytest.approx(ElasticNet(0.01).fit([[2], [1], [0]], [2, 1, 0]).coef_)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300)
@given(st.data())
def test_arbitrary_arrays_give_a_finite_fit_or_a_value_error(data):
    n, p = data.draw(st.integers(0, 6)), data.draw(st.sampled_from([0, 1, 4, 100]))
    kinds = st.sampled_from(["f8", "f8", "f4", "f2", "i8", "?", "c16", "U2"])
    x, y = data.draw(arrays.arrays(kinds, (n, p))), data.draw(arrays.arrays("f8", n))
    sizes = st.floats(0, allow_infinity=False)
    factors = data.draw(st.none() | arrays.arrays("f8", p, elements=st.floats(0)))
    weights = data.draw(st.none() | arrays.arrays("f8", n, elements=sizes))
    model = ElasticNet(
        data.draw(sizes), l1_ratio=data.draw(st.floats(0, 1)), penalty_factor=factors
    )
    try:
        model.fit(x, y, weights)
    except ValueError:
        return
    assert np.isfinite(model.coef_).all()
    assert np.isfinite(model.intercept_)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_interrupt_stops_a_long_fit(n_jobs):
    values = np.random.default_rng(0).normal(size=(600, 2000))
    threading.Timer(0.2, _thread.interrupt_main).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ElasticNetCV(cv=100, n_jobs=n_jobs).fit(values[:, 50:], values[:, :50])
    assert time.monotonic() - start < 10  # the whole fit takes many minutes
