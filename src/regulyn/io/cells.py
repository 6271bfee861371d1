"""Reads an AnnData as an experiment, pooling single cells into pseudo-replicates."""

from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats, Ints
from regulyn.io.anndata import dense, gene_annotation, open_anndata
from regulyn.io.delimited import Source
from regulyn.io.design import match_perturbed
from regulyn.io.expression import choose_names, distinct_names, match_sheet
from regulyn.io.limits import check_limit
from regulyn.io.names import NameIndex
from regulyn.io.numbers import MISSING
from regulyn.io.part import Part
from regulyn.io.samples import (
    DESIGN,
    find_columns,
    read_sheet_table,
    to_sheet,
    with_perturbed_column,
)
from regulyn.io.scale import guess_scale
from regulyn.io.strains import is_control, possible_genes
from regulyn.io.table import Table
from regulyn.io.wording import counted, examples

_CELLS_PER_GROUP = 10
"""A design that repeats this often is one of single cells; no bulk experiment does."""
_POOLS = 3
_MOST_POOLS = 100
_FEWEST_CELLS = 3


def read_cells(
    source: Any, samples: Source | None, named_genes: set[str], scale: str, notes: list[str]
) -> tuple[Part, str]:
    """The samples or pools, and their scale, which is judged before pooling blurs it."""
    data, name = open_anndata(source)
    annotation = gene_annotation(data)
    values = data.X
    known = NameIndex([*data.var_names, *annotation.to_numpy().ravel()])
    if samples is None:
        sheet = _sheet_from_obs(data, known, name, notes)
    else:
        sheet = to_sheet(with_perturbed_column(read_sheet_table(samples), known, notes), notes)
        rows, sheet = match_sheet(list(data.obs_names), sheet, name, notes)
        values = values[rows]
    named_genes = named_genes | possible_genes(set().union(*sheet["perturbed"]))
    genes = choose_names(data.var_names, annotation, named_genes, notes)
    sheet = match_perturbed(sheet, NameIndex(genes), notes)
    if _are_single_cells(sheet):
        if scale == "auto":
            by_name = np.argsort(sheet["sample"].to_numpy(), kind="stable")
            scale = guess_scale(dense(values[by_name[:: len(sheet) // 200 + 1]], name))
        values, sheet = _pool(values, sheet, scale == "counts", name, notes)
    values = dense(values, name)
    return Part(name, distinct_names(genes, values, notes), values, sheet), scale


def _sheet_from_obs(data: Any, genes: NameIndex, name: str, notes: list[str]) -> pd.DataFrame:
    """In `obs`, `sample` usually means a library or a donor, so the rows go by their own names."""
    obs = data.obs.loc[:, [str(key).lower() != "sample" for key in data.obs.columns]]
    numbers = pd.Index([str(row) for row in range(len(obs))], name="sample")
    table = Table.from_frame(obs.set_axis(numbers), f"obs of {name}")
    table = with_perturbed_column(table, genes, notes, is_screen=True)
    sheet = to_sheet(table, notes).assign(sample=np.array(data.obs_names, dtype=object))
    columns = find_columns(table)
    if not columns.keys() & {"perturbed", "perturbation"}:
        notes.append("No column of obs is named 'perturbed' or holds the names of genes.")
    elif _are_single_cells(sheet):
        # In a screen, a cell without a guide is of unknown genotype. Only named controls count.
        column = columns.get("perturbed", columns.get("perturbation", 0))
        cells = table.text(column)
        unassigned = pd.Index(cells).isin(MISSING - {"None"}) & (sheet["perturbation"] == "control")
        if any(map(is_control, set(cells))) or sum(sheet["perturbation"] == "control") > sum(
            unassigned
        ):
            sheet.loc[unassigned, "perturbation"] = ""
    return sheet


def _groups(sheet: pd.DataFrame, columns: list[str]) -> Ints:
    return sheet.groupby(columns, dropna=False, sort=False).ngroup().to_numpy()


def _typical_size(groups: Ints) -> float:
    return float(np.median(np.bincount(groups)))


def _are_single_cells(sheet: pd.DataFrame) -> bool:
    """Many rows share each perturbation or time. Rows without either have nothing to pool by."""
    designed = sheet[sheet["perturbed"].map(bool) | sheet["time"].notna()]
    by = [key for key in DESIGN if key != "batch"]
    return len(designed) > 0 and _typical_size(_groups(designed, by)) >= _CELLS_PER_GROUP


def _pool(
    values: Any, sheet: pd.DataFrame, are_counts: bool, name: str, notes: list[str]
) -> tuple[Floats, pd.DataFrame]:
    """Sums counts, or averages other values, over pools of about equal size and so equal noise."""
    if _typical_size(_groups(sheet, DESIGN)) < _CELLS_PER_GROUP:
        notes.append("The batches hold too few cells of each perturbation, so they were pooled.")
        sheet = sheet.assign(batch="")
    cells = sheet.assign(group=_groups(sheet, DESIGN)).sort_values("sample", kind="stable")
    sizes = cells.groupby("group")["group"].transform("size")
    if (few := sizes < _FEWEST_CELLS).any():
        notes.append(
            f"Perturbations with fewer than {_FEWEST_CELLS} cells were left out: "
            f"{examples(map(_label, cells[few].to_dict('records')))}."
        )
        cells, sizes = cells[~few], sizes[~few]
    pool_size = _typical_size(pd.factorize(cells["group"])[0]) / _POOLS
    counts = (sizes / pool_size).round().clip(1, _MOST_POOLS).astype(int)
    cells["number"] = cells.groupby("group").cumcount() % counts + 1
    pools = _groups(cells, ["group", "number"])
    sums = _sum_rows(values, cells.index.to_numpy(), pools, name)
    firsts = cells.drop_duplicates(["group", "number"])
    names = [f"{_label(pool)} pool {pool['number']}" for pool in firsts.to_dict("records")]
    notes.append(
        f"{counted(len(cells), 'cell')} were {'summed' if are_counts else 'averaged'} into "
        f"{counted(len(firsts), 'pseudo-replicate')} of about {pool_size:.0f} cells."
    )
    pooled = firsts.assign(sample=names)[["sample", *DESIGN]].reset_index(drop=True)
    return sums if are_counts else sums / np.bincount(pools)[:, None], pooled


def _sum_rows(values: Any, rows: Ints, pools: Ints, name: str) -> Floats:
    """Pool by pool, so that the matrix is never copied in double precision."""
    check_limit(name, (pools.max() + 1) * values.shape[1], "cells")
    is_sparse = hasattr(values, "tocsr")
    values = values.tocsr() if is_sparse else np.asarray(values)
    sums = np.empty((pools.max() + 1, values.shape[1]))
    members = np.split(rows[np.argsort(pools, kind="stable")], np.bincount(pools).cumsum()[:-1])
    for pool, part in enumerate(values[some] for some in members):
        if is_sparse:
            sums[pool] = np.bincount(part.indices, part.data, values.shape[1])
        else:
            sums[pool] = dense(part, name).sum(axis=0)
    return sums


def _label(design: dict[Any, Any]) -> str:
    time = "" if np.isnan(design["time"]) else f"t={design['time']:g}"
    what = "+".join(design["perturbed"]) or design["perturbation"]
    words = [what, design["series"], time, design["batch"], design["condition"]]
    return " ".join(filter(None, words)) or "unassigned"
