"""Plots of the checks on an experiment."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from regulyn.data import Experiment
from regulyn.io import own_effects, replicate_agreement
from regulyn.plots.style import BLUE, GREY, INK, RED, new_panel, plain

_MAPPED_GENES = 500
_LOOKS = {"control": INK, "": GREY}
_MARKERS = "osD^v<>P"


def plot_own_effects(experiment: Experiment) -> Figure:
    """Each perturbed gene's level in its own perturbation, against its usual level."""
    effects = own_effects(experiment)
    figure, axes = new_panel(5, 3.4)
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


def plot_samples(experiment: Experiment) -> Figure:
    """The samples on the first two principal components of the genes that vary most.

    Controls are dark and perturbed samples blue. Each of the largest batches has its own shape.
    """
    design, values = experiment.samples, pd.DataFrame(experiment.values)
    varying = values[values.var().fillna(0).nlargest(_MAPPED_GENES).index]
    centred = (varying - varying.mean()).fillna(0).to_numpy()
    variances, axes_of_genes = np.linalg.eigh(centred.T @ centred)
    places = np.pad(centred @ axes_of_genes[:, :-3:-1], ((0, 0), (0, 1)))
    shares = np.append(variances[:-3:-1].clip(0), 0) / (variances.sum() or 1)
    figure, axes = new_panel(5, 3.4)
    colours = np.array([_LOOKS.get(kind, BLUE) for kind in design["perturbation"]])
    batches = design["batch"].value_counts().index[: len(_MARKERS)]
    shapes = pd.Index(batches).get_indexer(design["batch"])
    for shape in np.unique(shapes):
        rows, marker = shapes == shape, _MARKERS[shape] if shape >= 0 else "."
        size = 28 if len(design) < 100 else 10
        axes.scatter(*places[rows, :2].T, size, colours[rows], marker=marker, alpha=0.75, lw=0)
        if len(batches) > 1 and shape >= 0:
            label = f"batch {plain(batches[shape], 12)}"
            axes.scatter([], [], 20, "white", marker=marker, edgecolors=INK, label=label)
    for label, colour in (("control", INK), ("perturbed", BLUE), ("other", GREY)):
        if colour in colours:
            axes.scatter([], [], 20, colour, label=label)
    axes.set(xlabel=f"component 1 ({shares[0]:.0%})", ylabel=f"component 2 ({shares[1]:.0%})")
    axes.legend(frameon=False, fontsize=8)
    return figure


def plot_replicates(experiment: Experiment) -> Figure:
    """Each sample's distance from its replicates, from the nearest to the furthest."""
    samples = replicate_agreement(experiment).sort_values("distance")
    figure, axes = new_panel(5, 3.4)
    colours = [RED if outlier else BLUE for outlier in samples["outlier"]]
    axes.scatter(range(1, len(samples) + 1), samples["distance"], 14, colours)
    axes.set(xlabel="samples, in order of distance", ylabel="distance from replicates")
    axes.set_ylim(0, 1.15 * samples["distance"].max() if samples["distance"].any() else 1)
    return figure
