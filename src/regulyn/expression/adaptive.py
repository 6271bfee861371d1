"""The default method: chooses the settings of the model in `neighbourhood` by cross-validation."""

from dataclasses import replace

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Block, Runner, Tick, split
from regulyn.expression.components import centre
from regulyn.expression.fitting import Plan, mean_squared_errors
from regulyn.expression.neighbourhood import Adaptive, Neighbourhoods, nearest
from regulyn.expression.profiles import TINY, Profiles
from regulyn.expression.study import Fold, Study, averaging
from regulyn.expression.tuning import EVIDENCE_FOR_SOURCE, is_clear_gain

GRIDS = {
    "noise": (1e-5, 1e-3, 0.004, 0.016, 0.05, 0.15, 0.5, 1.5, 5.0),
    "background": (0.0, 0.06, 0.25, 1.0, 4.0),
    "whitening": (0.0, 0.5, 1.0),
    "curvature": (0.0, 0.1, 0.4, 1.6),
    "individuality": (0.0, 0.1, 0.3, 1.0, 3.0),
    "sharpness": (0.0, 2.0, 4.0, 8.0, 16.0, 32.0),
    "match_whitening": (0.0, 0.4, 0.8),
    "opposition": (0.0, 0.25),
}
SOURCE_WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)

_FITS, _NESTED_FITS = 160, 48
"""Targets times folds that a search looks at. More would hardly change so few settings."""
_EVIDENCE = 1.5
"""By how many standard errors a change of a setting must lower the error."""
_MOST_ROUNDS = 3


def plan(study: Study, runner: Runner) -> Plan:
    """Searches once on all training samples, and once without each fold."""
    searches = split(1 + len(study.folds()), 1)
    # Each block finds the principal components anew, which more targets can share.
    block_size = int(np.clip(study.targets.shape[1] // 4, 64, 256))
    model, *nested = (
        Adaptive(
            tuple(found["weights"].tolist()),
            block_size=block_size,
            **{name: float(found[name]) for name in GRIDS},
        )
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
        self._tick = tick
        self._folds = []
        for train, test in folds:
            tick(0)
            usable = np.all(
                [study.measured(rows, targets).any(1) for rows in (train, test)], axis=0
            )
            if usable.any():
                self._folds.append(_Fold(Profiles(study, train, tick), test, targets[usable]))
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
            for name in GRIDS:
                self._walk_setting(name)
            if self._best == start:
                break
        return self._best

    def _pick_neighbours(self) -> None:
        self._known: dict[Adaptive, Floats] = {}
        for fold in self._folds:
            fold.pick_neighbours(self._best, self._tick)

    def _walk_setting(self, name: str) -> None:
        self._walk([replace(self._best, **{name: value}) for value in GRIDS[name]])  # type: ignore[arg-type]

    def _walk_source(self, source: int) -> None:
        # Even a meaningless source adds to each gene's own variance, which must earn it nothing.
        self._walk_setting("individuality")
        weights = self._best.weights
        options = [
            replace(self._best, weights=(*weights[:source], weight, *weights[source + 1 :]))
            for weight in SOURCE_WEIGHTS
        ]
        if weights[source] or self._accept(options[2], EVIDENCE_FOR_SOURCE):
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
        if not is_clear_gain(self._errors(self._best) - self._errors(option), evidence):
            return False
        self._best = option
        return True

    def _errors(self, settings: Adaptive) -> Floats:
        """For each target, the mean over folds of the logarithm of its held-out error."""
        if settings not in self._known:
            errors = np.concatenate([fold.errors(settings) for fold in self._folds])
            targets = np.concatenate([fold.targets for fold in self._folds])
            _, codes = np.unique(targets, return_inverse=True)
            # A few targets give no standard error, so their folds count one by one.
            self._known[settings] = averaging(codes) @ errors if codes.max() >= 7 else errors
        return self._known[settings]


class _Fold:
    """Some targets in held-out samples, with all that settings do not change."""

    def __init__(self, profiles: Profiles, test: Ints, targets: Ints) -> None:
        self._profiles, self.targets = profiles, targets
        self._values = profiles.study.training.values[test]
        self._measured = profiles.study.targets[np.ix_(test, targets)].T
        self._floors = (
            1e-3 * centre(profiles.study.targets[np.ix_(profiles.rows, targets)])[0].std(axis=0)
            + TINY
        )
        self._scores: dict[tuple[int, ...], Floats] = {}

    def pick_neighbours(self, settings: Adaptive, tick: Tick) -> None:
        features = nearest(self._profiles, self.targets, settings, tick)
        self._around = Neighbourhoods(self._profiles, self.targets, features, tick)
        self._neighbours = self._values.T[features] - self._around.means[:, :-1, None]

    def errors(self, settings: Adaptive) -> Floats:
        """Logarithms, so that targets that nothing predicts do not decide for the others."""
        around, background = self._around, self._profiles.background(settings.weights)
        if background.sets not in self._scores:
            centred = self._values - self._profiles.means
            self._scores[background.sets] = centred @ background.loadings
        near, broad = around.coefficients(settings)
        predicted = (near[:, None] @ self._neighbours)[:, 0] + around.means[:, -1:]
        predicted += broad @ self._scores[background.sets].T
        return np.asarray(
            np.log(np.sqrt(mean_squared_errors(predicted, self._measured)) + self._floors)
        )
