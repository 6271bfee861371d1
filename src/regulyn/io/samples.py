"""Reads sample sheets."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from regulyn.data import INTERVENTIONS, Array, Floats
from regulyn.errors import InputError
from regulyn.io.delimited import ALL, Source, read_table
from regulyn.io.inferelator import inferelator_series
from regulyn.io.layout import Rows, first_full_row, heading_key
from regulyn.io.names import NameIndex, without_case
from regulyn.io.numbers import MISSING, parse_numbers
from regulyn.io.strains import kind_of, read_label, split_genes
from regulyn.io.table import Table
from regulyn.io.wording import examples

DESIGN = ["perturbed", "perturbation", "series", "time", "batch", "condition"]
"""The columns that say what was done to a sample. Samples that agree in all are replicates."""

_HEADINGS = {
    "sample": "sample sampleid samplename condname geoaccession name id",
    "perturbed": "perturbed perturbedgene targetgene genetarget target gene",
    "perturbation": "perturbation perturbationtype",
    "series": "series timeseries timecourse",
    "time": "time timepoint",
    "batch": "batch",
    "condition": "condition",
}
_GENOTYPE = re.compile("genotype|strain|mutant|mutation|knockout|knockdown|deletion|guide|sgrna")
_BLANK = (MISSING - {"None"}) | {"-"}
_TIME = re.compile(r"(?:t\s*=?\s*)?(-?[\d.,\u00a0\u202f]+(?:e[-+]?\d+)?)\s*([a-z]*)")
_SECONDS = {"s sec second": 1, "m min minute": 60, "h hr hour": 3600, "d day": 86400}


def read_samples(source: Source) -> pd.DataFrame:
    """Reads a sample sheet or inferelator's metadata, in the file's order.

    The result has all the columns of `Experiment.samples`, blank where the sheet has none.
    """
    return to_sheet(read_sheet_table(source), [])


def read_sheet_table(source: Source) -> Table:
    """The cells of a sample sheet."""
    return read_table(source, "samples", _sheet_start, text_columns=ALL, ragged=True)


def blank_sheet(names: list[str]) -> pd.DataFrame:
    """A sheet of samples about which nothing is known."""
    text = pd.Series([""] * len(names), dtype=object)
    columns = dict.fromkeys(DESIGN, text) | {
        "perturbed": pd.Series([()] * len(names), dtype=object)
    }
    return pd.DataFrame({"sample": pd.Series(names, dtype=object), **columns, "time": np.nan})


def with_perturbed_column(
    table: Table, genes: NameIndex, notes: list[str], *, is_screen: bool = False
) -> Table:
    """Where no column is named for the perturbed genes, one that names genes takes that place.

    Outside a screen, its heading or its labels must also speak of a perturbation, since a
    treatment such as TNF is a gene's name too.
    """
    columns = find_columns(table)
    if columns.keys() & {"perturbed", "perturbation"}:
        return table
    for column, heading in enumerate(table.header):
        if column == columns.get("sample") or table.cells[column].dtype.kind in "fiub":
            continue
        cells = sorted(set(table.text(column)) - _BLANK)
        labels = {label for cell in cells[:: len(cells) // 200 + 1] for label in split_genes(cell)}
        read = [read_label(label, genes) for label in labels if not label.isdigit()]
        read = [(names, kind) for names, kind in read if kind != "control"]
        kinds = [kind for names, kind in read if genes.count(names)]
        is_meant = is_screen or any(kinds) or _GENOTYPE.match(heading_key(heading))
        if is_meant and 2 * len(kinds) > len(read):
            notes.append(f"{table.name}: the perturbed genes were taken from {heading!r}.")
            header = [*table.header[:column], "perturbed", *table.header[column + 1 :]]
            return replace(table, header=header)
    return table


def to_sheet(table: Table, notes: list[str]) -> pd.DataFrame:
    """Checks a sheet's cells and brings them to one spelling."""
    columns = find_columns(table)
    if "sample" not in columns:
        raise InputError(
            f"{table.name}: no column is named 'sample', only {examples(table.header, 8)}. "
            "Name the column that holds the samples' names 'sample'."
        )
    names = table.text(columns["sample"])
    if (names == "").any():
        raise InputError(f"{table.place(int((names == '').argmax()))}: the sample has no name.")
    sheet = blank_sheet(list(names))
    for key in sorted(columns.keys() & {"series", "batch", "condition"}):
        sheet[key] = _one_spelling(table.text(columns[key]), notes)
    if "time" in columns:
        sheet["time"] = _times(table, columns["time"])
    sheet[DESIGN[:2]] = _perturbations(table, columns)
    if "prevcol" in map(heading_key, table.header):
        sheet["series"], sheet["time"] = inferelator_series(table, names)
    elif unused := [h for k, h in enumerate(table.header) if h and k not in columns.values()]:
        notes.append(f"{table.name}: these columns were not used: {examples(unused, 8)}.")
    return _once_each(sheet, table)


