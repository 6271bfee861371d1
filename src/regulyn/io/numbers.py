"""How numbers and missing values are spelled."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from regulyn.data import Floats

MISSING = frozenset(
    ["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "None"]
)

_NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,\u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+"),
}
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": None, "\u202f": None})


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells prove, if any: 1,234 alone proves nothing."""
    for cell in cells:
        if ("," in cell or "." in cell) and is_number(cell):
            if "," not in cell:
                if not _GROUPED[","].fullmatch(cell + ",0"):
                    return "."
            elif not _GROUPED["."].fullmatch(cell):
                return ","
            elif "." in cell or cell.count(",") > 1:
                return "."
    return None


def parse_numbers(cells: Iterable[str], decimal: str | None) -> Floats:
    """The cells as numbers, and NaN where they are none or could be read in two ways."""
    plain = [_plain(cell, decimal) for cell in cells]
    return np.array(pd.to_numeric(np.array(plain, dtype=object), errors="coerce"), dtype=np.float64)


def _plain(cell: str, decimal: str | None) -> str:
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if decimal == ",":
        cell = cell.replace(".", "" if _GROUPED[","].fullmatch(cell) else "?")
        return cell.replace(",", ".")
    is_grouped = decimal == "." and "," in cell and _GROUPED["."].fullmatch(cell)
    return cell.replace(",", "") if is_grouped else cell
