"""The look that all plots share."""

import io
from typing import Any

from matplotlib.figure import Figure

# Blue and vermilion stay apart for colour-blind readers.
BLUE, RED, GREY, INK = "#0072b2", "#d55e00", "#a5adb5", "#22303c"


class Plot(Figure):
    """A figure that a notebook shows by itself."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(width: float, height: float, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
    """A figure of the given size in inches, and its axes as a flat array."""
    figure = Plot(figsize=(width, height), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9)
        axes.locator_params(nbins=5)
    return figure, panels


def new_panel(width: float, height: float, legend: float = 0) -> tuple[Figure, Any]:
    """One plot in fixed margins, which is quicker to draw. `legend` is room to its right."""
    figure, (axes,) = new_figure(width, height)
    figure.set_layout_engine("none")
    axes.set_position((0.8 / width, 0.5 / height, 1 - (0.9 + legend) / width, 1 - 0.68 / height))
    return figure, axes


def plain(name: object, longest: int = 28) -> str:
    """A user's name as a label: short, printable, and never read as a formula."""
    text = "".join(char if char.isprintable() else " " for char in str(name))
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")
