"""Gene regulatory network inference, expression prediction and fast elastic nets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from regulyn import io, linear_model, metrics, ode, plots, report
    from regulyn.data import Experiment
    from regulyn.errors import InputError
    from regulyn.expression import Prediction, predict
    from regulyn.io import read_experiment
    from regulyn.metrics import score
    from regulyn.network import Network, infer
    from regulyn.simulation import Simulation, simulate

__all__ = [
    "Experiment",
    "InputError",
    "Network",
    "Prediction",
    "Simulation",
    "infer",
    "io",
    "linear_model",
    "metrics",
    "ode",
    "plots",
    "predict",
    "read_experiment",
    "report",
    "score",
    "simulate",
]

_HOMES = {
    "Experiment": "data",
    "InputError": "errors",
    "Network": "network",
    "Prediction": "expression",
    "Simulation": "simulation",
    "infer": "network",
    "predict": "expression",
    "read_experiment": "io",
    "score": "metrics",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `regulyn --help` does not wait for pandas and scikit-learn."""
    if name in _HOMES:
        return getattr(import_module(f"regulyn.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"regulyn.{name}")
    raise AttributeError(f"module 'regulyn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
