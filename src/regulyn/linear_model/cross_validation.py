"""The elastic net and the lasso with penalties chosen by cross-validation."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv

from regulyn.data import Floats
from regulyn.errors import InputError
from regulyn.execution import thread_count
from regulyn.linear_model import checks
from regulyn.linear_model.base import PenalisedRegressor
from regulyn.linear_model.paths import enet_path, lasso_path


class ElasticNetCV(PenalisedRegressor):
    """`ElasticNet` at the alpha and l1_ratio of least held-out squared error.

    Each column of a 2-D `y` is tuned and fitted on its own, and the fitted attributes then gain a
    leading axis of targets. The arguments that `ElasticNet` has too mean the same here.

    Args:
        l1_ratio: One value, or a list to choose from.
        eps: The smallest alpha of an automatic grid, over the largest.
        alphas: The alphas, or the length of the grid.
        n_alphas: The older name for the length of the grid.
        cv: A number of folds, a scikit-learn splitter, or pairs of training and test rows.
        n_jobs: Threads, shared between folds, l1 ratios and targets. Results do not depend on it.
        verbose: Has no effect.

    Attributes:
        alpha_, l1_ratio_: The chosen values.
        alphas_: The grid, with a row per l1_ratio if it is automatic and there are several.
        mse_path_: Held-out error by (l1_ratio, alpha, fold), without axes of length 1.
    """

    path = staticmethod(enet_path)
    # With scikit-learn's metadata routing, groups reach the splitter without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        l1_ratio: float | ArrayLike = 0.5,
        eps: float = 1e-3,
        n_alphas: int | None = None,
        alphas: int | ArrayLike | None = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        cv: Any = None,
        copy_X: bool = True,
        verbose: bool | int = 0,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        penalty_factor: ArrayLike | None = None,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.eps = eps
        self.n_alphas = n_alphas
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.tol = tol
        self.cv = cv
        self.copy_X = copy_X
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.penalty_factor = penalty_factor

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`groups` goes to the splitter."""
        ratios, wanted = self._l1_ratios(), self._wanted_alphas()
        x, targets, weights = self._checked(X, y, sample_weight)
        splits = list(check_cv(self.cv).split(x, targets, groups))
        folds = checks.folds(splits, weights)
        n_targets = targets.size // len(targets)
        n_paths = n_targets * len(ratios) * len(folds)
        problem = self._problem(x, targets, weights, n_paths, thread_count(self.n_jobs))

        grid = problem.grid(wanted, ratios, self.eps)
        errors = problem.validate(ratios, grid, folds).errors
        best = errors.mean(axis=-1).reshape(n_targets, -1).argmin(axis=1)
        best_ratio, best_step = np.unravel_index(best, grid.shape[1:])
        alpha = grid[np.arange(n_targets), best_ratio, best_step]
        self._keep(problem, problem.paths(ratios[best_ratio], alpha[:, None]))

        which = 0 if n_targets == 1 else slice(None)
        self.alpha_ = alpha[which]
        self.l1_ratio_ = ratios[best_ratio][which]
        self.alphas_ = (grid if isinstance(wanted, int) and len(ratios) > 1 else grid[:, 0])[which]
        self.alphas_ = self.alphas_.copy()
        self.mse_path_ = np.squeeze(errors)
        return self

    def _l1_ratios(self) -> Floats:
        ratios = np.atleast_1d(checks.floats("l1_ratio", self.l1_ratio))
        if ratios.ndim != 1 or ratios.size == 0:
            raise InputError("l1_ratio must be a number from 0 to 1, or a list of such numbers.")
        return np.array([checks.number("l1_ratio", ratio, 1) for ratio in ratios.tolist()])

    def _wanted_alphas(self) -> int | Floats:
        wanted = checks.alphas(self.alphas)
        if self.n_alphas is not None and isinstance(wanted, int):
            return checks.count("n_alphas", self.n_alphas, checks.MAX_ALPHAS)
        return wanted


class LassoCV(ElasticNetCV):
    """`ElasticNetCV` with `l1_ratio=1`."""

    path = staticmethod(lasso_path)

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        n_alphas: int | None = None,
        alphas: int | ArrayLike | None = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        copy_X: bool = True,
        cv: Any = None,
        verbose: bool | int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        penalty_factor: ArrayLike | None = None,
    ) -> None:
        super().__init__(
            l1_ratio=1.0,
            eps=eps,
            n_alphas=n_alphas,
            alphas=alphas,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            tol=tol,
            cv=cv,
            copy_X=copy_X,
            verbose=verbose,
            n_jobs=n_jobs,
            positive=positive,
            random_state=random_state,
            selection=selection,
            penalty_factor=penalty_factor,
        )
