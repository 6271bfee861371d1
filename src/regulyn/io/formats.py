"""Writes edges in the layouts that other tools read."""

from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io.files import FilePath
from regulyn.io.output import ending, write_text
from regulyn.io.tabular import CONTROL_CHARACTERS, is_plain_number, number_rows, write_table

_HEADERS = {
    "decoupler": ["source", "target", "weight"],
    "dream": ["source", "target", "weight"],
    "pyscenic": ["TF", "target", "importance"],
    "arboreto": ["TF", "target", "importance"],
    "genie3": ["regulatoryGene", "targetGene", "weight"],
    "beeline": ["Gene1", "Gene2", "EdgeWeight"],
}
EDGE_FORMATS = ("native", *_HEADERS, "sif", "graphml")

_TAB_SEPARATED = ("dream", "beeline", "sif")
_EDGES_AT_ONCE = 1 << 13
_GRAPHML_TYPES = {"f": "double", "i": "int", "u": "int", "b": "boolean"}


def edge_format(path: FilePath, format: str | None) -> str:
    """The format that is asked for, or else the one that the file's ending implies."""
    if format is None:
        return {".sif": "sif", ".graphml": "graphml"}.get(ending(path), "native")
    name = str(format).lower()
    if name not in EDGE_FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(EDGE_FORMATS)}.")
    return name


def write_edges(edges: pd.DataFrame, path: FilePath, format: str | None = None) -> None:
    """Writes an edge table atomically, in one of `EDGE_FORMATS`."""
    format = edge_format(path, format)
    if format == "graphml":
        write_text(_graphml(edges), path)
        return
    table = edges
    if format == "sif":
        relation = np.where(edges["sign"] < 0, "represses", "activates")
        table = edges[["source"]].assign(relation=relation, target=edges["target"])
    elif format != "native":
        table = edges[["source", "target", "weight"]].set_axis(_HEADERS[format], axis=1)
        if format == "decoupler":
            table["weight"] = edges["weight"] * np.where(edges["sign"] < 0, -1, 1) + 0.0
    write_table(
        table,
        path,
        header=format not in ("dream", "sif"),
        separator="\t" if format in _TAB_SEPARATED else None,
        rounded=table.columns[3:],
    )


def to_networkx(edges: pd.DataFrame) -> Any:
    """A `networkx.DiGraph` whose edges carry the table's other columns."""
    import networkx

    return networkx.from_pandas_edgelist(edges, edge_attr=True, create_using=networkx.DiGraph)


def _graphml(edges: pd.DataFrame) -> Iterator[str]:
    """Streamed, since NetworkX's writer needs gigabytes for a million edges."""
    columns = list(edges.columns[2:])
    kinds = [_GRAPHML_TYPES.get(edges[column].dtype.kind, "string") for column in columns]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for key, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
        yield f'<key id="d{key}" for="edge" attr.name="{_xml(column)}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    nodes = {
        gene: _xml(gene) for gene in sorted({*edges["source"].unique(), *edges["target"].unique()})
    }
    yield from (f'<node id="{node}"/>\n' for node in nodes.values())
    data = "".join(f'<data key="d{key}">%s</data>' for key in range(len(columns)))
    line = f'<edge source="%s" target="%s">{data}</edge>\n'
    for start in range(0, len(edges), _EDGES_AT_ONCE):
        part = edges.iloc[start : start + _EDGES_AT_ONCE]
        ends = (map(nodes.get, part[end].tolist()) for end in ("source", "target"))
        values = (_xml_values(part[column]) for column in columns)
        yield "".join(map(line.__mod__, zip(*ends, *values, strict=True)))
    yield "</graph>\n</graphml>\n"


def _xml_values(column: "pd.Series[Any]") -> list[str]:
    values = column.to_numpy()
    if is_plain_number(values):
        return number_rows(values[None], " ")[0].split()
    return list(map(_xml, values))


def _xml(text: object) -> str:
    escaped = escape(CONTROL_CHARACTERS.sub("\ufffd", str(text)))
    return escaped.replace("\t", "&#9;").replace("\n", "&#10;").replace("\r", "&#13;")
