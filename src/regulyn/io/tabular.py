"""Writes tables as delimited text or workbooks."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io.files import FilePath
from regulyn.io.output import atomic, ending, write_text

CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""XML has no way to write these."""

_SPECIAL = re.compile('["\t\n\r]')
_CELLS_AT_ONCE = 1 << 18
_SHEET_SIZE = (1_048_575, 16_384)


def write_table(
    frame: pd.DataFrame,
    path: FilePath,
    index: bool = False,
    header: bool = True,
    *,
    separator: str | None = None,
    rounded: Collection[str] = (),
) -> None:
    """Writes a table atomically: tab-separated, unless the path ends in .csv or .xlsx.

    Args:
        frame: The table.
        path: The file, gzipped if it ends in .gz; or `-` for standard output.
        index: Whether the index becomes the first column.
        header: Whether the column names are written.
        separator: Overrides the separator that the ending implies.
        rounded: The columns to write with seven significant digits instead of all.
    """
    if index:
        frame = frame.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
    if ending(path) == ".xlsx":
        _write_workbook(frame, path, header)
    else:
        separator = separator or ("," if ending(path) == ".csv" else "\t")
        write_text(_lines(frame, header, separator, rounded), path)


def _lines(
    frame: pd.DataFrame, header: bool, separator: str, rounded: Collection[str]
) -> Iterator[str]:
    """Formats whole rows at a time, which is several times faster than `DataFrame.to_csv`."""
    if header:
        yield separator.join(_quoted(name, separator) for name in frame.columns) + "\n"
    formats, columns = [], []
    for name, series in frame.items():
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu":
            is_short = series.dtype.kind == "f" and (name in rounded or series.dtype.itemsize < 8)
            formats.append("%.7g" if is_short else "%r")
            columns.append(series.to_numpy())
        else:
            codes, distinct = pd.factorize(series)
            cells = [_quoted(cell, separator) for cell in distinct]
            formats.append("%s")
            columns.append(np.array([*cells, ""], dtype=object)[codes])
    line = separator.join(formats) + "\n"
    step = max(_CELLS_AT_ONCE // max(len(columns), 1), 64)
    for start in range(0, len(frame), step):
        cells_by_column = [column[start : start + step].tolist() for column in columns]
        yield "".join(map(line.__mod__, zip(*cells_by_column, strict=True)))


def _quoted(cell: Any, separator: str) -> str:
    text = str(cell)
    needs_quotes = separator in text or _SPECIAL.search(text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _write_workbook(frame: pd.DataFrame, path: FilePath, header: bool) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > _SHEET_SIZE[0] or frame.shape[1] > _SHEET_SIZE[1]:
        raise InputError(f"{path}: the table is too large for a workbook. Write a .tsv file.")

    def cell_of(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        cell = WriteOnlyCell(sheet, CONTROL_CHARACTERS.sub("\ufffd", value))
        cell.data_type = "s"  # Even if it starts with =, it is a name and no formula.
        return cell

    with atomic(path) as temporary:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        if header:
            sheet.append([cell_of(str(name)) for name in frame.columns])
        for row in frame.itertuples(index=False, name=None):
            sheet.append(list(map(cell_of, row)))
        book.save(temporary)
