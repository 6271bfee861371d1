"""Fills a template. Everything that goes in is escaped, so users' text stays text."""

import base64
import io
import math
import warnings
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from regulyn import __version__
from regulyn.io.wording import counted

MOST_ROWS = 2000
"""A longer table makes a page slow to open."""


def render(template: str, **content: Any) -> str:
    """The page as text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("regulyn", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(picture=_picture, cell=_cell, counted=counted)
    return environment.get_template(template).render(version=__version__, **content)


def _picture(figure: Figure) -> str:
    """The figure as the address of an image that is embedded in it."""
    drawing = io.BytesIO()
    # The browser sets the text, so glyphs that matplotlib's font lacks are no loss.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "regulyn"}),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return (
            "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        )
    return str(value)
