"""Gets the content of a file as delimited text, whether it is plain, gzipped or a workbook."""

import gzip
import io
import os
import warnings
import zipfile
import zlib
from pathlib import Path

import pandas as pd

from regulyn.errors import InputError
from regulyn.io.limits import check_limit

FilePath = str | os.PathLike[str]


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
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, os.fspath(path)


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
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_limit(name, size, "bytes of workbook")
        # openpyxl warns about styles and extensions, which hold no data.
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(io.BytesIO(data)) as book:
            sheet = _choose_sheet(book, role)
            cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
            name += f" (sheet {sheet!r})" if len(book.sheet_names) > 1 else ""
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise InputError(f"{name}: the file is not a readable .xlsx workbook ({error}).") from error
    return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n").encode(), name


def _choose_sheet(book: pd.ExcelFile, role: str) -> str:
    """The sheet that is named for the role, or else the first that holds a table."""
    sheets = list(map(str, book.sheet_names))
    named = [sheet for sheet in sheets if sheet.lower().startswith(role.removesuffix("s"))]
    tables = (s for s in sheets if min(pd.read_excel(book, s, header=None, nrows=20).shape) > 1)
    return named[0] if named else next(tables, sheets[0])
