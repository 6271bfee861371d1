"""How often a random ordering of all pairs reaches an AUPR or AUROC."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from regulyn.data import Floats
from regulyn.metrics.areas import areas_from_ranks

_MOST_ORDERINGS, _FEWEST_ORDERINGS = 100_000, 200
_RANKS_DRAWN = 2_000_000
_TRUSTED_COUNT = 20
"""A p-value is counted if at least this many random orderings reach the area."""


class PValue(NamedTuple):
    log10: float
    extrapolated: bool


def p_values(aupr: float, auroc: float, n_true: int, n_pairs: int) -> tuple[PValue, PValue]:
    """The one-sided p-values of both areas."""
    null_aupr, null_auroc = _null_areas(n_true, n_pairs)
    perfect = _log_chance_of_lead(1, n_true, n_pairs)
    sizes = {"n_true": n_true, "n_pairs": n_pairs}
    return (
        _p_value(aupr, null_aupr, partial(_log_chance_of_lead, **sizes), perfect),
        _p_value(auroc, null_auroc, partial(_log_chernoff_bound, **sizes), perfect),
    )


def _p_value(area: float, null: Floats, tail: Callable[[float], float], perfect: float) -> PValue:
    """Beyond the counts, log p follows the shape `tail` down to its exact value at an area of 1."""
    reached = int(np.count_nonzero(null >= area - 1e-12))
    if reached >= _TRUSTED_COUNT:
        return PValue(math.log10((reached + 1) / (len(null) + 1)), False)
    anchor = math.log((_TRUSTED_COUNT + 1) / (len(null) + 1))
    start = tail(null[-_TRUSTED_COUNT])
    way = (tail(area) - start) / (tail(1) - start)
    return PValue((anchor + way * (min(perfect, anchor) - anchor)) / math.log(10), True)


@lru_cache(maxsize=32)
def _null_areas(n_true: int, n_pairs: int) -> tuple[Floats, Floats]:
    """The sorted areas of random orderings."""
    rng = np.random.default_rng(0)
    n_orderings = min(max(_RANKS_DRAWN // n_true, _FEWEST_ORDERINGS), _MOST_ORDERINGS)
    at_once = min(max(_RANKS_DRAWN // n_true, 1), n_orderings)
    parts = []
    for _ in range(0, n_orderings, at_once):
        # In a random ordering, the false pairs fall into the gaps between the true ones by a
        # Dirichlet-multinomial law. So the cost does not grow with the number of pairs.
        gaps = rng.multinomial(n_pairs - n_true, rng.dirichlet(np.ones(n_true + 1), at_once))
        ranks = np.cumsum(gaps[:, :-1] + 1, axis=1)
        parts.append(areas_from_ranks(ranks, n_pairs, n_true, n_pairs))
    aupr, auroc = np.sort(np.concatenate(parts, axis=1))
    return aupr, auroc


def _log_chance_of_lead(aupr: float, n_true: int, n_pairs: int) -> float:
    """The chance that the share `aupr` of the true edges comes before any false pair."""
    lead = min(aupr, 1) * n_true
    return sum(
        sign * (math.lgamma(count + 1) - math.lgamma(count - lead + 1))
        for sign, count in ((1, n_true), (-1, n_pairs))
    )


def _log_chernoff_bound(auroc: float, n_true: int, n_pairs: int) -> float:
    """From the generating function of Mann and Whitney's count of pairs in the wrong order."""
    n_false = n_pairs - n_true
    wrong = (1 - auroc) * n_true * n_false
    small = np.arange(1, n_true + 1)
    large = small + n_false
    bounds = (
        t * wrong + np.log(np.expm1(-t * large) / np.expm1(-t * small) * small / large).sum()
        for t in np.geomspace(1 / (n_pairs * math.sqrt(n_true)), 30, 150)
    )
    return float(min(bounds))
