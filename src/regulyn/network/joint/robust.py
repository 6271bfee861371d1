"""Row statistics. Those that skip NaN are many times faster than NumPy's `nan` functions."""

import numpy as np

from regulyn.data import Floats


def row_quantile(values: Floats, share: float) -> Floats:
    """NaN for a row without values."""
    if values.shape[1] == 0:
        return np.full(len(values), np.nan, values.dtype)
    ordered = np.sort(values, axis=1)
    place = share * np.maximum(np.isfinite(values).sum(axis=1) - 1, 0)
    rows, below = np.arange(len(values)), place.astype(int)
    low, high = ordered[rows, below], ordered[rows, np.ceil(place).astype(int)]
    quantile: Floats = low + (high - low) * (place - below).astype(values.dtype)
    return quantile


def row_spread(deviations: Floats) -> Floats:
    """The s.d. of the normal core of deviations from zero."""
    return row_quantile(np.abs(deviations), 0.6) / 0.8416


def row_rms(values: Floats) -> Floats:
    """The root mean square of rows without NaN; 0 for empty ones."""
    rms: Floats = np.sqrt(np.einsum("ij,ij->i", values, values) / max(values.shape[1], 1))
    return rms


def filled(values: Floats, fill: Floats | float = 0.0) -> Floats:
    """A copy with `fill` in place of NaN."""
    return np.where(np.isnan(values), fill, values)


def centred(values: Floats) -> Floats:
    deviations: Floats = values - values.sum(axis=-1, keepdims=True) / max(values.shape[-1], 1)
    return deviations


def unit_rows(values: Floats) -> Floats:
    unit: Floats = values / (np.linalg.norm(values, axis=-1, keepdims=True) + 1e-12)
    return unit
