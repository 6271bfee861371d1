"""The door to the kernel: one design, any number of targets, penalties and folds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regulyn import _native
from regulyn.data import Floats, Ints
from regulyn.errors import InputError
from regulyn.execution import Tick
from regulyn.linear_model import checks

_SMALLEST_ALPHA = float(np.finfo(np.float64).resolution)


@dataclass(frozen=True)
class Settings:
    tol: float = 1e-4
    max_iter: int = 1000
    positive: bool = False
    n_threads: int = 1
    tick: Tick | None = None

    def for_kernel(self) -> tuple[float, int, bool, int, Tick | None]:
        return (
            checks.number("tol", self.tol) / 100,
            min(checks.count("max_iter", self.max_iter), 2**31 - 1),
            checks.flag("positive", self.positive),
            self.n_threads,
            self.tick,
        )


class Path(NamedTuple):
    """One target's solutions. `coefs` has a row for each of `features` and a column per alpha."""

    features: Ints
    coefs: Floats
    intercepts: Floats
    gaps: Floats
    iterations: list[int]


class Validation(NamedTuple):
    """Held-out results. Both start with the axes (target, l1_ratio, alpha)."""

    errors: Floats
    """Mean squared error by fold."""
    predictions: Floats | None
    """By test row: fold after fold, ascending within each."""


class Problem:
    """Data that the kernel has read once, for any number of fits.

    Args:
        x: From `checks.design`.
        y: From `checks.targets`.
        weights: From `checks.weights`.
        n_paths: How many whole paths will be fitted, counting folds. It only steers speed.
    """

    def __init__(
        self,
        x: Any,
        y: Floats,
        weights: Floats,
        penalty_factor: ArrayLike | None,
        *,
        intercept: bool,
        n_paths: int,
        settings: Settings,
    ) -> None:
        self._x, self._y, self._weights = x, y.reshape(len(y), -1), weights
        self.n_targets, self.n_features = self._y.shape[1], x.shape[1]
        self._factors = checks.factors(penalty_factor, self.n_targets, self.n_features)
        self._positive, self._settings = settings.positive, settings.for_kernel()
        rest = (self._y, weights, checks.flag("fit_intercept", intercept), n_paths, settings.tick)
        is_sparse = not isinstance(x, np.ndarray)
        if is_sparse:
            self._kernel = _native.enet.from_sparse(x.data, x.indices, x.indptr, *rest)
        else:
            self._kernel = _native.enet.from_dense(x, *rest)
            if not weights.all():
                checks.finite("X", x[weights == 0])
        if not self._kernel.finite():
            checks.finite("X", x.data if is_sparse else x)
            raise InputError("X or y holds values so large that their squares overflow. Rescale.")

    def grid(self, alphas: int | Floats, l1_ratios: Floats, eps: float = 1e-3) -> Floats:
        """Alphas by (target, l1_ratio, alpha).

        A count makes a geometric grid, from the smallest alpha at which no penalised feature has a
        coefficient down to `eps` times that.
        """
        if not isinstance(alphas, int):
            return np.broadcast_to(alphas, (self.n_targets, len(l1_ratios), len(alphas)))
        if checks.number("eps", eps) == 0:
            raise InputError("eps must be above 0.")
        if l1_ratios.min() == 0:
            raise InputError(
                "Automatic alpha grid generation is not supported for l1_ratio=0, where no alpha "
                "makes all coefficients zero. Give the alphas."
            )
        top = self._entry_levels()[:, None, None] / l1_ratios[:, None]
        steps = np.sort(eps ** np.linspace(0, 1, alphas))[::-1]
        return np.where(top > _SMALLEST_ALPHA, top * steps, _SMALLEST_ALPHA)

    def paths(self, l1_ratios: Floats, alphas: Floats, start: Floats | None = None) -> list[Path]:
        """One path per target, from its l1_ratio, its row of alphas and its row of `start`."""
        return self._paths(l1_ratios, alphas, self._factors, start)

    def validate(
        self,
        l1_ratios: Floats,
        alphas: Floats,
        folds: Sequence[tuple[Ints, Ints]],
        *,
        keep_predictions: bool = False,
    ) -> Validation:
        """Fits every target with every l1_ratio on every fold. `alphas` comes from `grid`."""
        ratios = np.broadcast_to(l1_ratios, alphas.shape[:2])
        results = self._kernel.validate(
            ratios, alphas, self._factors, folds, keep_predictions, *self._settings
        )
        errors, by_fold, missed = zip(*results, strict=True)
        _warn_if_missed(max(missed))
        predictions = None
        if keep_predictions:
            predictions = np.reshape([np.vstack(part).T for part in by_fold], (*alphas.shape, -1))
        return Validation(np.reshape(errors, (*alphas.shape, -1)), predictions)

    def coefficients(self, paths: Sequence[Path]) -> Floats:
        """Each path's last solution, by (target, feature)."""
        coef = np.zeros((len(paths), self.n_features), dtype=self._x.dtype)
        for row, path in zip(coef, paths, strict=True):
            row[path.features] = path.coefs[:, -1]
        return coef

    def _paths(
        self, l1_ratios: Floats, alphas: Floats, factors: Floats, start: Floats | None
    ) -> list[Path]:
        results = self._kernel.fit(
            l1_ratios[:, None], alphas[:, None], factors, start, *self._settings
        )
        paths = [Path(*result[:-1]) for result in results]
        largest = np.finfo(self._x.dtype).max
        for path in paths:
            if not all((np.abs(part) <= largest).all() for part in (path.coefs, path.intercepts)):
                raise InputError(f"The coefficients overflow {self._x.dtype}. Rescale X or y.")
        _warn_if_missed(max(result[-1] for result in results))
        return paths

    def _entry_levels(self) -> Floats:
        """Per target, the l1 penalty below which the first penalised feature enters."""
        factors = self._factors
        if factors.all():
            correlations = self._kernel.correlations().T
        else:
            correlations = self._correlations_after_unpenalised()
            factors = np.where(factors == 0, np.inf, factors)
        pulls = correlations if self._positive else np.abs(correlations)
        return np.asarray((pulls / factors).max(axis=1))

    def _correlations_after_unpenalised(self) -> Floats:
        ones = np.ones((self.n_targets, 1))
        paths = self._paths(ones[:, 0], ones, np.where(self._factors == 0, 0, np.inf), None)
        fitted = [self._x[:, path.features] @ path.coefs + path.intercepts for path in paths]
        residuals = self._y - np.hstack(fitted)
        return np.asarray((residuals.T * (self._weights / self._weights.sum())) @ self._x)


def _warn_if_missed(gap: float) -> None:
    if gap == 0:
        return
    from sklearn.exceptions import ConvergenceWarning

    warnings.warn(
        f"Objective did not converge: a duality gap of {gap:.3e} is above the tolerance. Increase "
        "max_iter, check the scale of the features, or increase the regularisation.",
        ConvergenceWarning,
        stacklevel=5,
    )
