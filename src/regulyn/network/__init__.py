"""Network inference: one module or package per method."""

from regulyn.network.inference import METHODS, infer
from regulyn.network.result import Network

__all__ = ["METHODS", "Network", "infer"]
