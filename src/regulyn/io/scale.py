"""Tells counts, intensities, log values and linear values apart, and treats each as it needs.

Apart from asking whether values are whole, every test is a ratio, so units decide nothing.
"""

from dataclasses import replace

import numpy as np

from regulyn.data import Experiment, Floats
from regulyn.errors import InputError
from regulyn.io.wording import examples

SCALES = ("auto", "counts", "intensities", "log", "linear")

_SKEW = 4.0
"""The 99th percentile over the 75th: about 2 for bounded or log values, 10 for arrays."""
_LARGEST_COUNT = 1e5
"""A median above this, without skew, means rescaled decimals."""
_FEWEST_GENES = 50
"""Among fewer, a few real responses would pass for a difference in brightness."""
_PSEUDO_COUNT = 4.0
"""Among 1, 2, 4 and 8, the best for ranking responses in simulated screens of uneven depth."""

_NOTES = {
    "counts": "The values were taken as raw counts: they were normalised for sequencing depth and "
    "log-transformed.",
    "intensities": "The values are skewed, like intensities or TPM: they were normalised and "
    "log-transformed.",
    "log": "The values were taken as logarithms or log ratios, and used as they are.",
    "linear": "The values were used as they are, on a scale where zero means no transcript "
    "(linear, or log(1 + x)).",
}


def guess_scale(values: Floats) -> str:
    """One of `counts`, `intensities`, `log` and `linear`."""
    known = values[np.isfinite(values)]
    positive = known[known > 0]
    if not len(positive):
        return "log" if known.any() else "linear"
    lowest, low, middle = np.quantile(known, [0, 0.001, 0.5])
    typical, upper, high = np.quantile(positive, [0.5, 0.75, 0.99])
    # Noise around zero leaves a few small negative readings; logarithms leave many or large ones.
    if (known < 0).mean() > 0.25 or low < -0.25 * high:
        return "log"
    is_skewed = high > _SKEW * upper
    if lowest >= 0 and not (known % 1).any() and (is_skewed or typical < _LARGEST_COUNT):
        return "counts"
    if is_skewed:
        return "intensities"
    # Transcripts range down to almost none, but the logarithms of readings stay far from zero.
    return "log" if low > 0.3 * middle else "linear"


def put_on_scale(experiment: Experiment, scale: str) -> Experiment:
    """Transforms the values if they need it, and adds a note that says what was done."""
    values = experiment.values
    if scale == "auto":
        scale = guess_scale(_some_of(values))
    if scale in ("counts", "intensities"):
        if scale == "counts" and (values < 0).any():
            raise InputError(
                "The values cannot be counts, as some are negative. Set scale to auto."
            )
        values = np.maximum(values, 0)
        empty = experiment.samples["sample"].to_numpy()[~(values > 0).any(axis=1)]
        if len(empty):
            raise InputError(
                f"The sample {examples(empty)} has only zeros and cannot be normalised. Remove it."
            )
        values = (_log_counts if scale == "counts" else _log_intensities)(values)
    return replace(
        experiment,
        values=values,
        scale="linear" if scale == "linear" else "log",
        notes=(*experiment.notes, _NOTES[scale]),
    )


def _log_counts(counts: Floats) -> Floats:
    """log2 of the gene's mean times the ratio of observed to expected counts, in place.

    The pseudo-count enters both sides of the ratio. Added after dividing by the depth, it would
    make every zero or single read of a shallow sample look like a response.
    """
    sizes, present = _size_factors(counts)[:, None], ~np.isnan(counts)
    depths = np.broadcast_to(sizes, counts.shape).sum(axis=0, where=present)
    means = counts.sum(axis=0, where=present) / np.where(depths > 0, depths, 1)
    counts += _PSEUDO_COUNT
    counts /= sizes * means + _PSEUDO_COUNT
    counts *= means + _PSEUDO_COUNT
    return np.log2(counts, out=counts)


def _log_intensities(values: Floats) -> Floats:
    """log2(1 + x) in place, where the faintest readings stand in for a count of 1."""
    if values.shape[1] >= _FEWEST_GENES:
        values /= _size_factors(values)[:, None]
    some = _some_of(values)
    values /= np.quantile(some[some > 0], 0.02)
    values += 1
    return np.log2(values, out=values)


def _some_of(values: Floats) -> Floats:
    """Evenly spread rows and columns, enough to show the distribution."""
    some = values[:: len(values) // 100 + 1]
    return some[:, :: some.size // 20_000 + 1]


def _size_factors(values: Floats) -> Floats:
    """Each sample's median ratio to the average sample, over the higher half of the genes.

    Unlike a total, this is not moved by a few abundant genes that respond.
    """
    present = ~np.isnan(values)
    totals = values.sum(axis=1, where=present)
    reference = (values / totals[:, None]).sum(axis=0, where=present) / present.sum(axis=0).clip(1)
    used = reference >= np.median(reference[reference > 0])
    ratios = values[:, used] / reference[used]
    ratios[np.isnan(ratios).all(axis=1)] = 0
    medians = (np.nanmedian if np.isnan(ratios).any() else np.median)(ratios, axis=1)
    factors: Floats = medians if (medians > 0).all() else totals
    return factors / np.exp(np.log(factors).mean())  # type: ignore[no-any-return]
