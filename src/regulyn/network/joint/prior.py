"""The user's prior network, and how much the data say it should count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulyn.data import Experiment, Floats, Ints
from regulyn.network.joint.merge import probability
from regulyn.network.joint.shortlist import Shortlist
from regulyn.network.joint.study import Study

START_WEIGHT = 3.0
"""The log odds that a prior edge gains until the data say otherwise."""


@dataclass(frozen=True)
class Prior:
    """Edges sorted by target. Support runs from a half, for the weakest, to 1."""

    target: Ints
    candidate: Ints
    strength: Floats
    n_sources: int

    def support(self, block: range) -> Floats:
        """Shape (targets, sources)."""
        edges = slice(*np.searchsorted(self.target, [block.start, block.stop]))
        support = np.zeros((len(block), self.n_sources), np.float32)
        places = self.target[edges] - block.start, self.candidate[edges]
        np.maximum.at(support, places, self.strength[edges])
        return support


def index_prior(data: Experiment, study: Study) -> Prior:
    if data.prior is None:
        return Prior(np.zeros(0, int), np.zeros(0, int), np.zeros(0), len(study.sources))
    names = pd.Index(data.names)[study.samples.names]
    target = names[: study.n_targets].get_indexer(pd.Index(data.prior["target"]))
    candidate = names[study.sources].get_indexer(pd.Index(data.prior["source"]))
    size = data.prior["weight"].abs()
    kept = np.flatnonzero((target >= 0) & (candidate >= 0) & (size > 0))
    kept = kept[np.argsort(target[kept])]
    strength = 0.5 + 0.5 * size.iloc[kept].rank(method="max", pct=True).to_numpy()
    return Prior(target[kept], candidate[kept], strength, len(study.sources))


def weigh_prior(shortlist: Shortlist, n_sources: int) -> float:
    """The gain in log odds under which the data on the prior's edges are likeliest.

    A prior that the data contradict earns nothing; where they are silent it keeps START_WEIGHT.
    """
    listed = (shortlist.support > 0) & shortlist.possible
    if not listed.any():
        return 0.0
    chance = probability(shortlist.log_odds).astype(np.float64)
    usual = chance.sum() / (len(chance) * n_sources)
    chance, support = chance[listed], shortlist.support[listed]

    def log_posterior(weight: float) -> float:
        gain = np.expm1(weight * support)
        likelihood = np.log((1 + chance * gain) / (1 + usual * gain)).sum()
        return float(likelihood - (weight - START_WEIGHT) ** 2 / 4)

    return max(np.linspace(0, 8, 41).tolist(), key=log_posterior)  # type: ignore[no-any-return]
