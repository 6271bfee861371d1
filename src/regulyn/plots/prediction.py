"""Plots of predicted expression."""

import pandas as pd
from matplotlib.figure import Figure

from regulyn.plots.style import BLUE, new_figure, plain

_COLUMNS = 4
_MOST_TICKS = 8


def plot_predictions(values: pd.DataFrame, errors: "pd.Series[float]", top: int = 12) -> Figure:
    """One panel for each of the first `top` targets: the prediction, give or take its error.

    Args:
        values: A Prediction's values, of shape (targets, samples).
        errors: Each target's root mean square error.
        top: How many targets to show.
    """
    values = values.head(top)
    rows, columns = -(-len(values) // _COLUMNS), min(len(values), _COLUMNS)
    figure, panels = new_figure(2.5 * columns + 0.5, 1.7 * rows + 1, rows, columns)
    places = range(values.shape[1])
    ticks = places[:: (len(places) - 1) // _MOST_TICKS + 1]
    for index, (target, predicted) in enumerate(values.iterrows()):
        axes = panels[index]
        axes.errorbar(
            places, predicted, errors.iloc[index], fmt="o", color=BLUE, markersize=3, lw=1
        )
        axes.set_title(plain(target), fontsize=10)
        is_lowest = index + columns >= len(values)
        labels = [plain(values.columns[tick], 22) if is_lowest else "" for tick in ticks]
        axes.set_xticks(ticks, labels, rotation=90, fontsize=7)
    for axes in panels[len(values) :]:
        axes.set_axis_off()
    return figure


def plot_source_weights(weights: "pd.Series[float]") -> Figure:
    """The weight that each source of data earned, from a Prediction's `source_weights`."""
    figure, (axes,) = new_figure(7, 0.9 + 0.35 * len(weights))
    bars = axes.barh(range(len(weights)), weights, color=BLUE, height=0.6)
    axes.bar_label(bars, fmt="%.3g", padding=3, fontsize=9)
    axes.set_yticks(range(len(weights)), [plain(name, 44) for name in weights.index])
    axes.set_xlabel("weight")
    axes.set_xlim(left=0)
    axes.invert_yaxis()
    return figure
