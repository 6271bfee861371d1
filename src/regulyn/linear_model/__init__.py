"""scikit-learn's elastic net and lasso, faster, and with a penalty factor for each feature.

Everything here minimises

    sum_i w_i (y_i - b0 - x_i'b)^2 / (2 sum w)
        + alpha sum_j factor_j (l1_ratio |b_j| + (1 - l1_ratio) b_j^2 / 2)

and stops when the duality gap is at most `tol` / 100 times the objective.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regulyn.linear_model.cross_validation import ElasticNetCV, LassoCV
    from regulyn.linear_model.estimators import ElasticNet, Lasso
    from regulyn.linear_model.paths import enet_path, lasso_path

__all__ = ["ElasticNet", "ElasticNetCV", "Lasso", "LassoCV", "enet_path", "lasso_path"]


def __getattr__(name: str) -> Any:
    """Imports on first use: only the estimators need scikit-learn, which is slow to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    kinds = {"path": "paths", "CV": "cross_validation", "": "estimators"}
    home = next(module for ending, module in kinds.items() if name.endswith(ending))
    globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
