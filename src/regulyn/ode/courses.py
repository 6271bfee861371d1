"""Checks time series and lays them end to end for the kernel."""

from typing import Any, NamedTuple

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.errors import InputError

MAX_REGULATORS = 200
LARGEST = 1e100
"""Of any number, so that sums of squares stay finite."""


class Courses(NamedTuple):
    """Time series of several genes, end to end.

    Attributes:
        times: Shape (points,); rising within each series.
        bounds: Where each series begins, and where the last one ends.
        values: Shape (genes, points); NaN is missing.
    """

    times: Floats
    bounds: Ints
    values: Floats

    def can_fit(self, gene: int) -> bool:
        """Whether some series has two observed values of the gene."""
        observed = np.isfinite(self.values[gene])
        return bool(np.add.reduceat(observed, self.bounds[:-1], dtype=int).max() > 1)


def as_numbers(data: Any, name: str) -> Floats:
    """A float64 array in which masked entries are NaN. A ragged `data` raises InputError."""
    try:
        array = np.asanyarray(data)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        numbers: Floats = np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of real numbers: {error}") from None
    if (np.abs(numbers) > LARGEST).any():
        raise InputError(
            f"{name} holds a number that is infinite or beyond {LARGEST:g}. "
            "Rescale it, and write missing values as NaN."
        )
    return numbers


def check_courses(times: Any, target: Any, regulators: Any) -> Courses:
    """Gene 0 of the result is the target; the regulators follow."""
    levels = _by_series(target, "target")
    if isinstance(levels, np.ndarray) and levels.ndim == 1:
        levels, regulators = levels[None], as_numbers(regulators, "regulators")[None]
    shapes = _shapes(levels)
    if not shapes or any(len(shape) != 1 or shape == (0,) for shape in set(shapes)):
        raise InputError("target must have shape (series, points), and no series may be empty.")
    lengths = [length for (length,) in shapes]
    bounds = np.cumsum([0, *lengths])
    values = np.vstack([_join(levels), _join_regulators(regulators, lengths).T])
    courses = Courses(_join_times(times, lengths, bounds), bounds, np.ascontiguousarray(values))

    if not courses.can_fit(0):
        raise InputError("No series has two observed values of the target, so none can be fitted.")
    if (unseen := np.isnan(values[1:]).all(axis=1)).any():
        raise InputError(f"Regulator {unseen.argmax()} has no observed value. Leave it out.")
    return courses


def _by_series(data: Any, name: str) -> Floats | list[Floats]:
    """One array if `data` is one, else one for each series."""
    is_sequence = isinstance(data, list | tuple) or getattr(data, "dtype", None) == np.dtype(object)
    if is_sequence and np.iterable(data) and all(map(np.iterable, data)):
        return [as_numbers(series, f"{name}[{index}]") for index, series in enumerate(data)]
    return np.atleast_1d(as_numbers(data, name))


def _shapes(series: Floats | list[Floats]) -> list[tuple[int, ...]]:
    if isinstance(series, list):
        return [part.shape for part in series]
    return [series.shape[1:]] * len(series)


def _join(series: Floats | list[Floats]) -> Floats:
    if isinstance(series, list):
        return np.concatenate(series)
    return series.reshape(series.shape[0] * series.shape[1], *series.shape[2:])


def _join_regulators(regulators: Any, lengths: list[int]) -> Floats:
    """Shape (points, k). A lone regulator may lack its axis."""
    inputs = _by_series(regulators, "regulators")
    if len(inputs) != len(lengths):
        raise InputError(
            f"target has {len(lengths)} series but regulators has {len(inputs)}. "
            "Give regulators the shape (series, points, k)."
        )
    k = inputs[0].shape[1:2]
    for index, (shape, length) in enumerate(zip(_shapes(inputs), lengths, strict=True)):
        if shape != (length, *k):
            raise InputError(
                f"In series {index}, regulators has shape {shape} where {(length, *k)} "
                "would match the target. Give regulators the shape (series, points, k)."
            )
    if k > (MAX_REGULATORS,):
        raise InputError(f"There are {k[0]} regulators; a model takes at most {MAX_REGULATORS}.")
    joined = _join(inputs)
    return joined if k else joined[:, None]


def _join_times(times: Any, lengths: list[int], bounds: Ints) -> Floats:
    """Times are given per series, or once for all, in which case shorter series end early."""
    clocks = _by_series(times, "times")
    if isinstance(clocks, np.ndarray) and clocks.shape == (max(lengths),):
        joined = clocks[np.arange(bounds[-1]) - bounds[:-1].repeat(lengths)]
    elif _shapes(clocks) == [(length,) for length in lengths]:
        joined = _join(clocks)
    else:
        raise InputError(
            f"times does not match the target, whose longest series has {max(lengths)} points. "
            "Give one time per point: a single array for all series, or one for each."
        )
    rising = np.empty(len(joined), dtype=bool)
    rising[1:] = joined[1:] - joined[:-1] > 1 / LARGEST
    rising[bounds[:-1]] = np.isfinite(joined[bounds[:-1]])
    if not rising.all():
        point = int(rising.argmin())
        series = int(np.searchsorted(bounds, point, side="right")) - 1
        raise InputError(
            f"In series {series}, time {joined[point]:g} at point {point - bounds[series]} does "
            "not follow the one before. Times must be known and rise; average any replicates."
        )
    return joined
