"""The iterative noise model of deletion data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import split
from regulyn.network.strains import CELLS_PER_BLOCK, Strains, mean_and_sd, standardize

Z_95, Z_99 = 1.959964, 2.575829
"""Where the probability of regulation, 2 Phi(|z|) - 1, passes 0.95 and 0.99."""

_ROUNDS = 2
"""Each round cuts off the tails again, so sigma shrinks if the rounds go on to convergence."""

_UNLIKE_SCALES = 20
"""Genes cannot share a sigma if the noisiest tenth is this many times above the quietest."""


@dataclass(frozen=True)
class NoiseModel:
    """Each gene's wild-type level and noise s.d., as columns; and whether they share one s.d."""

    strains: Strains
    reference: Floats
    sigma: Floats
    pooled: bool

    def effects(self, values: Floats, targets: range, sources: Ints) -> Floats:
        """z for each (target, source), positive for activation; NaN without a measurement."""
        levels, counts = self.strains.levels(values, targets)
        z = standardize((levels - self.reference[targets]) * np.sqrt(counts), self.sigma[targets])
        return self.strains.direction * self.strains.spread(z, sources)


def fit_noise(values: Floats, controls: Ints, strains: Strains) -> NoiseModel:
    """Alternates between finding the unaffected strains and estimating the noise from them."""
    reference, sigma, squares, freedom = np.zeros((4, values.shape[1], 1))

    def blocks() -> Iterator[tuple[range, Floats, Ints]]:
        """The wild type in column 0, then the strains; a mean of n replicates weighs n."""
        for genes in split(values.shape[1], max(CELLS_PER_BLOCK // len(values), 1)):
            wild_type = values[controls, genes.start : genes.stop].T
            n_controls = np.isfinite(wild_type).sum(axis=1, keepdims=True)
            control = np.where(n_controls > 0, mean_and_sd(wild_type)[0], np.nan)
            levels, counts = strains.levels(values, genes)
            yield genes, np.hstack([control, levels]), np.hstack([n_controls, counts])

    for genes, levels, counts in blocks():
        mean, _ = mean_and_sd(levels)
        reference[genes] = np.where(counts[:, :1] > 0, levels[:, :1], mean)
        sigma[genes] = mean_and_sd((levels - mean) * np.sqrt(counts))[1]
    varying = sigma > 0
    pooled = not _scales_differ(sigma[varying], len(strains.genes))

    for _ in range(_ROUNDS):
        for genes, levels, counts in blocks():
            unaffected = np.abs(levels - reference[genes]) * np.sqrt(counts) <= Z_95 * sigma[genes]
            unaffected[:, 0] = True
            weights, levels = counts * unaffected, np.nan_to_num(levels)
            total = weights.sum(axis=1, keepdims=True)
            mean = standardize((weights * levels).sum(axis=1, keepdims=True), total)
            reference[genes] = np.where(total > 0, mean, reference[genes])
            squares[genes] = (weights * (levels - mean) ** 2).sum(axis=1, keepdims=True)
            freedom[genes] = np.maximum(np.count_nonzero(weights, axis=1, keepdims=True) - 1, 0)
        if pooled:
            squares[:], freedom[:] = squares[varying].sum(), freedom[varying].sum()
        # Without noise the unaffected strains agree exactly, and the last estimate stands.
        variance = standardize(squares, freedom)
        sigma = np.where(varying & (variance > (1e-9 * sigma) ** 2), np.sqrt(variance), sigma)
    return NoiseModel(strains, reference, sigma, pooled)


def _scales_differ(spreads: Floats, n_strains: int) -> bool:
    """True of raw counts and intensities, where one sigma would make only strong genes targets."""
    if n_strains < 5 or len(spreads) == 0:
        return False
    low, high = np.quantile(spreads, [0.1, 0.9])
    return bool(high > _UNLIKE_SCALES * low)
