"""How numbers and missing values are spelled."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from regulyn.data import Floats

MISSING = (
    "",
    "NA",
    "N/A",
    "n/a",
    "na",
    "NaN",
    "nan",
    "NAN",
    "null",
    "NULL",
    "None",
    "#N/A",
    "<NA>",
)

_NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str:
    """A comma if some of these cells can only be read with a decimal comma, else a point."""
    commas = (cell for cell in cells if "," in cell and is_number(cell))
    return "," if any(not _GROUPED.fullmatch(cell) for cell in commas) else "."


def parse_numbers(text: "pd.Series[str]", decimal: str) -> Floats:
    """The cells as numbers, NaN where they are none."""
    if decimal == ",":
        text = text.str.replace(",", ".")
    text = text.str.replace("\u2212", "-")
    return np.array(pd.to_numeric(text, errors="coerce"), dtype=np.float64)
