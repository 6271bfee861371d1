"""Evidence from a prior network for edges outside it: a gene that moves with a regulator's known
targets is likely to be one of them, even if the regulator's own transcript tells nothing."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regulyn.data import Floats, Mask
from regulyn.network.joint.merge import probability
from regulyn.network.joint.prior import Prior

_FEWEST_EDGES, _FEWEST_SAMPLES = 30, 10
_MOST_PAIRS = 1_000_000


@dataclass(frozen=True)
class Regulons:
    prior: Prior
    profile: Floats  # (genes, samples), unit rows
    sums: Floats  # (sources, samples): of the profiles of each source's known targets
    coefficients: Floats  # of `likeness`

    def likeness(self, block: range) -> tuple[Floats, Mask]:
        """Features (targets, sources, 4), and whether the source has other known targets."""
        member = np.sign(self.prior.signed(block))
        product = self.profile[block.start : block.stop] @ self.sums.T
        # A known target is left out of its own regulon.
        squared = np.square(self.sums).sum(axis=1) - 2 * member * product + member**2
        known = squared > 0.1
        cosine = known * (product - member) / np.sqrt(np.maximum(squared, 0.1))
        size = np.abs(cosine)
        behind = size - size.max(axis=1, keepdims=True)
        features = [np.ones_like(size), cosine.clip(min=0) ** 2, cosine.clip(max=0) ** 2, behind]
        return np.stack(features, axis=-1) * known[..., None], known

    def log_odds(self, block: range) -> Floats:
        """What to add to the log odds of the block's pairs."""
        return self.likeness(block)[0] @ self.coefficients


def learn_regulons(
    prior: Prior, profile: Floats, blocks: list[range], from_data: Callable[[range], Floats]
) -> Regulons | None:
    """Learns what likeness is worth from how well it finds the prior's own edges, each left out.

    A prior that has nothing to do with the data earns coefficients near zero.
    """
    if len(prior.target) < _FEWEST_EDGES or profile.shape[1] < _FEWEST_SAMPLES:
        return None
    sums = np.zeros((prior.n_sources, profile.shape[1]), np.float32)
    for block in blocks:
        sums += np.sign(prior.signed(block)).T @ profile[block.start : block.stop]
    regulons = Regulons(prior, profile, sums, np.zeros(0))

    examples = []
    for block in blocks[:: 1 + blocks[-1].stop * prior.n_sources // _MOST_PAIRS]:
        features, known = regulons.likeness(block)
        listed, offset = prior.signed(block) != 0, from_data(block)
        used = known & listed.any(axis=1, keepdims=True) & (offset > -100)
        examples.append((features[used], offset[used].clip(-12, 6), listed[used]))
    features, offset, listed = (np.concatenate(part) for part in zip(*examples, strict=True))
    if listed.sum() < _FEWEST_EDGES:
        return None
    coefficients = _logistic(features, offset, listed)
    # Likeness moves probability between pairs; the data still say how many edges there are.
    shifted = offset + features[:, 1:] @ coefficients[1:]
    coefficients[0] = _logistic(features[:, :1], shifted, probability(offset))[0]
    return replace(regulons, coefficients=coefficients)


def _logistic(features: Floats, offset: Floats, outcome: Floats | Mask) -> Floats:
    """Logistic regression with a fixed offset and a weak ridge, by damped Newton steps."""
    ridge, coefficients = 0.3, np.zeros(features.shape[1])
    for _ in range(30):
        chance = probability(offset + features @ coefficients)
        gradient = features.T @ (outcome - chance) - ridge * coefficients
        hessian = (features.T * (chance * (1 - chance))) @ features + ridge * np.eye(len(gradient))
        step = np.linalg.solve(hessian, gradient)
        coefficients += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-3:
            break
    return coefficients
