"""The columns of the joint method's edge table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regulyn.data import INTERVENTIONS, Experiment, Floats, Ints, Mask
from regulyn.execution import Block, split
from regulyn.network.joint.marginal import Marginals
from regulyn.network.joint.prior import Prior
from regulyn.network.joint.samples import OVEREXPRESSION
from regulyn.network.joint.shortlist import Shortlist

_EVIDENCE = ("steady_evidence", "multifactorial_evidence", "series_evidence")
_SUREST = 30.0
"""In log odds; beyond it a probability would round to 0 or 1."""


@dataclass(frozen=True)
class Findings:
    """A pair keeps the verdict of the last stage that looked at it."""

    marginals: Marginals
    prior: Prior
    prior_weight: float
    ranges: list[range]
    screened: list[tuple[Floats, Mask]]  # per block: the first stage's log odds, and repression
    shortlists: list[Shortlist]

    def blocks(self, experiment: Experiment) -> Iterator[Block]:
        study = self.marginals.study
        names = study.samples.names.astype(np.int32)
        for targets, screened in zip(self.ranges, self.screened, strict=True):
            source, target = np.broadcast_arrays(names[study.sources], names[targets, None])
            columns = {"source": source, "target": target} | self._columns(targets, *screened)
            other = source != target
            block = {name: matrix[other] for name, matrix in columns.items()}
            yield block
        yield from idle_pairs(experiment, names, block)

    def _columns(self, targets: range, log_odds: Floats, represses: Mask) -> Block:
        study, rows = self.marginals.study, slice(targets.start, targets.stop)
        log_odds, sign = log_odds.astype(np.float64), np.where(represses, np.int8(-1), np.int8(1))
        effect, *evidence = np.full((1 + len(_EVIDENCE), *log_odds.shape), np.nan, np.float32)
        for shortlist in self.shortlists:
            at = np.arange(len(targets))[:, None], shortlist.candidates[rows]
            log_odds[at] = shortlist.log_odds[rows]
            effect[at] = shortlist.coefficient[rows]
            for matrix, squashed in zip(evidence, shortlist.regression[:, rows], strict=False):
                matrix[at] = np.copysign(np.expm1(np.abs(squashed)), squashed)
        sign[effect < 0], sign[effect > 0] = -1, 1
        support = self.prior.support(targets)
        log_odds += self.prior_weight * support

        columns = {
            "weight": 1 / (1 + np.exp(-log_odds.clip(-_SUREST, _SUREST))),
            "tiebreak": log_odds,
            "sign": sign,
            "effect": effect * (study.span[rows, None] * np.float64(study.samples.unit)),
        }
        columns |= self._z_scores(rows)
        for name, matrix, count in zip(
            _EVIDENCE, evidence, np.diff(study.samples.first), strict=True
        ):
            if count > 1:
                columns[name] = matrix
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


def idle_pairs(experiment: Experiment, varying: Ints, like: Block | None) -> Iterator[Block]:
    """The pairs with a gene that never varies: weight 0, and NaN in the other columns of `like`."""
    idle = np.ones(len(experiment.names), bool)
    idle[varying] = False
    sources = experiment.candidates
    for targets in split(len(experiment.genes) if idle.any() else 0, 256):
        genes = np.asarray(targets)[:, None]
        target, place = np.nonzero((idle[genes] | idle[sources]) & (genes != sources))
        zeros = np.zeros(len(place))
        blank = {name: np.full(len(place), np.nan, np.float32) for name in like or ["effect"]}
        yield blank | {
            "source": sources[place].astype(np.int32),
            "target": (target + targets.start).astype(np.int32),
            "weight": zeros,
            "tiebreak": zeros,
            "sign": np.ones(len(place), np.int8),
        }
