"""Finds the table in a file or DataFrame. Every reader starts here."""

import csv
import io
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, zip_longest
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats, Mask
from regulyn.errors import InputError
from regulyn.io.files import FilePath, read_text
from regulyn.io.numbers import MISSING, decimal_mark, is_number, parse_numbers

Source = FilePath | pd.DataFrame
Rows = list[list[str]]

_HEAD_LINES = 40


@dataclass(frozen=True)
class Table:
    """Cells under a header, without the blank rows.

    Attributes:
        name: The file's name, for messages.
        header: The column names, which may be blank or repeated.
        cells: Columns are numbered from 0, and rows as the user would count them.
        decimal: The decimal mark of numbers that are still text.
        unit: What the row numbers count.
    """

    name: str
    header: list[str]
    cells: pd.DataFrame
    decimal: str = "."
    unit: str = "line"

    def place(self, row: int, column: int | None = None) -> str:
        """Names a row or cell, given its position."""
        place = f"{self.name}, {self.unit} {self.cells.index[row]}"
        return place if column is None else f"{place}, column {self.header[column] or column + 1}"

    def text(self, column: int) -> "pd.Series[str]":
        """A column as text, without surrounding spaces. Missing cells are empty."""
        codes, distinct = pd.factorize(self.cells[column])
        labels = np.array([*map(label_text, distinct), ""], dtype=object)
        return pd.Series(labels[codes], dtype=object)

    def numbers(self, column: int) -> tuple[Floats, Mask]:
        """A column as numbers, and which of its cells hold other text."""
        if pd.api.types.is_numeric_dtype(self.cells[column]):
            values = self.cells[column].to_numpy(dtype=np.float64, na_value=np.nan)
            return values, np.zeros(len(values), dtype=bool)
        text = self.text(column)
        values = parse_numbers(text, self.decimal)
        return values, np.isnan(values) & ~text.isin(MISSING).to_numpy()

    def strict_numbers(self, column: int) -> Floats:
        """A column that may hold only numbers and missing values."""
        values, is_text = self.numbers(column)
        if is_text.any():
            raise self.not_a_number(int(is_text.argmax()), column)
        return values

    def not_a_number(self, row: int, column: int) -> InputError:
        """The error for text where a number belongs."""
        return InputError(
            f"{self.place(row, column)}: {self.text(column)[row][:60]!r} is not a number. "
            "Leave missing values blank or write NA."
        )


def label_text(cell: Any) -> str:
    """A name as the user typed it, even if pandas took it for a number."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def read_table(
    source: Source,
    role: str,
    *,
    text_columns: int = 0,
    has_header: Callable[[Rows], bool] = lambda _: True,
) -> Table:
    """Reads a table, skipping any title above it.

    Args:
        source: A path or a DataFrame, whose index becomes the first column if it holds labels.
        role: What the table is; it names a DataFrame in messages.
        text_columns: How many leading columns hold names, even if these look like numbers.
        has_header: Decides from a file's first rows whether the very first one names the columns.
    """
    if isinstance(source, pd.DataFrame):
        table = _frame_table(source, f"the {role} table")
    elif isinstance(source, str | os.PathLike):
        table = _text_table(read_text(source), os.fspath(source), text_columns, has_header)
    else:
        raise InputError(f"The {role} is a {type(source).__name__}. Give a path or a DataFrame.")
    if table.cells.empty:
        raise InputError(f"{table.name}: there are no rows of data.")
    return table


def _frame_table(frame: pd.DataFrame, name: str) -> Table:
    if not pd.api.types.is_integer_dtype(frame.index) or frame.index.name is not None:
        frame = frame.reset_index(allow_duplicates=True)
    header = [label_text(label) for label in frame.columns]
    cells = frame.set_axis(range(len(header)), axis=1).set_axis(range(1, len(frame) + 1))
    return Table(name, header, cells, unit="row")


def _text_table(
    data: bytes, name: str, text_columns: int, has_header: Callable[[Rows], bool]
) -> Table:
    stream = io.BytesIO(data)
    lines, places = [], []
    for number, line in enumerate(stream, 1):
        if line.strip(b' \t\n,;"'):
            lines.append(line.decode())
            places.append((number, stream.tell() - len(line), stream.tell()))
            if len(lines) == _HEAD_LINES:
                break
    if not lines:
        raise InputError(f"{name}: the file is empty.")
    separator = _separator(lines)
    rows = [_split(line, separator) for line in lines]
    first = _first_full_row(rows)
    rows = rows[first:]
    headed = has_header(rows)
    header, body = (rows[0], rows[1:]) if headed else ([], rows)
    width = max(map(len, rows))
    if headed and body and len(header) == min(map(len, body)) - 1:
        header = ["", *header]  # R and inferelator leave out the corner cell.
    header += [""] * (width - len(header))
    decimal = decimal_mark(chain.from_iterable(body))
    as_text = [
        column
        for column, cells in enumerate(zip_longest(*body, fillvalue=""))
        if column < text_columns or not any(is_number(c) or c in MISSING for c in cells)
    ]
    number, start, end = places[first]
    stream.seek(end if headed else start)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            cells = pd.read_csv(
                stream,
                sep=separator,
                names=range(width),
                index_col=False,
                decimal=decimal,
                converters=dict.fromkeys(as_text, str),
                keep_default_na=False,
                na_values=MISSING,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{name}: the rows do not form a table ({error}).") from error
    cells.index += number + headed
    return Table(name, header, _without_blank_rows(cells), decimal)


def _separator(lines: list[str]) -> str:
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    best = "\t" if 2 * counts["\t"] > len(lines) else max(counts, key=counts.__getitem__)
    if 2 * counts[best] > len(lines):
        return best
    return " " if 2 * sum(" " in line.strip() for line in lines) > len(lines) else "\t"


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _first_full_row(rows: Rows) -> int:
    """Titles and comments fill fewer cells than the table's own rows."""
    filled = [len(row) - row.count("") for row in rows]
    usual = median_high(filled)
    enough = min(usual, max(2, usual - 1))
    return next(index for index, count in enumerate(filled) if count >= enough)


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    suspects = cells[cells[0].isna() | cells[0].isin([""])]
    blank = suspects.index[(suspects.isna() | suspects.isin([""])).all(axis=1)]
    return cells.drop(blank) if len(blank) else cells
