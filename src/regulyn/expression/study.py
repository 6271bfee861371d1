"""What a prediction method works on: arrays, in an order that follows from their content."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from regulyn.data import Floats, Ints, Mask
from regulyn.expression.components import components

Fold = tuple[Ints, Ints]
"""Training rows and held-out rows."""

MAX_FOLDS = 5
MAX_INNER_FOLDS = 3
_SOURCE_RANK = 64


@dataclass(frozen=True)
class Samples:
    """Samples with the values of all predictors, none of them missing.

    Attributes:
        values: Shape (samples, predictors).
        groups: Samples with one code, such as a series, are held out together.
        times: NaN outside a time series. A group's samples are adjacent and in order of time.
    """

    values: Floats
    groups: Ints
    times: Floats


@dataclass(frozen=True)
class Source:
    """An external expression set or a prior, with a row for each predictor and each target.

    The row of an external set is the gene's centred profile, and that of a prior is how surely each
    TF binds it. Genes that the source does not have are all zero.
    """

    name: str
    is_prior: bool
    predictors: Floats
    targets: Floats

    @cached_property
    def unit_predictors(self) -> Floats:
        return unit_rows(self.predictors).astype(np.float32)

    @cached_property
    def loadings(self) -> tuple[Floats, Floats]:
        """The predictors and the targets on the leading principal components."""
        directions, _ = components(self.predictors.T, _SOURCE_RANK)
        return self.predictors @ directions, self.targets @ directions

    def similarities(self, targets: Ints) -> Floats:
        """By (target, predictor): the correlation in an external set, or the share of TFs."""
        return unit_rows(self.targets[targets]).astype(np.float32) @ self.unit_predictors.T


@dataclass(frozen=True)
class Study:
    """All that a method may learn from. The samples to predict are not part of it.

    Attributes:
        training: The predictors in the training samples.
        targets: Shape (samples, targets); NaN is missing.
    """

    training: Samples
    targets: Floats
    sources: tuple[Source, ...] = ()

    @property
    def rows(self) -> Ints:
        return np.arange(len(self.targets))

    @cached_property
    def by_gene(self) -> Floats:
        """The training values by (predictor, sample)."""
        return np.ascontiguousarray(self.training.values.T)

    def folds(self, rows: Ints | None = None) -> list[Fold]:
        """Folds of all samples or, for nested validation, of some.

        Each group is a fold, unless there are so many that they have to share. A lone group is cut
        into stretches of time.
        """
        limit = MAX_FOLDS if rows is None else MAX_INNER_FOLDS
        rows = self.rows if rows is None else rows
        _, groups, sizes = np.unique(
            self.training.groups[rows], return_inverse=True, return_counts=True
        )
        if len(rows) - sizes.max() < 2:
            fold_of = np.arange(len(rows)) * min(limit, len(rows)) // len(rows)
        else:
            loads, place = np.zeros(limit), np.zeros(len(sizes), dtype=int)
            for group in np.argsort(-sizes, kind="stable"):
                place[group] = loads.argmin()
                loads[place[group]] += sizes[group]
            fold_of = place[groups]
        return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]

    def measured(self, rows: Ints, targets: Ints) -> Mask:
        """Shape (targets, rows)."""
        return np.asarray(~np.isnan(self.targets[np.ix_(rows, targets)].T))


def alike(patterns: Mask) -> Iterator[tuple[Mask, Ints]]:
    """Each distinct row of `patterns`, and where it stands."""
    places: dict[bytes, list[int]] = {}
    for place, pattern in enumerate(patterns):
        places.setdefault(pattern.tobytes(), []).append(place)
    for same in places.values():
        yield patterns[same[0]], np.array(same)


def unit_rows(values: Floats) -> Floats:
    """Rows of length 1, or 0."""
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    return np.asarray(values / np.where(lengths > 0, lengths, 1))


def averaging(codes: Ints) -> sparse.csr_array:
    """The matrix that averages the rows with each code."""
    shares = 1 / np.bincount(codes)[codes]
    return sparse.csr_array((shares, (codes, np.arange(len(codes)))))


def with_values(samples: Samples, values: Floats) -> Samples:
    return replace(samples, values=np.ascontiguousarray(values))
