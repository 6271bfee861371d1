"""The measurements of one input, on their way into an Experiment."""

from dataclasses import dataclass

import pandas as pd

from regulyn.data import Floats


@dataclass(frozen=True, eq=False)
class Part:
    """One file's `values`, of shape (samples, genes), and the sample sheet of its rows."""

    name: str
    genes: list[str]
    values: Floats
    sheet: pd.DataFrame
