"""The DREAM challenges' scores."""

from regulyn.metrics.areas import areas

__all__ = ["areas"]
