"""The report's plots, as matplotlib figures. None of them needs pyplot or a display."""

from regulyn.plots.checks import plot_own_effects, plot_replicates, plot_samples
from regulyn.plots.curves import plot_curves, plot_path
from regulyn.plots.evidence import plot_course, plot_response
from regulyn.plots.network import plot_network
from regulyn.plots.prediction import plot_predictions, plot_source_weights

__all__ = [
    "plot_course",
    "plot_curves",
    "plot_network",
    "plot_own_effects",
    "plot_path",
    "plot_predictions",
    "plot_replicates",
    "plot_response",
    "plot_samples",
    "plot_source_weights",
]
