"""The predictors in some training samples, and the broad patterns that they follow."""

from __future__ import annotations

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Tick
from regulyn.expression.components import components
from regulyn.expression.study import Study

TINY = 1e-100
_RANK = 128


class Profiles:
    """The predictors, centred, with their principal components.

    Attributes:
        by_gene: By (predictor, sample).
        directions: By (sample, component).
        loadings: By (predictor, component).
    """

    def __init__(self, study: Study, rows: Ints, tick: Tick) -> None:
        self.study, self.rows = study, rows
        self.by_gene = study.by_gene.take(rows, axis=1)
        self.means = self.by_gene.mean(axis=1)
        self.by_gene -= self.means[:, None]
        self.squares = np.einsum("gs,gs->g", self.by_gene, self.by_gene)
        tick(0)
        self.directions, strengths = components(self.by_gene.T, _RANK)
        tick(0)
        self.loadings: Floats = self.by_gene @ self.directions
        self._strengths = strengths + 0.1 * np.median(strengths) + 1e-6 * strengths[0] + TINY
        self._backgrounds: dict[tuple[int, ...], Background] = {}

    def cuts(self, whitening: float) -> Floats:
        """The share of its variance that each component loses, to come nearer to the last one."""
        return np.asarray(1 - (self._strengths[-1] / self._strengths) ** whitening)

    def background(self, weights: tuple[float, ...]) -> Background:
        """With the external sets that have a weight."""
        pairs = enumerate(zip(self.study.sources, weights, strict=True))
        sets = tuple(number for number, (source, weight) in pairs if weight and not source.is_prior)
        if sets not in self._backgrounds:
            self._backgrounds[sets] = Background(self, sets)
        return self._backgrounds[sets]


class Background:
    """A ridge regression of a new sample, across all genes, on the principal components.

    Attributes:
        sets: The numbers of the sources whose components stand beside the training samples'.
        loadings: By (predictor, component).
    """

    def __init__(self, profiles: Profiles, sets: tuple[int, ...]) -> None:
        self.sets = sets
        parts = [profiles.loadings]
        parts += [profiles.study.sources[number].loadings[0] for number in sets]
        self.loadings = np.hstack(parts)
        self._products = self.loadings.T @ self.loadings
        self._counts = [part.shape[1] for part in parts]
        squares = np.split(self._products.diagonal(), np.cumsum(self._counts)[:-1])
        self._typical = [np.median(part) + 1e-6 * part.max() + TINY for part in squares]
        self._inverses: dict[tuple[float, ...], Floats] = {}

    def coefficients(self, profiles: Floats, strength: float, weights: tuple[float, ...]) -> Floats:
        """From profiles over the components, coefficients on `sample @ loadings`."""
        if not strength:
            return np.zeros_like(profiles)
        freedom = (strength, *(3 * strength * weights[number] for number in self.sets))
        if freedom not in self._inverses:
            ridge = np.diag(np.repeat(np.divide(self._typical, freedom), self._counts))
            self._inverses[freedom] = np.linalg.inv(self._products + ridge)
        return profiles @ self._inverses[freedom]
