"""The adaptive model: a Gaussian process across the genes that behave most like the target.

In a new sample the genes' deviations from their means are taken as jointly normal. Their
covariance is built from the training samples and the sources, and each neighbour carries noise
that grows steeply as its correlation with the target falls. The prediction is the target's
conditional mean. The process is centred on the background, which all genes inform.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Tick
from regulyn.expression.components import centre
from regulyn.expression.fitting import EVERY, Linear
from regulyn.expression.profiles import TINY, Profiles
from regulyn.expression.study import Study, unit_rows

NEIGHBOURS = 96
_SIZE_MISMATCH = 0.3
"""How much it counts against a neighbour to vary more, or less, than the target."""
_LOCALITY = 6.0
"""How quickly the curved part of the covariance fades as two genes' correlation falls."""


@dataclass(frozen=True)
class Adaptive:
    """The settings, which all targets share.

    Attributes:
        weights: How much each source's similarity between two genes counts beside their own.
        noise: The neighbours' noise, relative to the variance that the best one leaves unexplained.
        background: How freely the background follows a new sample; 0 leaves it out.
        whitening: From 0 to 1: how far the strongest patterns among the samples are evened out
            before covariances are taken, so that the weaker ones count too.
        curvature: The weight of a covariance that only very similar genes share.
        individuality: The variance that a gene shares with no other, however near.
        sharpness: The power of a neighbour's correlation by which its noise falls.
        match_whitening: The whitening for those correlations.
        opposition: How much a negative correlation is marked down, as a logarithm.
    """

    weights: tuple[float, ...]
    noise: float = 0.05
    background: float = 1.0
    whitening: float = 0.5
    curvature: float = 0.4
    individuality: float = 0.0
    sharpness: float = 8.0
    match_whitening: float = 0.8
    opposition: float = 0.25
    block_size: int = 64

    n_candidates: ClassVar[int] = 1

    def fit(self, study: Study, rows: Ints, targets: Ints, tick: Tick) -> list[list[Linear]]:
        profiles = Profiles(study, rows)
        around = Neighbourhoods(profiles, targets, self, tick)
        near, broad = around.coefficients(self)
        coefs = broad @ profiles.background(self.weights).loadings.T
        intercepts = around.means[:, -1] - (around.means[:, :-1] * near).sum(axis=1)
        intercepts -= coefs @ profiles.means
        coefs[np.arange(len(targets))[:, None], around.features] += near
        return [
            [Linear(EVERY, coef[:, None], np.array([intercept]))]
            for coef, intercept in zip(coefs, intercepts, strict=True)
        ]

    def affinity(self, correlations: Floats, similarities: list[Floats], sizes: Floats) -> Floats:
        """The logarithm of a gene's worth as a neighbour.

        Args:
            similarities: To the target, in each source that has a weight.
            sizes: The genes' spreads over the target's.
        """
        weights = filter(None, self.weights)
        pooled = correlations + sum(w * part for w, part in zip(weights, similarities, strict=True))
        mismatch = _SIZE_MISMATCH * np.abs(np.log(sizes))
        return np.asarray(np.log(np.abs(pooled) + 1e-9) - self.opposition * (pooled < 0) - mismatch)


