"""Works out from a file's first lines how its cells are separated and where its table starts."""

import csv
import re
from collections.abc import Callable
from statistics import median_high

from regulyn.io.numbers import is_number

Rows = list[list[str]]

FindStart = Callable[[Rows], tuple[int, bool]]
"""Given a file's first rows, tells which of them starts the table and whether it is a header."""


def find_separator(lines: list[str]) -> str:
    """The first of tab, semicolon, comma, bar and space that most lines hold."""
    unquoted = [re.sub(r'"[^"]*"', "x", line).strip(" \n") for line in lines]
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;,| "}
    # Names hold semicolons and numbers hold commas, so the one in more lines comes first.
    marks = ["\t", *sorted(";,", key=lambda mark: -counts[mark]), "|", " "]
    marks = [mark for mark in marks if 2 * counts[mark] > len(lines)]
    if marks in ([], [" "]):  # A long title can outnumber a short table.
        marks = [mark for mark in "\t;," if all(mark in line for line in unquoted[-2:])] + marks
    return marks[0] if marks else "\t"


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if '"' in line or separator == " ":
        cells = next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def first_full_row(rows: Rows, slack: int = 0) -> int:
    """Skips titles and comments, which fill fewer cells than the table's own rows."""
    filled = [len(row) - row.count("") for row in rows]
    usual = median_high(filled[len(filled) // 2 :])
    enough = min(usual, max(2, usual - slack))
    return next(index for index, count in enumerate(filled) if count >= enough)


def matrix_start(rows: Rows) -> tuple[int, bool]:
    """The header is the most varied of the full rows above the first numbers."""
    first = last = first_full_row(rows, slack=1)
    while last < len(rows) and not any(map(is_number, rows[last][1:])):
        last += 1
    candidates = range(first, last if last < len(rows) else first)
    return max(candidates, key=lambda index: len(set(rows[index]) - {""}), default=first), True


def list_start(_rows: Rows) -> tuple[int, bool]:
    """Every row counts as data."""
    return 0, False


def heading_key(heading: str) -> str:
    """A column's name without letter case, punctuation or a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", heading.casefold())
