"""Gets the content of a file as delimited text, whether it is plain, gzipped or a workbook."""

import csv
import gzip
import io
import os
import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from regulyn.errors import InputError
from regulyn.io.limits import check_limit
from regulyn.io.scan import has_lone_return

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

FilePath = str | os.PathLike[str]

_SHEETS = {
    "expression": "^expression|counts",
    "samples": "^sample|metadata|design|coldata",
    "edges": "^edge|prior|gold",
}
"""What people call the sheet of a workbook that holds each kind of table."""


def read_text(path: FilePath, role: str) -> tuple[bytes, str]:
    """The file's text in UTF-8 with plain line feeds, and a name for it in messages."""
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _sheet_text(data, os.fspath(path), role)
    if b"\0" in data:
        raise InputError(
            f"{path}: the file holds NUL bytes, so it is damaged, UTF-16 or not text. "
            "Save the table as 'CSV UTF-8', as tab-separated text or as an .xlsx workbook."
        )
    if not data.isascii():
        data = data.decode("utf-8-sig", errors="backslashreplace").encode()
    if b"\r" in data and has_lone_return(data):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\r", b""), os.fspath(path)


def read_bytes(path: FilePath) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        check_limit(path, Path(path).stat().st_size, "bytes")
        data = Path(path).read_bytes()
        if not data.startswith(b"\x1f\x8b"):
            return data
        unpacked = io.BytesIO()
        with gzip.open(io.BytesIO(data)) as stream:
            while chunk := stream.read(1 << 24):
                unpacked.write(chunk)
                check_limit(path, unpacked.tell(), "bytes")
        return unpacked.getvalue()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip file is damaged or cut short ({error}).") from error
    except OSError as error:
        raise InputError(f"{path}: the file cannot be read ({error.strerror}).") from error


def _sheet_text(data: bytes, name: str, role: str) -> tuple[bytes, str]:
    """One sheet of a workbook as tab-separated text."""
    from python_calamine import CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_limit(name, size, "bytes of workbook")
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, role)
        last_row, last_column = sheet.end or (0, 0)
        check_limit(name, (last_row + 1) * (last_column + 1), "cells of workbook")
        rows = sheet.to_python(skip_empty_area=False)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged workbook can raise anything, a Rust panic too.
        raise InputError(f"{name}: the file is not a readable .xlsx workbook ({error}).") from error
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    name += f" (sheet {sheet.name!r})" if len(book.sheet_names) > 1 else ""
    return text.getvalue().encode(), name


def _choose_sheet(book: "CalamineWorkbook", role: str) -> "CalamineSheet":
    """The sheet that is named for the role, or else the first that holds a table."""
    names = book.sheet_names
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    for name in names:
        if re.search(_SHEETS.get(role, role.removesuffix("s")), name, re.IGNORECASE):
            return load(name)
    others = [name for name in names if not re.search("|".join(_SHEETS.values()), name, re.I)]
    sheets = map(load, [*others, *names])
    tables = (sheet for sheet in sheets if min(sheet.height, sheet.width) > 1)
    return next(tables, None) or load(names[0])
