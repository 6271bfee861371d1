"""Scores predicted expression as the DREAM3 expression challenge did."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats
from regulyn.errors import InputError


@dataclass(frozen=True)
class ExpressionScore:
    """Spearman correlations between two tables of ranks, genes by samples.

    Attributes:
        spearman: The mean over samples, each correlated across genes.
        spearman_genes: The mean over genes, each gene's ranks correlated across samples.
        log10_p_samples, log10_p_genes: The means of the log10 one-sided p-values.
        score: -(log10_p_samples + log10_p_genes) / 2.
        by_sample, by_gene: The single correlations, under the gold standard's names.
    """

    spearman: float
    spearman_genes: float
    log10_p_samples: float
    log10_p_genes: float
    score: float
    by_sample: dict[str, float]
    by_gene: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """The summary figures."""
        return {name: value for name, value in asdict(self).items() if not name.startswith("by_")}


def score_expression(predicted: pd.DataFrame, gold: pd.DataFrame, name: str) -> ExpressionScore:
    """Each table holds values, or ranks in which 1 is the highest value."""
    aligned = _as_levels(predicted).pipe(_align, gold, name)
    ours, theirs = (table.rank(ascending=False) for table in (aligned, _as_levels(gold)))
    by_sample, by_gene = _spearman(ours, theirs), _spearman(ours.T, theirs.T)
    p_samples, p_genes = _log10_p(by_sample, len(gold)), _log10_p(by_gene, gold.shape[1])
    return ExpressionScore(
        spearman=float(by_sample.mean()),
        spearman_genes=float(by_gene.mean()),
        log10_p_samples=p_samples,
        log10_p_genes=p_genes,
        score=abs(p_samples + p_genes) / 2,
        by_sample=dict(zip(gold.columns, by_sample.tolist(), strict=True)),
        by_gene=dict(zip(gold.index, by_gene.tolist(), strict=True)),
    )


def holds_ranks(table: pd.DataFrame) -> bool:
    """Whether every column ranks the rows, under any of the usual rules for ties."""
    return any((table.rank(method=ties) == table).all(axis=None) for ties in ("average", "min"))


def _as_levels(table: pd.DataFrame) -> pd.DataFrame:
    return -table if holds_ranks(table) else table


def _align(predicted: pd.DataFrame, gold: pd.DataFrame, name: str) -> pd.DataFrame:
    """Genes are matched by name; samples by name or, if no name matches, by position."""
    if predicted.index.has_duplicates:
        twice = predicted.index[predicted.index.duplicated()][0]
        raise InputError(f"The prediction has two rows named {twice!r}. Keep one.")
    if len(absent := gold.index.difference(predicted.index)):
        raise InputError(
            f"The prediction lacks {len(absent)} of the {len(gold)} genes of {name}, such as "
            f"{absent[0]!r}; its own rows are named like {predicted.index[0]!r}."
        )
    named = gold.columns.isin(predicted.columns)
    if named.all() and predicted.columns.is_unique:
        predicted = predicted[gold.columns]
    elif named.any() or predicted.shape[1] != gold.shape[1]:
        raise InputError(
            f"The prediction's {predicted.shape[1]} samples cannot be matched with the "
            f"{gold.shape[1]} of {name}. Give them the same names, or the same number and order."
        )
    predicted = predicted.loc[gold.index]
    for table, owner in (predicted, "The prediction"), (gold, name):
        for row, column in np.argwhere(table.isna().to_numpy())[:1]:
            raise InputError(
                f"{owner} has no value for {table.index[row]} in {table.columns[column]}. "
                "Fill it in, or leave that gene out of the gold standard."
            )
    return predicted


def _spearman(ours: pd.DataFrame, theirs: pd.DataFrame) -> Floats:
    """By column. A constant column tells nothing, so it counts as 0."""
    left, right = (table.rank().to_numpy() - (len(table) + 1) / 2 for table in (ours, theirs))
    norm = np.sqrt((left**2).sum(axis=0) * (right**2).sum(axis=0))
    return np.asarray((left * right).sum(axis=0) / np.where(norm > 0, norm, 1))


def _log10_p(rho: Floats, n: int) -> float:
    """The mean log10 p by the t approximation, no lower than one ordering's chance of 1 / n!."""
    from scipy.special import betainc

    if n < 3:
        return 0.0
    p = betainc(n / 2 - 1, n / 2 - 1, np.clip((1 - rho) / 2, 0, 1))
    floor = max(math.exp(-math.lgamma(n + 1)), np.finfo(float).tiny)
    return float(np.log10(np.maximum(p, floor)).mean())
