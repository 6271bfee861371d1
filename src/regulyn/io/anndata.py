"""Opens AnnData objects and .h5ad files."""

import io
import os
import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats
from regulyn.errors import InputError
from regulyn.io.files import read_bytes
from regulyn.io.limits import check_limit


def is_anndata(source: Any) -> bool:
    """Whether the source is an AnnData or the path of one."""
    if isinstance(source, str | os.PathLike):
        return str(source).lower().endswith((".h5ad", ".h5ad.gz"))
    return "anndata" in sys.modules and isinstance(source, sys.modules["anndata"].AnnData)


def open_anndata(source: Any) -> tuple[Any, str]:
    """The AnnData in memory, and a name for it in messages."""
    if isinstance(source, str | os.PathLike):
        data, name = _read_h5ad(str(source)), str(source)
    else:
        data, name = source.to_memory() if source.isbacked else source, "the AnnData"
    if data.X is None or 0 in data.shape:
        raise InputError(f"{name}: X is empty. Put the expression values in X.")
    return data, name


def _read_h5ad(path: str) -> Any:
    try:
        import anndata
    except ImportError as error:
        raise InputError(
            f"{path}: reading .h5ad needs the anndata package. Run: pip install anndata"
        ) from error
    stream = io.BytesIO(read_bytes(path)) if path.lower().endswith(".gz") else path
    try:
        # Its warnings are about old encodings and repeated names, which we handle ourselves.
        with warnings.catch_warnings(action="ignore"):
            return anndata.read_h5ad(stream)
    except MemoryError:
        raise
    except Exception as error:  # A damaged file can raise nearly anything.
        raise InputError(f"{path}: this is not a readable .h5ad file ({error}).") from error


def dense(values: Any, name: str) -> Floats:
    """A dense or sparse matrix as an array of finite numbers and NaN."""
    check_limit(name, values.shape[0] * values.shape[1], "cells")
    array = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    if array.dtype.kind not in "fiub" or np.isinf(array).any():
        raise InputError(f"{name}: X holds text or infinite values. Write missing values as NaN.")
    return array.astype(np.float64)


def gene_annotation(data: Any) -> pd.DataFrame:
    """The columns of `var` that hold text."""
    columns = [key for key, dtype in data.var.dtypes.items() if dtype.kind not in "fiub"]
    annotation: pd.DataFrame = data.var[columns].astype(object).fillna("").astype(str)
    return annotation
