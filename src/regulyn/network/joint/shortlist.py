"""Each target's best candidates, with what is known about them so far."""

from dataclasses import dataclass, replace

import numpy as np

from regulyn.data import Floats, Ints, Mask
from regulyn.execution import Block
from regulyn.network.joint.merge import Named
from regulyn.network.joint.regression import EVIDENCE
from regulyn.network.joint.study import EXCLUDED

_FIELDS = ("candidates", "log_odds", "support", "coefficient")


@dataclass(frozen=True)
class Shortlist:
    """Every array has a row per target and a column per candidate."""

    candidates: Ints  # places in the study's sources
    log_odds: Floats  # from the data alone; EXCLUDED for the target itself
    support: Floats  # in the user's prior network, from 0 to 1
    coefficient: Floats  # the regulator's full effect, as a share of the target's range
    features: Named  # from the first stage and from the latest regression

    @classmethod
    def of(cls, arrays: Block) -> "Shortlist":
        features = dict(arrays)
        candidates, log_odds, support, coefficient = map(features.pop, _FIELDS)
        return cls(candidates, log_odds, support, coefficient, features)

    def arrays(self) -> Block:
        return {name: getattr(self, name) for name in _FIELDS} | self.features

    def part(self, rows: slice) -> "Shortlist":
        return Shortlist.of({name: array[rows] for name, array in self.arrays().items()})

    @property
    def evidence(self) -> Named:
        """The latest regression's squashed log Bayes factors, if there was one."""
        return {name: self.features[name] for name in EVIDENCE if name in self.features}

    def outcome(self) -> "Shortlist":
        """Without the features that the edge table does not show."""
        return replace(self, features=self.evidence)

    def belief(self, prior_weight: float) -> Floats:
        """Log odds from the data and the prior network together."""
        return self.log_odds + np.float32(prior_weight) * self.support

    def best(self, count: int, prior_weight: float) -> "Shortlist":
        """Each target's `count` likeliest candidates, best first."""
        doubt = -self.belief(prior_weight)
        n_targets, width = doubt.shape
        kept = np.argpartition(doubt, min(count, width) - 1, axis=1)[:, :count]
        kept.sort(axis=1)
        kept += width * np.arange(n_targets)[:, None]
        kept = np.take_along_axis(kept, doubt.take(kept).argsort(axis=1, kind="stable"), axis=1)
        return Shortlist.of({name: array.take(kept) for name, array in self.arrays().items()})

    @property
    def possible(self) -> Mask:
        """False where the candidate is the target."""
        return self.log_odds > EXCLUDED / 2
