"""A digest of nested data that is the same in every process."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def fingerprint(data: Any) -> str:
    """SHA-256 of the content of a tree of dataclasses, containers, tables, arrays and scalars."""
    digest = hashlib.sha256()
    for piece in _pieces(data):
        digest.update(piece)
    return digest.hexdigest()


def _pieces(data: Any) -> Iterator[bytes | memoryview]:
    if isinstance(data, np.ndarray) and data.dtype.kind in "biuf":
        yield f"{data.dtype.str}{data.shape}".encode()
        yield np.ascontiguousarray(data).reshape(-1).data
    elif isinstance(data, np.ndarray | np.generic):
        yield from _pieces(data.tolist())
    elif data is None or isinstance(data, str | int | float | range):
        yield f"{data!a},".encode()
    else:
        yield b"["
        for child in _children(data):
            yield from _pieces(child)
        yield b"]"


def _children(data: Any) -> Any:
    if is_dataclass(data):
        return (getattr(data, field.name) for field in fields(data))
    if isinstance(data, pd.DataFrame):
        return data.index, data.columns, *(column.to_numpy() for _, column in data.items())
    if isinstance(data, pd.Series):
        return data.index, data.to_numpy()
    if isinstance(data, Mapping):
        return data.items()
    if isinstance(data, list | tuple | pd.Index):
        return data
    raise TypeError(f"A {type(data).__name__} has no fingerprint.")
