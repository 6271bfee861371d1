"""One self-contained HTML page about a result."""

from typing import Any

from regulyn.errors import InputError
from regulyn.io import write_text
from regulyn.io.files import FilePath
from regulyn.network import Network
from regulyn.report.network import network_page
from regulyn.report.prediction import prediction_page

__all__ = ["write_report"]


def write_report(result: Any, path: FilePath, *, gold: Any = None) -> None:
    """Writes the report of a Network or a Prediction, atomically. It opens offline.

    Args:
        result: What `regulyn.infer` or `regulyn.predict` returned.
        path: The HTML file.
        gold: True edges, as for `regulyn.score`; they add a network's PR and ROC curves.
    """
    if isinstance(result, Network):
        write_text([network_page(result, gold)], path)
        return
    from regulyn.expression import Prediction

    if not isinstance(result, Prediction):
        raise InputError(f"result is a {type(result).__name__}. Give a Network or a Prediction.")
    write_text([prediction_page(result)], path)
