"""Chooses each target's penalty by cross-validation on Spearman correlation, as the paper does.

That correlation runs across the targets in each held-out sample, so it ties their choices
together. Each target starts at its least squared error, and then moves to a nearby penalty
whenever that raises the mean correlation.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulyn.data import Floats, Ints
from regulyn.execution import Block, Runner, Tick, joined, split
from regulyn.expression.fitting import Model, cross_validate, mean_squared_errors
from regulyn.expression.study import Study, unit_rows

FEWEST_RANKED = 10
"""With fewer targets their ranks say little, and squared error decides alone."""
EVIDENCE_FOR_SOURCE = 2.0
"""By how many standard errors a source must improve held-out results to get any weight."""
_PANEL = 100
"""The most targets that are ranked against each other, which keeps the search linear in them."""
_NEARBY = np.array([0, -0.04, 0.04, -0.08, 0.08])
"""Steps from a path's best alpha, as shares of its length."""


@dataclass(frozen=True)
class Tuned:
    """Each target's candidate and held-out predictions.

    `scores` are better when higher. There is one per sample or, for a few targets, per value.
    """

    chosen: Ints
    held_out: Floats
    scores: Floats

    @property
    def score(self) -> float:
        return float(self.scores.sum() / max(len(self.scores), 1))


def is_clear_gain(gains: Floats, standard_errors: float) -> bool:
    """Whether paired differences are above 0 by so many standard errors of their mean."""
    if len(gains) < 2:
        return False
    return bool(gains.mean() > standard_errors * gains.std(ddof=1) / np.sqrt(len(gains)) + 1e-6)


def tune(model: Model, n_alphas: int, study: Study, runner: Runner, step: str) -> Tuned:
    """The model's candidates are paths of `n_alphas` each."""
    measured = study.targets.T
    blocks = split(len(measured), model.block_size)
    found = joined(runner.map(step, _shortlist, (model, n_alphas, study), blocks))
    predictions, every = found["predictions"], np.arange(len(measured))
    errors = mean_squared_errors(predictions, measured[:, None])
    picks = errors.argmin(axis=1)
    if len(measured) < FEWEST_RANKED:
        variances = np.nanvar(measured, axis=1)
        squares = (predictions[every, picks] - measured) ** 2
        scores = -squares / np.where(variances > 0, variances, 1)[:, None]
        scores = scores[~np.isnan(scores)]
    else:
        for panel in np.array_split(every, -(-len(every) // _PANEL)):
            picks[panel] = _raise_spearman(predictions[panel], measured[panel], picks[panel])
        scores = spearman_by_sample(predictions[every, picks], measured)
    return Tuned(found["candidates"][every, picks], predictions[every, picks], scores)


def spearman_by_sample(predicted: Floats, measured: Floats) -> Floats:
    """Of tables by (target, sample). Samples whose measured values are all equal are left out."""
    unknown = np.isnan(predicted + measured)
    ours, theirs = (
        _centred_ranks(np.where(unknown, np.nan, part)) for part in (predicted, measured)
    )
    correlations = (unit_rows(ours.T) * unit_rows(theirs.T)).sum(axis=1)
    return np.asarray(correlations[theirs.any(axis=0)])


def _centred_ranks(values: Floats) -> Floats:
    ranks = pd.DataFrame(values).rank()
    return (ranks - ranks.mean()).fillna(0).to_numpy()


def _shortlist(shared: tuple[Model, int, Study], block: range, tick: Tick) -> Block:
    model, n_alphas, study = shared
    targets = np.asarray(block)
    predictions = cross_validate(model, study, study.folds(), targets, tick)
    errors = mean_squared_errors(predictions, study.targets.T[targets, None])
    best = errors.reshape(len(targets), -1, n_alphas).argmin(axis=2)
    steps = np.clip(best[..., None] + np.round(_NEARBY * n_alphas).astype(int), 0, n_alphas - 1)
    candidates = (steps + n_alphas * np.arange(best.shape[1])[:, None]).reshape(len(targets), -1)
    return {
        "candidates": candidates,
        "predictions": np.take_along_axis(predictions, candidates[..., None], axis=1),
    }


def _raise_spearman(predictions: Floats, measured: Floats, picks: Ints) -> Ints:
    """One sweep over the targets.

    A target's centred rank is half the sum of its signs against the others, so the part of the
    correlation that depends on it is the sum of those signs times the gaps in true rank.
    """
    picks, truth = picks.copy(), _centred_ranks(measured)
    current = np.where(np.isnan(measured), np.nan, predictions[np.arange(len(picks)), picks])
    for target, options in enumerate(predictions):
        seen = ~np.isnan(current[target])
        signs = np.nan_to_num(np.sign(options[:, None, seen] - current[:, seen]))
        gains = np.einsum("cts,ts->c", signs, (truth[target] - truth)[:, seen])
        if gains.max() > gains[picks[target]]:
            picks[target] = gains.argmax()
            current[target, seen] = options[picks[target], seen]
    return picks
