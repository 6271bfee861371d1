"""Scores a ranked list of edges against a gold standard."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regulyn.data import Ints, Mask
from regulyn.errors import InputError
from regulyn.metrics.areas import areas
from regulyn.metrics.significance import p_values

PAIRS = ("all", "shared")


@dataclass(frozen=True)
class NetworkScore:
    """DREAM's figures for one network.

    Attributes:
        aupr, auroc: The areas under the precision-recall and ROC curves.
        p_aupr, p_auroc: The chance that a random ordering does as well; 0 if it underflows.
        log10_p_aupr, log10_p_auroc: The same as logarithms, which do not.
        p_aupr_extrapolated, p_auroc_extrapolated: Whether p lies beyond the orderings drawn.
        true_edges, pairs: What the gold standard holds.
        listed, ignored: The predicted edges that were scored, and those that were repeats,
            self-edges or pairs on which the gold standard is silent.
    """

    aupr: float
    auroc: float
    p_aupr: float
    p_auroc: float
    log10_p_aupr: float
    log10_p_auroc: float
    p_aupr_extrapolated: bool
    p_auroc_extrapolated: bool
    true_edges: int
    pairs: int
    listed: int
    ignored: int

    @property
    def score(self) -> float:
        """-(log10 pAUPR + log10 pAUROC) / 2."""
        return abs(self.log10_p_aupr + self.log10_p_auroc) / 2

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"score": self.score}


class Judged(NamedTuple):
    """For each scored edge, best first, whether it is true; and the gold standard's size."""

    is_true: Mask
    n_true: int
    n_pairs: int


def score_network(judged: Judged, n_predicted: int) -> NetworkScore:
    aupr, auroc = areas(*judged)
    first, second = p_values(aupr, auroc, judged.n_true, judged.n_pairs)
    return NetworkScore(
        aupr=aupr,
        auroc=auroc,
        p_aupr=10**first.log10,
        p_auroc=10**second.log10,
        log10_p_aupr=first.log10,
        log10_p_auroc=second.log10,
        p_aupr_extrapolated=first.extrapolated,
        p_auroc_extrapolated=second.extrapolated,
        true_edges=judged.n_true,
        pairs=judged.n_pairs,
        listed=len(judged.is_true),
        ignored=n_predicted - len(judged.is_true),
    )


def trace_curves(judged: Judged) -> pd.DataFrame:
    found = np.cumsum(judged.is_true)
    ranks = pd.RangeIndex(1, len(found) + 1, name="rank")
    return pd.DataFrame(
        {
            "recall": found / judged.n_true,
            "precision": found / ranks,
            "false_positive_rate": (ranks - found) / (judged.n_pairs - judged.n_true),
        },
        index=ranks,
    )


def judge(
    edges: pd.DataFrame, gold: pd.DataFrame, grid: pd.DataFrame | None, pairs: str, name: str
) -> Judged:
    """Looks the predicted edges up. `grid` is the gold standard's matrix, if it came as one."""
    if not isinstance(pairs, str) or pairs not in PAIRS:
        raise InputError(f"pairs is {pairs!r}. Choose {' or '.join(PAIRS)}.")
    columns = [
        table[end].to_numpy(object) for table in (edges, gold) for end in ("source", "target")
    ]
    labels = [] if grid is None else [axis.to_numpy(object) for axis in grid.axes]
    codes, genes = pd.factorize(np.concatenate(columns + labels), use_na_sentinel=False)
    source, target, gold_source, gold_target, *axes = np.split(
        codes.astype(np.int64), np.cumsum([len(part) for part in columns + labels])[:-1]
    )
    n = len(genes)

    def among(*indices: Ints) -> Mask:
        return np.bincount(np.concatenate(indices), minlength=n) > 0

    if (
        len(source)
        and len(gold)
        and not among(gold_source, gold_target, *axes)[[source, target]].any()
    ):
        raise InputError(
            f"{name} shares no gene with the prediction: it has {genes[gold_source[0]]!r} where "
            f"the prediction has names like {genes[source[0]]!r}. Use the same names in both."
        )
    is_edge = (gold["weight"].to_numpy() != 0) & (gold_source != gold_target)
    may_regulate = may_respond = np.ones(n, dtype=bool)
    for sources, targets in zip(axes, axes[::-1], strict=True):
        if among(sources)[gold_source].all() and among(targets)[gold_target].all():
            may_regulate, may_respond = among(sources), among(targets)
    if pairs == "shared":
        may_respond = may_respond & among(target)
        may_regulate = among(source) & among(gold_source[is_edge & may_respond[gold_target]])

    def keys(sources: Ints, targets: Ints) -> Ints:
        """One number for each distinct pair that counts, in order of first appearance."""
        counts = may_regulate[sources] & may_respond[targets] & (sources != targets)
        return np.asarray(pd.unique((sources * n + targets)[counts]))

    predicted, true = keys(source, target), keys(gold_source[is_edge], gold_target[is_edge])
    n_pairs = int(may_regulate.sum() * may_respond.sum() - (may_regulate & may_respond).sum())
    if (gold["weight"] == 0).any():
        known = keys(gold_source, gold_target)
        predicted, n_pairs = predicted[np.isin(predicted, known)], len(known)
    if not 0 < len(true) < n_pairs:
        raise InputError(
            f"{name} has {len(true)} true edges among the {n_pairs} pairs that can be scored. "
            "A gold standard needs both true and false pairs; check that it is named second."
        )
    return Judged(np.isin(predicted, true), len(true), n_pairs)
