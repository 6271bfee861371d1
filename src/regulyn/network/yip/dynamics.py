"""Compares sets of regulators by how well their ODE models fit a target's time series."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regulyn.data import Experiment, Floats, Ints, Mask
from regulyn.execution import Tick
from regulyn.network.strains import varies
from regulyn.ode.courses import Courses
from regulyn.ode.fitting import Search

_FEWEST_TO_LEAVE_OUT = 6
"""Fewer sets give no usable s.d. without one of them, and with it none can stand below -2."""


@dataclass(frozen=True)
class Series:
    """An experiment's time series, with replicates averaged.

    Attributes:
        courses: One row for each measured gene.
        perturbed: For a gene that was perturbed in some series, the points of those series.
    """

    courses: Courses
    perturbed: dict[int, list[int]]


def collect_series(experiment: Experiment) -> Series | None:
    """None if no series has two times."""
    clock = experiment.samples["time"].to_numpy(dtype=np.float64)
    series = [rows for rows in experiment.series if clock[rows[0]] < clock[rows[-1]]]
    if not series:
        return None
    firsts = [np.diff(clock[rows], prepend=-np.inf) > 0 for rows in series]
    rows, is_first = np.concatenate(series), np.concatenate(firsts)
    starts = np.flatnonzero(is_first)

    samples = experiment.values[rows]
    counts = np.add.reduceat(np.isfinite(samples), starts, dtype=np.int32)
    levels = np.add.reduceat(np.nan_to_num(samples), starts) / np.where(counts, counts, np.nan)
    if experiment.scale == "log":
        # The sigmoid's production cannot change sign, so it needs a zero below the data.
        levels -= np.fmin.reduce(levels, axis=0)

    perturbed: dict[int, list[int]] = {}
    names = experiment.samples["perturbed"].to_numpy()[rows]
    for point, genes in zip(np.cumsum(is_first) - 1, names, strict=True):
        for gene in genes:
            perturbed.setdefault(experiment.position[gene], []).append(int(point))
    bounds = np.cumsum([0, *map(np.count_nonzero, firsts)])
    return Series(Courses(clock[rows][starts], bounds, np.ascontiguousarray(levels.T)), perturbed)


class Trials(NamedTuple):
    """Fits of one target in each model, with each of some sets of sources added to its guides.

    Attributes:
        sets: Shape (sets, size), as positions among the sources.
        sse: Shape (models, sets).
        signs: Shape (models, sets, size); 1 where the source raises the target, else -1.
    """

    sets: Ints
    sse: Floats
    signs: Floats

    def standings(self, open_sources: Mask) -> tuple[Floats, Floats]:
        """The z-score and sign of each source's best set, among the sets of open sources.

        Both have shape (models, sources). A negative z is a better fit than the average; a source
        that was not compared has 0.
        """
        z, signs = np.zeros((2, len(self.sse), len(open_sources)))
        compared = open_sources[self.sets].all(axis=1)
        if not compared.any():
            return z, signs
        sets, sse = self.sets[compared], self.sse[:, compared]
        mean, sd = sse.mean(axis=1, keepdims=True), sse.std(axis=1, keepdims=True)
        # Differences below the optimiser's tolerance are no evidence.
        scores = (sse - mean) / np.where(sd > 1e-7 * mean, sd, np.inf)
        if (n := len(sets)) >= _FEWEST_TO_LEAVE_OUT:
            # Against the others alone: among a few, a good fit would widen its own yardstick.
            scores *= np.sqrt((n - 2) / np.maximum(n - 1 - scores**2, 1e-6))
        for model, by_set in enumerate(scores):
            order = np.argsort(by_set, kind="stable")
            sources, first = np.unique(sets[order], return_index=True)
            z[model, sources] = by_set[order][first // sets.shape[1]]
            signs[model, sources] = self.signs[model, compared][order].ravel()[first]
        return z, signs


class Dynamics:
    """The ODE models of one target."""

    def __init__(
        self, series: Series, searches: list[Search], target: int, sources: Ints, tick: Tick
    ) -> None:
        times, bounds, values = series.courses
        measured = sources < len(values)
        # Row i is source i, and the last row is the target.
        rows = values[[*np.where(measured, sources, target), target]]
        rows[-1, series.perturbed.get(target, [])] = np.nan
        self._courses = Courses(times, bounds, rows)
        self._searches, self._tick = searches, tick
        moves = varies(rows.T)
        can_fit = moves[-1] and self._courses.can_fit(-1)
        self.testable: Mask = measured & (sources != target) & moves[:-1] & can_fit
        self.n_points = int(np.isfinite(rows[-1]).sum())

    def trials(self, guides: Ints, open_sources: Mask, size: int) -> Trials:
        """Fits the guides together with each set of `size` open sources."""
        tested = np.flatnonzero(open_sources & self.testable)
        sets = np.array(list(combinations(tested, size)), dtype=np.int64).reshape(-1, size)
        fixed = np.broadcast_to([len(self.testable), *guides], (len(sets), 1 + len(guides)))
        sse, signs = [], []
        for search in self._searches:
            errors, params, _ = search.run(self._courses, np.hstack([fixed, sets]), self._tick)
            slopes = params[:, 1 + len(guides) :][:, :size]
            rate = params[:, -2:-1] if search.model == "sigmoid" else 1
            sse.append(errors)
            signs.append(np.where((slopes < 0) != (rate < 0), -1.0, 1.0))
        return Trials(sets, np.array(sse), np.array(signs))
