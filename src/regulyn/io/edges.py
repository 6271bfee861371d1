"""Reads edge lists, gold standards and prior matrices."""

import numpy as np
import pandas as pd

from regulyn.io.matrix import to_matrix
from regulyn.io.table import Rows, Source, read_table

_SOURCES = ("source", "tf", "regulatorygene", "gene1", "regulator")


def read_edges(source: Source) -> pd.DataFrame:
    """`source`, `target` and `weight`, in the file's order."""
    table = read_table(source, "edges", text_columns=2, has_header=_has_header)
    if len(table.header) > 3 and table.header[0].lower() not in _SOURCES:
        matrix = to_matrix(table).values
        if matrix.index.str.fullmatch(r"[A-Z][a-z]\w*p").mean() > 0.5:
            matrix = matrix.set_axis(matrix.index.str.removesuffix("p").str.upper()).T
        rows, columns = np.nonzero(matrix.fillna(0).to_numpy())
        ends = {"source": matrix.columns[columns], "target": matrix.index[rows]}
        return pd.DataFrame({**ends, "weight": matrix.to_numpy()[rows, columns]})
    weight = np.ones(len(table.cells))
    if len(table.header) > 2:
        numbers, is_text = table.numbers(2)
        weight = np.where(is_text, 1.0, numbers)
    return pd.DataFrame({"source": table.text(0), "target": table.text(1), "weight": weight})


def _has_header(rows: Rows) -> bool:
    return len(rows[0]) > 3 or rows[0][0].lower() in _SOURCES
