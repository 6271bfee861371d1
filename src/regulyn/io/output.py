"""Writes files so that a failure leaves nothing behind and replaces nothing."""

import gzip
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from regulyn.errors import InputError
from regulyn.io.files import FilePath

STANDARD_OUTPUT = "-"
_SIMULATED = re.compile(rb"source\ttarget\tsign\n(G\d+\tG\d+\t-?1\n)*")


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Refuses, before any long work, outputs that cannot be written or would replace an input."""
    given = [Path(path) for path in inputs if path is not None and os.access(path, os.F_OK)]
    taken: set[Path] = set()
    for output in outputs:
        if output is None or output == STANDARD_OUTPUT or _is_device(Path(output)):
            continue
        path = Path(output).resolve()
        if path.is_dir() or str(output).endswith(os.sep):
            cause = "this is a folder. Name a file in it"
        elif not path.parent.is_dir():
            cause = f"there is no folder {Path(output).parent}. Create it first"
        elif path.exists() and any(map(path.samefile, given)):
            cause = "this is also an input, and would be lost. Choose another name for the output"
        elif path in taken:
            cause = "two outputs have this name. Give each its own"
        elif not all(os.access(place, os.W_OK) for place in (path.parent, path) if place.exists()):
            cause = "you have no permission to write here. Choose another place"
        else:
            taken.add(path)
            continue
        raise InputError(f"{output}: {cause}.")


def check_folder(path: FilePath, names: Iterable[str] = ()) -> None:
    """Refuses a folder that cannot take simulated files of these names without loss.

    They may replace an earlier simulation, which is known by its gold.tsv, but no other files.
    """
    folder = Path(path).resolve()
    gold = folder / "gold.tsv"
    if not (gold.is_file() and _SIMULATED.fullmatch(gold.read_bytes())):
        for name in names:
            if (folder / name).exists():
                raise InputError(f"{path}: its {name} would be lost. Choose a new folder.")
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{path}: {nearest} is a file, not a folder. Choose another name.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{path}: you have no permission to write here. Choose another place.")


def _is_device(path: Path) -> bool:
    """Such as /dev/null, /dev/stdout or a pipe, which must be written to and never replaced."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or str(path.parent) in ("/dev", "/dev/fd")


@contextmanager
def atomic(path: FilePath) -> Iterator[Path]:
    """Yields a temporary path with the same ending, which replaces `path` if all goes well."""
    final = Path(path).resolve()
    temporary = final.with_name(f".{secrets.token_hex(6)}{Path(path).suffix[:20]}")
    try:
        if _is_device(Path(path)):
            yield Path(path)
            return
        try:
            yield temporary
            if final.exists():
                shutil.copymode(final, temporary)
            temporary.replace(final)
        finally:
            temporary.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error


def write_text(pieces: Iterable[str], path: FilePath) -> None:
    """Writes UTF-8 atomically, gzipped if the path ends in .gz, or to standard output for `-`."""
    if path == STANDARD_OUTPUT:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
        return
    with atomic(path) as temporary, temporary.open("ab") as file:
        is_packed = Path(path).suffix.lower() == ".gz"
        # No name or time in the gzip header, so that equal results are equal files.
        with (
            gzip.GzipFile("", "wb", 1, file, mtime=0) if is_packed else nullcontext(file) as stream
        ):
            for piece in pieces:
                stream.write(piece.encode(errors="backslashreplace"))


def ending(path: FilePath) -> str:
    """The ending that says what a file holds: `.csv` for both a.CSV and a.csv.gz."""
    return Path(str(path).lower().removesuffix(".gz")).suffix
