"""Reads the table in a file, past any title, with whatever separator and decimal mark it has."""

import csv
import io
import os
import warnings
from functools import partial
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import pandas as pd

from regulyn.errors import InputError
from regulyn.io import scan
from regulyn.io.files import FilePath, read_text
from regulyn.io.geo import geo_table
from regulyn.io.layout import FindStart, Rows, find_separator, matrix_start, split_line
from regulyn.io.limits import LIMITS, check_limit
from regulyn.io.numbers import MISSING, decimal_mark, is_number
from regulyn.io.table import Table, without_blank_rows
from regulyn.io.wording import counted

Source = FilePath | pd.DataFrame

ALL = LIMITS["columns"]
"""For `text_columns`."""

_HEAD_LINES = 40
_HEAD_BYTES = 1 << 15
_LIST_WIDTH = 100


class _Line(NamedTuple):
    text: str
    number: int
    start: int


def read_table(
    source: Source,
    role: str,
    find_start: FindStart = matrix_start,
    *,
    text_columns: int = 0,
    ragged: bool = False,
    may_be_empty: bool = False,
) -> Table:
    """Reads a file or a DataFrame.

    Args:
        source: A path or a DataFrame.
        role: What the table is; it names a DataFrame in messages.
        find_start: Finds the table's first row.
        text_columns: How many leading columns hold names, even if these look like numbers.
        ragged: Whether rows may stop short of the last column.
        may_be_empty: Whether a table without rows is acceptable.
    """
    if isinstance(source, pd.DataFrame):
        table = Table.from_frame(source, f"the {role} table")
    elif isinstance(source, str | os.PathLike):
        data, name = read_text(source, role)
        try:
            table = _parse(geo_table(data, name), name, find_start, text_columns, ragged)
        except (csv.Error, pd.errors.ParserError, OverflowError) as error:
            cause = str(error).strip()
            raise InputError(f"{name}: the rows do not form a table ({cause}).") from error
    else:
        raise InputError(f"{role} is a {type(source).__name__}. Give a path or a DataFrame.")
    if table.cells.empty and not may_be_empty:
        cause = "there are no rows under the header" if table.header else "the file is empty"
        raise InputError(f"{table.name}: {cause}.")
    return table


def _parse(data: bytes, name: str, find_start: FindStart, text_columns: int, ragged: bool) -> Table:
    lines = _head(data)
    if not lines:
        return Table(name, [], pd.DataFrame())
    separator = find_separator([line.text for line in lines])
    check_limit(name, max(line.text.count(separator) for line in lines), "columns")
    rows = [split_line(line.text, separator) for line in lines]
    first, headed = find_start(rows)
    body = rows[first + headed :]
    header = _with_corner(rows[first], body) if headed else [""] * max(map(len, body))
    if not body:
        return Table(name, header, pd.DataFrame(columns=range(len(header))))
    named = len(header)
    header += [""] * (max(map(len, body)) - named)
    check_limit(name, len(header) * scan.count(data, "\n"), "cells")

    decimal = decimal_mark(chain.from_iterable(row[1:20] for row in body), separator == ";")
    start = lines[first + headed]
    as_text = _word_columns(body, text_columns)
    kinds = _column_kinds(len(header), as_text, is_list=ragged and len(header) <= _LIST_WIDTH)
    parse = partial(_cells, data, start, separator, decimal, names=range(len(header)), **kinds)
    try:
        cells = parse()
    except pd.errors.ParserError:
        _check_rows(data, start, name, separator, 0, named)
        cells = parse(usecols=range(len(header)))  # Only blank cells were too many.
    # pandas fills up short rows. Counting the separators clears most tables without a second pass.
    expected = len(cells) * (len(header) - 1)
    if len(header) > named or scan.count(data, separator, start.start) != expected:
        ragged = ragged or not any(is_number(cell) for row in body for cell in row[1:])
        least = 0 if ragged else max((k + 1 for k, label in enumerate(header) if label), default=0)
        _check_rows(data, start, name, separator, least, named)
    return Table(name, header, cells, decimal)


def _head(data: bytes) -> list[_Line]:
    """The first lines that are not blank. Of leading comments only the last can be a header."""
    lines: list[_Line] = []
    end = 0
    for number, line in enumerate(io.BytesIO(data), 1):
        end += len(line)
        if line.strip(b' \t\n,;"'):
            if len(lines) == 1 and lines[0].text.startswith("#") and line.startswith(b"#"):
                lines.clear()
            lines.append(_Line(line.decode(), number, end - len(line)))
            if len(lines) == _HEAD_LINES or (end > _HEAD_BYTES and len(lines) > _HEAD_LINES // 4):
                break
    return lines


def _with_corner(header: list[str], body: Rows) -> list[str]:
    """R and inferelator leave out the name of the first column."""
    longer = [row for row in body if len(row) == len(header) + 1]
    lacks_corner = 2 * len(longer) > len(body) and any(row[-1] for row in longer)
    return [""] * lacks_corner + header


def _word_columns(body: Rows, leading: int) -> list[int]:
    """The columns to keep as text, in which NA and 007 may be names."""
    sample = zip_longest(*body[:4], fillvalue="")
    return [
        column
        for column, cells in enumerate(sample)
        if column < leading or not all(is_number(cell) or cell in MISSING for cell in cells)
    ]


def _column_kinds(width: int, as_text: list[int], is_list: bool) -> dict[str, Any]:
    """The options of `read_csv` that keep the columns of text as they are, a name NA included."""
    if is_list:  # Not as categories, which pandas 3.1 turns from 007 into 7.
        missing = {k: [] if k in as_text else list(MISSING) for k in range(width)}
        return {"dtype": dict.fromkeys(as_text, object), "na_values": missing}
    # Missing values by column are slow for thousands. Behind a space, NA is safe from pandas 3.
    return {"converters": dict.fromkeys(as_text, " ".__add__), "na_values": list(MISSING)}


def _cells(
    data: bytes, start: _Line, separator: str, decimal: str | None, **options: Any
) -> pd.DataFrame:
    """The rows from `start` on, under their line numbers."""
    stream = io.BytesIO(data)
    stream.seek(start.start)
    # The default parser of pandas 2 crashes on an exponent of ten digits, as in a hex ID.
    if pd.__version__.startswith("2.") and scan.has_long_exponent(data):
        options["float_precision"] = "round_trip"
    # pandas warns of columns that mix numbers and text, which `Table.numbers` sorts out.
    with warnings.catch_warnings(action="ignore"):
        cells = pd.read_csv(
            stream,
            sep=r"\s+" if separator == " " else separator,
            index_col=False,
            decimal=decimal or ".",
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            **options,
        )
    cells.index += start.number
    return without_blank_rows(cells)


def _check_rows(
    data: bytes, start: _Line, name: str, separator: str, least: int, most: int
) -> None:
    """Names the first row that has too few or too many cells, or a quotation mark left open."""
    lines = (line.decode().rstrip(" \n") + "\n" for line in io.BytesIO(data[start.start :]))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = start.number
    try:
        for row in reader:
            if any(row[most:]) or (len(row) < least and any(row)):
                raise InputError(
                    f"{name}, line {number}: the row has {counted(len(row), 'cell')} but the table "
                    f"has {counted(most, 'column')}. Give every row one cell for each column, with "
                    "NA for a missing value."
                )
            number = start.number + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quotation mark is not closed at the end of its cell. "
            "Remove it, or put the whole cell in quotation marks."
        ) from error
