"""Reads sample sheets."""

import re

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io.table import Source, Table, read_table


def read_samples(source: Source) -> pd.DataFrame:
    """Reads a sample sheet, in the file's order.

    The result has the columns of `Experiment.samples`, whichever of them the sheet has.
    """
    table = read_table(source, "samples", text_columns=100)
    columns = {name.lower(): index for index, name in enumerate(table.header)}
    if "condname" in columns:
        return _from_inferelator(table, columns)
    if "sample" not in columns:
        raise InputError(f"{table.name}: there is no column named 'sample'.")
    names = ("sample", "perturbed", "perturbation", "series", "batch", "condition")
    sheet = pd.DataFrame({key: table.text(columns[key]) if key in columns else "" for key in names})
    sheet["perturbed"] = [tuple(re.findall(r"[^,;+\s]+", cell)) for cell in sheet["perturbed"]]
    sheet["time"] = table.strict_numbers(columns["time"]) if "time" in columns else np.nan
    return sheet


def _from_inferelator(table: Table, columns: dict[str, int]) -> pd.DataFrame:
    names, previous = table.text(columns["condname"]), table.text(columns["prevcol"])
    steps = table.strict_numbers(columns["del.t"])
    known: dict[str, tuple[str, float]] = {}
    for name, before, step in zip(names, previous, steps, strict=True):
        series, time = known.get(before, (name, -1.0))
        known[name] = (series, time + step if before in known else 0.0)
    sheet = pd.DataFrame([known[name] for name in names], columns=["series", "time"])
    sheet.loc[~sheet["series"].duplicated(keep=False), ["series", "time"]] = ["", np.nan]
    blank = {"perturbation": "", "batch": "", "condition": ""}
    return sheet.assign(sample=names, perturbed=pd.Series([()] * len(sheet)), **blank)
