"""Each target's best candidates, with what is known about them so far."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

from regulyn.data import Array, Floats, Ints
from regulyn.execution import Block
from regulyn.network.joint.study import EXCLUDED


@dataclass(frozen=True)
class Shortlist:
    """The last two axes of every array are targets and candidates."""

    candidates: Ints  # places in the study's sources
    log_odds: Floats  # from the data alone; EXCLUDED for the target itself
    support: Floats  # in the user's prior network, from 0 to 1
    coefficient: Floats  # the regulator's full effect, as a share of the target's range
    marginal: Floats  # the first stage's pair features
    regression: Floats  # the latest regression's pair features

    @classmethod
    def join(cls, blocks: Iterable[Block]) -> "Shortlist":
        parts = list(blocks)
        return cls(
            **{f.name: np.concatenate([p[f.name] for p in parts], axis=-2) for f in fields(cls)}
        )

    def arrays(self) -> Block:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def outcome(self) -> "Shortlist":
        """Without the features, which the edge table does not show."""
        return replace(
            self, marginal=self.marginal[:0].copy(), regression=self.regression[:3].copy()
        )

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

        def narrowed(array: Array) -> Array:
            return array.reshape(*array.shape[:-2], n_targets * width).take(kept, axis=-1)

        return Shortlist(**{name: narrowed(array) for name, array in self.arrays().items()})

    @property
    def possible(self) -> Array:
        """False where the candidate is the target."""
        return self.log_odds > EXCLUDED / 2
