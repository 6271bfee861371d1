"""The types that the other packages exchange."""

from regulyn.data.arrays import Array, Floats, Ints, Mask
from regulyn.data.experiment import INTERVENTIONS, Experiment

__all__ = ["INTERVENTIONS", "Array", "Experiment", "Floats", "Ints", "Mask"]
