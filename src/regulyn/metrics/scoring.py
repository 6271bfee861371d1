"""The door to both kinds of score."""

import os
from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io import read_edges, read_matrix
from regulyn.metrics.expression import ExpressionScore, holds_ranks, score_expression
from regulyn.metrics.networks import NetworkScore, judge, score_network, trace_curves

Score = NetworkScore | ExpressionScore


def score(prediction: Any, gold: Any, *, pairs: str = "all") -> Score:
    """Scores a network or predicted expression; the gold standard's content tells which.

    Args:
        prediction: A `Network`, a `Prediction`, a DataFrame or a file. Edges rank in their order.
        gold: A DataFrame or a file: edges marked 1 or 0, true edges only, a matrix of edges, or a
            table of genes by samples that holds ranks or values.
        pairs: Which pairs of a network count. `all` is every pair that the gold standard marks;
            if it lists true edges only, every pair of the genes named by either side. `shared`
            keeps the prediction's targets, and its regulators that have a true edge among those.
    """
    grid = _read_grid(gold)
    if grid is not None and _holds_expression(grid):
        return score_expression(_read_values(prediction, gold), grid, _name(gold))
    edges = _read_ranking(prediction, gold)
    return score_network(judge(edges, read_edges(gold), grid, pairs, _name(gold)), len(edges))


def curves(prediction: Any, gold: Any, *, pairs: str = "all") -> pd.DataFrame:
    """A network's `recall`, `precision` and `false_positive_rate` after each rank."""
    edges = _read_ranking(prediction, gold)
    return trace_curves(judge(edges, read_edges(gold), _read_grid(gold), pairs, _name(gold)))


def overall_score(scores: Iterable[Score]) -> float:
    """DREAM's figure for a set of networks: -(mean log10 pAUPR + mean log10 pAUROC) / 2."""
    singles = [single.score for single in scores]
    if not singles:
        raise InputError("An overall score needs at least one score.")
    return fmean(singles)


def _read_ranking(prediction: Any, gold: Any) -> pd.DataFrame:
    if hasattr(prediction, "ranks"):
        raise InputError(f"{_name(gold)} holds a network, so it cannot score expression.")
    edges: pd.DataFrame = (
        prediction.edges if hasattr(prediction, "edges") else read_edges(prediction)
    )
    return edges


def _read_values(prediction: Any, gold: Any) -> pd.DataFrame:
    if hasattr(prediction, "edges") or _lists_edges(prediction):
        raise InputError(f"{_name(gold)} holds expression, so it cannot score a network.")
    table = prediction.values if hasattr(prediction, "ranks") else prediction
    return read_matrix(table, "prediction").values


def _lists_edges(table: Any) -> bool:
    return isinstance(table, pd.DataFrame) and "source" in table and "target" in table


def _read_grid(gold: Any) -> pd.DataFrame | None:
    """The gold standard as a matrix, or None if it is a list of edges."""
    if _lists_edges(gold):
        return None
    try:
        matrix = read_matrix(gold, "gold standard")
    except InputError:
        return None  # read_edges will accept it, or name the fault
    if (
        matrix.values.index.has_duplicates
        or matrix.values.shape[1] < 2
        or "weight" in matrix.values
    ):
        return None
    return matrix.values


def _holds_expression(grid: pd.DataFrame) -> bool:
    """A matrix of edges is mostly empty, or holds nothing but signs."""
    cells = grid.fillna(0).to_numpy()
    return holds_ranks(grid) or not (np.isin(cells, (-1, 0, 1)).all() or (cells == 0).mean() > 0.5)


def _name(gold: Any) -> str:
    return os.fspath(gold) if isinstance(gold, str | os.PathLike) else "The gold standard"
