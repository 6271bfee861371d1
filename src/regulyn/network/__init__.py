"""Network inference: one module or package per method."""

from regulyn.network.course import fitted_course
from regulyn.network.inference import METHODS, infer
from regulyn.network.result import Network

__all__ = ["METHODS", "Network", "fitted_course", "infer"]
