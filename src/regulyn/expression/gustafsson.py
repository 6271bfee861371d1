"""Gustafsson and Hornquist (2010): an elastic net per target, with soft integration of sources."""

from dataclasses import dataclass, replace

import numpy as np

from regulyn.data import Floats, Ints, Mask
from regulyn.execution import Runner, Tick
from regulyn.expression.components import centre
from regulyn.expression.fitting import Linear, Plan
from regulyn.expression.study import Source, Study, alike
from regulyn.expression.tuning import EVIDENCE_FOR_SOURCE, Tuned, is_clear_gain, tune
from regulyn.linear_model import checks
from regulyn.linear_model.problem import Path, Problem, Settings

L1_RATIOS = np.array([0.1, 0.25, 0.5, 0.75, 1.0])
SMALLEST_ALPHA = 0.003
"""As a share of the largest."""
_ROW_WEIGHTS = (0.003, 0.03, 0.3)
_PRIOR_STRENGTHS = (0.3, 0.6, 0.9)


@dataclass(frozen=True)
class ElasticNets:
    """A path for each of a target's l1 ratios. Alphas are shares of each path's largest.

    Attributes:
        l1_ratios: By (target, path).
        weights: Per source: the weight of an external set's samples, or a prior's strength.
    """

    l1_ratios: Floats
    weights: tuple[float, ...]
    n_alphas: int
    smallest_alpha: float = SMALLEST_ALPHA
    block_size: int = 5

    @property
    def n_candidates(self) -> int:
        return int(self.l1_ratios.shape[1]) * self.n_alphas

    def fit(self, study: Study, rows: Ints, targets: Ints, tick: Tick) -> list[list[Linear]]:
        used = [pair for pair in zip(study.sources, self.weights, strict=True) if pair[1] > 0]
        external = [(source, weight) for source, weight in used if not source.is_prior]
        priors = [(source, weight) for source, weight in used if source.is_prior]
        factors = _prior_factors(priors, targets, study.training.values.shape[1])
        covered = [source.targets[targets].any(axis=1) for source, _ in external]
        fits: list[list[Linear]] = [[] for _ in targets]
        # Targets share a design if they have the same samples and the same external sets.
        for pattern, places in alike(np.column_stack([study.measured(rows, targets), *covered])):
            own, same = rows[pattern[: len(rows)]], targets[places]
            sets = [pair for pair, has in zip(external, pattern[len(rows) :], strict=True) if has]
            x, x_means = centre(study.training.values[own])
            y, y_means = centre(study.targets[np.ix_(own, same)])
            stacked = _with_external(x, y, sets, same)
            own_factors = np.where(_in_all(sets, x.shape[1]), factors[places], np.inf)
            for paths in self._paths(*stacked, own_factors, self.l1_ratios[same], tick):
                for place, path, mean in zip(places, paths, y_means, strict=True):
                    intercepts = mean - x_means[path.features] @ path.coefs
                    fits[place].append(Linear(path.features, path.coefs, intercepts))
        return fits

    def _paths(
        self, x: Floats, y: Floats, weights: Floats, factors: Floats, l1_ratios: Floats, tick: Tick
    ) -> list[list[Path]]:
        """By (l1 ratio, target)."""
        problem = Problem(
            x,
            y,
            weights,
            factors,
            intercept=False,
            n_paths=l1_ratios.size,
            settings=Settings(tick=tick),
        )
        lasso = problem.grid(self.n_alphas, np.ones(1), self.smallest_alpha)[:, 0]
        return [problem.paths(ratios, lasso / ratios[:, None]) for ratios in l1_ratios.T]


def plan(study: Study, runner: Runner, *, n_alphas: int = 100) -> Plan:
    """The paper's greedy search: sources join in the order of their gain, and then stay fixed."""
    n_targets, n_sources = study.targets.shape[1], len(study.sources)
    every_ratio = np.tile(L1_RATIOS, (n_targets, 1))
    start = ElasticNets(every_ratio, (0.0,) * n_sources, checks.count("n_alphas", n_alphas, 1000))
    search = _Search(study, runner, start)
    first = [
        search.best_weight(source, _coarse(study.sources[source])) for source in range(n_sources)
    ]
    before = search.model
    for source in sorted(range(n_sources), key=lambda source: -first[source][0].score):
        coarse = _coarse(study.sources[source])
        found = first[source] if search.model is before else search.best_weight(source, coarse)
        search.consider(source, *found)
    model, tuned = search.model, search.tuned
    shares = SMALLEST_ALPHA ** (tuned.chosen / max(n_alphas - 1, 1))
    return Plan(
        model,
        (replace(model, l1_ratios=every_ratio[:, ::2]),) * len(study.folds()),
        tuned.chosen,
        model.weights,
        {"l1_ratio": model.l1_ratios[:, 0], "alpha_share": shares},
        tuned.held_out,
    )


