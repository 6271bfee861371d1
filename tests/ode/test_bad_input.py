import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, from_dtype, scalar_dtypes
from numpy.testing import assert_array_equal

from regulyn import InputError, ode

RNG = np.random.default_rng(0)
GOOD = {"times": np.arange(6.0), "target": RNG.random((2, 6)), "regulators": RNG.random((2, 6, 1))}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"times": [0, 1, 1, 2, 3, 4]}, "series 0, time 1 at point 2"),
        ({"times": [0, 1, np.nan, 3, 4, 5]}, "time nan"),
        ({"times": np.arange(7)}, "times does not match"),
        ({"times": np.arange(6).astype("datetime64[s]")}, "real numbers"),
        ({"target": np.full((2, 6), np.inf)}, "infinite"),
        ({"target": np.full((2, 6), np.nan)}, "two observed values"),
        ({"target": np.empty((0, 6))}, "no series may be empty"),
        ({"target": [["n.d."] * 6] * 2}, "real numbers"),
        ({"target": np.ones((2, 6), complex)}, "real numbers"),
        ({"regulators": np.ones((2, 1, 6))}, r"shape \(1, 6\)"),
        ({"regulators": np.ones((3, 6, 1))}, "2 series but regulators has 3"),
        ({"regulators": np.ones((2, 6, 201))}, "at most 200"),
        ({"regulators": np.full((2, 6, 1), np.nan)}, "no observed value"),
        ({"model": "hill"}, "linear or sigmoid"),
        ({"mode": None}, "trajectory or step"),
        ({"restarts": 0}, "restarts is 0"),
        ({"restarts": 10**12}, "restarts is"),
        ({"random_state": -1}, "seed is -1"),
        ({"n_jobs": 0}, "number of jobs"),
    ],
)
def test_the_cause_is_named(change, message):
    with pytest.raises(InputError, match=message):
        ode.fit(**GOOD | change)


@pytest.mark.parametrize(
    ("params", "message"), [([1, 2, 3], "4 numbers"), ([0, 0, 1, 1e90], "overflows")]
)
def test_bad_params(params, message):
    with pytest.raises(InputError, match=message):
        ode.objective(params, **GOOD)


@pytest.mark.parametrize(
    "disguise",
    [
        np.asfortranarray,
        np.ma.masked_array,
        np.ndarray.tolist,
        lambda array: array.astype(">f8"),
        lambda array: array.astype(object),
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: np.broadcast_to(array, array.shape),
    ],
)
def test_memory_layout_does_not_matter(disguise):
    disguised = {name: disguise(array) for name, array in GOOD.items()}
    assert_array_equal(ode.fit(**disguised).params, ode.fit(**GOOD).params)


def answers_or_refuses(data, model="sigmoid"):
    try:
        fit = ode.fit(**data, model=model, restarts=20)
    except InputError:
        return
    assert np.isfinite(fit.params).all()
    assert 0 <= fit.sse < np.inf
    assert fit.params[-1] > 0


junk = arrays(scalar_dtypes(), array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=6))
nested = st.recursive(st.none() | st.floats() | st.text(max_size=2), st.lists, max_leaves=8)


@settings(max_examples=150)
@given(st.sampled_from(sorted(GOOD)), junk | nested)
def test_any_object_is_fitted_or_refused(name, value):
    answers_or_refuses(GOOD | {name: value})


@settings(max_examples=150)
@given(st.data(), st.sampled_from(["linear", "sigmoid"]))
def test_extreme_numbers_are_fitted_or_refused(data, model):
    numbers = st.floats(-1e100, 1e100) | from_dtype(np.dtype("f2"), allow_infinity=False)
    gaps = data.draw(arrays(float, 6, elements=st.floats(1e-6, 1e6)))
    target = data.draw(arrays(float, (2, 6), elements=numbers))
    regulators = data.draw(arrays(float, (2, 6, 2), elements=numbers))
    answers_or_refuses({"times": gaps.cumsum(), "target": target, "regulators": regulators}, model)
