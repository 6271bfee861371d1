"""Completes a sample sheet from what it implies, once the genes are known."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from regulyn.data import Experiment
from regulyn.errors import InputError
from regulyn.io.checks import own_effects
from regulyn.io.names import NameIndex, without_case
from regulyn.io.wording import counted, examples


def match_perturbed(
    sheet: pd.DataFrame, genes: list[str], synonyms: Sequence[tuple[str, ...]], notes: list[str]
) -> pd.DataFrame:
    """Spells the perturbed genes as the measured ones are spelled."""
    if not any(sheet["perturbed"]):
        return sheet
    index = NameIndex(genes, synonyms)
    meanings = {name: _meaning(name, index) for name in set().union(*sheet["perturbed"])}
    unmeasured = sorted(set().union(*meanings.values()).difference(genes))
    spelling = {without_case(name): name for name in reversed(unmeasured)}
    same = {name: spelling[without_case(name)] for name in unmeasured}
    if unmeasured:
        notes.append(
            f"{counted(len(spelling), 'perturbed gene')} without measurements, which can regulate "
            f"but not be targets: {examples(sorted(spelling.values()))}."
        )
    perturbed = [
        tuple(sorted({same.get(gene, gene) for name in names for gene in meanings[name]}))
        for names in sheet["perturbed"]
    ]
    return sheet.assign(perturbed=pd.Series(perturbed, index=sheet.index, dtype=object))


def _meaning(name: str, genes: NameIndex) -> list[str]:
    """One gene; or several, written `A B`, `A/B` or `A_B`."""
    if found := genes.get(name):
        return [found]
    parts = [genes.get(part) for part in re.split(r"[\s/_,]+", name)]
    if all(parts):
        return list(filter(None, parts))
    return [genes.get(part) or part for part in name.split()]


def complete_series(sheet: pd.DataFrame, source_name: str, notes: list[str]) -> pd.DataFrame:
    """Gives every timed sample a series in which each time has one design, or no time at all."""
    is_timed, is_named = sheet["time"].notna(), sheet["series"] != ""
    if not is_timed.any() and not is_named.any():
        return sheet
    points = sheet.groupby("series")["time"].transform("nunique")
    for wrong, cause in (
        (is_named & ~is_timed & (points > 0), "has no time, unlike the rest of"),
        (is_named & (points == 1), "is at the only time point of"),
    ):
        if wrong.any():
            sample, series = sheet.loc[wrong, ["sample", "series"]].iloc[0]
            raise InputError(
                f"{source_name}: the sample {sample!r} {cause} the series {series!r}. A series "
                "needs a time for each sample and at least two time points; for a steady state, "
                "leave both series and time blank."
            )
    if (untimed := is_named & ~is_timed).any():
        notes.append(
            f"Series without times count as steady states: {examples(sheet['series'][untimed])}."
        )
    strains = sheet["perturbed"].map("+".join) + " " + sheet["perturbation"]
    strains = (strains + " " + sheet["condition"]).str.split().str.join(" ")
    clashes = strains.groupby([sheet["series"], sheet["time"]]).transform("nunique") > 1
    is_mixed = clashes.groupby(sheet["series"]).transform("any")
    series = sheet["series"].mask(is_mixed, sheet["series"] + " " + strains)
    series = series.where(is_named, "course " + strains + " " + sheet["batch"]).str.strip()
    is_course = is_timed & (sheet["time"].groupby(series).transform("nunique") > 1)
    if (is_course & ~is_named).any():
        notes.append(
            "Timed samples with the same perturbation, condition and batch form one series."
        )
    return sheet.assign(series=series.where(is_course, ""), time=sheet["time"].where(is_course))


def complete_kinds(experiment: Experiment) -> Experiment:
    """Where a gene is named without a kind of perturbation, the genes' own levels tell the kind."""
    design = experiment.samples
    unstated = design["perturbed"].map(bool) & (design["perturbation"] == "")
    if not unstated.any():
        return experiment
    effects = own_effects(experiment).query("perturbation == ''")
    level, reference = effects["level"].to_numpy(float), effects["reference"].to_numpy(float)
    quarter = reference - 2 if experiment.scale == "log" else reference / 4
    kind = "knockout"
    if np.sum(level > reference) > 0.75 * len(effects):
        kind = "overexpression"
    elif np.sum(level > quarter) > 0.5 * len(effects):
        kind = "knockdown"
    reason = ", judging by the levels of the perturbed genes" if len(effects) else ""
    note = (
        f"The kind of perturbation is not stated for {counted(int(unstated.sum()), 'sample')}, so "
        f"it was taken to be {kind}{reason}. A column named 'perturbation' overrides this."
    )
    design = design.assign(perturbation=design["perturbation"].mask(unstated, kind))
    notes = (*experiment.notes, note)
    genes, values = experiment.genes, experiment.values
    return Experiment.build(genes, values, design, scale=experiment.scale, notes=notes)