def find_columns(table: Table) -> dict[str, int]:
    """Where the sheet's columns are, whatever their letter case, and despite a slip of the pen."""
    keys = list(map(heading_key, table.header))
    columns = {}
    for name, headings in _HEADINGS.items():
        found = [key for key in headings.split() if key in keys]
        found = found or get_close_matches(name, keys, cutoff=0.88)
        if found and keys.count(found[0]) > 1:
            raise InputError(f"{table.name}: two columns are named {name!r}. Remove one.")
        if found:
            columns[name] = keys.index(found[0])
    if "sample" not in columns and keys[0] in ("", "unnamed0"):
        columns["sample"] = 0
    return columns


def _sheet_start(rows: Rows) -> tuple[int, bool]:
    known = {key for headings in _HEADINGS.values() for key in headings.split()}
    first = first_full_row(rows, slack=1)
    scores = [len(known.intersection(map(heading_key, row))) for row in rows[first:]]
    return first + scores.index(max(scores)), True


def _one_spelling(cells: Array, notes: list[str]) -> list[str]:
    """Labels that differ only in letter case, spaces or a full stop take the commonest form."""
    counts = Counter(cells)
    forms: dict[str, str] = {}
    same = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        key = " ".join(without_case(cell).rstrip(".").split())
        same[cell] = "" if cell in _BLANK else forms.setdefault(key, cell)
        if same[cell] not in ("", cell):
            notes.append(f"In the sample sheet, {cell!r} was taken to mean {same[cell]!r}.")
    return [same[cell] for cell in cells]


def _perturbations(table: Table, columns: dict[str, int]) -> pd.DataFrame:
    """Each sample's perturbed genes and kind of perturbation."""
    blank = np.full(len(table.cells), "", dtype=object)
    genes, words = (table.text(columns[key]) if key in columns else blank for key in DESIGN[:2])
    unknown = {word for word in set(words) if word not in _BLANK and kind_of(word) is None}
    if "perturbed" not in columns and unknown:  # Single-cell screens name the gene here.
        genes, words = words, blank
    elif unknown and 2 * np.sum(genes == words) > len(genes):  # Or in both columns.
        words = blank
    elif unknown:
        row = next(row for row, word in enumerate(words) if word in unknown)
        raise InputError(
            f"{table.place(row, columns['perturbation'])}: {words[row]!r} is not a kind of "
            f"perturbation. Write control, {', '.join(INTERVENTIONS)}, or nothing."
        )
    # Where only genes are given, a sample without one is a control.
    otherwise = "control" if words is blank and genes is not blank else ""
    pairs = list(zip(genes, words, strict=True))
    meanings = {}
    for cell, word in dict.fromkeys(pairs):
        kind = "control" if kind_of(cell) == "control" else kind_of(word) or ""
        is_gene = cell not in _BLANK or (cell == "NA" and kind in INTERVENTIONS)
        perturbed = split_genes(cell) if is_gene and kind != "control" else ()
        if kind in INTERVENTIONS and not perturbed:
            raise InputError(
                f"{table.place(pairs.index((cell, word)))}: the sample is a {kind}, but no gene is "
                "named. Write the gene in a column named 'perturbed'."
            )
        if not perturbed and not kind:
            kind = "control" if is_gene else otherwise
        meanings[cell, word] = (perturbed, kind)
    return pd.DataFrame([meanings[pair] for pair in pairs], columns=DESIGN[:2], dtype=object)


def _times(table: Table, column: int) -> Floats:
    """Times as numbers. Mixed units, as in `30 min` and `2 h`, become the smallest of them."""
    codes, cells = pd.factorize(table.text(column))
    found = [_TIME.fullmatch(cell.lower()) for cell in cells]
    times = parse_numbers((match[1] if match else "" for match in found), table.decimal)
    words = [match[2] if match else "" for match in found]
    seconds = {word: size for names, size in _SECONDS.items() for word in names.split()}
    units = np.array([seconds.get(w, seconds.get(w.removesuffix("s"), np.nan)) for w in words])
    has_unit = ~np.isnan(units)
    is_mixed = len(set(units[has_unit])) > 1
    for place, cell in enumerate(cells):
        lacks_unit = not has_unit[place] and (words[place] or (is_mixed and times[place]))
        if cell not in _BLANK and (lacks_unit or not np.isfinite(times[place])):
            raise InputError(
                f"{table.place(int((codes == place).argmax()), column)}: {cell!r} is not a time. "
                "Write numbers in one unit, and leave the cell blank for a steady state."
            )
    if is_mixed:
        times[has_unit] *= units[has_unit] / units[has_unit].min()
    return times[codes]


def _once_each(sheet: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Drops rows that say the same again, and refuses those that contradict."""
    if sheet["sample"].is_unique:
        return sheet
    sheet = sheet.drop_duplicates()
    repeated = sheet[sheet["sample"].duplicated()]
    if len(repeated):
        raise InputError(
            f"{table.place(repeated.index[0])}: the sample {repeated['sample'].iloc[0]!r} is "
            "listed again with another design. Give each sample one row and a name of its own."
        )
    return sheet.reset_index(drop=True)
