"""The models that Gustafsson and Hornquist compare theirs with. None of them uses sources."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.errors import InputError
from regulyn.execution import Runner, Tick
from regulyn.expression.components import centre
from regulyn.expression.fitting import EVERY, Linear, Model, Plan
from regulyn.expression.study import Samples, Study, alike
from regulyn.expression.tuning import tune
from regulyn.linear_model import checks
from regulyn.linear_model.problem import Problem, Settings

Sparse = tuple[Ints | slice, Floats]
"""Features, and a row of coefficients for each."""


class _Plain:
    """A model that needs only the samples in which a target is measured."""

    block_size: ClassVar[int] = 25
    n_candidates: ClassVar[int] = 1

    def fit(self, study: Study, rows: Ints, targets: Ints, tick: Tick) -> list[list[Linear]]:
        fits: list[list[Linear]] = [[] for _ in targets]
        for measured, places in alike(study.measured(rows, targets)):
            tick(0)
            x, y = study.training.values[rows[measured]], study.targets[rows[measured]]
            for place, fit in zip(places, self.solve(x, y[:, targets[places]], tick), strict=True):
                fits[place].append(fit)
        return fits

    def solve(self, x: Floats, y: Floats, tick: Tick) -> list[Linear]:
        """A fit for each column of y."""
        (x, x_means), (y, y_means) = centre(x), centre(y)
        return [
            Linear(features, coefs, mean - x_means[features] @ coefs)
            for (features, coefs), mean in zip(self.solve_centred(x, y, tick), y_means, strict=True)
        ]

    def solve_centred(self, x: Floats, y: Floats, tick: Tick) -> list[Sparse]:
        raise NotImplementedError


@dataclass(frozen=True)
class Neighbours(_Plain):
    """The mean of the genes nearest in Euclidean distance, after the challenge's runner-up."""

    count: int

    def solve(self, x: Floats, y: Floats, tick: Tick) -> list[Linear]:
        level = x.mean()
        distances = ((x - level) ** 2).sum(axis=0) - 2 * (y - level).T @ (x - level)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.count]
        shares = np.full((nearest.shape[1], 1), 1 / nearest.shape[1])
        return [Linear(features, shares, np.zeros(1)) for features in nearest]


@dataclass(frozen=True)
class LeastL2(_Plain):
    """The perfect fit of least L2 norm."""

    def solve_centred(self, x: Floats, y: Floats, tick: Tick) -> list[Sparse]:
        coefs = np.linalg.lstsq(x, y, rcond=1e-10)[0]
        return [(EVERY, coef[:, None]) for coef in coefs.T]


@dataclass(frozen=True)
class LeastL1(_Plain):
    """The perfect fit of least L1 norm, which is where the lasso's path ends."""

    def solve_centred(self, x: Floats, y: Floats, tick: Tick) -> list[Sparse]:
        problem = Problem(
            x,
            y,
            np.ones(len(x)),
            None,
            intercept=False,
            n_paths=y.shape[1],
            settings=Settings(tick=tick),
        )
        paths = problem.paths(np.ones(y.shape[1]), problem.grid(60, np.ones(1), 1e-8)[:, 0])
        return [(path.features, path.coefs[:, -1:]) for path in paths]


@dataclass(frozen=True)
class AbsoluteDeviations(_Plain):
    """Minimises sum |y - x b| + alpha sum |b|, on a grid of alphas below the one where b = 0."""

    block_size: ClassVar[int] = 5
    n_candidates: ClassVar[int] = 8

    def solve_centred(self, x: Floats, y: Floats, tick: Tick) -> list[Sparse]:
        return [self._path(x, target, tick) for target in y.T]

    def _path(self, x: Floats, y: Floats, tick: Tick) -> tuple[Ints, Floats]:
        """Solves the dual, max y'u with |u| <= 1 and |x'u| <= alpha, whose multipliers are b.

        Few of those constraints bind, so they are added as they are found to be broken.
        """
        from scipy.optimize import linprog

        coefs = np.zeros((x.shape[1], self.n_candidates))
        x_unit, y_unit = np.abs(x).max() or 1, np.abs(y).max() or 1
        x, y = x / x_unit, y / y_unit
        pulls = np.abs(np.sign(y) @ x)
        watched = np.argsort(-pulls, kind="stable")[: 4 * len(x)]
        for step, alpha in enumerate(pulls.max() * np.geomspace(0.7, 0.01, self.n_candidates)):
            broken = np.zeros(0, dtype=int)
            while True:
                tick(0)
                watched = np.union1d(watched, broken)
                limits = np.vstack([x[:, watched].T, -x[:, watched].T])
                dual = linprog(-y, limits, np.full(len(limits), alpha), bounds=(-1, 1))
                excess = np.abs(np.asarray(dual.x) @ x) - alpha
                excess[watched] = 0
                broken = np.argsort(-excess, kind="stable")[
                    : min((excess > 1e-7).sum(), 2 * len(x))
                ]
                if not len(broken):
                    break
            upper, lower = np.split(dual.ineqlin.marginals, 2)
            coefs[watched, step] = (lower - upper) * y_unit / x_unit
        features = np.flatnonzero(coefs.any(axis=1))
        return features, coefs[features]


def plan_knn(study: Study, runner: Runner, *, neighbours: int = 10) -> Plan:
    return _untuned(Neighbours(checks.count("neighbours", neighbours)), study)


def plan_least_l1(study: Study, runner: Runner) -> Plan:
    return _untuned(LeastL1(), study)


def plan_least_l2(study: Study, runner: Runner) -> Plan:
    return _untuned(LeastL2(), study)


def plan_rlad(study: Study, runner: Runner) -> Plan:
    model = AbsoluteDeviations()
    tuned = tune(model, model.n_candidates, study, runner, "Choosing penalties")
    unused = (0.0,) * len(study.sources)
    return Plan(model, (model,) * len(study.folds()), tuned.chosen, unused, {}, tuned.held_out)


def _untuned(model: Model, study: Study) -> Plan:
    chosen = np.zeros(study.targets.shape[1], dtype=int)
    return Plan(model, (model,) * len(study.folds()), chosen, (0.0,) * len(study.sources))


def rates(samples: Samples) -> Floats:
    """Central differences; 0 at the start of a series, and a backward difference at its end."""
    slopes = np.zeros_like(samples.values)
    for group in np.unique(samples.groups):
        rows = np.flatnonzero(samples.groups == group)
        times = samples.times[rows]
        if len(rows) < 2 or not (np.diff(times) > 0).all():
            raise InputError("Rates need every sample to be in a series, at a time of its own.")
        before, after = rows[:-1], np.append(rows[2:], rows[-1])
        spans = samples.times[after] - samples.times[before]
        slopes[rows[1:]] = (samples.values[after] - samples.values[before]) / spans[:, None]
    return slopes
