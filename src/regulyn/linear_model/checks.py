"""Turns the caller's arguments into what the kernel reads, or says what is wrong with them."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from regulyn.data import Floats, Ints
from regulyn.errors import InputError

MAX_ALPHAS = 1_000_000


def number(name: str, value: Any, high: float = np.inf) -> float:
    """A finite number from 0 to `high`."""
    if not isinstance(value, Real) or not (0 <= float(value) <= high and float(value) < np.inf):
        allowed = "0 or more" if high == np.inf else f"from 0 to {high:g}"
        raise InputError(f"{name} must be a finite number, {allowed}. Got {value!r}.")
    return float(value)


def count(name: str, value: Any, high: float = np.inf) -> int:
    if not isinstance(value, Integral) or not 1 <= int(value) <= high:
        allowed = "1 or more" if high == np.inf else f"from 1 to {high:,}"
        raise InputError(f"{name} must be a whole number, {allowed}. Got {value!r}.")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False. Got {value!r}.")
    return bool(value)


def selection(value: Any) -> None:
    if value not in ("cyclic", "random"):
        raise InputError(f"selection must be 'cyclic' or 'random'. Got {value!r}.")


def floats(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense array of real numbers: {error}.") from error


def finite(name: str, values: Floats) -> Floats:
    if not np.isfinite(values).all():
        found = "NaN" if np.isnan(values).any() else "infinity"
        raise InputError(f"Input {name} contains {found}. Drop or impute those values.")
    return values


def is_plain(x: Any) -> bool:
    """Whether the kernel can read `x` as it is. It finds NaN and infinity on its own."""
    return (
        type(x) is np.ndarray
        and x.dtype in (np.float64, np.float32)
        and x.ndim == 2
        and x.size > 0
        and x.flags.aligned
    )


def design(x: Any) -> Any:
    """A float array, or compressed sparse columns without duplicates. Copies only if it must."""
    if is_plain(x):
        return x
    from sklearn.utils import check_array

    x = check_array(x, accept_sparse="csc", dtype=[np.float64, np.float32], input_name="X")
    if isinstance(x, np.ndarray):
        return np.require(x, requirements="A")
    # A new object on the same arrays, since the check may tidy it. Bad indices would crash.
    x = sparse.csc_array((x.data, x.indices, x.indptr), shape=x.shape)
    x.check_format(full_check=True)
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x


def targets(y: ArrayLike | None, n_samples: int) -> Floats:
    """Shape (samples,) or (samples, targets)."""
    if y is None:
        raise InputError("The fit requires y to be passed, but the target y is None.")
    values = floats("y", y)
    if values.ndim not in (1, 2) or values.size == 0 or len(values) != n_samples:
        raise InputError(
            f"Found input variables with inconsistent numbers of samples: X has {n_samples} rows "
            f"and y has shape {values.shape}."
        )
    return finite("y", values)


def weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    """Scaled to a largest weight of 1, so that their sum cannot overflow."""
    if sample_weight is None:
        return np.ones(n_samples)
    values = finite("sample_weight", floats("sample_weight", sample_weight))
    if values.shape not in ((), (n_samples,)):
        raise InputError(f"sample_weight has shape {values.shape}, expected ({n_samples},).")
    if values.min() < 0:
        raise InputError("Negative values in sample_weight. Use 0 to leave a sample out.")
    if values.max() == 0:
        raise InputError("sample_weight is all zero. At least one weight must be positive.")
    return np.broadcast_to(values / values.max(), n_samples)


def factors(penalty_factor: ArrayLike | None, n_targets: int, n_features: int) -> Floats:
    """One row, or one row per target."""
    if penalty_factor is None:
        return np.ones((1, n_features))
    values = floats("penalty_factor", penalty_factor)
    if values.shape not in ((n_features,), (1, n_features), (n_targets, n_features)):
        raise InputError(
            f"penalty_factor has shape {values.shape}. Give one factor per feature, "
            f"({n_features},), or a row of them per target, ({n_targets}, {n_features})."
        )
    if not values.min() >= 0:
        raise InputError(
            "penalty_factor holds NaN or a negative value. Use 0 to leave a feature unpenalised "
            "and infinity to exclude it."
        )
    return np.atleast_2d(values)


def start(name: str, coef: ArrayLike, n_targets: int, n_features: int) -> Floats:
    values = np.atleast_2d(finite(name, floats(name, coef)))
    if values.shape != (n_targets, n_features):
        raise InputError(
            f"{name} has shape {np.shape(coef)}, but the data have {n_targets} target(s) and "
            f"{n_features} features."
        )
    return values


def alphas(given: Any) -> int | Floats:
    """The length of the grid to make, or the given alphas in descending order."""
    if given is None:
        return 100
    if isinstance(given, Integral):
        return count("alphas", given, MAX_ALPHAS)
    values = finite("alphas", floats("alphas", given))
    if values.ndim != 1 or values.size == 0 or values.min() < 0:
        raise InputError("alphas must be a count, or a list of numbers that are 0 or more.")
    return np.sort(values)[::-1]


def folds(splits: Any, sample_weight: Floats) -> list[tuple[Ints, Ints]]:
    """Row numbers, from a splitter's row numbers or masks."""
    rows = np.arange(len(sample_weight))
    try:
        found = [(rows[train], rows[test]) for train, test in splits]
    except IndexError as error:
        raise InputError(f"cv gives rows that X does not have: {error}.") from error
    if not found or not all(
        part.ndim == 1 and sample_weight[part].any() for fold in found for part in fold
    ):
        raise InputError("cv must give folds whose training and test rows both have some weight.")
    return found
