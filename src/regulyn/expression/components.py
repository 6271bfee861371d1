"""Principal components, and their use for filling in missing values."""

import numpy as np

from regulyn.data import Floats

_IMPUTING_RANK = 20


def components(centred: Floats, rank: int) -> tuple[Floats, Floats]:
    """The leading directions among the rows, by (row, component), and their sums of squares.

    Exact for a few rows; for many, by subspace iteration from the most variable columns.
    """
    if len(centred) <= 4 * rank:
        squares, directions = np.linalg.eigh(centred @ centred.T)
        count = min(rank, centred.shape[1])
        return directions[:, ::-1][:, :count].copy(), np.maximum(squares[::-1][:count], 0)
    spread = np.einsum("ij,ij->j", centred, centred)
    basis = np.linalg.qr(centred[:, np.argsort(-spread, kind="stable")[:rank]])[0]
    if rank < min(centred.shape):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    projected = basis.T @ centred
    squares, rotation = np.linalg.eigh(projected @ projected.T)
    return basis @ rotation[:, ::-1], np.maximum(squares[::-1], 0)


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Columns less their means, with 0 for missing values; and the means. Constants become 0."""
    known = ~np.isnan(values)
    origin = np.nan_to_num(values[known.argmax(axis=0), np.arange(values.shape[1])])
    shifted = np.where(known, values - origin, 0)
    shift = shifted.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, shifted - shift, 0), origin + shift


def fill_missing(values: Floats, training: Floats) -> Floats:
    """Fills each sample's gaps from its own other genes, by components of the training samples."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    centred, means = centre(training)
    directions, _ = components(centred, min(_IMPUTING_RANK, (min(centred.shape) + 1) // 2))
    loadings = centred.T @ directions / np.sqrt(len(centred))
    noise = max(np.mean(centred**2) - np.sum(loadings**2) / len(loadings), 0)
    whole = loadings.T @ loadings
    whole += (noise + 1e-9 * np.trace(whole) + np.finfo(float).tiny) * np.eye(len(whole))
    filled = values.copy()
    for row in np.flatnonzero(missing.any(axis=1)):
        gaps = missing[row]
        evidence = np.where(gaps, 0, values[row] - means) @ loadings
        scores = np.linalg.solve(whole - loadings[gaps].T @ loadings[gaps], evidence)
        filled[row, gaps] = means[gaps] + loadings[gaps] @ scores
    return filled
