"""Completes a sample sheet from what it implies, once the genes are known."""

from functools import cache

import numpy as np
import pandas as pd

from regulyn.data import INTERVENTIONS, Experiment
from regulyn.errors import InputError
from regulyn.io.checks import own_effects
from regulyn.io.names import NameIndex, without_case
from regulyn.io.strains import read_label
from regulyn.io.wording import counted, examples


def match_perturbed(sheet: pd.DataFrame, genes: NameIndex, notes: list[str]) -> pd.DataFrame:
    """Spells the perturbed genes as the measured ones are, and takes kinds from their labels."""
    if not any(sheet["perturbed"]):
        return sheet
    read = {label: read_label(label, genes) for label in sorted(set().union(*sheet["perturbed"]))}
    changed = [
        f"{label} = {' + '.join(names) or kind}"
        for label, (names, kind) in read.items()
        if without_case(label) != without_case("".join(names))
    ]
    if changed:
        notes.append(f"The perturbed genes were read from their labels: {examples(changed)}.")
    unmeasured = sorted(
        {name for names, _ in read.values() for name in names if not genes.get(name)}
    )
    spelling = {without_case(name): name for name in reversed(unmeasured)}
    same = {name: spelling[without_case(name)] for name in unmeasured}

    @cache
    def meaning(labels: tuple[str, ...], stated: str) -> tuple[tuple[str, ...], str]:
        names = {same.get(name, name) for label in labels for name in read[label][0]}
        if labels and not names:
            return (), "control"
        kinds = (read[label][1] for label in labels if read[label][1] in INTERVENTIONS)
        return tuple(sorted(names)), stated or next(kinds, "")

    meanings = list(map(meaning, sheet["perturbed"], sheet["perturbation"]))
    columns = pd.DataFrame(meanings, sheet.index, dtype=object)
    return sheet.assign(perturbed=columns[0], perturbation=columns[1])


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
