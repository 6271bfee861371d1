"""The instant baseline: how far a gene moves in a strain, in units of its own s.d."""

from collections.abc import Iterable

import numpy as np

from regulyn.data import Experiment, Floats, Ints, Mask
from regulyn.errors import InputError
from regulyn.execution import Block, Runner, Tick, split
from regulyn.network.ranking import pair_block
from regulyn.network.strains import (
    CELLS_PER_BLOCK,
    Strains,
    control_rows,
    find_strains,
    informative,
    mean_and_sd,
    standardize,
)

_FILLING_PAIRS = 1_000_000


def score_pairs(
    experiment: Experiment, runner: Runner, random_state: int, notes: list[str]
) -> Iterable[Block]:
    """Scores a pair by |z| in the source's knockout, else its knockdown, else its overexpression.

    The mean and s.d. of a target are taken over the controls and the strains of that kind.
    """
    strains = list(find_strains(experiment, notes).values())
    if not strains:
        raise InputError(
            "The zscore method needs steady states in which one named gene was knocked out, "
            "knocked down or overexpressed, and there are none. Add them, or use the joint method."
        )
    # A source without a strain has weight 0 throughout. A few such fill the list ahead of the
    # constant genes; scoring all of a genome's would take most of the time.
    sources, changes = experiment.candidates, informative(experiment)
    is_perturbed = np.isin(sources, np.concatenate([kind.genes for kind in strains]))
    fillers = np.cumsum(changes[sources] & ~is_perturbed) * len(experiment.genes) <= _FILLING_PAIRS
    sources = sources[is_perturbed | fillers]
    shared = (experiment.values, control_rows(experiment), strains, sources, changes)
    size = max(CELLS_PER_BLOCK // max(len(sources), len(experiment.values)), 1)
    return runner.map("z-scores", _score_block, shared, split(len(experiment.genes), size))


def _score_block(
    shared: tuple[Floats, Ints, list[Strains], Ints, Mask], targets: range, _tick: Tick
) -> Block:
    values, controls, all_strains, sources, changes = shared
    wild_type = values[controls, targets.start : targets.stop].T
    effect = np.full((len(targets), len(sources)), np.nan)
    for strains in all_strains:
        levels, _ = strains.levels(values, targets)
        mean, sd = mean_and_sd(np.hstack([wild_type, levels]))
        z = strains.spread(standardize(levels - mean, sd), sources)
        effect = np.where(np.isnan(effect), strains.direction * z, effect)
    counts = changes[targets][:, None] & changes[sources]
    effect = np.nan_to_num(effect) * counts
    sign = np.where(effect < 0, -1, 1).astype(np.int8)
    return pair_block(
        sources, targets, weight=np.abs(effect), sign=sign, tiebreak=counts.astype(np.int8)
    )
