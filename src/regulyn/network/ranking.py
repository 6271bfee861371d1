"""Turns the methods' blocks of scored pairs into one ranked edge table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regulyn.data import Array, Experiment, Ints
from regulyn.execution import Block, joined


def pair_block(sources: Ints, targets: range, **columns: Array) -> Block:
    """Flattens matrices of shape (targets, sources) into a block of pairs, without self-edges."""
    rows, places = np.nonzero(np.asarray(targets)[:, None] != sources)
    block = {
        "source": sources[places].astype(np.int32),
        "target": (rows + targets.start).astype(np.int32),
    }
    return block | {name: matrix[rows, places] for name, matrix in columns.items()}


def rank_edges(blocks: Iterable[Block], experiment: Experiment, top: int) -> pd.DataFrame:
    """The `top` best pairs, in memory that does not grow with the number of blocks.

    A block holds `source` and `target` (indices in `experiment.names`), `weight`, `sign` and any
    columns of evidence. Ties break by the optional `tiebreak` (largest first), then by name.
    Pairs that no block holds come last, with weight 0.
    """
    names = np.array(experiment.names, dtype=object)
    alphabetical = np.argsort(np.argsort(names))
    held: list[Block] = []
    floor = -np.inf
    for block in blocks:
        held.append(_at_least(block, floor))
        if sum(len(part["weight"]) for part in held) > 2 * top:
            weights = np.concatenate([part["weight"] for part in held])
            floor = np.partition(weights, -top)[-top]
            held = [_at_least(part, floor) for part in held]
            if np.count_nonzero(weights >= floor) > 1.5 * top:  # so many ties need the full order
                held = [_best(held, alphabetical, top)]
    best = _best(held or [_unscored(np.zeros(0, int), np.zeros(0, int))], alphabetical, top)
    best.pop("tiebreak", None)
    if len(best["weight"]) < top:
        best = _padded(best, experiment, alphabetical, top)
    ends = {end: names[best.pop(end)] for end in ("source", "target")}
    first = ends | {"weight": best.pop("weight"), "sign": best.pop("sign")}
    return pd.DataFrame(first | best, copy=False)


def _unscored(source: Ints, target: Ints) -> Block:
    weight, sign = np.zeros(len(source)), np.ones(len(source), np.int8)
    return {"source": source, "target": target, "weight": weight, "sign": sign}


def _padded(best: Block, experiment: Experiment, alphabetical: Ints, top: int) -> Block:
    """Fills the list up with the first of the other pairs by name."""
    n_genes, candidates = len(experiment.genes), experiment.candidates
    sources = candidates[alphabetical[candidates].argsort()][: top // max(n_genes - 1, 1) + 1]
    keys = (sources[:, None] * n_genes + np.arange(n_genes)).ravel()
    keys = keys[~np.isin(keys, best["source"].astype(int) * n_genes + best["target"])]
    source, target = np.divmod(keys, n_genes)
    wanted = np.flatnonzero(source != target)[: top - len(best["weight"])]
    rest, blank = (
        _unscored(source[wanted], target[wanted]),
        np.full(len(wanted), np.nan, np.float32),
    )
    return {name: np.concatenate([column, rest.get(name, blank)]) for name, column in best.items()}


def _take(block: Block, rows: Ints) -> Block:
    return {name: column.take(rows) for name, column in block.items()}


def _at_least(block: Block, floor: float) -> Block:
    return _take(block, np.flatnonzero(block["weight"] >= floor))


def _best(parts: list[Block], alphabetical: Ints, top: int) -> Block:
    pairs = joined(parts)
    order = np.argsort(-pairs["weight"])
    # A sort by several keys is many times slower, so only the ties get one.
    equal = np.diff(pairs["weight"][order], prepend=np.nan, append=np.nan) == 0
    tied = equal[1:] | equal[:-1]
    rows = order[tied]
    source, target = (alphabetical[pairs[end][rows]] for end in ("source", "target"))
    evidence = [-pairs[name][rows] for name in ("tiebreak", "weight") if name in pairs]
    order[tied] = rows[np.lexsort([source * len(alphabetical) + target, *evidence])]
    return _take(pairs, order[:top])
