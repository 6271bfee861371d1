"""Everything that the regressions of all targets share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regulyn import _native
from regulyn.data import Experiment, Floats, Ints
from regulyn.network.joint.noise import Noise, estimate_noise
from regulyn.network.joint.robust import filled
from regulyn.network.joint.samples import KNOCKDOWN, KNOCKOUT, Samples
from regulyn.network.joint.shared import shared_responses

EXCLUDED = -1e9
"""The log odds of a candidate that must never be chosen."""

RESPONDERS, RESPONDERS_PER_SAMPLE = 100, 5
_MISFIT = (0.1, 0.1, 0.12)
"""By kind of sample: the model's error as a share of the target's change."""


@dataclass(frozen=True)
class Study:
    """Arrays have genes as rows, in the numbering of `samples`."""

    samples: Samples
    noise: Noise
    sources: Ints  # the candidate regulators about which the data can say something
    n_candidates: int  # with the others
    change: Floats  # from the reference, less shared responses; NaN if missing or itself perturbed
    shared: tuple[Floats, Floats]  # loadings and scores of the responses removed, in s.d.
    span: Floats  # each measured gene's range
    activity: Floats  # of all genes: the denoised level, from 0 to 1
    pushed: Floats  # 1 for the series' points until which a hidden push may have lasted

    @property
    def n_targets(self) -> int:
        return len(self.change)

    def only_series(self) -> "Study":
        """For problems that need no other samples."""
        samples, kept = self.samples, self.samples.series
        series = replace(
            samples,
            first=(0, 0, 0, kept.stop - kept.start),
            count=samples.count[kept],
            interval=samples.interval[kept],
        )
        change, activity = self.change[:, kept].copy(), self.activity[:, kept].copy()
        return replace(
            self, samples=series, change=change, activity=activity, pushed=self.pushed[kept]
        )

    def problem(
        self, targets: slice, candidates: Ints, log_odds: Floats
    ) -> "_native.selection.Problem":
        """The regressions of `targets`; the other arrays have a row for each."""
        samples, span = self.samples, self.span[targets, None]
        missing = np.isnan(self.change[targets])
        change = np.where(missing, 0, self.change[targets])
        midway = self.noise.reference[targets, None] + change / 2
        pooling = (0.5 + 0.5 * np.median(samples.count) / samples.count).astype(np.float32)
        misfit = np.repeat(np.array(_MISFIT, np.float32), np.diff(samples.first))
        variance = self.noise.variance_at(midway, targets) * pooling + (misfit * change) ** 2
        precision = np.where(missing, 0, 1 / (variance / span**2 + 1e-5))
        return _native.selection.Problem(
            samples.first,
            self.activity,
            samples.interval,
            self.pushed,
            change / span,
            precision,
            candidates,
            log_odds,
        )


def prepare(experiment: Experiment, samples: Samples) -> Study:
    """Works out reference levels, noise, shared responses and the kind of series."""
    n_measured, labelled = len(samples.values), samples.labelled
    gene, sample, _ = samples.perturbed[samples.perturbed[:, 0] < n_measured].T
    change = samples.values.copy()
    change[gene, sample] = np.nan
    noise = estimate_noise(samples, change)

    sd = noise.sd[:, None]
    shared = shared_responses(filled((change[:, labelled] - noise.reference[:, None]) / sd))
    if shared[0].size:
        change[:, labelled] -= sd * (shared[0] @ shared[1])
        noise = estimate_noise(samples, change)
    change -= noise.reference[:, None]

    lowest, highest = np.fmin.reduce(samples.values, axis=1), np.fmax.reduce(samples.values, axis=1)
    lowest = np.minimum(lowest, 0) if samples.linear else lowest
    span = np.maximum(highest - lowest, 1e-12)
    candidates = np.flatnonzero(np.isin(samples.names, experiment.candidates))
    z = change / noise.sd[:, None]
    return Study(
        samples=samples,
        noise=noise,
        sources=_telling(experiment, samples, candidates, z),
        n_candidates=len(candidates),
        change=change,
        shared=shared,
        span=span,
        activity=_activity(samples, noise, change, lowest, span),
        pushed=_push_window(samples, z),
    )


def _telling(experiment: Experiment, samples: Samples, candidates: Ints, z: Floats) -> Ints:
    """Given perturbations alone, an unperturbed gene can only be seen to regulate if it responds,
    and each perturbation tells few responders apart. So only the strongest of them stay."""
    room = max(RESPONDERS, RESPONDERS_PER_SAMPLE * samples.first[1])
    if samples.first[1] < samples.first[3] or len(candidates) <= room:
        return candidates
    kept = np.isin(candidates, samples.perturbed[:, 0])
    if experiment.prior is not None:
        known = pd.Index(experiment.names).isin(experiment.prior["source"])
        kept |= known[samples.names[candidates]]
    others = candidates[~kept]
    strongest = np.argsort(-np.abs(filled(z[others])).max(axis=1), kind="stable")[:room]
    return np.union1d(candidates[kept], others[strongest])


def _activity(
    samples: Samples, noise: Noise, change: Floats, lowest: Floats, span: Floats
) -> Floats:
    activity = np.ones((len(samples.names), change.shape[1]), np.float32)
    measured = activity[: len(change)]
    measured[:] = change
    for point in np.flatnonzero((samples.interval > 0) & np.isnan(change).any(axis=0)):
        measured[:, point] = filled(measured[:, point], measured[:, point - 1])
    measured[np.isnan(measured)] = 0
    # Most changes beside a perturbation are noise, and would only dilute a regression.
    steady = measured[:, samples.labelled]
    steady /= 1 + 300 * np.exp(-0.5 * np.minimum(np.square(steady / noise.sd[:, None]), 60))
    measured += (noise.reference - lowest)[:, None]
    measured /= span[:, None]

    gene, sample, how = samples.perturbed.T
    level = activity[gene, sample] * np.select([how == KNOCKOUT, how == KNOCKDOWN], [0, 0.5], 1.5)
    seen = np.flatnonzero(gene < len(change))
    reading = (samples.values[gene[seen], sample[seen]] - lowest[gene[seen]]) / span[gene[seen]]
    trust = np.where(how[seen] == KNOCKOUT, 0, np.where(how[seen] == KNOCKDOWN, 0.5, 1))
    level[seen] += trust * filled(reading - level[seen])
    activity[gene, sample] = level
    return activity.clip(0, 1.5, out=activity)


def _push_window(samples: Samples, z: Floats) -> Floats:
    """A push ended if the series, taken together, turn back toward their start."""
    pushed = np.zeros(samples.first[3], np.float32)
    starts = samples.first[2] + np.flatnonzero(samples.interval[samples.series] == 0)
    grid = np.linspace(0, 1, 101)
    distance = np.zeros_like(grid)
    progress = np.zeros(samples.first[3])
    for start, stop in zip(starts, [*starts[1:], samples.first[3]], strict=False):
        elapsed = samples.interval[start:stop].cumsum()
        progress[start:stop] = elapsed / max(elapsed[-1], 1e-9)
        moved = np.abs(filled(z[:, start:stop] - z[:, start, None])).clip(max=10).mean(axis=0)
        distance += np.interp(grid, progress[start:stop], moved)
    end = grid[distance.argmax()] if distance[-1] < 0.8 * distance.max() else 1
    pushed[samples.interval > 0] = progress[samples.interval > 0] < end + 0.011
    return pushed
