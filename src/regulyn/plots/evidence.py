"""Plots of the data behind one edge."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from regulyn.data import INTERVENTIONS, Experiment, Ints, Mask
from regulyn.errors import InputError
from regulyn.plots.style import BLUE, GREY, INK, RED, new_panel, plain

_MOST_POINTS = 300
_SERIES_COLOURS = (BLUE, RED, "#009e73")


def plot_response(experiment: Experiment, source: str, target: str) -> Figure:
    """The target's level when its regulator is perturbed, beside controls and other samples.

    If the regulator was never perturbed, the target is plotted against it over all samples.
    """
    if source not in experiment.position or target not in experiment.genes:
        raise InputError(f"The experiment has no edge from {source!r} to {target!r}.")
    design = experiment.samples
    levels = experiment.values[:, experiment.position[target]]
    is_hit = np.array([source in genes for genes in design["perturbed"]])
    usable = np.array([target not in genes for genes in design["perturbed"]]) & ~np.isnan(levels)
    figure, axes = new_panel(4.2, 2.4)
    axes.set_ylabel(plain(target) + " (log)" * (experiment.scale == "log"))
    if not is_hit.any():
        rows = _thinned(usable)
        axes.scatter(experiment.values[rows, experiment.position[source]], levels[rows], 9, BLUE)
        axes.set_xlabel(plain(source))
        return figure

    kinds = design["perturbation"].to_numpy()
    is_steady = (design["series"] == "").to_numpy()
    others = ~is_hit & (kinds != "control") & (is_steady if is_steady.any() else True)
    groups = [("controls", kinds == "control", INK), ("other\nsamples", others, GREY)]
    groups += [(f"{plain(source, 14)}\n{k}", is_hit & (kinds == k), RED) for k in INTERVENTIONS]
    groups = [group for group in groups if (group[1] & usable).any()]
    for place, (_, members, colour) in enumerate(groups):
        rows = _thinned(members & usable)
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows)) * (len(rows) > 1)
        axes.scatter(place + jitter, levels[rows], 9 if len(rows) > 10 else 36, colour)
    axes.set_xticks(range(len(groups)), [label for label, _, _ in groups])
    axes.set_xlim(-0.6, len(groups) - 0.4)
    return figure


def _thinned(chosen: Mask) -> Ints:
    rows = np.flatnonzero(chosen)
    return rows[:: len(rows) // _MOST_POINTS + 1]


def plot_course(course: pd.DataFrame, target: str = "level") -> Figure:
    """Measured (dots) and fitted (lines) time courses, in the three series whose fit moves most.

    Args:
        course: What `regulyn.network.fitted_course` returns.
        target: The gene's name, for the axis.
    """
    figure, axes = new_panel(5.4, 2.4, legend=1.3)
    moving = course.groupby("series")["fitted"].std().nlargest(len(_SERIES_COLOURS))
    for name, colour in zip(moving.index, _SERIES_COLOURS, strict=False):
        series = course[course["series"] == name]
        axes.scatter(series["time"], series["measured"], 10, colour)
        axes.plot(series["time"], series["fitted"], color=colour, label=plain(name, 14))
    axes.set(xlabel="time", ylabel=plain(target))
    if len(moving):
        axes.legend(
            title="series", loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8
        )
    return figure
