"""What the four estimators share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from regulyn.data import Floats
from regulyn.linear_model import checks
from regulyn.linear_model.problem import Path, Problem, Settings


class PenalisedRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A linear model with `coef_`, `intercept_`, `dual_gap_` and `n_iter_` once fitted."""

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, X, accept_sparse=["csr", "csc", "coo"], reset=False)
        return np.asarray(x @ self.coef_.T + self.intercept_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _checked(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Any, Floats, Floats]:
        checks.selection(self.selection)
        x = checks.design(X)
        targets = checks.targets(y, x.shape[0])
        weights = checks.weights(sample_weight, x.shape[0])
        validate_data(self, X if hasattr(X, "columns") else x, y, skip_check_array=True)
        return x, targets, weights

    def _problem(self, x: Any, y: Floats, weights: Floats, n_paths: int, n_threads: int) -> Problem:
        return Problem(
            x,
            y,
            weights,
            self.penalty_factor,
            intercept=self.fit_intercept,
            n_paths=n_paths,
            settings=Settings(self.tol, self.max_iter, self.positive, n_threads),
        )

    def _keep(self, problem: Problem, paths: list[Path]) -> None:
        """Stores each path's last solution. A single target has no axis of its own."""
        coef = problem.coefficients(paths)
        which = 0 if len(paths) == 1 else slice(None)
        self.coef_ = coef[which]
        self.intercept_: Any = np.array([path.intercepts[-1] for path in paths], coef.dtype)[which]
        self.dual_gap_ = np.array([path.gaps[-1] for path in paths])[which]
        self.n_iter_ = [path.iterations[-1] for path in paths][which]
