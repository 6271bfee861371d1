"""The learned merge of evidence: one small neural network per stage."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from regulyn.data import Array, Floats, Ints

Named = dict[str, Array]


@dataclass(frozen=True)
class Features:
    """Scale-free evidence on the pairs of some targets and their candidates."""

    pair: Floats  # (features, targets, candidates)
    source: Floats  # (all sources, features)
    target: Floats  # (targets, features)
    candidates: (
        Ints  # (targets, candidates), or (candidates,) if all have the same: rows of `source`
    )


@dataclass(frozen=True)
class Merge:
    """A perceptron with rectified hidden layers, from features to the log odds of an edge."""

    bounds: Floats  # (2, features): inputs are held to the range seen in training
    weights: list[Floats]
    biases: list[Floats]

    def log_odds(self, features: Features) -> Floats:
        """Shape (targets, candidates)."""
        n_pair, n_targets, n_candidates = features.pair.shape
        edges = [n_pair, n_pair + features.source.shape[1]]
        # The first layer is a sum over the three groups, so genes' own features are not repeated.
        groups = features.pair.reshape(n_pair, -1).T, features.source, features.target
        pair, source, target = (
            np.minimum(np.maximum(group, low), high) @ weights
            for group, (low, high), weights in zip(
                groups,
                np.split(self.bounds, edges, axis=1),
                np.split(self.weights[0], edges),
                strict=True,
            )
        )
        by_pair = pair.reshape(n_targets, n_candidates, -1)
        by_pair += source[features.candidates]
        by_pair += (target + self.biases[0])[:, None]
        layer: Floats = pair
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            layer = np.maximum(layer, np.zeros_like(layer[0]), out=layer) @ weights
            layer += bias
        return layer.reshape(n_targets, n_candidates)

    def arrays(self) -> list[Floats]:
        """The flat form in which a merge is stored."""
        return [self.bounds, *self.weights, *self.biases]


@cache
def trained_merges() -> tuple[Merge, ...]:
    """The merges of `merge.npz`, whose arrays are named `<stage>.<place in Merge.arrays>`."""
    stages: dict[str, list[Floats]] = {}
    with files(__package__).joinpath("merge.npz").open("rb") as file, np.load(file) as stored:
        for name in stored.files:
            stages.setdefault(name.partition(".")[0], []).append(stored[name])
    return tuple(
        Merge(bounds, rest[: len(rest) // 2], rest[len(rest) // 2 :])
        for bounds, *rest in stages.values()
    )


def stack(features: Named, axis: int) -> Floats:
    """Named features of one shape, or single numbers, as one array."""
    return np.stack(
        np.broadcast_arrays(*features.values()), axis=axis, dtype=np.float32, casting="unsafe"
    )


def squash(values: Array) -> Floats:
    """Linear near zero and logarithmic far out."""
    squashed: Floats = np.copysign(np.log(1 + np.abs(values)), values)
    return squashed


def probability(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-np.maximum(log_odds, -80)))
    return chance
