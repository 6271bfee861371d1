"""The learned merge of evidence into log odds, one per stage. All of it is fitted to simulations.

A perceptron draws the most from clean data, but also learns habits of the simulator that cells do
not have. So the more an experiment shows of responses from outside the network, as real ones
do, the more say goes to a plain logistic model of a few features, which carries over better.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from regulyn.data import Array, Floats, Ints

Named = dict[str, Array]

LARGE = 200
"""The perceptrons see no size above this. A gene has no more regulators in a larger genome, so
beyond it the odds of an edge simply fall with the number of its rivals."""
PLAIN_SHARE = (0.2, 0.85)
"""The plain model's share of the log odds without and with responses from outside the network."""
_PLAIN_DOUBT = 0.05
"""The plain model cannot tell an outlier from a response, so it is never surer than this allows,
and no edge becomes a discovery against the perceptron's verdict."""
_LONGEST_VETO = 6
"""A perceptron that sees no network at all has no reason to order the pairs well, so its log odds
are kept within this distance below the plain model's."""


@dataclass(frozen=True)
class Features:
    """Scale-free evidence on the pairs of some targets and their candidates."""

    pair: Named  # each (targets, candidates)
    source: Floats  # (all sources, features)
    target: Floats  # (targets, features)
    confounding: float  # see context.confounding
    rivals: Floats  # of each source: see context.count_rivals
    candidates: Ints  # rows of `source`: (targets, candidates), or (candidates,) if all share them

    @property
    def plain(self) -> Named:
        """What the plain model may choose from."""
        return self.pair | {"rivals": np.log(self.rivals[self.candidates])}


@dataclass(frozen=True)
class Linear:
    """The log odds of a logistic regression on named features."""

    names: Array
    weights: Floats  # the intercept comes last

    def log_odds(self, features: Named) -> Floats:
        *slopes, intercept = self.weights
        terms = (slope * features[name] for name, slope in zip(self.names, slopes, strict=True))
        return np.asarray(sum(terms, intercept), np.float32)


@dataclass(frozen=True)
class Perceptron:
    """Rectified hidden layers, from the pair, source and target features to log odds."""

    names: Array  # of the pair features
    bounds: Floats  # (2, features): inputs are held to the range seen in training
    weights: list[Floats]
    biases: list[Floats]

    def log_odds(self, features: Features) -> Floats:
        pair = stack({name: features.pair[name] for name in self.names}, 0)
        n_pair, n_targets, n_candidates = pair.shape
        edges = [n_pair, n_pair + features.source.shape[1]]
        # The first layer is a sum over the three groups, so genes' own features are not repeated.
        groups = pair.reshape(n_pair, -1).T, features.source.copy(), features.target.copy()
        layer, source, target = (
            np.minimum(np.maximum(group, low, out=group), high, out=group) @ weights
            for group, (low, high), weights in zip(
                groups,
                np.split(self.bounds, edges, axis=1),
                np.split(self.weights[0], edges),
                strict=True,
            )
        )
        by_pair = layer.reshape(n_targets, n_candidates, -1)
        by_pair += source[features.candidates]
        by_pair += (target + self.biases[0])[:, None]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            layer = np.maximum(layer, np.zeros_like(layer[0]), out=layer) @ weights
            layer += bias
        log_odds: Floats = layer.reshape(n_targets, n_candidates) + dilution(
            features.rivals[features.candidates]
        )
        return log_odds


@dataclass(frozen=True)
class Merge:
    perceptron: Perceptron
    plain: Linear
    sharpening: Floats  # slope and intercept that calibrate the blend where nothing confounds it

    def log_odds(self, features: Features) -> Floats:
        """Shape (targets, candidates)."""
        rich, plain = self.perceptron.log_odds(features), self.plain.log_odds(features.plain)
        slope, intercept = (
            np.float32(np.interp(features.confounding, (0, 1), ends))
            for ends in zip(self.sharpening, (1, 0), strict=True)
        )
        return slope * blend(rich, plain, features.confounding) + intercept

    def arrays(self) -> list[Array]:
        """The flat form in which a merge is stored."""
        rich = self.perceptron
        layers = [*rich.weights, *rich.biases]
        return [
            self.sharpening,
            self.plain.names,
            self.plain.weights,
            rich.names,
            rich.bounds,
            *layers,
        ]

    @classmethod
    def of(cls, arrays: list[Array]) -> "Merge":
        sharpening, plain_names, coefficients, names, bounds, *layers = arrays
        depth = len(layers) // 2
        perceptron = Perceptron(names, bounds, layers[:depth], layers[depth:])
        return cls(perceptron, Linear(plain_names, coefficients), sharpening)


def blend(rich: Floats, plain: Floats, confounding: float) -> Floats:
    """The weighted mean of the two models' log odds."""
    share = np.float32(np.interp(confounding, (0, 1), PLAIN_SHARE))
    plain = -np.log(np.exp(-np.maximum(plain, -80)) + np.float32(_PLAIN_DOUBT))
    blended: Floats = share * plain + (1 - share) * np.maximum(rich, plain - _LONGEST_VETO)
    return blended


@cache
def trained_merges() -> tuple[Merge, ...]:
    """The merges of `merge.npz`, whose arrays are named `<stage>.<place in Merge.arrays>`."""
    stages: dict[str, list[Array]] = {}
    with files(__package__).joinpath("merge.npz").open("rb") as file, np.load(file) as stored:
        for name in stored.files:
            stages.setdefault(name.partition(".")[0], []).append(stored[name])
    return tuple(map(Merge.of, stages.values()))


def dilution(rivals: Floats) -> Floats:
    """What a perceptron's log odds lack for sizes beyond LARGE."""
    offset: Floats = -np.log(np.maximum(rivals / LARGE, 1))
    return offset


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
