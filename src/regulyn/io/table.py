"""Cells under a header, from a file or a DataFrame."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Array, Floats, Mask
from regulyn.errors import InputError
from regulyn.io.numbers import MISSING, decimal_mark, is_number, parse_numbers, to_floats


@dataclass(frozen=True, eq=False)
class Table:
    """What every reader starts from.

    Attributes:
        name: The file's name, for messages.
        header: The column names, which may be blank or repeated.
        cells: The rows that are not blank. Columns are numbered from 0, rows as the user sees them.
        decimal: The decimal mark of numbers that are still text, or None if it is unknown.
        unit: What the row numbers count.
    """

    name: str
    header: list[str]
    cells: pd.DataFrame
    decimal: str | None = None
    unit: str = "line"

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> "Table":
        """The index becomes the first column, unless it only numbers the rows."""
        index = frame.index
        numbers_rows = index.name is None and index.dtype.kind in "iu"
        if not numbers_rows:
            frame = with_index(frame)
        header = [as_label(label) for label in frame.columns]
        cells = frame.set_axis(range(len(header)), axis=1).set_axis(range(1, len(frame) + 1))
        nullable = [k for k, dtype in enumerate(cells.dtypes) if _is_nullable_number(dtype)]
        if nullable:
            cells = cells.astype(dict.fromkeys(nullable, np.float64))
        return cls(name, header, without_blank_rows(cells), unit="row")

    def place(self, row: int, column: int | None = None) -> str:
        """Names a row or a cell, given its position."""
        place = f"{self.name}, {self.unit} {self.cells.index[row]}"
        return place if column is None else f"{place}, column {self.header[column] or column + 1}"

    def text(self, column: int) -> Array:
        """A column as strings without surrounding spaces. Missing cells are empty."""
        cells = self.cells[column]
        is_plain = cells.dtype != "category"
        if is_plain and pd.api.types.infer_dtype(raw := cells.to_numpy(), skipna=False) == "string":
            repeats = len(set(raw[:500])) < len(raw[:500])  # As in a list of edges.
            if repeats and all(as_label(name) == name for name in set(raw)):
                return raw.copy()
            if not repeats and "".join(names := list(map(str.strip, raw.tolist()))).isascii():
                return np.array(names, dtype=object)
        codes, distinct = pd.factorize(cells)
        return np.array([*map(as_label, distinct.tolist()), ""], dtype=object)[codes]

    def numbers(self, column: int) -> tuple[Floats, Mask]:
        """A column as numbers, and which of its cells hold other text."""
        cells = self.cells[column]
        is_text = np.zeros(len(cells), dtype=bool)
        if cells.dtype.kind in "fiub":
            return cells.to_numpy(np.float64, na_value=np.nan), is_text
        raw = cells.to_numpy(dtype=object)
        values = to_floats(raw.tolist())
        unread = np.isnan(values)
        if self.decimal == ",":  # There, 1.234 is not what it seems.
            unread |= [isinstance(cell, str) for cell in raw]
        rows = np.flatnonzero(unread & pd.notna(raw))
        text = list(map(as_label, raw[rows]))
        values[rows] = parse_numbers(text, self.decimal or decimal_mark(text))
        is_text[rows] = np.isnan(values[rows]) & np.array([t not in MISSING for t in text], bool)
        return values, is_text

    def strict_numbers(self, column: int) -> Floats:
        """A column that may hold only finite numbers and missing values."""
        values, is_text = self.numbers(column)
        wrong = is_text | np.isinf(values)
        if wrong.any():
            raise self.not_a_number(int(wrong.argmax()), column)
        return values

    def not_a_number(self, row: int, column: int) -> InputError:
        """The error for text where a number belongs."""
        cell = self.text(column)[row]
        cause = "is not a number. Leave missing values blank or write NA"
        if is_number(cell):
            cause = (
                "could hold a decimal mark or a thousands separator. Save the table with one "
                "decimal mark throughout and without thousands separators"
            )
        return InputError(f"{self.place(row, column)}: {cell[:60]!r} {cause}.")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """As `reset_index`, but no name gives a blank heading, and fragmented frames no warning."""
    labels = frame.iloc[:, :0].reset_index(allow_duplicates=True)
    labels.columns = pd.Index(["" if name is None else name for name in frame.index.names])
    return pd.concat([labels, frame.reset_index(drop=True)], axis=1)


def _is_nullable_number(dtype: Any) -> bool:
    return dtype.kind in "fiub" and not isinstance(dtype, np.dtype)


def as_label(cell: Any) -> str:
    """A cell as the user typed it, even if pandas took a name for a number."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return unicodedata.normalize("NFC", text.strip())


def without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Drops the rows that hold nothing but spaces and missing values."""
    blank = np.arange(len(cells))
    for column in cells.columns[2::-1]:  # A few columns clear most rows, at little cost.
        if len(blank):
            blank = blank[_is_blank(cells[column].iloc[blank].to_numpy())]
    if len(blank):
        blank = blank[_is_blank(cells.iloc[blank].to_numpy()).all(axis=1)]
    return cells.drop(cells.index[blank]) if len(blank) else cells


def _is_blank(cells: Array) -> Mask:
    missing = pd.isna(cells)
    if cells.dtype == object:
        missing[~missing] = (cells[~missing] == "") | (cells[~missing] == " ")
    return missing
