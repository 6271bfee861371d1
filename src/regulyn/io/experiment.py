"""Puts the user's files together into one Experiment."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import INTERVENTIONS, Experiment, Floats
from regulyn.errors import InputError
from regulyn.io.anndata import is_anndata
from regulyn.io.cells import read_cells
from regulyn.io.delimited import Source
from regulyn.io.design import complete_kinds, complete_series, match_perturbed
from regulyn.io.dream import read_dream
from regulyn.io.edges import read_edges
from regulyn.io.expression import read_expression
from regulyn.io.knowledge import match_prior, match_regulators
from regulyn.io.names import NameIndex, dates_among, read_gene_lists, read_gene_names
from regulyn.io.part import Part
from regulyn.io.scale import SCALES, put_on_scale
from regulyn.io.wording import counted, examples


def read_experiment(
    *,
    knockouts: Source | None = None,
    knockdowns: Source | None = None,
    wildtype: Source | None = None,
    timeseries: Source | None = None,
    multifactorial: Source | None = None,
    expression: Any = None,
    samples: Source | None = None,
    regulators: Source | Iterable[str] | None = None,
    prior: Source | None = None,
    gene_names: Source | Iterable[Source] = (),
    scale: str = "auto",
) -> Experiment:
    """Reads and checks any subset of the inputs. Each is a path or a DataFrame.

    Args:
        knockouts: One row per deleted gene and one column per gene, as in DREAM3 or DREAM4.
        knockdowns: The same, for genes at about half their level.
        wildtype: Unperturbed samples, one a row.
        timeseries: A column `Time` and one per gene. A series starts wherever time goes back.
        multifactorial: Steady states under unknown perturbations, one a row.
        expression: Any matrix, with genes in rows or columns, or an AnnData.
        samples: The sample sheet of `expression`.
        regulators: The only genes that may regulate: a file or a collection of names.
        prior: Edges known beforehand, as a list or a matrix.
        gene_names: Tables of names that mean the same gene, to match the other files by.
        scale: What the values are: `counts`, `intensities`, `log`, `linear`, or `auto` to judge.

    Raises:
        InputError: Naming the file, the place, the cause and the mend.
    """
    if scale not in SCALES:
        raise InputError(f"There is no scale {scale!r}. Choose from {', '.join(SCALES)}.")
    if samples is not None and expression is None:
        raise InputError("A sample sheet describes a matrix. Give that matrix as expression.")
    is_one = isinstance(gene_names, str | os.PathLike | pd.DataFrame)
    tables: Any = [gene_names] if is_one else gene_names
    synonyms = [names for table in tables for names in read_gene_names(table)]
    lists, list_name = ([], "") if regulators is None else read_gene_lists(regulators, "regulators")
    edges = None if prior is None else read_edges(prior)

    notes: list[str] = []
    layouts = {
        "knockouts": knockouts,
        "knockdowns": knockdowns,
        "wildtype": wildtype,
        "timeseries": timeseries,
        "multifactorial": multifactorial,
    }
    parts = [read_dream(role, file, notes) for role, file in layouts.items() if file is not None]
    if expression is not None:
        named = set().union(*lists, *(part.genes for part in parts))
        if edges is not None:
            named.update(edges["source"].unique(), edges["target"].unique())
        if is_anndata(expression):
            part, scale = read_cells(expression, samples, named, scale, notes)
        else:
            part = read_expression(expression, samples, named, notes)
        sheet_name = str(samples) if isinstance(samples, str | os.PathLike) else part.name
        sheet = match_perturbed(part.sheet, NameIndex(part.genes, synonyms), notes)
        parts.append(replace(part, sheet=complete_series(sheet, sheet_name, notes)))
    if not parts:
        raise InputError(
            f"There are no data. Give at least one of {', '.join(layouts)} and expression."
        )

    genes = parts[0].genes
    values, sheet = _stack(parts, notes)
    sheet = match_perturbed(sheet, NameIndex(genes, synonyms), notes)
    if dates := dates_among(genes):
        notes.append(
            f"A spreadsheet seems to have turned gene names into dates: {examples(dates)}. "
            "They were kept as they are; restore them to match other files."
        )
    experiment = Experiment.build(genes, values, sheet, notes=notes)
    if len(experiment.names) < 2 or len(values) < 2:
        raise InputError(
            f"{parts[0].name}: {_contents(experiment)} A network needs at least two genes and two "
            "samples."
        )
    experiment = complete_kinds(put_on_scale(experiment, scale))

    notes = [f"Read {_contents(experiment)}", *experiment.notes]
    names, index = experiment.names, NameIndex(experiment.names, synonyms)
    if unmeasured := names[len(genes) :]:
        notes.append(
            f"{counted(len(unmeasured), 'perturbed gene')} without measurements, which can "
            f"regulate but not be targets: {examples(unmeasured)}."
        )
    allowed = match_regulators(lists, list_name, names, index, notes) if lists else None
    known = None if edges is None else match_prior(edges, names, index, notes)
    return replace(
        experiment,
        regulators=None if allowed is None else tuple(sorted(allowed)),
        prior=known,
        notes=tuple(notes),
    )


def _stack(parts: list[Part], notes: list[str]) -> tuple[Floats, pd.DataFrame]:
    """All samples under the first part's genes, without empty samples and repeated controls."""
    values, sheet = parts[0].values, parts[0].sheet
    if len(parts) > 1:
        values = np.concatenate([_aligned(part, parts[0]) for part in parts])
        sheet = pd.concat(_with_own_series(parts), ignore_index=True)
    dropped = np.asarray(np.isnan(values).all(axis=1))
    if dropped.any():
        notes.append(f"Samples without values were left out: {examples(sheet['sample'][dropped])}.")
    # Both DREAM3 deletion files carry the same wild-type row, which is one measurement.
    seen = set()
    is_control = (sheet["perturbation"] == "control") & (sheet["series"] == "")
    for row in np.flatnonzero(is_control).tolist():
        control = (sheet["batch"].iat[row], sheet["condition"].iat[row], values[row].tobytes())
        dropped[row] |= control in seen
        seen.add(control)
    if not dropped.any():
        return values, sheet
    return values[~dropped], sheet[~dropped]


