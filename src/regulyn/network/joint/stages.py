"""The stages of the joint method, each a function of a block of targets."""

from dataclasses import dataclass, replace

import numpy as np

from regulyn.data import Floats
from regulyn.execution import Block, Tick
from regulyn.network.joint.graph import Graph, build_graph
from regulyn.network.joint.marginal import Marginals
from regulyn.network.joint.merge import Features, Merge, stack
from regulyn.network.joint.prior import START_WEIGHT, Prior
from regulyn.network.joint.regression import regress
from regulyn.network.joint.shortlist import Shortlist
from regulyn.network.joint.study import EXCLUDED
from regulyn.network.joint.timing import with_delay


@dataclass(frozen=True)
class Plan:
    """A pass over the shortlist."""

    name: str
    width: int  # candidates kept per target
    curves: tuple[float, ...]  # thresholds of the response curves


WIDTHS = (12, 64)
"""A shortlist has a candidate per sample, within these bounds: few samples tell few apart."""
PLANS = (
    Plan("Choosing regulators", WIDTHS[1], (0.0, 0.12)),
    Plan("Fitting response curves", 32, (0.05, 0.12, 0.25, 0.5, 1.0)),
)


@dataclass(frozen=True)
class Screen:
    marginals: Marginals
    prior: Prior
    merge: Merge


def screen(shared: Screen, block: range, _tick: Tick | None) -> Block:
    """Scores every pair by marginal evidence, and shortlists each target's best candidates."""
    features = shared.marginals.features(block)
    log_odds = shared.merge.log_odds(features)
    log_odds[np.asarray(block)[:, None] == shared.marginals.study.sources] = EXCLUDED
    sign = np.sign(features.pair["z"] + features.pair["trend"])
    everyone = Shortlist(
        candidates=np.broadcast_to(features.candidates.astype(np.int32), log_odds.shape),
        log_odds=log_odds,
        support=np.abs(shared.prior.signed(block)),
        coefficient=sign,
        features=features.pair,
    )
    screened = {"screened": log_odds, "represses": sign < 0}
    width = int(np.clip(shared.marginals.study.samples.first[3], *WIDTHS))
    return everyone.best(width, START_WEIGHT).arrays() | screened


def time_series(marginals: Marginals, shortlist: Shortlist) -> tuple[Marginals, float]:
    """Settles the series' time scales on the shortlist; also returns the protein delay."""
    study = marginals.study
    study, dynamics, delay = with_delay(
        study, study.sources[shortlist.candidates], shortlist.log_odds, marginals.dynamics
    )
    # The series' marginal evidence has been used, and need not travel to workers again.
    spent = marginals.surprise[:0].copy()
    return replace(marginals, study=study, dynamics=dynamics, surprise=spent, drive=spent), delay


@dataclass(frozen=True)
class Pass:
    marginals: Marginals
    shortlist: Shortlist
    graph: Graph
    gene_features: Floats
    plan: Plan
    seed: int

    @classmethod
    def begin(
        cls, marginals: Marginals, shortlist: Shortlist, prior_weight: float, plan: Plan, seed: int
    ) -> "Pass":
        shortlist = shortlist.best(plan.width, prior_weight)
        graph = build_graph(marginals, shortlist, prior_weight)
        return cls(marginals, shortlist, graph, stack(graph.genes, 1), plan, seed)

    def features(self, block: range, tick: Tick | None) -> tuple[Features, Shortlist]:
        """The merge's input, and the block's part of the next shortlist but for its log odds."""
        rows, marginals, graph = slice(block.start, block.stop), self.marginals, self.graph
        part = self.shortlist.part(rows)
        regression, coefficient = regress(
            marginals.study,
            marginals.dynamics,
            rows,
            graph.source[rows],
            graph.log_odds[rows],
            part.log_odds,
            self.plan.curves,
            self.seed,
            tick,
        )
        # The first regression has the simplest model, and its verdict stays on record.
        first = {f"first {name}": regression[f"all {name}"] for name in ("evidence", "coefficient")}
        part = replace(part, coefficient=coefficient, features=first | part.features | regression)
        features = Features(
            part.features | graph.pair_features(marginals, self.shortlist, rows),
            np.hstack([marginals.source, self.gene_features[marginals.study.sources]]),
            np.hstack([marginals.target[rows], self.gene_features[rows]]),
            marginals.confounding,
            marginals.rivals,
            part.candidates,
        )
        return features, part


def refine(shared: tuple[Pass, Merge], block: range, tick: Tick | None) -> Block:
    """Weighs the shortlisted pairs again, in the light of the network so far."""
    current, merge = shared
    return judged(*current.features(block, tick), merge).arrays()


def judged(features: Features, part: Shortlist, merge: Merge) -> Shortlist:
    log_odds = np.where(part.possible, merge.log_odds(features), np.float32(EXCLUDED))
    return replace(part, log_odds=log_odds)
