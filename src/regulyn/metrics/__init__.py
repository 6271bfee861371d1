"""The DREAM challenges' scores."""

from regulyn.metrics.areas import areas
from regulyn.metrics.expression import ExpressionScore
from regulyn.metrics.networks import NetworkScore
from regulyn.metrics.scoring import Score, curves, overall_score, score

__all__ = ["ExpressionScore", "NetworkScore", "Score", "areas", "curves", "overall_score", "score"]