def _aligned(part: Part, first: Part) -> Floats:
    if part.genes == first.genes:
        return part.values
    index = NameIndex(first.genes)
    columns = {index.get(gene): column for column, gene in enumerate(part.genes)}
    if len(part.genes) != len(first.genes) or columns.keys() != set(first.genes):
        extra = [gene for gene in part.genes if index.get(gene) is None]
        lacking = [gene for gene in first.genes if gene not in columns]
        raise InputError(
            f"{part.name}: its genes differ from those of {first.name}. Only here: "
            f"{examples(extra)}. Only there: {examples(lacking)}. Give all files the same genes."
        )
    return part.values[:, [columns[gene] for gene in first.genes]]


def _with_own_series(parts: list[Part]) -> list[pd.DataFrame]:
    """Keeps a sheet's series apart from the numbered ones of a time-series file."""
    *others, last = (part.sheet for part in parts)
    taken = {series for sheet in others for series in sheet["series"]} - {""}
    clashing = last["series"].isin(taken)
    return [*others, last.assign(series=last["series"].mask(clashing, "sheet " + last["series"]))]


def _contents(experiment: Experiment) -> str:
    """Such as '10 genes in 21 samples: 1 control, 10 knockouts, ...'."""
    design = experiment.samples
    steady = design["perturbation"][design["series"] == ""].value_counts()
    kinds = [counted(steady[kind], kind) for kind in ("control", *INTERVENTIONS) if kind in steady]
    if "" in steady:
        kinds.append(counted(steady[""], "other steady state"))
    if points := len(design) - steady.sum():
        kinds.append(f"{points:,} in {design['series'].nunique() - bool(len(steady))} time series")
    missing = np.count_nonzero(np.isnan(experiment.values)) / max(experiment.values.size, 1)
    return (
        f"{counted(len(experiment.genes), 'gene')} in {counted(len(design), 'sample')} "
        f"({', '.join(kinds)}){f'; {100 * missing:.2g}% of values are missing' if missing else ''}."
    )