class Neighbourhoods:
    """Some targets, each with its neighbours. Arrays go by (target, gene), the target itself last.

    `settings` picks the neighbours; coefficients can then be had for any settings.
    """

    def __init__(self, profiles: Profiles, targets: Ints, settings: Adaptive, tick: Tick) -> None:
        self._profiles, self._targets, self._tick = profiles, targets, tick
        values = profiles.study.targets[np.ix_(profiles.rows, targets)]
        centred, means = centre(values)
        self.features = self._nearest(centred.T, settings)
        # Where a target is missing, its neighbours are left out too.
        measured = ~np.isnan(values.T)[:, None]
        neighbours = profiles.by_gene[self.features] * measured
        shifts = neighbours.sum(axis=2, keepdims=True) / measured.sum(axis=2, keepdims=True)
        self._values = np.hstack([(neighbours - shifts) * measured, centred.T[:, None]])
        self.means = np.column_stack([profiles.means[self.features] + shifts[..., 0], means])
        self._by_whitening: dict[float, tuple[Floats, Floats, Floats]] = {}
        self._by_source: dict[int, Floats] = {}

    def coefficients(self, settings: Adaptive) -> tuple[Floats, Floats]:
        """By (target, neighbour), and by (target, component) for what the neighbours leave over."""
        self._tick(0)
        near = self._on_neighbours(settings)
        background = self._profiles.background(settings.weights)
        contrast = np.column_stack([-near, np.ones(len(near))])[:, None]
        left = [(contrast @ self._values)[:, 0] @ self._profiles.directions]
        for number in background.sets:
            predictors, targets = self._profiles.study.sources[number].loadings
            own = targets[self._targets]
            explained = (near[:, None] @ predictors[self.features])[:, 0]
            left.append((own - explained) * own.any(axis=1, keepdims=True))
        return near, background.coefficients(np.hstack(left), settings.background, settings.weights)

    def _on_neighbours(self, settings: Adaptive) -> Floats:
        used = [source for source, weight in enumerate(settings.weights) if weight]
        sizes, correlations, _ = self._moments(settings.match_whitening)
        affinity = settings.affinity(
            correlations[:, -1, :-1],
            [self._similarities(source)[:, -1, :-1] for source in used],
            sizes[:, :-1] / sizes[:, -1:],
        )
        worth = np.exp(settings.sharpness * (affinity - affinity.max(axis=1, keepdims=True)))
        unexplained = 1 - (correlations[:, -1, :-1] ** 2).max(axis=1, keepdims=True)
        noise = settings.noise * np.maximum(unexplained, 1e-6)

        # The covariance is solved for in units of each gene's size.
        sizes, correlations, curved = self._moments(settings.whitening)
        covariance = correlations + settings.curvature * curved
        for source in used:
            covariance += settings.weights[source] * self._similarities(source)
        signal = np.maximum(worth * (sizes[:, :-1] / sizes[:, -1:]) ** 2, TINY)
        diagonal = np.arange(self.features.shape[1])
        covariance[:, diagonal, diagonal] += noise * signal.sum(1, keepdims=True) / signal
        covariance[:, diagonal, diagonal] += settings.individuality
        coefs = np.linalg.solve(covariance[:, :-1, :-1], covariance[:, :-1, -1:])[..., 0]
        varies = sizes > TINY
        return np.where(varies[:, :-1] & varies[:, -1:], coefs * sizes[:, -1:] / sizes[:, :-1], 0)

    def _nearest(self, centred: Floats, settings: Adaptive) -> Ints:
        profiles = self._profiles
        genes, targets = (
            profiles.whitened(part, settings.match_whitening)
            for part in (profiles.by_gene, centred)
        )
        self._tick(0)
        similarities = [
            source.similarities(self._targets)
            for source, weight in zip(profiles.study.sources, settings.weights, strict=True)
            if weight
        ]
        sizes, target_sizes = _sizes(genes), _sizes(targets)[:, None]
        correlations = targets @ genes.T / sizes / target_sizes
        affinity = settings.affinity(correlations, similarities, sizes / target_sizes)
        count = min(NEIGHBOURS, affinity.shape[1])
        return np.sort(np.argpartition(-affinity, count - 1, axis=1)[:, :count], axis=1)

    def _moments(self, whitening: float) -> tuple[Floats, Floats, Floats]:
        """The genes' sizes, their correlations, and the curved part of their covariance."""
        if whitening not in self._by_whitening:
            values = self._profiles.whitened(self._values, whitening)
            correlations = _products(unit_rows(values))
            curved = np.exp(_LOCALITY * (correlations - 1))
            self._by_whitening[whitening] = _sizes(values), correlations, curved
        return self._by_whitening[whitening]

    def _similarities(self, number: int) -> Floats:
        if number not in self._by_source:
            source = self._profiles.study.sources[number]
            targets = unit_rows(source.targets[self._targets])[:, None].astype(np.float32)
            self._by_source[number] = _products(
                np.hstack([source.unit_predictors[self.features], targets])
            )
        return self._by_source[number]


def _sizes(profiles: Floats) -> Floats:
    return np.asarray(np.maximum(np.sqrt(np.einsum("...i,...i", profiles, profiles)), TINY))


def _products(units: Floats) -> Floats:
    """A gene of which nothing is known is like itself and unlike all others."""
    products = units @ units.transpose(0, 2, 1)
    diagonal = np.arange(units.shape[1])
    products[:, diagonal, diagonal] = 1
    return products
