"""Predicts the expression of unmeasured genes from the measured ones.

`reading` turns the user's files into a `Study`. A method tunes itself on the study's training
samples and returns a `Plan`, `fitting` carries that out, and `result` labels what comes of it.
"""

from regulyn.expression.predicting import METHODS, predict
from regulyn.expression.result import Prediction

__all__ = ["METHODS", "Prediction", "predict"]
