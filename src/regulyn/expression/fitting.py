"""Carries out a method's plan: the final fits, and the nested estimate of their error."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from regulyn.data import Array, Floats, Ints
from regulyn.execution import Block, Runner, Tick, joined, split
from regulyn.expression.study import Fold, Samples, Study

MAIN_PREDICTORS = 10
EVERY = slice(None)
"""As the features of a model that uses them all."""


class Linear(NamedTuple):
    """Linear models of one target. `coefs` has a row for each of `features` and a column each."""

    features: Ints | slice
    coefs: Floats
    intercepts: Floats


class Model(Protocol):
    @property
    def block_size(self) -> int:
        """How many targets are best fitted together."""

    @property
    def n_candidates(self) -> int:
        """How many fits each target has to choose from, such as one per alpha."""

    def fit(self, study: Study, rows: Ints, targets: Ints, tick: Tick) -> list[list[Linear]]:
        """Each target's candidates. Every target is measured in at least one of the rows."""


@dataclass(frozen=True)
class Plan:
    """What a method settled on.

    Attributes:
        model: For the final fits.
        nested: For each of the study's folds, a model that was tuned without it.
        chosen: Each target's candidate of `model`.
        source_weights: One for each of the study's sources.
        settings: What was chosen, by name: a number, or one per target.
        as_tuned: The held-out predictions that the choices were made on, by (target, sample).
    """

    model: Model
    nested: tuple[Model, ...]
    chosen: Ints
    source_weights: tuple[float, ...]
    settings: dict[str, float | Floats] = field(default_factory=dict)
    as_tuned: Floats | None = None


def carry_out(plan: Plan, study: Study, new: Samples, runner: Runner) -> Block:
    """Arrays by target: see `_conclude`."""
    blocks = split(study.targets.shape[1], plan.model.block_size)
    shared = (plan.model, plan.nested, plan.chosen, study, new.values)
    return joined(runner.map("Predicting", _conclude, shared, blocks))


def cross_validate(
    model: Model, study: Study, folds: list[Fold], targets: Ints, tick: Tick
) -> Floats:
    """Held-out predictions by (target, candidate, sample); NaN where there is none."""
    predictions = np.full((len(targets), model.n_candidates, len(study.rows)), np.nan)
    for train, test in folds:
        places = np.flatnonzero(study.measured(train, targets).any(axis=1))
        if not len(places):
            continue
        values = study.training.values[test]
        for place, fits in zip(places, model.fit(study, train, targets[places], tick), strict=True):
            predictions[place][:, test] = _predict(fits, values)
    return predictions


def mean_squared_errors(predictions: Floats, measured: Floats) -> Floats:
    """Over the last axis, where both are known; 0 if that is nowhere."""
    squares = (predictions - measured) ** 2
    counts = np.maximum((~np.isnan(squares)).sum(axis=-1), 1)
    return np.asarray(np.nansum(squares, axis=-1) / counts)


def _predict(fits: list[Linear], values: Floats) -> Floats:
    return np.vstack([(values[:, fit.features] @ fit.coefs + fit.intercepts).T for fit in fits])


def _conclude(
    shared: tuple[Model, tuple[Model, ...], Ints, Study, Floats], block: range, tick: Tick
) -> Block:
    model, nested, chosen, study, new = shared
    targets = np.asarray(block)
    held_out = np.full((len(targets), len(study.rows)), np.nan)
    for (train, test), blind in zip(study.folds(), nested, strict=True):
        best = np.zeros(len(targets), dtype=int)
        if blind.n_candidates > 1:
            inner = cross_validate(blind, study, study.folds(train), targets, tick)
            best = mean_squared_errors(inner, study.targets.T[targets, None]).argmin(axis=1)
        outer = cross_validate(blind, study, [(train, test)], targets, tick)
        held_out[:, test] = outer[np.arange(len(targets)), best][:, test]
    spreads = study.training.values.std(axis=0)
    final = [
        _summary(spreads, new, fit, candidate)
        for (fit,), candidate in zip(
            model.fit(study, study.rows, targets, tick), chosen[targets], strict=True
        )
    ]
    return {"held_out": held_out} | {key: np.array([row[key] for row in final]) for key in final[0]}


def _summary(spreads: Floats, new: Floats, fit: Linear, candidate: int) -> dict[str, Array]:
    """A final fit's predictions, and the predictors that move it most, padded with zeros."""
    coef = fit.coefs[:, candidate]
    sway = np.abs(coef) * spreads[fit.features]
    main = np.flatnonzero(sway >= np.sort(sway)[-MAIN_PREDICTORS:].min(initial=np.inf))
    main = main[np.argsort(-sway[main], kind="stable")[:MAIN_PREDICTORS]]
    padding = (0, MAIN_PREDICTORS - len(main))
    return {
        "values": new[:, fit.features] @ coef + fit.intercepts[candidate],
        "predictors": np.pad(np.arange(len(spreads))[fit.features][main], padding),
        "coefficients": np.pad(coef[main], padding),
        "n_predictors": np.array(np.count_nonzero(coef)),
    }
