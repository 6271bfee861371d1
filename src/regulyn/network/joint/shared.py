"""Finds responses that many perturbations share, such as slow growth or an unrecorded batch."""

import numpy as np

from regulyn.data import Floats
from regulyn.network.joint.robust import row_spread

_MOST = 6
_FEWEST_SAMPLES, _FEWEST_GENES = 8, 15
_FAINTEST = 1 / 3
"""Some pattern must move a quarter of the genes by this many s.d. A hub's own fluctuations, which
are evidence for its edges, stay below that."""


def shared_responses(z: Floats) -> tuple[Floats, Floats]:
    """Loadings (genes, k) and scores (k, samples) whose product is the shared part of z-scores.

    A pattern counts as shared if a quarter of the samples show it well above noise. A hub's targets
    also move together, but only in the few samples that touch the hub, so they stay.
    """
    n_genes, n_samples = z.shape
    if n_samples < _FEWEST_SAMPLES or n_genes < _FEWEST_GENES:
        return z[:, :0], z[:0]
    scale = np.maximum(row_spread(np.ascontiguousarray(z.T)), 0.1)
    bounded = (z / scale).clip(-2.5, 2.5)
    loadings = _leading_directions(bounded, min(_MOST, n_samples // 4))
    shown = np.quantile(np.abs(loadings.T @ bounded), 0.75, axis=1)
    if (shown * np.quantile(np.abs(loadings), 0.75, axis=0)).max() < _FAINTEST:
        return z[:, :0], z[:0]
    # 1.15 is that quantile of a unit normal; the bracket is the Marchenko-Pastur edge.
    loadings = loadings[:, shown > 1.15 * 1.2 * (1 + np.sqrt(n_genes / n_samples))]
    scores = (loadings.T @ bounded) * scale
    # Reweighting keeps a perturbation's own strong effects out of the fit.
    for _ in range(3 if loadings.size else 0):
        residual = z - loadings @ scores
        scale = np.maximum(row_spread(np.ascontiguousarray(residual.T)), 0.1)
        weights = 1 / (scale**2 + residual**2 / 4)
        scores = _weighted_fits(loadings, z.T, weights.T).T
        loadings = _weighted_fits(scores.T, z, weights)
    return loadings, scores


def _leading_directions(matrix: Floats, count: int) -> Floats:
    """Left singular vectors by subspace iteration, from a fixed start."""
    basis = np.random.default_rng(0).standard_normal((len(matrix), count + 2), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    reduced = basis.T @ matrix
    directions: Floats = basis @ np.linalg.eigh(reduced @ reduced.T)[1][:, : -count - 1 : -1]
    return directions


def _weighted_fits(predictors: Floats, responses: Floats, weights: Floats) -> Floats:
    """Regresses each row of `responses` on the columns of `predictors`, with its own weights."""
    k = predictors.shape[1]
    products = (predictors[:, :, None] * predictors[:, None, :]).reshape(-1, k * k)
    normal = (weights @ products).reshape(-1, k, k)
    normal += (1e-4 * np.trace(normal, axis1=1, axis2=2) + 1e-12)[:, None, None] * np.eye(
        k, dtype=np.float32
    )
    return np.linalg.solve(normal, ((weights * responses) @ predictors)[..., None])[..., 0]
