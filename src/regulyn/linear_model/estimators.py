"""The elastic net and the lasso at one alpha."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from regulyn.data import Floats
from regulyn.execution import thread_count
from regulyn.linear_model import checks
from regulyn.linear_model.base import PenalisedRegressor
from regulyn.linear_model.paths import enet_path


class ElasticNet(PenalisedRegressor):
    """Linear regression with L1 and L2 penalties; a drop-in for scikit-learn's.

    Args:
        alpha: The strength of the penalty.
        l1_ratio: From 0, the ridge, to 1, the lasso.
        fit_intercept: Fits an unpenalised intercept.
        max_iter: The most iterations, after which it warns.
        tol: The duality gap ends at most `tol` / 100 times the objective.
        warm_start: Starts from the last fit's coefficients.
        positive: Allows no negative coefficient.
        penalty_factor: Multiplies each feature's penalty; one row, or one per target. 0 frees a
            feature and infinity excludes it.
        n_jobs: Threads for the columns of a 2-D `y`, each of which is fitted on its own.

    `precompute`, `copy_X`, `random_state` and `selection` have no effect on the solution, and `X`
    is never changed.
    """

    path = staticmethod(enet_path)

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int = 1000,
        copy_X: bool = True,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        penalty_factor: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.penalty_factor = penalty_factor
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        check_input: bool = True,
    ) -> Self:
        """Input is always checked, whatever `check_input` says."""
        alpha = checks.number("alpha", self.alpha)
        l1_ratio = checks.number("l1_ratio", self.l1_ratio, 1)
        x, targets, weights = self._checked(X, y, sample_weight)
        n_targets = targets.size // len(targets)
        start = None
        if checks.flag("warm_start", self.warm_start) and hasattr(self, "coef_"):
            start = checks.start("The earlier coef_", self.coef_, n_targets, x.shape[1])
        # One alpha takes about a quarter of the products that a path does.
        n_paths = n_targets // 4 or int(_is_deep(x, targets, alpha * l1_ratio))
        problem = self._problem(x, targets, weights, n_paths, thread_count(self.n_jobs))
        alphas = np.full((n_targets, 1), alpha)
        self._keep(problem, problem.paths(np.full(n_targets, l1_ratio), alphas, start))
        if not self.fit_intercept:
            self.intercept_ = 0.0
        elif targets.ndim == 2:
            self.intercept_ = np.atleast_1d(self.intercept_)
        return self

    @property
    def sparse_coef_(self) -> Any:
        return sparse.csr_matrix(np.atleast_2d(self.coef_))


class Lasso(ElasticNet):
    """`ElasticNet` with `l1_ratio=1`."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        penalty_factor: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            alpha,
            l1_ratio=1.0,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            copy_X=copy_X,
            tol=tol,
            warm_start=warm_start,
            positive=positive,
            random_state=random_state,
            selection=selection,
            penalty_factor=penalty_factor,
            n_jobs=n_jobs,
        )


def _is_deep(x: Any, targets: Floats, l1: float) -> bool:
    """Whether a fit of tall data goes so far down its path that all of X'X is worth computing.

    It judges from a few hundred rows, which is enough since it only steers speed.
    """
    n, p = x.shape
    if not (isinstance(x, np.ndarray) and 160 < p <= min(n, 1000)):
        return False
    some = slice(None, None, n // 256 + 1)
    with np.errstate(all="ignore"):
        centred = targets[some] - targets[some].mean(axis=0)
        top = np.abs(centred.T @ x[some]).max() / len(centred)
        return bool(l1 < top * (110 / p) ** 2)
