"""Takes logarithms of counts and intensities, on which linear models do badly."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import Floats
from regulyn.io.scale import guess_scale


@dataclass(frozen=True)
class Scale:
    """log2(value + offset), or the values themselves if the offset is 0."""

    offset: float = 0.0

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        """The faintest readings give the offset, so that units do not matter."""
        some = values.ravel()[:: values.size // 200_000 + 1]
        if guess_scale(some) not in ("counts", "intensities"):
            return cls()
        return cls(float(np.quantile(some[some > 0], 0.02)))

    def apply(self, values: Floats) -> Floats:
        return np.log2(np.maximum(values, 0) + self.offset) if self.offset else values

    def undo(self, values: Floats) -> Floats:
        return np.maximum(np.exp2(values) - self.offset, 0) if self.offset else values
