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
from regulyn.execution import Tick, split
from regulyn.expression.components import centre
from regulyn.expression.fitting import EVERY, Linear
from regulyn.expression.profiles import TINY, Profiles
from regulyn.expression.study import Study, unit_rows

NEIGHBOURS = 96
_TOGETHER = 8
"""As many targets as have room in the cache."""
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
        profiles = Profiles(study, rows, tick)
        features = nearest(profiles, targets, self, tick)
        parts = []
        for some in split(len(targets), _TOGETHER):
            around = Neighbourhoods(profiles, targets[some], features[some], tick)
            parts.append((*around.coefficients(self), around.means))
        near, broad, means = map(np.vstack, zip(*parts, strict=True))
        coefs = broad @ profiles.background(self.weights).loadings.T
        intercepts = means[:, -1] - (means[:, :-1] * near).sum(axis=1) - coefs @ profiles.means
        coefs[np.arange(len(targets))[:, None], features] += near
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


def nearest(profiles: Profiles, targets: Ints, settings: Adaptive, tick: Tick) -> Ints:
    """Each target's neighbours, in ascending order."""
    centred = centre(profiles.study.targets[np.ix_(profiles.rows, targets)])[0].T
    cuts = profiles.cuts(settings.match_whitening)
    whitened = centred - (centred @ profiles.directions * cuts) @ profiles.directions.T
    sizes = _root(profiles.squares - profiles.loadings**2 @ cuts)
    target_sizes = _root((whitened * centred).sum(axis=1, keepdims=True))
    products = (whitened / target_sizes) @ profiles.by_gene.T
    similarities = [
        source.similarities(targets)
        for source, weight in zip(profiles.study.sources, settings.weights, strict=True)
        if weight
    ]
    count = min(NEIGHBOURS, len(sizes))
    found = np.empty((len(targets), count), dtype=int)
    for place, row in enumerate(products):
        tick(0)
        alike = [part[place] for part in similarities]
        affinity = settings.affinity(row / sizes, alike, sizes / target_sizes[place])
        found[place] = np.argpartition(-affinity, count - 1)[:count]
    return np.sort(found, axis=1)


class Neighbourhoods:
    """Some targets, each with its neighbours, from which coefficients follow for any settings.

    Arrays go by (target, gene), the target itself last.
    """

    def __init__(self, profiles: Profiles, targets: Ints, features: Ints, tick: Tick) -> None:
        self._profiles, self._targets, self._tick = profiles, targets, tick
        self.features = features
        values = profiles.study.targets[np.ix_(profiles.rows, targets)]
        centred, means = centre(values)
        self.means = np.column_stack([profiles.means[features], means])
        own_loadings = centred.T @ profiles.directions
        self._loadings = np.hstack([profiles.loadings[features], own_loadings[:, None]])
        self._products = np.empty((*self.means.shape, self.means.shape[1]))
        for place, missing in enumerate(np.isnan(values.T)):
            tick(0)
            genes = np.vstack([profiles.by_gene[features[place]], centred[:, place]])
            if missing.any():
                # Where a target is missing, its neighbours are left out too.
                shifts = genes[:, ~missing].mean(axis=1)
                genes = (genes - shifts[:, None]) * ~missing
                self.means[place] += shifts
                self._loadings[place] = genes @ profiles.directions
            np.matmul(genes, genes.T, out=self._products[place])
        self._by_whitening: dict[float, tuple[Floats, Floats, Floats]] = {}
        self._by_source: dict[int, Floats] = {}

    def coefficients(self, settings: Adaptive) -> tuple[Floats, Floats]:
        """By (target, neighbour), and by (target, component) for what the neighbours leave over."""
        self._tick(0)
        near = self._on_neighbours(settings)
        background = self._profiles.background(settings.weights)
        contrast = np.column_stack([-near, np.ones(len(near))])[:, None]
        left = [(contrast @ self._loadings)[:, 0]]
        for number in background.sets:
            predictors, targets = self._profiles.study.sources[number].loadings
            own = targets[self._targets]
            explained = (near[:, None] @ predictors[self.features])[:, 0]
            left.append((own - explained) * own.any(axis=1, keepdims=True))
        return near, background.coefficients(np.hstack(left), settings.background, settings.weights)

    def _on_neighbours(self, settings: Adaptive) -> Floats:
        used = [source for source, weight in enumerate(settings.weights) if weight]
        sizes, correlations = self._match(settings.match_whitening)
        affinity = settings.affinity(
            correlations,
            [self._similarities(source)[:, -1, :-1] for source in used],
            sizes[:, :-1] / sizes[:, -1:],
        )
        worth = np.exp(settings.sharpness * (affinity - affinity.max(axis=1, keepdims=True)))
        unexplained = 1 - (correlations**2).max(axis=1, keepdims=True)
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
        varies = sizes > 2 * TINY
        return np.where(varies[:, :-1] & varies[:, -1:], coefs * sizes[:, -1:] / sizes[:, :-1], 0)

    def _match(self, whitening: float) -> tuple[Floats, Floats]:
        """The genes' sizes, and the neighbours' correlations with the target."""
        cuts, loadings = self._profiles.cuts(whitening), self._loadings
        sizes = _root(self._products.diagonal(axis1=1, axis2=2) - loadings**2 @ cuts)
        lost = loadings @ (loadings[:, -1] * cuts)[..., None]
        return sizes, ((self._products[:, -1] - lost[..., 0]) / sizes / sizes[:, -1:])[:, :-1]

    def _moments(self, whitening: float) -> tuple[Floats, Floats, Floats]:
        """The genes' sizes, their correlations, and the curved part of their covariance."""
        if whitening not in self._by_whitening:
            lost = self._loadings * np.sqrt(self._profiles.cuts(whitening))
            products = self._products - lost @ lost.transpose(0, 2, 1)
            sizes = _root(products.diagonal(axis1=1, axis2=2))
            products *= (1 / sizes)[:, :, None] * (1 / sizes)[:, None]
            correlations = _with_unit_diagonal(products)
            curved = np.exp(_LOCALITY * (correlations - 1))
            self._by_whitening[whitening] = sizes, correlations, curved
        return self._by_whitening[whitening]

    def _similarities(self, number: int) -> Floats:
        if number not in self._by_source:
            source = self._profiles.study.sources[number]
            targets = unit_rows(source.targets[self._targets])[:, None].astype(np.float32)
            units = np.hstack([source.unit_predictors[self.features], targets])
            self._by_source[number] = _with_unit_diagonal(units @ units.transpose(0, 2, 1))
        return self._by_source[number]


def _root(squares: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(squares, TINY**2)))


def _with_unit_diagonal(products: Floats) -> Floats:
    """A gene of which nothing is known is like itself and unlike all others."""
    diagonal = np.arange(products.shape[1])
    products[:, diagonal, diagonal] = 1
    return products
