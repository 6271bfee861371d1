"""What `predict` returns."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.execution import Block
from regulyn.expression.fitting import Plan, mean_squared_errors
from regulyn.expression.reading import Request
from regulyn.io import write_table

FORMATS = ("values", "dream")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Predicted expression, with how far to trust it. Targets and samples keep the input's order.

    Attributes:
        values: Targets by samples, on the scale of the input.
        errors: Per target: `rmse`, the root mean squared error to expect in a new series, from
            nested cross-validation; `baseline_rmse`, the same for guessing the target's mean; `r2`,
            1 - (rmse / baseline_rmse)^2; and `n_predictors`.
        predictors: `target`, `predictor` and `coefficient` for each target's main predictors, the
            one that moves it most first.
        source_weights: What each external set and prior earned; 0 if it did not help.
        settings: What cross-validation chose, per target.
        held_out: Targets by training samples: the nested predictions behind `errors`.
        as_tuned: The held-out predictions on which each target's penalty was chosen, if there was
            such a choice. They flatter, but they are what the paper's tables report.
        notes: How the input was read and treated, in sentences for the user.
    """

    values: pd.DataFrame
    errors: pd.DataFrame
    predictors: pd.DataFrame
    source_weights: pd.Series
    settings: pd.DataFrame
    held_out: pd.DataFrame
    as_tuned: pd.DataFrame | None
    method: str
    notes: tuple[str, ...]

    @property
    def ranks(self) -> pd.DataFrame:
        """DREAM's rank table: in each sample, 1 is the highest value. Ties break by name."""
        order = np.argsort(self.values.index.to_numpy(), kind="stable")
        ranks = self.values.iloc[order].rank(ascending=False, method="first")
        return ranks.iloc[np.argsort(order)].astype(int)

    def write(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes the values or, with the format `dream`, the ranks."""
        kind = check_format(format)
        write_table(self.values if kind == "values" else self.ranks, path, index=True)

    def __repr__(self) -> str:
        targets, samples = self.values.shape
        return f"Prediction({targets} targets, {samples} samples, by {self.method})"


def check_format(format: str | None) -> str:
    """One of `FORMATS`."""
    kind = (format or "values").lower()
    if kind not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    return kind


def label(request: Request, plan: Plan, fitted: Block, method: str, notes: list[str]) -> Prediction:
    """Gives the arrays their names, the input's order and the input's scale."""
    study, undo = request.study, request.scale.undo
    order = np.argsort(request.targets.index.to_numpy())
    targets = pd.Index(request.targets.to_numpy(), name=request.targets.name or "gene")

    def by_sample(values: np.ndarray, samples: pd.Series) -> pd.DataFrame:
        frame = pd.DataFrame(undo(values), targets, samples.to_numpy())
        return frame.iloc[order, np.argsort(samples.index.to_numpy())]

    measured = undo(study.targets.T)
    guessed = np.full_like(measured, np.nan)
    for train, test in study.folds():
        guessed[:, test] = pd.DataFrame(measured[:, train]).mean(axis=1).to_numpy()[:, None]
    error, baseline = (
        mean_squared_errors(predicted, measured)
        for predicted in (undo(fitted["held_out"]), guessed)
    )
    unchecked = np.isnan(guessed + measured).all(axis=1)
    error[unchecked] = baseline[unchecked] = np.nan
    errors = {
        "rmse": np.sqrt(error),
        "baseline_rmse": np.sqrt(baseline),
        "r2": 1 - error / np.where(baseline > 0, baseline, np.nan),
        "n_predictors": fitted["n_predictors"],
    }
    rows, places = np.nonzero(fitted["coefficients"][order])
    main = {
        "target": targets[order[rows]],
        "predictor": np.array(request.predictors, object)[
            fitted["predictors"][order[rows], places]
        ],
        "coefficient": fitted["coefficients"][order[rows], places],
    }
    sources = pd.Index([source.name for source in study.sources], dtype=object, name="source")
    return Prediction(
        by_sample(fitted["values"], request.samples),
        pd.DataFrame(errors, targets).iloc[order],
        pd.DataFrame(main),
        pd.Series(plan.source_weights, sources, dtype=float, name="weight"),
        pd.DataFrame(plan.settings, targets).iloc[order],
        by_sample(fitted["held_out"], request.training),
        None if plan.as_tuned is None else by_sample(plan.as_tuned, request.training),
        method,
        tuple(notes),
    )
