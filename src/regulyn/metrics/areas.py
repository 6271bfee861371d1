"""The areas under the precision-recall and ROC curves, as the DREAM challenges define them."""

import numpy as np
from numpy.typing import ArrayLike

from regulyn.data import Floats, Ints


def areas(is_true: ArrayLike, n_true: int, n_pairs: int) -> tuple[float, float]:
    """AUPR and AUROC of a ranked list, whose unlisted pairs count as if in random order.

    Args:
        is_true: For each listed pair, best first, whether it is a true edge.
        n_true: The number of true edges, listed or not.
        n_pairs: The number of pairs, listed or not.
    """
    hits = np.asarray(is_true, dtype=bool)
    aupr, auroc = areas_from_ranks(np.flatnonzero(hits) + 1, len(hits), n_true, n_pairs)
    return float(aupr), float(auroc)


def areas_from_ranks(ranks: Ints, listed: int, n_true: int, n_pairs: int) -> tuple[Floats, Floats]:
    """The same from the ascending ranks of the true edges, from 1, along the last axis.

    Ranks beyond `listed` are ignored, so that a stack of random orderings can be scored at once.
    """
    n_false = n_pairs - n_true
    in_list = ranks <= listed
    false_before = ranks - np.arange(1, ranks.shape[-1] + 1)
    precision = 1 - false_before * np.log1p(1 / np.maximum(ranks - 1, 1))
    aupr = np.sum(precision, axis=-1, where=in_list) / n_true
    ordered_pairs = np.sum(n_false - false_before, axis=-1, where=in_list, dtype=np.float64)

    found = in_list.sum(axis=-1)
    missed = n_true - found
    auroc = (ordered_pairs + missed * (n_false - (listed - found)) / 2) / (n_true * n_false)
    if listed < n_pairs:
        density = missed / (n_pairs - listed)
        head_start = (found - listed * density) * np.log(n_pairs / max(listed, 1))
        aupr = aupr + density * (missed + head_start) / n_true
    return aupr, auroc
