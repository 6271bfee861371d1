"""Writes tables as delimited text or workbooks."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import orjson
import pandas as pd

from regulyn.data import Array
from regulyn.errors import InputError
from regulyn.io.files import FilePath
from regulyn.io.output import atomic, ending, write_text
from regulyn.io.table import with_index

CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""XML has no way to write these."""

_SPECIAL = re.compile('["\t\n\r]')
_NUMBERS = set(map(np.dtype, "fd" + np.typecodes["AllInteger"]))
_CELLS_AT_ONCE = 1 << 16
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
        rounded: The columns to write in single precision, which is about seven digits.
    """
    if index:
        frame = with_index(frame)
    if ending(path) == ".xlsx":
        _write_workbook(frame, path, header)
    else:
        separator = separator or ("," if ending(path) == ".csv" else "\t")
        write_text(_lines(frame, header, separator, rounded), path)


def _lines(
    frame: pd.DataFrame, header: bool, separator: str, rounded: Collection[str]
) -> Iterator[str]:
    """Formats runs of numeric columns at once, ten times faster than `DataFrame.to_csv`."""
    if header:
        yield separator.join(_quoted(name, separator) for name in frame.columns) + "\n"
    runs: list[Array] = []
    kinds = list(zip(frame.dtypes, frame.columns.isin(rounded), strict=True))
    for (dtype, is_rounded), places in groupby(range(len(kinds)), kinds.__getitem__):
        run = frame.iloc[:, list(places)]
        if dtype in _NUMBERS and is_plain_number(numbers := run.to_numpy()):
            fits = is_rounded and dtype.kind == "f" and not (np.abs(numbers) > 1e38).any()
            runs.append(numbers.astype(np.float32) if fits else numbers)
            continue
        for _, column in run.items():
            codes, distinct = pd.factorize(column)
            cells = [_quoted(cell, separator) for cell in distinct]
            runs.append(np.array([*cells, ""], dtype=object)[codes])
    step = max(_CELLS_AT_ONCE // max(len(kinds), 1), 1)
    for start in range(0, len(frame), step):
        parts = (run[start : start + step] for run in runs)
        texts = [
            part.tolist() if part.ndim == 1 else number_rows(part, separator) for part in parts
        ]
        yield "\n".join(map(separator.join, zip(*texts, strict=True))) + "\n"


def is_plain_number(values: Array) -> bool:
    """Whether `number_rows` can write these. It goes through JSON, which has no infinity."""
    return values.dtype in _NUMBERS and not np.isinf(values).any()


def number_rows(numbers: Array, separator: str) -> list[str]:
    """Each row as text, with the fewest digits that read back as the same numbers."""
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    text = text.replace("null", "NaN") if "n" in text else text
    return text[2:-2].replace(",", separator).split(f"]{separator}[")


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
