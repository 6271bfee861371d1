"""Reads any matrix with its sample sheet."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
import pandas as pd

from regulyn.data import Floats, Ints
from regulyn.errors import InputError
from regulyn.io.delimited import Source
from regulyn.io.matrix import read_matrix
from regulyn.io.names import NameIndex, without_punctuation
from regulyn.io.orientation import genes_are_rows
from regulyn.io.part import Part
from regulyn.io.samples import blank_sheet, read_sheet_table, to_sheet, with_perturbed_column
from regulyn.io.strains import possible_genes
from regulyn.io.wording import counted, examples

_TIMED = re.compile(r"(.*?)[\s_,]*\bt\s*=\s*(-?\d+(?:\.\d+)?)\s*[a-z]*", re.IGNORECASE)
_UNASSIGNED = re.compile(r"__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)")
"""The rows in which HTSeq and STAR count the reads of no gene."""


def read_expression(
    source: Source, samples: Source | None, named_genes: set[str], notes: list[str]
) -> Part:
    """Reads a matrix in either orientation. `named_genes` are those that other files name."""
    matrix = read_matrix(source)
    sheet, listed = None, []
    if samples is not None:
        labels = chain(matrix.values.index, matrix.values.columns, *matrix.annotation.to_numpy().T)
        sheet = to_sheet(
            with_perturbed_column(read_sheet_table(samples), NameIndex(labels), notes), notes
        )
        listed = list(sheet["sample"])
        named_genes = named_genes | possible_genes(set().union(*sheet["perturbed"]))
    if unreadable := set(listed).intersection(matrix.annotation.columns):
        raise InputError(
            f"{matrix.name}: the column of the sample {examples(sorted(unreadable))} holds text. "
            "Write numbers, and leave missing values blank or write NA."
        )
    frame = matrix.values
    if frame.index.name in listed:
        raise InputError(
            f"{matrix.name}: the first column is the sample {frame.index.name!r}, so the rows have "
            "no names. Put a column of gene names in front."
        )
    unassigned = frame.index.isin(list(filter(_UNASSIGNED.fullmatch, frame.index.tolist())))
    if unassigned.any():
        notes.append(f"Unassigned reads were left out: {examples(frame.index[unassigned])}.")
        frame = frame[~unassigned]
    if by_rows := genes_are_rows(matrix, listed, named_genes):
        genes = choose_names(frame.index, matrix.annotation[~unassigned], named_genes, notes)
        names, values = list(frame.columns), frame.to_numpy().T
    else:
        genes, names, values = list(frame.columns), list(frame.index), frame.to_numpy()
    notes.append(f"{matrix.name}: each {'row' if by_rows else 'column'} was read as a gene.")
    if matrix.annotation.shape[1]:
        notes.append(f"These columns are annotation: {examples(matrix.annotation.columns, 8)}.")

    if sheet is None:
        rows, sheet = sheet_from_names(names, notes)
    else:
        rows, sheet = match_sheet(names, sheet, matrix.name, notes)
    values = values if len(rows) == len(values) else values[rows]
    return Part(matrix.name, distinct_names(genes, values, notes), values, sheet)


def choose_names(
    labels: "pd.Index[str]",
    annotation: pd.DataFrame,
    named_genes: Collection[str],
    notes: list[str],
) -> list[str]:
    """The labels, or the column of annotation that holds the names used in the other files."""
    best = labels.tolist()
    found = NameIndex(best).count(named_genes) if annotation.shape[1] else 0
    chosen = None
    for heading, column in annotation.items():
        count = NameIndex(column).count(named_genes)
        # In GDS files the labels only number the spots.
        if count > found or (count == found and heading == "IDENTIFIER"):
            best = [name or label for name, label in zip(column, labels, strict=True)]
            chosen, found = heading, count
    if chosen is not None:
        notes.append(f"The genes were named from the column {chosen!r}.")
    return best


def distinct_names(genes: list[str], values: Floats, notes: list[str]) -> list[str]:
    """Keeps genes that share a name apart. The one with the highest values keeps the plain name."""
    if len({*genes, ""}) > len(genes):
        return genes
    names = [gene or "unnamed" for gene in genes]
    shared = np.flatnonzero(pd.Index(names).duplicated(keep=False) | (pd.Index(genes) == ""))
    notes.append(
        f"{counted(len(shared), 'gene')} have a duplicate name or none: "
        f"{examples(sorted(names[column] for column in shared))}. All were kept apart: the one "
        "with the highest values keeps the name, and the others end in #2, #3 and so on."
    )
    ordered = np.sort(np.nan_to_num(values[:, shared].T), axis=1)
    ranks = np.lexsort([*ordered.T[:8], ordered.sum(axis=1)])[::-1]
    taken = set(names).difference(names[column] for column in shared)
    copies = dict.fromkeys(names, 1)
    for column in shared[ranks]:
        base = names[column]
        while names[column] in taken:
            copies[base] += 1
            names[column] = f"{base}#{copies[base]}"
        taken.add(names[column])
    return names


def sheet_from_names(names: list[str], notes: list[str]) -> tuple[Ints, pd.DataFrame]:
    """Names like `wt t=10` give series and time, and other names are then not samples."""
    found = {row: match for row, name in enumerate(names) if (match := _TIMED.fullmatch(name))}
    if 2 * len(found) <= len(names):
        notes.append(
            "There is no sample sheet, so the samples are taken as steady states under unknown "
            "perturbations."
        )
        return np.arange(len(names)), blank_sheet(names)
    if others := [name for row, name in enumerate(names) if row not in found]:
        notes.append(f"These name no time and were left out: {examples(others)}.")
    sheet = blank_sheet([names[row] for row in found])
    sheet["series"] = [match[1] or "series" for match in found.values()]
    sheet["time"] = [float(match[2]) for match in found.values()]
    return np.array(list(found)), sheet


def match_sheet(
    names: list[str], sheet: pd.DataFrame, source_name: str, notes: list[str]
) -> tuple[Ints, pd.DataFrame]:
    """The positions of the samples that the sheet lists, ascending, and their rows of the sheet."""
    listed = NameIndex(sheet["sample"], key=without_punctuation)
    exact = set(names).intersection(sheet["sample"])
    # A name that has its exact partner is not given to a near one as well.
    matches = [name if name in exact else listed.get(name) for name in names]
    matches = [None if m in exact and m != n else m for m, n in zip(matches, names, strict=True)]
    unlisted = [name for name, match in zip(names, matches, strict=True) if match is None]
    absent = sheet["sample"][~sheet["sample"].isin(matches)]
    if unlisted and len(absent):
        raise InputError(
            f"{source_name}: the sample sheet lists {examples(absent)}, which it lacks, and does "
            f"not list its {examples(unlisted)}. Use the same sample names in both files."
        )
    if unlisted:
        notes.append(
            f"{counted(len(unlisted), 'sample')} not in the sample sheet: {examples(unlisted)}. "
            "They were left out."
        )
    if len(absent):
        notes.append(f"The sample sheet lists samples without data: {examples(absent)}.")
    used = pd.Index([match for match in matches if match is not None], dtype=object)
    if len(repeated := used[used.duplicated()]):
        notes.append(f"Samples with a duplicate name count as replicates: {examples(repeated)}.")
    rows = np.flatnonzero([match is not None for match in matches])
    return rows, sheet.iloc[pd.Index(sheet["sample"]).get_indexer(used)].reset_index(drop=True)
