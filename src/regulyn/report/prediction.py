"""The report of predicted expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regulyn import plots
from regulyn.report.page import MOST_ROWS, render

if TYPE_CHECKING:
    from regulyn.expression import Prediction


def prediction_page(prediction: Prediction) -> str:
    """The predictions with their errors, the weight of each source, and the predictors."""
    return render("prediction.html", prediction=prediction, plots=plots, most=MOST_ROWS)
