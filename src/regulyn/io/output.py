"""Writes files so that a failure leaves nothing behind and replaces nothing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from regulyn.errors import InputError
from regulyn.io.files import FilePath


@contextmanager
def atomic(path: FilePath) -> Iterator[Path]:
    """Yields a temporary path with the same ending, which replaces `path` if all goes well."""
    final = Path(path).resolve()
    temporary = final.with_name(f".{secrets.token_hex(6)}{''.join(final.suffixes[-2:])}")
    try:
        yield temporary
        temporary.replace(final)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error
    finally:
        temporary.unlink(missing_ok=True)


def write_table(
    frame: pd.DataFrame, path: FilePath, index: bool = False, header: bool = True
) -> None:
    """Writes a table atomically."""
    with atomic(path) as temporary:
        frame.to_csv(temporary, sep="\t", index=index, header=header)
