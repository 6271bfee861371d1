"""Works out the series' time scales: decay, intrinsic noise, and the delay of proteins."""

from dataclasses import replace

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.network.joint.study import EXCLUDED, Study

Dynamics = tuple[float, float, float]
"""Decay per median interval; variances of intrinsic noise and of starts, relative to the noise."""

_SAMPLE = 32
_DELAYS = (0.0, 0.4, 1.0)
"""A protein's lifetime relative to a transcript's."""


def relax(inputs: Floats, interval: Floats, decay: float) -> Floats:
    """Solves dx/dt = decay (input - x) along each row, starting anew where `interval` is 0."""
    elapsed = np.maximum(decay * interval, 1e-9)
    kept, late = np.exp(-elapsed), 1 + np.expm1(-elapsed) / elapsed
    places = np.arange(len(interval))
    position = places - np.maximum.accumulate(np.where(interval == 0, places, 0))
    inputs = np.ascontiguousarray(inputs.T)
    x = inputs.copy()
    order = np.argsort(position, kind="stable")
    for at in np.split(order, np.bincount(position).cumsum()[:-1])[1:]:
        a, b = kept[at, None], late[at, None]
        x[at] = a * x[at - 1] + (1 - a - b) * inputs[at - 1] + b * inputs[at]
    return x.T


def own_dynamics(study: Study) -> Dynamics:
    """What is typical when each gene is predicted from its own past alone."""
    typical = (0.5, 1.0, 10.0)
    nobody = np.zeros((study.n_targets, 1), np.int32)
    for _ in range(2 if study.samples.interval.any() else 0):
        typical, _likelihood = _fit(study, nobody, nobody + EXCLUDED, typical)
    return typical


def with_delay(
    study: Study, candidates: Ints, log_odds: Floats, typical: Dynamics
) -> tuple[Study, Dynamics, float]:
    """Delays the regulators' activity by as much as best explains their likely targets."""
    samples = study.samples
    if not samples.interval.any():
        return study, typical, 0.0
    series, fits = study.only_series(), []
    for delay in _DELAYS:
        proteins = relax(series.activity, series.samples.interval, typical[0] / max(delay, 1e-6))
        delayed = replace(series, activity=proteins)
        typical, likelihood = _fit(delayed, candidates, log_odds, typical)
        fits.append((likelihood, delay, typical, proteins))
    activity = study.activity.copy()
    _, delay, typical, activity[:, samples.series] = max(fits, key=lambda fit: fit[0])
    return replace(study, activity=activity), typical, delay


def _fit(
    study: Study, candidates: Ints, log_odds: Floats, typical: Dynamics
) -> tuple[Dynamics, float]:
    """The median dynamics of an even sample of the targets, and their summed log likelihood."""
    some = slice(0, study.n_targets, -(-study.n_targets // _SAMPLE))
    fits = study.problem(some, candidates[some], log_odds[some]).fit_dynamics(typical, None)
    decay, drift, start = np.median(fits[:, :3], axis=0).tolist()
    return (decay, drift, start), float(fits[:, 3].sum())
