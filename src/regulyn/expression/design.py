"""Which columns are samples, and which of them belong together."""

import re

import numpy as np
import pandas as pd

from regulyn.errors import InputError
from regulyn.io import Matrix
from regulyn.io.names import NameIndex, without_punctuation
from regulyn.io.wording import examples

_TIMED = re.compile(
    r"(?P<series>.*?)(?:^|[\W_]+)t(?:ime)?\s*=\s*(?P<time>-?\d+(?:\.\d+)?)", re.IGNORECASE
)


def describe_samples(matrix: Matrix, sheet: pd.DataFrame | None, notes: list[str]) -> pd.DataFrame:
    """`sample`, `series`, `group` and `time`, indexed by the place of each sample's column.

    A group is held out as a whole. It is blank for a sample that stands alone.
    """
    names = pd.Series(matrix.values.columns, dtype=object)
    design = _from_headers(names) if sheet is None else _from_sheet(names, sheet, matrix.name)
    marked = names.index[np.flatnonzero(matrix.to_predict.any(axis=0))]
    design = design.reindex(design.index.union(marked)).fillna({"series": "", "group": ""})
    design["sample"] = names
    if len(others := names.drop(design.index)):
        reason = "have no time in their heading" if sheet is None else "are not in the sample sheet"
        notes.append(f"Taken as annotation, since they {reason}: the columns {examples(others)}.")
    if len(matrix.annotation.columns):
        notes.append(f"Taken as annotation: the text in {examples(matrix.annotation.columns)}.")
    return design


def _from_headers(names: pd.Series) -> pd.DataFrame:
    """Reads headings like `wt t=10`, if most are of that kind."""
    found = names.str.extract(_TIMED).dropna()
    if 2 * len(found) <= len(names):
        return pd.DataFrame({"series": "", "group": "", "time": np.nan}, names.index)
    # The challenge's column "absolute expression, parental strain t=0 (arbitrary units)" mentions
    # a time too, but it has words after it and no series to belong to.
    series = found["series"].str.casefold().replace("", "series")
    ends_in_time = names[found.index].str.contains(r"=\s*[-\d.]+\s*\w*\s*$")
    design = pd.DataFrame({"series": series, "group": series, "time": found["time"].astype(float)})
    return design[ends_in_time | series.duplicated(keep=False)]


def _from_sheet(names: pd.Series, sheet: pd.DataFrame, matrix_name: str) -> pd.DataFrame:
    index = NameIndex(sheet["sample"], key=without_punctuation)
    listed = names.map(index.get).dropna()
    if listed.empty:
        raise InputError(
            f"{matrix_name}: none of its columns ({examples(names)}) is in the sample sheet "
            f"({examples(sheet['sample'])}). Use the same sample names in both files."
        )
    sheet = sheet.drop_duplicates("sample").set_index("sample").loc[listed].set_axis(listed.index)
    # Outside a series, samples that describe the same experiment are replicates.
    described = sheet[["perturbation", "condition", "batch"]].assign(
        perturbed=sheet["perturbed"].map("+".join)
    )
    group = described.agg("\t".join, axis=1).where((described != "").any(axis=1), "")
    if group.nunique() == 1:
        group[:] = ""
    return sheet[["series", "time"]].assign(
        group=sheet["series"].where(sheet["series"] != "", group)
    )


def order_samples(design: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Puts groups in a seeded order, each in order of time, and gives each a `code`."""
    keys = design["group"].where(design["group"] != "", "sample\t" + design["sample"])
    codes, distinct = pd.factorize(keys, sort=True)
    shuffled = np.random.default_rng(seed).permutation(len(distinct))[codes]
    return design.assign(code=shuffled).sort_values(["code", "time", "sample"], kind="stable")