class _Search:
    """The best model so far, with one l1 ratio per target, and how it scores."""

    def __init__(self, study: Study, runner: Runner, model: ElasticNets) -> None:
        self._study, self._runner = study, runner
        self._choose_ratios(model, "Choosing penalties")

    def best_weight(self, source: int, weights: tuple[float, ...]) -> tuple[Tuned, float]:
        """The best result among these weights of a source, and its weight."""
        name = self._study.sources[source].name
        tried = [
            (self._tune(self._with(source, weight), f"Trying {name} at {weight:.2g}"), weight)
            for weight in weights
        ]
        return max(tried, key=lambda pair: pair[0].score)

    def consider(self, source: int, tuned: Tuned, weight: float) -> None:
        """If the source helps, refines its weight, and searches around each l1 ratio again."""
        if not is_clear_gain(tuned.scores - self.tuned.scores, EVIDENCE_FOR_SOURCE):
            return
        finer, finer_weight = self.best_weight(source, _finer(self._study.sources[source], weight))
        weight = finer_weight if finer.score > tuned.score else weight
        place = np.searchsorted(L1_RATIOS, self.model.l1_ratios)
        nearby = L1_RATIOS[np.clip(place, 1, len(L1_RATIOS) - 2) + np.array([-1, 0, 1])]
        model = replace(self._with(source, weight), l1_ratios=nearby)
        self._choose_ratios(model, f"Choosing penalties with {self._study.sources[source].name}")

    def _choose_ratios(self, model: ElasticNets, step: str) -> None:
        tuned = self._tune(model, step)
        path, chosen = np.divmod(tuned.chosen, model.n_alphas)
        self.model = replace(model, l1_ratios=np.take_along_axis(model.l1_ratios, path[:, None], 1))
        self.tuned = replace(tuned, chosen=chosen)

    def _with(self, source: int, weight: float) -> ElasticNets:
        weights = self.model.weights
        return replace(self.model, weights=(*weights[:source], weight, *weights[source + 1 :]))

    def _tune(self, model: ElasticNets, step: str) -> Tuned:
        return tune(model, model.n_alphas, self._study, self._runner, step)


def _coarse(source: Source) -> tuple[float, ...]:
    return _PRIOR_STRENGTHS if source.is_prior else _ROW_WEIGHTS


def _finer(source: Source, weight: float) -> tuple[float, ...]:
    if source.is_prior:
        return round(weight - 0.1, 2), min(round(weight + 0.1, 2), 0.95)
    return round(weight / 3, 6), round(weight / 0.3, 6)


def _prior_factors(priors: list[tuple[Source, float]], targets: Ints, n_predictors: int) -> Floats:
    """The product over priors of 1 - strength x the share of TFs that bind both genes."""
    factors = np.ones((len(targets), n_predictors))
    for source, strength in priors:
        factors *= 1 - strength * source.similarities(targets)
    return factors


def _with_external(
    x: Floats, y: Floats, sets: list[tuple[Source, float]], targets: Ints
) -> tuple[Floats, Floats, Floats]:
    """The samples of the external sets under the study's own, and the weights of all."""
    return (
        np.vstack([x, *(source.predictors.T for source, _ in sets)]),
        np.vstack([y, *(source.targets[targets].T for source, _ in sets)]),
        np.concatenate([np.ones(len(x)), *(np.full(s.targets.shape[1], w) for s, w in sets)]),
    )


def _in_all(sets: list[tuple[Source, float]], n_predictors: int) -> Mask:
    """As in the paper, a predictor must be measured in every set that is used."""
    present = np.ones(n_predictors, dtype=bool)
    for source, _ in sets:
        present &= source.predictors.any(axis=1)
    return present
