"""Plots of the checks on an experiment."""

from matplotlib.figure import Figure

from regulyn.data import Experiment
from regulyn.io import own_effects, replicate_agreement
from regulyn.plots.style import BLUE, GREY, RED, new_figure


def plot_own_effects(experiment: Experiment) -> Figure:
    """Each perturbed gene's level in its own perturbation, against its usual level."""
    effects = own_effects(experiment)
    figure, (axes,) = new_figure(5, 3.4)
    for kind, marker in (("knockout", "o"), ("knockdown", "v"), ("overexpression", "^")):
        rows = effects[effects["perturbation"] == kind]
        if len(rows):
            colours = [BLUE if fine else RED for fine in rows["as_expected"]]
            axes.scatter(rows["reference"], rows["level"], 16, colours, marker=marker, alpha=0.7)
            axes.scatter([], [], 16, GREY, marker=marker, label=kind)
    middle = effects["reference"].median() if len(effects) else 0
    axes.axline((middle, middle), slope=1, color=GREY, linewidth=1, label="no change")
    axes.set(xlabel="usual level of the gene", ylabel="level when it is perturbed")
    axes.legend(frameon=False, fontsize=8)
    return figure


def plot_replicates(experiment: Experiment) -> Figure:
    """Each sample's distance from its replicates, from the nearest to the furthest."""
    samples = replicate_agreement(experiment).sort_values("distance")
    figure, (axes,) = new_figure(5, 3.4)
    colours = [RED if outlier else BLUE for outlier in samples["outlier"]]
    axes.scatter(range(1, len(samples) + 1), samples["distance"], 14, colours)
    axes.set(xlabel="samples, in order of distance", ylabel="distance from replicates")
    axes.set_ylim(bottom=0)
    return figure
