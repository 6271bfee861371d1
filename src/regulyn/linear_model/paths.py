"""Solutions along a sequence of alphas."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regulyn.errors import InputError
from regulyn.linear_model import checks
from regulyn.linear_model.problem import Problem, Settings


def enet_path(
    X: Any,
    y: ArrayLike,
    *,
    l1_ratio: float = 0.5,
    eps: float = 1e-3,
    n_alphas: int | None = None,
    alphas: int | ArrayLike | None = None,
    penalty_factor: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    coef_init: ArrayLike | None = None,
    positive: bool = False,
    tol: float = 1e-4,
    max_iter: int = 1000,
    return_n_iter: bool = False,
    precompute: Any = "auto",
    Xy: ArrayLike | None = None,
    copy_X: bool = True,
    verbose: bool | int = False,
    check_input: bool = True,
    random_state: Any = None,
    selection: str = "cyclic",
) -> tuple[Any, ...]:
    """The elastic net's path for one target, without an intercept, as in scikit-learn.

    Args:
        X: Shape (samples, features), dense or sparse.
        y: Shape (samples,).
        l1_ratio: From 0, the ridge, to 1, the lasso.
        eps: The smallest alpha of an automatic grid, over the largest.
        n_alphas: The length of the grid if `alphas` is not given.
        alphas: The alphas, or the length of the grid (100).
        penalty_factor: Multiplies each feature's penalty. 0 frees a feature, infinity excludes it.
        sample_weight: Only the ratios between weights matter.
        coef_init: Where the search for the first solution starts.
        positive: Allows no negative coefficient.
        tol: Each duality gap ends at most `tol` / 100 times the objective.
        max_iter: The most iterations for one alpha, after which it warns.

    The arguments from `precompute` on are scikit-learn's, and have no effect on the solution.

    Returns:
        The alphas in descending order, the coefficients by (feature, alpha), the duality gaps and,
        with `return_n_iter`, the iterations for each alpha.
    """
    x = checks.design(X)
    target = checks.targets(y, x.shape[0])
    if target.ndim != 1:
        raise InputError(
            "y must be 1-D: scikit-learn reads a 2-D y here as a multi-task fit, which Regulyn "
            "does not have. To fit each column on its own, use ElasticNet or ElasticNetCV."
        )
    checks.selection(selection)
    ratios = np.array([checks.number("l1_ratio", l1_ratio, 1)])
    wanted = checks.alphas(n_alphas if alphas is None else alphas)
    start = None if coef_init is None else checks.start("coef_init", coef_init, 1, x.shape[1])
    problem = Problem(
        x,
        target,
        checks.weights(sample_weight, len(target)),
        penalty_factor,
        intercept=False,
        n_paths=int((wanted if isinstance(wanted, int) else len(wanted)) > 1),
        settings=Settings(tol, max_iter, positive),
    )
    grid = problem.grid(wanted, ratios, eps)[0].copy()
    (path,) = problem.paths(ratios, grid, start)
    coefs = np.zeros((x.shape[1], grid.size), dtype=x.dtype)
    coefs[path.features] = path.coefs
    return (grid[0], coefs, path.gaps, *([path.iterations] if return_n_iter else []))


def lasso_path(X: Any, y: ArrayLike, **options: Any) -> tuple[Any, ...]:
    """`enet_path` with `l1_ratio=1`. It takes all the other arguments."""
    return enet_path(X, y, l1_ratio=1.0, **options)
