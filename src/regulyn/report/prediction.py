"""The report of predicted expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from regulyn import plots
from regulyn.report.page import MOST_ROWS, render

if TYPE_CHECKING:
    from regulyn.expression import Prediction

TRUSTED_R2 = 0.5
_MOST_SAMPLES = 40


def prediction_page(prediction: Prediction) -> str:
    """The predictions with their errors, the weight of each source, and the predictors."""
    errors, weights = prediction.errors, prediction.source_weights
    best = errors["r2"].fillna(-np.inf).to_numpy().argsort(kind="stable")[::-1]
    shown = prediction.values.iloc[:MOST_ROWS, :_MOST_SAMPLES]
    return render(
        "prediction.html",
        prediction=prediction,
        trusted_r2=TRUSTED_R2,
        trusted=int((errors["r2"] >= TRUSTED_R2).sum()),
        doubtful=int((errors["r2"] <= 0).sum()),
        values=shown.reset_index(allow_duplicates=True),
        errors=errors.head(MOST_ROWS).reset_index(allow_duplicates=True),
        predictors=prediction.predictors.head(MOST_ROWS),
        values_plot=plots.plot_predictions(prediction.values.iloc[best], errors["rmse"].iloc[best]),
        sources_plot=plots.plot_source_weights(weights) if len(weights) else None,
    )
