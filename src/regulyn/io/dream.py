"""Reads the layouts of the DREAM3 and DREAM4 challenges: one column per gene."""

import re

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io.matrix import to_matrix
from regulyn.io.table import Source, read_table

_KINDS = {"knockouts": "knockout", "knockdowns": "knockdown", "wildtype": "control"}


def read_dream(role: str, source: Source) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values (samples by genes) and their sample sheet."""
    table = read_table(source, role)
    labelled = role == "timeseries" or table.cells[0].dtype.kind not in "fiu"
    values = to_matrix(table, labelled=labelled).values
    count = len(values)
    sheet = pd.DataFrame({"sample": [f"{role} {row + 1}" for row in range(count)]})
    sheet = sheet.assign(perturbation=_KINDS.get(role, ""), series="", time=np.nan)
    perturbed: list[tuple[str, ...]] = [()] * count
    if role == "timeseries":
        sheet["time"] = table.strict_numbers(0)
        sheet["series"] = (sheet["time"].diff() <= 0).cumsum().add(1).astype(str)
    elif role in ("knockouts", "knockdowns") and labelled:
        genes = [re.sub(r"\(.*\)$", "", label) for label in values.index]
        perturbed = [() if gene == "wt" else (gene,) for gene in genes]
        sheet.loc[[not names for names in perturbed], "perturbation"] = "control"
    elif role in ("knockouts", "knockdowns"):
        if count != values.shape[1]:
            raise InputError(f"{table.name}: there are {count} rows for {values.shape[1]} genes.")
        perturbed = [(gene,) for gene in values.columns]
    return values, sheet.assign(perturbed=pd.Series(perturbed))
