"""The columns of the joint method's edge table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from regulyn.data import INTERVENTIONS, Floats, Mask
from regulyn.execution import Block, Tick
from regulyn.network.joint.marginal import Marginals
from regulyn.network.joint.prior import Prior
from regulyn.network.joint.regression import EVIDENCE
from regulyn.network.joint.regulons import Regulons
from regulyn.network.joint.samples import OVEREXPRESSION
from regulyn.network.joint.shortlist import Shortlist

_EVIDENCE_COLUMNS = ("steady_evidence", "multifactorial_evidence", "series_evidence")
_SUREST = 30.0
"""In log odds; beyond it a probability would round to 0 or 1."""


@dataclass(frozen=True)
class Findings:
    """A pair keeps the verdict of the last stage that looked at it."""

    marginals: Marginals
    prior: Prior
    prior_weight: float
    screened: dict[range, tuple[Floats, Mask]]  # the first stage's log odds, and repression
    shortlists: list[Shortlist]
    regulons: Regulons | None = None

    def from_data(self, targets: range) -> Floats:
        """The log odds of one of the screened blocks, before the prior."""
        log_odds = self.screened[targets][0].astype(np.float64)
        return self._overlaid(log_odds, targets, lambda shortlist: shortlist.log_odds)

    def pairs(self, targets: range, _tick: Tick) -> Block:
        """The rows of the edge table for one of the screened blocks."""
        study = self.marginals.study
        names = study.samples.names.astype(np.int32)
        source, target = np.broadcast_arrays(names[study.sources], names[targets, None])
        columns = {"source": source, "target": target} | self._columns(targets)
        other = source != target
        return {name: matrix[other] for name, matrix in columns.items()}

    def _overlaid(
        self, matrix: Floats, targets: range, pick: Callable[[Shortlist], Floats]
    ) -> Floats:
        """Writes each pass's values over the shortlisted places of `matrix`."""
        rows = slice(targets.start, targets.stop)
        for shortlist in self.shortlists:
            np.put_along_axis(matrix, shortlist.candidates[rows], pick(shortlist)[rows], axis=1)
        return matrix

    def _columns(self, targets: range) -> Block:
        study, rows = self.marginals.study, slice(targets.start, targets.stop)
        support = np.abs(self.prior.signed(targets))
        log_odds = self.from_data(targets) + self.prior_weight * support
        if self.regulons:
            log_odds += self.regulons.log_odds(targets)
        blank = np.full(log_odds.shape, np.nan, np.float32)
        effect = self._overlaid(blank.copy(), targets, lambda shortlist: shortlist.coefficient)
        represses = (effect < 0) | (self.screened[targets][1] & ~(effect > 0))
        sign = np.where(represses, np.int8(-1), np.int8(1))
        columns = {
            "weight": 1 / (1 + np.exp(-log_odds.clip(-_SUREST, _SUREST))),
            "tiebreak": log_odds,
            "sign": sign,
            "effect": effect * (study.span[rows, None] * np.float64(study.samples.unit)),
        }
        columns |= self._z_scores(rows)
        for kind in np.flatnonzero(np.diff(study.samples.first) > 1).tolist():
            squashed = self._overlaid(blank.copy(), targets, partial(_evidence, kind))
            columns[_EVIDENCE_COLUMNS[kind]] = np.copysign(np.expm1(np.abs(squashed)), squashed)
        return columns | ({"prior": support} if len(self.prior.target) else {})

    def _z_scores(self, rows: slice) -> Block:
        responses = self.marginals.responses
        columns = responses.column[self.marginals.study.sources]
        z, kinds = responses.z[:, rows].take(columns, axis=2), responses.kinds[:, columns]
        scores = {}
        for kind in np.unique(kinds[kinds >= 0]):
            scored = np.select(list(kinds[:, None] == kind), list(z), np.float32(np.nan))
            scores[f"{INTERVENTIONS[kind]}_z"] = scored if kind == OVEREXPRESSION else 0 - scored
        return scores


def _evidence(kind: int, shortlist: Shortlist) -> Floats:
    return shortlist.features[EVIDENCE[kind]]
