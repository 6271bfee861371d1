"""Reads the layouts of the DREAM3 and DREAM4 challenges: one column per gene."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regulyn.data import Array, Floats
from regulyn.errors import InputError
from regulyn.io.delimited import Source, read_table
from regulyn.io.layout import heading_key
from regulyn.io.matrix import Matrix, to_matrix
from regulyn.io.names import NameIndex
from regulyn.io.part import Part
from regulyn.io.samples import blank_sheet
from regulyn.io.strains import kind_of, read_label, split_genes
from regulyn.io.table import Table
from regulyn.io.wording import counted, examples

_GENOTYPE = re.compile(r"([^()\s,;]+(?:,\d)?)\s*\(([-+]/[-+])\)")
_KINDS = {"knockouts": "knockout", "knockdowns": "knockdown"}
_TIME = re.compile(r"time(point|s)?|t")


def read_dream(role: str, source: Source, notes: list[str]) -> Part:
    """Reads one of knockouts, knockdowns, wildtype, timeseries and multifactorial."""
    table = read_table(source, role)
    keys = list(map(heading_key, table.header))
    clocks = [column for column, key in enumerate(keys) if _TIME.fullmatch(key)]
    # T is also a gene's name.
    clocks = [column for column in clocks if role == "timeseries" or keys[column] != "t"]
    if role != "timeseries":
        if clocks:
            raise InputError(
                f"{table.name}: it has a column of times, but was given as {role}. "
                "Give it as timeseries."
            )
        return _steady_states(role, table, notes)
    if not clocks:
        raise InputError(
            f"{table.name}: no column is named 'Time'. A time series has the times in its first "
            "column and one column for each gene."
        )
    return _time_series(table, max(clocks, key=lambda column: len(keys[column])), notes)


def _steady_states(role: str, table: Table, notes: list[str]) -> Part:
    matrix = to_matrix(table, numeric_labels=False)
    if any(map(_GENOTYPE.match, matrix.values.columns[:3])):
        matrix = replace(matrix, values=matrix.values.T)
    part = _to_part(role, matrix, notes)
    if role == "wildtype":
        part.sheet["perturbation"] = "control"
    elif role in _KINDS:
        labels = matrix.values.index
        # A column of remarks to the right of the genes labels nothing.
        if matrix.labelled and (labels.name == table.header[0] or labels.nunique() > 1):
            strains = _labelled_strains(list(labels), part, role)
        else:
            strains = [(gene,) for gene in _strain_order(part)]
        part.sheet["perturbed"] = pd.Series(strains, dtype=object)
        part.sheet["perturbation"] = [_KINDS[role] if genes else "control" for genes in strains]
    return part


def _to_part(role: str, matrix: Matrix, notes: list[str]) -> Part:
    genes = matrix.values.columns
    if "" in genes:
        raise InputError(f"{matrix.name}: a column of numbers has no name. Name its gene.")
    if not genes.is_unique:
        raise InputError(
            f"{matrix.name}: {examples(genes[genes.duplicated()])} heads more than one column. "
            "Give each gene one column and a name of its own."
        )
    if matrix.annotation.shape[1]:
        notes.append(
            f"{matrix.name}: these columns hold text and were left out: "
            f"{examples(matrix.annotation.columns)}."
        )
    names = [f"{role} {row + 1}" for row in range(len(matrix.values))]
    return Part(matrix.name, list(genes), matrix.values.to_numpy(), blank_sheet(names))


def _labelled_strains(labels: list[str], part: Part, role: str) -> list[tuple[str, ...]]:
    """The perturbed genes of rows labelled `wt`, `G1(-/-)`, `G1` or `G1_ko`."""
    genes = NameIndex(part.genes)
    strains = []
    for label in labels:
        genotypes = _GENOTYPE.findall(label)
        if any((alleles == "-/-") != (role == "knockouts") for _, alleles in genotypes):
            raise InputError(
                f"{part.name}: the row {label!r} does not belong among {role}. "
                "Give (-/-) strains as knockouts and (+/-) strains as knockdowns."
            )
        if not label:
            raise InputError(f"{part.name}: a row has no label. Name its perturbed gene, or 'wt'.")
        strains.append(tuple(gene for gene, _ in genotypes) or _plain_strain(label, genes))
    named = [gene for strain in strains for gene in strain]
    if named and not genes.count(named) and not any(map(_GENOTYPE.search, labels)):
        raise InputError(
            f"{part.name}: the rows ({examples(labels)}) name none of the genes in the columns "
            f"({examples(part.genes)}). Label each row with its perturbed gene, as in G1(-/-), or "
            "give the table as expression, with a sample sheet."
        )
    return strains


def _plain_strain(label: str, genes: NameIndex) -> tuple[str, ...]:
    """Sets aside a word such as `ko` and a replicate's number."""
    if genes.get(label):
        return (label,)
    if kind_of(re.sub(r"[\W_]*(rep)?\d+$", "", label)) == "control":
        return ()
    names = [name for part in split_genes(label) for name in read_label(part, genes)[0]]
    return tuple(filter(genes.get, names)) or tuple(names)


def _strain_order(part: Part) -> list[str]:
    """DREAM4 has no row labels: row k perturbs gene k.

    If the columns were moved, gene k is either the k-th column or the k-th by number. It is the
    one under which the perturbed genes fall further.
    """
    if len(part.values) != len(part.genes):
        raise InputError(
            f"{part.name}: there are {counted(len(part.values), 'row')} without labels for "
            f"{counted(len(part.genes), 'gene')}, so it is unclear which gene each row perturbs. "
            "Add a first column that names the perturbed gene, or 'wt' for the wild type."
        )
    as_filed = list(range(len(part.genes)))
    numbered = sorted(as_filed, key=lambda column: (len(part.genes[column]), part.genes[column]))
    order = min(as_filed, numbered, key=lambda columns: _own_rank(part.values, columns))
    return [part.genes[column] for column in order]


def _own_rank(values: Floats, columns: list[int]) -> int:
    """How many readings lie below that of the same gene in its own perturbation."""
    own = np.empty(len(columns))
    own[columns] = values[range(len(columns)), columns]
    return int((values < own).sum())


def _time_series(table: Table, clock: int, notes: list[str]) -> Part:
    times = table.strict_numbers(clock)
    if np.isnan(times).any():
        raise InputError(f"{table.place(int(np.isnan(times).argmax()))}: the time is missing.")
    others = [column for column in range(len(table.header)) if column != clock]
    rest = replace(
        table,
        header=[table.header[column] for column in others],
        cells=table.cells[others].set_axis(range(len(others)), axis=1),
    )
    part = _to_part("timeseries", to_matrix(rest, numeric_labels=False), notes)
    part.sheet["time"] = times
    part.sheet["series"] = [str(number) for number in _series_numbers(table, times)]
    return part


def _series_numbers(table: Table, times: Floats) -> Array:
    """A series starts where time goes back, or stands still across a blank line."""
    steps = np.diff(times, prepend=np.inf)
    after_blank = np.diff(table.cells.index, prepend=0) > 1
    starts = np.flatnonzero((steps < 0) | ((steps == 0) & after_blank))
    ends = np.append(starts[1:], len(times))
    for start, end in zip(starts, ends, strict=True):
        if times[start] == times[end - 1]:
            raise InputError(
                f"{table.place(int(start))}: the series that starts here has only one time point. "
                "A series needs at least two, in order of time; add the others or remove it."
            )
    return np.repeat(np.arange(len(starts)) + 1, ends - starts)
