"""The user's prior network, and how much the data say it should count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulyn.data import Experiment, Floats, Ints
from regulyn.network.joint.merge import probability
from regulyn.network.joint.study import EXCLUDED, Study

START_WEIGHT = 3.0
"""The log odds that a prior edge gains until the data say otherwise."""


@dataclass(frozen=True)
class Prior:
    """Edges sorted by target. Support runs from a half, for the weakest, to 1."""

    target: Ints
    candidate: Ints
    strength: Floats
    n_sources: int

    def signed(self, block: range) -> Floats:
        """Support of shape (targets, sources), negative for repression."""
        edges = slice(*np.searchsorted(self.target, [block.start, block.stop]))
        support = np.zeros((len(block), self.n_sources), np.float32)
        support[self.target[edges] - block.start, self.candidate[edges]] = self.strength[edges]
        return support


def index_prior(data: Experiment, study: Study) -> Prior:
    if data.prior is None:
        return Prior(np.zeros(0, int), np.zeros(0, int), np.zeros(0), len(study.sources))
    names = pd.Index(data.names)[study.samples.names]
    target = names[: study.n_targets].get_indexer(pd.Index(data.prior["target"]))
    candidate = names[study.sources].get_indexer(pd.Index(data.prior["source"]))
    size = data.prior["weight"].abs()
    kept = np.flatnonzero((target >= 0) & (candidate >= 0) & (size > 0))
    weight = data.prior["weight"].to_numpy()
    kept = kept[np.lexsort([weight[kept], np.abs(weight[kept]), candidate[kept], target[kept]])]
    # Of an edge that is listed twice, the strongest entry counts.
    kept = kept[np.diff(target[kept] * len(study.sources) + candidate[kept], append=-1) != 0]
    strength = 0.5 + 0.5 * size.iloc[kept].rank(method="max", pct=True).to_numpy()
    return Prior(
        target[kept], candidate[kept], strength * np.sign(weight[kept]), len(study.sources)
    )


def weigh_prior(prior: Prior, screened: dict[range, Floats]) -> float:
    """The gain in log odds under which the data on the prior's edges are likeliest.

    A prior that the data contradict earns nothing; where they are silent it keeps START_WEIGHT.
    `screened` holds the first stage's log odds, the only ones that the prior has not touched.
    """
    if not len(prior.target):
        return 0.0
    listed, expected = [], 0.0
    for block, log_odds in screened.items():
        support, chance = np.abs(prior.signed(block)), probability(log_odds).astype(np.float64)
        edges = (support > 0) & (log_odds > EXCLUDED / 2)
        listed.append([chance[edges], support[edges]])
        expected += chance.sum()
    chance, support = np.hstack(listed)
    usual = expected / sum(log_odds.size for log_odds in screened.values())

    def log_posterior(weight: float) -> float:
        gain = np.expm1(weight * support)
        likelihood = np.log((1 + chance * gain) / (1 + usual * gain)).sum()
        return float(likelihood - (weight - START_WEIGHT) ** 2 / 4)

    return max(np.linspace(0, 8, 41).tolist(), key=log_posterior)  # type: ignore[no-any-return]
