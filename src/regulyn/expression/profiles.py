"""The predictors in some training samples, and the broad patterns that they follow."""

from __future__ import annotations

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.expression.components import components
from regulyn.expression.study import Study

TINY = 1e-100
_RANK = 128


class Profiles:
    """The predictors, centred, with their principal components."""

    def __init__(self, study: Study, rows: Ints) -> None:
        self.study, self.rows = study, rows
        values = study.training.values[rows]
        self.means = values.mean(axis=0)
        centred = values - self.means
        self.directions, squares = components(centred, _RANK)
        self._strengths = squares + 0.1 * np.median(squares) + 1e-9 * squares[0] + TINY
        self.by_gene = np.ascontiguousarray(centred.T)
        self._backgrounds: dict[tuple[int, ...], Background] = {}

    def whitened(self, profiles: Floats, whitening: float) -> Floats:
        """Shrinks the leading components toward the last. Profiles lie along the last axis."""
        cuts = 1 - (self._strengths[-1] / self._strengths) ** (whitening / 2)
        flat = profiles.reshape(-1, profiles.shape[-1])
        shrunk = flat - (flat @ self.directions * cuts) @ self.directions.T
        return np.asarray(shrunk).reshape(profiles.shape)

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
        parts = [profiles.by_gene @ profiles.directions]
        parts += [profiles.study.sources[number].loadings[0] for number in sets]
        self.loadings = np.hstack(parts)
        self._products = self.loadings.T @ self.loadings
        self._counts = [part.shape[1] for part in parts]
        squares = np.split(self._products.diagonal(), np.cumsum(self._counts)[:-1])
        self._typical = [np.median(part) + 1e-6 * part.max() + TINY for part in squares]

    def coefficients(self, profiles: Floats, strength: float, weights: tuple[float, ...]) -> Floats:
        """From profiles over the components, coefficients on `sample @ loadings`."""
        if not strength:
            return np.zeros_like(profiles)
        freedom = strength * np.array([1, *(3 * weights[number] for number in self.sets)])
        ridge = np.diag(np.repeat(self._typical / freedom, self._counts))
        return np.asarray(np.linalg.solve(self._products + ridge, profiles.T).T)
