"""Reads edge lists, gold standards and prior matrices."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regulyn.data import Array, Floats, Mask
from regulyn.errors import InputError
from regulyn.io.delimited import Source, read_table
from regulyn.io.layout import Rows, first_full_row, heading_key, matrix_start
from regulyn.io.matrix import to_matrix
from regulyn.io.numbers import MISSING, is_number
from regulyn.io.table import Table, as_label
from regulyn.io.wording import examples

_SUFFIX = "s?(gene)?(name|id|symbol|genesymbol)?"
_SOURCE = re.compile(f"(source|tf|regulator|regulatory|transcriptionfactor|from|gene1){_SUFFIX}")
_TARGET = re.compile(f"(target|regulated|to|gene2|gene){_SUFFIX}")
_WEIGHT = re.compile("(edge)?weight|importance|score|confidence|probability|mor|value")
_PROTEIN = re.compile(r"[A-Z][a-z]{2}\w*p")
"""Yeastract names its regulators as proteins: Gcn4p is the product of GCN4."""
_RELATION = re.compile(r"[-+?]+|p[pd]|(activat|repress|inhibit|regulat|interact)\w*", re.IGNORECASE)
_SIGN = re.compile("sign|mode(ofregulation)?|(regulation|interaction|relation)(type)?|direction")
_REPRESSION = re.compile(r"[-\u2212][\d.]*|(repress|inhibit|down|negativ).*", re.IGNORECASE)
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def read_edges(source: Source) -> pd.DataFrame:
    """Reads any list or matrix of edges as `source`, `target` and `weight`, in the file's order.

    A list without weights has weight 1 throughout, and its rows of weight 0 are kept. A matrix
    gives its cells that are not 0. An edge marked as a repression has a negative weight.
    `attrs["name"]` names the file for messages.
    """
    if isinstance(source, pd.DataFrame) and all(dtype.kind == "b" for dtype in source.dtypes):
        source = source.astype(float)
    table = read_table(source, "edges", _start, text_columns=2, ragged=True, may_be_empty=True)
    ends = _named_ends(table.header)
    if table.cells.empty:
        edges = _frame(np.array([]), np.array([]), np.array([]))
    elif len(table.header) < 2:
        raise InputError(
            f"{table.name}: there is one column. Give a regulator and a target a line."
        )
    elif ends is None and _is_matrix(table):
        edges = _from_matrix(table)
    else:
        edges = _from_list(table, ends)
    edges.attrs["name"] = table.name
    return edges


def _frame(sources: Array, targets: Array, weights: Floats) -> pd.DataFrame:
    ends = {"source": pd.Series(sources, dtype=object), "target": pd.Series(targets, dtype=object)}
    return pd.DataFrame({**ends, "weight": weights}, copy=False)


def _column_named(pattern: re.Pattern[str], header: list[str]) -> int | None:
    return next((k for k, name in enumerate(header) if pattern.fullmatch(heading_key(name))), None)


def _named_ends(header: list[str]) -> tuple[int, int] | None:
    source, target = _column_named(_SOURCE, header), _column_named(_TARGET, header)
    return None if source is None or target is None else (source, target)


def _start(rows: Rows) -> tuple[int, bool]:
    """A header has known names, or words above a column of numbers."""
    for index, row in enumerate(rows[: first_full_row(rows) + 3]):
        # GENE1 and GENE2 can be genes too.
        if _named_ends(row[:50]) and not any(map(is_number, row)) and not _recurs(row, rows):
            return index, True
    index, _ = matrix_start(rows)
    row, last = rows[index], rows[-1]
    above_numbers = [
        cell for cell, below in zip(row[1:], last[1:], strict=False) if is_number(below)
    ]
    is_edge = len(last) > 1 and not is_number(last[1]) and _recurs(row, rows)
    if not is_edge and any(cell not in MISSING and not is_number(cell) for cell in above_numbers):
        return index, True
    if not row[0] and len(row) > 2:
        return index, True
    # A short row is a title, unless it names the list's genes: then it is an edge without a weight.
    full = first_full_row(rows, slack=0)
    return next((k for k in range(full) if _joins_known_genes(rows[k], rows[full:])), full), False


def _joins_known_genes(row: list[str], below: Rows) -> bool:
    genes = {gene for other in below for gene in other[:2]}
    return len(row) > 1 and all(row[:2]) and not genes.isdisjoint(row[:2])


def _recurs(row: list[str], rows: Rows) -> bool:
    return any(row[0] in other[:2] for other in rows if other is not row)


def _is_matrix(table: Table) -> bool:
    """A matrix has names above numbers in its second column, where a list has its targets."""
    is_unnamed = not any(table.header) or table.header[:2] == ["0", "1"]
    cells = replace(table, cells=table.cells.iloc[:100]).text(1)
    n_values = sum(is_number(cell) or cell in MISSING for cell in cells)
    return not is_unnamed and n_values > 0.75 * len(cells)


def _from_list(table: Table, ends: tuple[int, int] | None) -> pd.DataFrame:
    width, sign = len(table.header), _column_named(_SIGN, table.header)
    if ends is None:
        is_sif = width == 3 and all(map(_RELATION.fullmatch, set(table.text(1))))
        ends, sign = ((0, 2), 1) if is_sif else ((0, 1), sign)
    sources, targets = table.text(ends[0]), table.text(ends[1])
    lacking = (sources == "") | (targets == "")
    if lacking.any():
        raise InputError(
            f"{table.place(int(lacking.argmax()))}: an edge needs both a regulator and a target."
        )
    column = _column_named(_WEIGHT, table.header)
    if column is None and max(ends) == 1 and width > 2:
        column = 2
    weights = np.ones(len(sources)) if column is None else _weights(table, column)
    if sign is not None:
        weights = np.where(_represses(table, sign), -np.abs(weights), weights)
    return _frame(sources, targets, weights)


def _represses(table: Table, column: int) -> Mask:
    """Where a column reads -, -1, represses or the like."""
    codes, marks = pd.factorize(table.cells[column])
    return np.array([*(bool(_REPRESSION.fullmatch(as_label(m))) for m in marks), False])[codes]


def _weights(table: Table, column: int) -> Floats:
    """Numbers; 1 and 0 for true and false; -1 for a repression, and 1 for other words."""
    weights, is_text = table.numbers(column)
    if np.isnan(weights).all():
        sizes = np.array([_TRUTH.get(cell.lower(), 1.0) for cell in table.text(column)])
        return np.where(_represses(table, column), -sizes, sizes)
    if not np.isfinite(weights).all():
        row = int(np.isfinite(weights).argmin())
        cell = table.text(column)[row] if is_text[row] else ""
        if is_number(cell):
            raise table.not_a_number(row, column)
        cause = f"{cell[:60]!r} is not a number" if cell else "the weight is missing or infinite"
        raise InputError(f"{table.place(row, column)}: {cause}. Give every edge a weight, or none.")
    return weights


def _from_matrix(table: Table) -> pd.DataFrame:
    matrix = to_matrix(table, numeric_labels=True).values
    values = matrix.to_numpy()
    linked = np.abs(values) > 0
    down, across = matrix.index.to_numpy(object), matrix.columns.to_numpy(object)
    if 2 * sum(bool(_PROTEIN.fullmatch(name)) for name in down) > len(down):
        genes = [name[:-1].upper() if _PROTEIN.fullmatch(name) else name for name in down]
        down, by_rows = np.array(genes, dtype=object), True
    else:
        by_rows = _regulators_are_rows(table, matrix, linked)
    rows, columns = np.nonzero(linked)
    ends = (down[rows], across[columns])
    return _frame(*(ends if by_rows else ends[::-1]), values[rows, columns])


def _regulators_are_rows(table: Table, matrix: pd.DataFrame, linked: Array) -> bool:
    """The corner cell may say so. Otherwise regulators are far fewer than their targets."""
    corner = heading_key(str(matrix.index.name or ""))
    if _SOURCE.fullmatch(corner) or _TARGET.fullmatch(corner):
        return bool(_SOURCE.fullmatch(corner))
    if set(matrix.index) != set(matrix.columns):
        return linked.shape[1] > 3 * linked.shape[0]  # type: ignore[no-any-return]
    rows, columns = int(linked.any(axis=1).sum()), int(linked.any(axis=0).sum())
    if max(rows, columns) < 1.5 * min(rows, columns):
        raise InputError(
            f"{table.name}: rows and columns name the same genes ({examples(matrix.index)}), so it "
            "is unclear which are the regulators. Write 'regulator' or 'target' above the first "
            "column, or give a list of edges."
        )
    return rows < columns
