"""Gets the content of a file as delimited text, whether it is plain, gzipped or a workbook."""

import csv
import datetime
import gzip
import io
import os
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from regulyn.errors import InputError

FilePath = str | os.PathLike[str]

MAX_BYTES = 4 << 30
"""The largest file, after unpacking."""


def read_text(path: FilePath) -> bytes:
    """The file's text in UTF-8, with every line ending in a line feed."""
    try:
        data = _read_limited(path)
        if data.startswith(b"PK\x03\x04"):
            return _workbook_text(data, path)
        if not data.isascii():
            data = data.decode("utf-8-sig").encode()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: the file is not UTF-8 text. Save it as 'CSV UTF-8' or as an .xlsx workbook."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: the file cannot be read ({cause}).") from error
    if b"\0" in data:
        raise InputError(f"{path}: the file is not text. Give a TSV, CSV or .xlsx file.")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _read_limited(path: FilePath) -> bytes:
    _check_size(Path(path).stat().st_size, path)
    data = Path(path).read_bytes()
    if not data.startswith(b"\x1f\x8b"):
        return data
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(data)) as stream:
        while chunk := stream.read(1 << 24):
            _check_size(unpacked.tell() + unpacked.write(chunk), path)
    return unpacked.getvalue()


def _check_size(size: int, path: FilePath) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path}: the file holds more than {MAX_BYTES >> 30} GiB, the limit for a table. "
            "Keep only the genes and samples that you need, or give single cells as .h5ad."
        )


def _workbook_text(data: bytes, path: FilePath) -> bytes:
    """The first sheet that holds anything, as tab-separated text."""
    import openpyxl

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), path)
        # openpyxl warns about styles and extensions, which hold no data.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                writer.writerows(map(_cell_text, row) for row in sheet.values)
                if text.getvalue().strip():
                    break
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise InputError(f"{path}: the file is not a readable .xlsx workbook ({error}).") from error
    return text.getvalue().encode()


def _cell_text(cell: Any) -> Any:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date()
    return cell
