"""Each gene's unperturbed level, and its noise as a function of the level."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import Floats
from regulyn.network.joint.robust import filled, row_quantile, row_spread
from regulyn.network.joint.samples import Samples

_ENOUGH_EXPERIMENTS = 8
"""From this many perturbations on, most leave a gene alone, and their spread is its noise."""
_PLENTY = 50
"""With fewer, a gene may respond to most of them, and the series help to tell its noise."""


@dataclass(frozen=True)
class Noise:
    reference: Floats
    sd: Floats  # at the reference level, of a sample with the usual number of replicates
    trend: Floats  # on the linear scale, variance is proportional to this polynomial of the level
    observations: float  # behind a typical gene's s.d.

    def variance_at(self, level: Floats, genes: slice) -> Floats:
        """For levels of shape (genes, any)."""
        a, b, c = self.trend.tolist()
        level, reference = np.maximum(level, 0), np.maximum(self.reference[genes, None], 0)
        own = self.sd[genes, None] ** 2 / (a + reference * (b + c * reference))
        variance: Floats = own * (a + level * (b + c * level))
        return variance


def estimate_noise(samples: Samples, values: Floats) -> Noise:
    """`values` are the samples' values with NaN where a gene was itself perturbed."""
    n_labelled, labelled = samples.first[1], values[:, samples.labelled]
    controls = labelled[:, samples.control[samples.labelled]]
    n_experiments = n_labelled - controls.shape[1]
    overall = filled(row_quantile(samples.values, 0.5))

    if n_experiments >= _ENOUGH_EXPERIMENTS:
        reference = filled(row_quantile(np.hstack([labelled, controls]), 0.5), overall)
        deviations: Floats = _without_floor(labelled, samples) - reference[:, None]
    else:
        anchors = (
            controls
            if n_experiments and controls.size
            else labelled
            if n_experiments > 2
            else values
        )
        reference = filled(row_quantile(anchors, 0.5), overall)
        deviations = _few_experiments(samples, values, reference)

    if _ENOUGH_EXPERIMENTS <= n_experiments < _PLENTY:
        deviations = np.hstack([deviations, bends(samples, values)[:, : _PLENTY - n_experiments]])

    observations = np.isfinite(deviations).sum(axis=1)
    spread = row_spread(deviations)
    if n_experiments >= _ENOUGH_EXPERIMENTS:
        reference, spread = _refine(labelled, deviations, reference, spread)
    return _shrink(reference, spread, observations, samples.linear)


def _without_floor(values: Floats, samples: Samples) -> Floats:
    """Readings cut off at zero say nothing about the size of the noise."""
    return np.where(values == 0, np.nan, values) if samples.linear else values


def _few_experiments(samples: Samples, values: Floats, reference: Floats) -> Floats:
    """Deviations that are mostly noise, from the best source at hand."""
    if samples.scatter.shape[1] >= 3:
        # The reference is a mean of few controls, and its error is part of every change.
        controls = samples.count[samples.control].sum() or np.inf
        return samples.scatter * np.float32(np.sqrt(1 / np.median(samples.count) + 1 / controls))
    in_series = bends(samples, values)
    if in_series.shape[1] >= 5:
        return in_series
    deviations = _without_floor(values, samples) - reference[:, None]
    return np.where(deviations == 0, np.nan, deviations)


def bends(samples: Samples, values: Floats) -> Floats:
    """Each series point's distance from the line through its neighbours, latest points first."""
    steps = samples.interval
    middle = np.flatnonzero((steps[:-1] > 0) & (steps[1:] > 0))
    starts = np.flatnonzero(steps == 0)
    middle = middle[np.argsort(starts[np.searchsorted(starts, middle) - 1] - middle, kind="stable")]
    late = steps[middle] / (steps[middle] + steps[middle + 1])
    line = (1 - late) * values[:, middle - 1] + late * values[:, middle + 1]
    distance = (values[:, middle] - line) / np.sqrt(1 + late**2 + (1 - late) ** 2)
    return np.where(distance == 0, np.nan, distance)


def _refine(
    values: Floats, deviations: Floats, reference: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """Mean and s.d. of the values within three spreads, which are more precise than quantiles."""
    limit = 3 * spread[:, None]
    shifts = values - reference[:, None]
    near = np.abs(shifts) <= limit
    shift = np.where(near, shifts, 0).sum(axis=1) / near.sum(axis=1, dtype=np.float32).clip(min=1)
    near = np.abs(deviations) <= limit
    squares = np.square(np.where(near, deviations - shift[:, None], 0)).sum(axis=1)
    return reference + shift, np.sqrt(
        squares / (near.sum(axis=1, dtype=np.float32) - 1).clip(min=1)
    ) / 0.98


def _shrink(reference: Floats, spread: Floats, observations: Floats, linear: bool) -> Noise:
    """Draws each log s.d. toward a trend in the level, as far as sampling error allows."""
    known = spread > 0
    level = np.maximum(reference, 0) if linear else reference - reference.min()
    level = level.astype(np.float64)
    if linear:
        basis = np.stack([np.ones_like(level), level, level**2], axis=1)
    else:
        basis = np.stack([np.ones_like(level), np.exp(-3 * level / (level.max() or 1))], axis=1)
    if not known.any():
        return Noise(reference, np.full_like(reference, 0.01), np.array([1.0, 0, 0]), 0.0)

    trend = _fit_trend(basis[known], spread[known].astype(np.float64) ** 2)
    expected = 0.5 * np.log(basis @ trend)
    excess = np.where(known, np.log(np.where(known, spread, 1)) - expected, 0)
    sampling = 0.9 / np.maximum(observations - 1, 0.5)
    between = max((1.48 * np.median(np.abs(excess[known]))) ** 2 - np.median(sampling), 0.003)
    # A gene far from the trend is its own case, as under a t prior.
    between = between + np.maximum(excess**2 - 6 * sampling, 0) / 4
    # But one that hardly varies, such as a gene with nearly no counts, is not that precise.
    kept = np.maximum(excess * between / (between + sampling), -np.log(3))
    sd = np.exp(expected + kept).astype(np.float32)
    return Noise(
        reference, sd, trend if linear else np.array([1.0, 0, 0]), float(np.median(observations))
    )


def _fit_trend(basis: Floats, variances: Floats) -> Floats:
    """Positive coefficients of a robust gamma regression, by multiplicative updates."""
    coefficients = np.median(variances) / (basis.shape[1] * basis.mean(axis=0) + 1e-30)
    for _ in range(60):
        fitted = basis @ coefficients
        ratio = (variances / fitted).clip(0.4, 1.8)
        coefficients *= ((ratio / fitted) @ basis + 1e-30) / ((1 / fitted) @ basis + 1e-30)
    coefficients[0] = max(coefficients[0], 1e-3 * np.median(variances))
    return coefficients  # type: ignore[no-any-return]
