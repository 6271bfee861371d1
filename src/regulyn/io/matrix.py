"""Reads a table of numbers with labelled rows and columns."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats, Mask
from regulyn.errors import InputError
from regulyn.io.anndata import dense, gene_annotation, is_anndata, open_anndata
from regulyn.io.delimited import read_table
from regulyn.io.layout import heading_key
from regulyn.io.numbers import MISSING, is_number
from regulyn.io.table import Table, as_label

LARGEST = 1e30
"""Beyond this, sums of squares come near to overflowing."""

_UNNAMED = ("", "unnamed0", "index")
_ID_HEADING = re.compile(r"id|idref|(entrez|ncbi|gene|probe|probeset|sample)+(s|id|name|symbol)?")
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_LOCATION = ("chr", "chrom", "chromosome", "start", "end", "strand", "length")


@dataclass(frozen=True, eq=False)
class Matrix:
    """A table of numbers, with its rows and columns as they stand in the file.

    Attributes:
        values: Floats under text labels, which may repeat. NaN is missing.
        annotation: The columns of text, other than the labels.
        to_predict: Which cells of `values` read PREDICT.
        name: The file's name, for messages.
        labelled: False if the rows have no labels and were numbered from 1.
    """

    values: pd.DataFrame
    annotation: pd.DataFrame
    to_predict: Mask
    name: str
    labelled: bool = True


def read_matrix(source: Any, role: str = "expression") -> Matrix:
    """Reads a matrix from a path, a DataFrame or an AnnData, whose genes become the rows."""
    if is_anndata(source):
        data, name = open_anndata(source)
        values = pd.DataFrame(dense(data.X, name).T, list(data.var_names), list(data.obs_names))
        return Matrix(values, gene_annotation(data), np.zeros(values.shape, dtype=bool), name)
    if isinstance(source, pd.DataFrame) and _indexed_by_number(source):
        source = source.set_axis(source.index.astype(str))
    return to_matrix(read_table(source, role, text_columns=1), numeric_labels=True)


def to_matrix(table: Table, *, numeric_labels: bool) -> Matrix:
    """Parts a table's labels and annotation from its numbers.

    With `numeric_labels`, a first column of whole numbers can be names, such as Entrez IDs.
    """
    if all(map(is_number, table.header)) and not all(map(str.isdigit, table.header)):
        raise InputError(
            f"{table.name}: the first row holds numbers. Put a row of column names above it."
        )
    texts = _text_columns(table)
    if numeric_labels and 0 not in texts and _holds_ids(table, sole_choice=not texts):
        texts.insert(len(texts) if _numbers_rows(table) else 0, 0)
    if (
        texts
        and _TOTAL.fullmatch(as_label(table.cells[texts[0]].iloc[-1]))
        and len(table.cells) > 2
    ):
        table = replace(table, cells=table.cells.iloc[:-1])
    kept = [
        column
        for column, heading in enumerate(table.header)
        if column not in texts and (heading or table.cells[column].notna().any())
    ]
    if not kept:
        raise InputError(
            f"{table.name}: no column holds numbers. Give a table with one row of column names, "
            "and numbers under it."
        )
    values, to_predict = _gather(table, kept)
    rows: pd.Index[Any]
    if texts:
        rows = pd.Index(table.text(texts[0]), dtype=object, name=table.header[texts[0]])
    else:
        rows = pd.Index([str(row + 1) for row in range(len(values))], dtype=object)
    columns = pd.Index([table.header[column] for column in kept], dtype=object)
    annotation = pd.DataFrame({column: table.text(column) for column in texts[1:]}, rows)
    return Matrix(
        pd.DataFrame(values, rows, columns, copy=False),
        annotation.set_axis([table.header[column] for column in texts[1:]], axis=1),
        to_predict,
        table.name,
        labelled=bool(texts),
    )


def _text_columns(table: Table) -> list[int]:
    """The columns that hold mostly words, or whose heading says that they describe the genes."""
    keys = list(map(heading_key, table.header))
    is_located = not set(keys).isdisjoint(_LOCATION[:3])
    return [
        column
        for column, (key, dtype) in enumerate(zip(keys, table.cells.dtypes, strict=True))
        if _ID_HEADING.fullmatch(key)
        or (is_located and key in _LOCATION)
        or (dtype.kind not in "fiu" and _holds_words(table, column))
    ]


def _holds_words(table: Table, column: int) -> bool:
    cells = table.cells[column]
    some = [str(cell).strip() for cell in cells.iloc[:: len(cells) // 100 + 1].dropna().tolist()]
    are_values = [is_number(cell) or _is_mark(cell) for cell in some if cell not in MISSING]
    return 2 * sum(are_values) < len(are_values)


def _is_mark(cell: object) -> bool:
    return str(cell).strip().upper() == "PREDICT"


def _holds_ids(table: Table, sole_choice: bool) -> bool:
    """Whether the numbers in the first column are names."""
    if heading_key(table.header[0]) in _UNNAMED:
        return True
    names = table.text(0)
    return sole_choice and all(map(str.isdigit, names)) and len(set(names)) == len(names)


def _numbers_rows(table: Table) -> bool:
    """Whether the first column is the row numbers that R and pandas add."""
    numbers = table.numbers(0)[0]
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _indexed_by_number(frame: pd.DataFrame) -> bool:
    """Whether a frame's only labels are an index of whole numbers."""
    is_chosen = frame.index.dtype.kind in "iu" and not isinstance(frame.index, pd.RangeIndex)
    return is_chosen and all(dtype.kind in "fiu" for dtype in frame.dtypes)


def _gather(table: Table, kept: list[int]) -> tuple[Floats, Mask]:
    """The columns as one array of finite numbers and NaN, and the cells that read PREDICT."""
    is_numeric = np.array([dtype.kind in "fiu" for dtype in table.cells.dtypes])[kept]
    block = table.cells.iloc[:, np.compress(is_numeric, kept)].to_numpy(np.float64)
    values = block if is_numeric.all() else np.empty((len(block), len(kept)), order="F")
    to_predict = np.zeros(values.shape, dtype=bool, order="F")
    if not is_numeric.all():
        values[:, is_numeric] = block
    for place in np.flatnonzero(~is_numeric):
        column = kept[place]
        values[:, place], is_text = table.numbers(column)
        rows = np.flatnonzero(is_text)
        to_predict[rows, place] = list(map(_is_mark, table.cells[column].iloc[rows]))
        if not to_predict[rows, place].all():
            raise table.not_a_number(rows[to_predict[rows, place].argmin()], column)
    if max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > LARGEST:
        row, place = np.argwhere(np.abs(values) > LARGEST)[0]
        raise InputError(
            f"{table.place(row, kept[place])}: {values[row, place]} is infinite or too large for "
            "an expression value. Leave the cell blank, or add 1 before you take logarithms."
        )
    return values, to_predict
