"""Reads a table of numbers with labelled rows and columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regulyn.data import Mask
from regulyn.errors import InputError
from regulyn.io.table import Source, Table, read_table


@dataclass(frozen=True, eq=False)
class Matrix:
    """A table of numbers, with its rows and columns as they stand in the file.

    Attributes:
        values: Floats under text labels, which may repeat. NaN is missing.
        annotation: The columns of text, other than the labels.
        to_predict: Which cells of `values` read PREDICT.
        name: The file's name, for messages.
    """

    values: pd.DataFrame
    annotation: pd.DataFrame
    to_predict: Mask
    name: str


def read_matrix(source: Source, role: str = "expression") -> Matrix:
    """Reads a matrix whose first column, or whose index, labels the rows."""
    return to_matrix(read_table(source, role, text_columns=1))


def to_matrix(table: Table, *, labelled: bool = True) -> Matrix:
    """Parts a table's labels and annotation from its numbers."""
    cells = table.cells
    rows = pd.Index(
        table.text(0) if labelled else cells.index.astype(str),
        dtype=object,
        name=table.header[0] if labelled else None,
    )
    parsed, marked, annotation = {}, {}, {}
    for column, dtype in enumerate(cells.dtypes):
        if column >= labelled and dtype.kind not in "fiu":
            numbers, is_text = table.numbers(column)
            marks = is_text & (table.text(column).str.upper() == "PREDICT").to_numpy()
            is_text &= ~marks
            if is_text.sum() > (~np.isnan(numbers) | marks).sum():
                annotation[column] = table.text(column)
            elif is_text.any():
                raise table.not_a_number(int(is_text.argmax()), column)
            else:
                parsed[column], marked[column] = numbers, marks
    kept = [column for column in range(labelled, cells.shape[1]) if column not in annotation]
    kept = [column for column in kept if table.header[column] or cells[column].notna().any()]
    if not kept:
        raise InputError(f"{table.name}: no column holds numbers.")
    cells = cells.copy(deep=False)
    for column, numbers in parsed.items():
        cells[column] = numbers
    values = cells[kept].to_numpy(dtype=np.float64, na_value=np.nan)
    if np.isinf(values).any():
        row, place = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"{table.place(row, kept[place])}: the value is infinite. Leave the cell blank, or add "
            "a pseudo-count before taking logarithms."
        )
    to_predict = np.zeros(values.shape, dtype=bool)
    for column, marks in marked.items():
        if column in kept:
            to_predict[:, kept.index(column)] = marks
    columns = pd.Index([table.header[column] for column in kept], dtype=object)
    text = pd.DataFrame(annotation, index=range(len(rows)))
    return Matrix(
        pd.DataFrame(values, rows, columns, copy=False),
        text.set_axis(rows).set_axis([table.header[column] for column in annotation], axis=1),
        to_predict,
        table.name,
    )
