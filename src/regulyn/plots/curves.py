"""Precision-recall and ROC curves, and coefficient paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from regulyn import metrics
from regulyn.errors import InputError
from regulyn.plots.style import BLUE, GREY, new_figure, plain

_NAMED_FEATURES = 8


def plot_curves(prediction: Any, gold: Any) -> Figure:
    """The PR and ROC curves of a ranking. It takes the same arguments as `regulyn.score`."""
    curves = metrics.curves(prediction, gold)
    figure, (left, right) = new_figure(9, 3.6, columns=2)
    left.plot(curves["recall"], curves["precision"], color=BLUE)
    left.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    right.plot(curves["false_positive_rate"], curves["recall"], color=BLUE)
    right.axline((0, 0), slope=1, color=GREY, linewidth=1)
    right.set(xlabel="false positive rate", ylabel="recall", xlim=(0, 1), ylim=(0, 1.02))
    return figure


def plot_path(alphas: ArrayLike, coefs: ArrayLike, names: Sequence[str] | None = None) -> Figure:
    """The coefficients along a path, as `enet_path` returns them. The largest are named."""
    alphas, coefs = np.asarray(alphas, dtype=float), np.asarray(coefs, dtype=float)
    if coefs.ndim != 2 or coefs.shape[1:] != alphas.shape:
        raise InputError(f"coefs has shape {coefs.shape}, but must be (features, {alphas.size}).")
    labels = [f"x{feature}" for feature in range(len(coefs))] if names is None else list(names)
    sizes = np.abs(coefs).max(axis=1)
    active = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    figure, (axes,) = new_figure(7, 4)
    lesser = [np.column_stack([alphas, coefs[feature]]) for feature in active[_NAMED_FEATURES:]]
    axes.add_collection(LineCollection(lesser, colors=GREY, linewidths=0.6))
    for feature in active[:_NAMED_FEATURES]:
        axes.plot(alphas, coefs[feature], label=plain(labels[feature]))
    axes.set(xscale="log", xlabel="alpha", ylabel="coefficient")
    axes.invert_xaxis()
    if len(active):
        figure.legend(loc="outside right upper", frameon=False, fontsize=9)
    return figure
