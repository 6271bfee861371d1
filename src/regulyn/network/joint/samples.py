"""The samples as the joint model takes them: replicates pooled, and sorted by kind."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import INTERVENTIONS, Experiment, Floats, Ints, Mask
from regulyn.network.joint.robust import row_quantile, row_spread

KNOCKOUT, KNOCKDOWN, OVEREXPRESSION = range(3)


@dataclass(frozen=True)
class Samples:
    """Labelled steady states come first, then unlabelled ones, then series.

    Genes that never vary are left out, so genes are numbered anew: `names[k]` is gene k's index in
    the experiment's names, and the first `len(values)` genes are the measured ones.
    """

    names: Ints
    values: Floats  # (measured genes, samples), divided by `unit`
    unit: float
    linear: bool
    first: tuple[int, int, int, int]  # the first sample of each kind, then the total
    count: Ints  # replicates pooled in each sample
    control: Mask
    interval: Floats  # since the series' last point, in median intervals; 0 elsewhere
    perturbed: Ints  # one row per perturbed gene and sample: gene, sample, kind of perturbation
    scatter: Floats  # (measured genes, replicates): deviations from their means, as single readings

    @property
    def labelled(self) -> slice:
        return slice(self.first[0], self.first[1])

    @property
    def unlabelled(self) -> slice:
        return slice(self.first[1], self.first[2])

    @property
    def series(self) -> slice:
        return slice(self.first[2], self.first[3])


def pool_samples(data: Experiment) -> Samples:
    """Averages the rows that describe the same experiment."""
    design = data.samples
    columns = ["perturbation", "perturbed", "series", "time", "condition"]
    groups: list[dict[object, list[int]]] = [{}, {}, {}]
    ends = dict(zip(design["series"], design["time"], strict=True))
    for row, (how, genes, series, time, condition) in enumerate(
        zip(*(design[column].tolist() for column in columns), strict=True)
    ):
        if series:
            groups[2].setdefault((series, time), []).append(row)
        elif not how:
            groups[1][row] = [row]
        # The end of a labelled series also stands in for its steady state.
        if how and (not series or time == ends[series]):
            groups[0].setdefault((how, genes, condition), []).append(row)
    members = [rows for kind in groups for rows in kind.values()]
    leaders = design.iloc[[rows[0] for rows in members]]
    n_labelled, n_steady = len(groups[0]), len(groups[0]) + len(groups[1])

    highest, lowest = np.fmax.reduce(data.values), np.fmin.reduce(data.values)
    varying = np.flatnonzero(highest > lowest)
    unit = float(np.max((highest - lowest)[varying], initial=0)) or 1.0
    readings = np.empty(data.values.shape, np.float32)
    np.divide(data.values, unit, out=readings, casting="same_kind")
    if len(varying) < len(data.genes):
        readings = readings[:, varying]
    values, scatter = _average(readings, members)

    names = np.concatenate([varying, np.arange(len(data.genes), len(data.names))])
    number = {data.names[index]: gene for gene, index in enumerate(names)}
    perturbed = [
        (number[name], sample, INTERVENTIONS.index(how))
        for sample, (how, genes) in enumerate(
            zip(leaders["perturbation"], leaders["perturbed"], strict=True)
        )
        for name in genes
        if name in number and how in INTERVENTIONS
    ]
    series = leaders["series"].to_numpy()
    continues = (series == np.roll(series, 1)) & (np.arange(len(members)) > n_steady)
    interval = np.where(continues, np.diff(leaders["time"].to_numpy(float), prepend=0), 0)
    if continues.any():
        interval = np.where(
            continues, (interval / np.median(interval[continues])).clip(1e-6, 1e6), 0
        )
    return Samples(
        names=names,
        values=values,
        unit=unit,
        linear=data.scale == "linear",
        first=(0, n_labelled, n_steady, len(members)),
        count=np.array([len(rows) for rows in members]),
        control=leaders["perturbation"].to_numpy() == "control",
        interval=interval.astype(np.float32),
        perturbed=np.array(perturbed, dtype=int).reshape(-1, 3),
        scatter=scatter,
    )


def _average(readings: Floats, members: list[list[int]]) -> tuple[Floats, Floats]:
    """Means by group and the replicates' scatter, both with genes as rows."""
    means = readings[[rows[0] for rows in members]]
    replicated = {group: rows for group, rows in enumerate(members) if len(rows) > 1}
    parts = [readings[:0]]
    with np.errstate(invalid="ignore", divide="ignore"):
        for group, rows in replicated.items():
            seen = np.isfinite(readings[rows]).sum(axis=0, dtype=np.float32)
            means[group] = np.nansum(readings[rows], axis=0) / seen
            parts.append((readings[rows] - means[group]) * np.sqrt(seen / (seen - 1)))
        scatter = np.ascontiguousarray(np.concatenate(parts).T)
        # One wild replicate must not pass for a response, so none counts beyond 3 s.d.
        limit = 3 * row_spread(scatter)[:, None]
        for group, rows in replicated.items():
            if len(rows) > 2:
                replicates = np.ascontiguousarray(readings[rows].T)
                median = row_quantile(replicates, 0.5)
                held = (replicates - median[:, None]).clip(-limit, limit)
                means[group] = median + np.nansum(held, axis=1) / np.isfinite(replicates).sum(
                    axis=1
                )
    return np.ascontiguousarray(means.T), scatter
