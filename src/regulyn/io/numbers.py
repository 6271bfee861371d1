"""How numbers and missing values are spelled."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from regulyn.data import Floats

MISSING = frozenset(
    ["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "None"]
)

_NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,\u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+"),
}
_CELLS_ASKED = 200
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": None, "\u202f": None})


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str], has_semicolons: bool = False) -> str | None:
    """The decimal mark that most of these cells prove, if any: 1,234 alone proves nothing."""
    asked = list(islice(cells, _CELLS_ASKED))
    if not has_semicolons and "," not in "".join(asked):
        return "." if any(map(_proven_mark, filter(is_number, asked))) else None
    numbers = list(filter(is_number, asked))
    votes = Counter(filter(None, map(_proven_mark, numbers)))
    if votes:
        return votes.most_common(1)[0][0]
    # Semicolons come from regions that write 1,234 for a fraction and 1.234 for a whole number.
    has_points = {"." in number for number in numbers}
    is_european = len(has_points) > 1 or any("," in number for number in numbers)
    return "," if has_semicolons and is_european else None


def _proven_mark(number: str) -> str | None:
    if "," not in number:
        return "." if "." in number and not _GROUPED[","].fullmatch(number + ",0") else None
    if not _GROUPED["."].fullmatch(number):
        return ","
    return "." if "." in number or number.count(",") > 1 else None


def parse_numbers(cells: Iterable[str], decimal: str | None) -> Floats:
    """The cells as numbers, and NaN where they are none or could be read in two ways."""
    return to_floats(_plain(cell, decimal) for cell in cells)


def to_floats(cells: Iterable[Any]) -> Floats:
    """The cells that Python takes for numbers, and NaN for the others."""
    numbers = []
    for cell in cells:
        try:
            numbers.append(float(cell))
        except (ValueError, TypeError, OverflowError):
            numbers.append(np.nan)
    return np.array(numbers, dtype=np.float64)


def _plain(cell: str, decimal: str | None) -> str:
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if decimal == ",":
        cell = cell.replace(".", "" if _GROUPED[","].fullmatch(cell) else "?")
        return cell.replace(",", ".")
    is_grouped = decimal == "." and "," in cell and _GROUPED["."].fullmatch(cell)
    return cell.replace(",", "") if is_grouped else cell
