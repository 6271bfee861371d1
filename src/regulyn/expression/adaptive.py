"""The default method: chooses the settings of the model in `neighbourhood` by cross-validation."""

from dataclasses import replace

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Block, Runner, Tick, split
from regulyn.expression.components import centre
from regulyn.expression.fitting import Plan, mean_squared_errors
from regulyn.expression.neighbourhood import Adaptive, Neighbourhoods, Profiles
from regulyn.expression.study import Fold, Study

GRIDS = {
    "whitening": (0.0, 0.5, 1.0),
    "noise": (1e-8, 1e-6, 1e-5, 6e-5, 2.5e-4, 1e-3, 4e-3, 0.016, 0.06, 0.25, 1.0),
    "curvature": (0.0, 0.1, 0.4, 1.6),
    "sharpness": (0.0, 2.0, 4.0, 8.0, 16.0, 32.0),
    "match_whitening": (0.0, 0.5),
    "opposition": (0.0, 0.25),
}
SOURCE_WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)

_FITS, _NESTED_FITS = 160, 48
"""Targets times folds that a search looks at. More would hardly change so few settings."""
_EVIDENCE, _EVIDENCE_FOR_SOURCE = 1.0, 2.0
"""By how many standard errors a change must lower the error; and the first use of a source."""
_MOST_ROUNDS = 3


def plan(study: Study, runner: Runner) -> Plan:
    """Searches once on all training samples, and once without each fold."""
    searches = split(1 + len(study.folds()), 1)
    model, *nested = (
        Adaptive(tuple(found["weights"].tolist()), **{name: float(found[name]) for name in GRIDS})
        for found in runner.map("Choosing settings", _search, study, searches)
    )
    chosen = np.zeros(study.targets.shape[1], dtype=int)
    settings = {name: getattr(model, name) for name in GRIDS}
    return Plan(model, tuple(nested), chosen, model.weights, settings)


def _search(study: Study, block: range, tick: Tick) -> Block:
    """Number 0 uses all samples, and number k leaves out the k-th fold."""
    (number,) = block
    rows = study.folds()[number - 1][0] if number else None
    folds = study.folds(rows)
    n_targets = study.targets.shape[1]
    count = min((_NESTED_FITS if number else _FITS) // len(folds), n_targets)
    targets = (np.arange(count) * n_targets // count + number) % n_targets
    settings = _Search(study, folds, targets, tick).run()
    return {name: np.array(getattr(settings, name)) for name in ("weights", *GRIDS)}


class _Search:
    """Changes one setting at a time, for as long as the held-out error clearly falls."""

    def __init__(self, study: Study, folds: list[Fold], targets: Ints, tick: Tick) -> None:
        self._study, self._tick = study, tick
        seen = np.concatenate([test for _, test in folds])
        self._spreads = np.maximum(np.sqrt((centre(study.targets[seen])[0] ** 2).mean(0)), 1e-100)
        self._folds = []
        for train, test in folds:
            tick(0)
            usable = np.all(
                [study.measured(rows, targets).any(1) for rows in (train, test)], axis=0
            )
            if usable.any():
                self._folds.append((Profiles(study, train), test, targets[usable]))
        self._best = Adaptive((0.0,) * len(study.sources))

    def run(self) -> Adaptive:
        picked_by = None
        for _ in range(_MOST_ROUNDS if self._folds else 0):
            start = self._best
            picking = (start.weights, start.match_whitening, start.opposition)
            if picking != picked_by:
                picked_by = picking
                self._pick_neighbours()
            for source in range(len(start.weights)):
                self._walk_source(source)
            for name, grid in GRIDS.items():
                options = [replace(self._best, **{name: value}) for value in grid]  # type: ignore[arg-type]
                self._walk(options)
            if self._best == start:
                break
        return self._best

    def _pick_neighbours(self) -> None:
        self._known: dict[Adaptive, Floats] = {}
        self._around = [
            Neighbourhoods(profiles, targets, self._best, self._tick)
            for profiles, _, targets in self._folds
        ]

    def _walk_source(self, source: int) -> None:
        weights = self._best.weights
        options = [
            replace(self._best, weights=(*weights[:source], weight, *weights[source + 1 :]))
            for weight in SOURCE_WEIGHTS
        ]
        if weights[source] or self._accept(options[2], _EVIDENCE_FOR_SOURCE):
            self._walk(options)

    def _walk(self, options: list[Adaptive]) -> None:
        start = options.index(self._best)
        for onward in (options[start + 1 :], options[:start][::-1]):
            for option in onward:
                if not self._accept(option, _EVIDENCE):
                    break
            if self._best != options[start]:
                return

    def _accept(self, option: Adaptive, evidence: float) -> bool:
        gains = self._errors(self._best) - self._errors(option)
        if gains.mean() <= evidence * gains.std() / np.sqrt(max(len(gains) - 1, 1)) + 1e-6:
            return False
        self._best = option
        return True

    def _errors(self, settings: Adaptive) -> Floats:
        """For each fold and target, the root mean squared error over the target's spread."""
        if settings not in self._known:
            study, errors = self._study, []
            for (_, test, targets), around in zip(self._folds, self._around, strict=True):
                neighbours = study.training.values[test][:, around.features] - around.means[:, :-1]
                predicted = np.einsum("stk,tk->ts", neighbours, around.coefficients(settings))
                measured = study.targets[np.ix_(test, targets)].T - around.means[:, -1:]
                errors.append(
                    np.sqrt(mean_squared_errors(predicted, measured)) / self._spreads[targets]
                )
            self._known[settings] = np.concatenate(errors)
        return self._known[settings]
