"""Reads lists and tables of gene names, and matches names between files."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from regulyn.data import Array
from regulyn.errors import InputError
from regulyn.io.delimited import ALL, Source, read_table
from regulyn.io.layout import Rows, list_start
from regulyn.io.table import as_label

COMMA = re.compile(r"(?<![A-Za-z]\d),|,(?!\d\b)")
"""A comma between names, and not the one inside yeast's ARG5,6."""

_SGD_WIDTH = 16
_SGD_NAMES = (3, 4, 5)
_HEADING = re.compile(r"(.*[\W_])?(gene|probe|symbol|name|alias|orf|id)s?([\W_].*)?", re.IGNORECASE)
_VERSION = re.compile(r"(?<=\d{11})\.\d+(_par_y)?$")
_FILE_ENDINGS = re.compile(
    r"(aligned|[._](aligned|sorted|sortedbycoord|out|markdup|dedup|[bs]am|cram|cel|gz))+$"
)
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d+"
)


def read_gene_names(source: Source) -> list[tuple[str, ...]]:
    """Tuples of names that mean one gene, main names first.

    Reads SGD's feature table, or any table with one gene a row. A cell may list aliases with `|`
    or `,` between them. Of a probe's genes, written `A /// B`, only the first counts.
    """
    table = read_table(source, "gene names", _names_start, text_columns=ALL, ragged=True)
    columns = [table.text(column) for column in range(len(table.header))]
    if len(columns) == _SGD_WIDTH and re.fullmatch(r"S\d{9}", columns[0][-1]):
        columns = [columns[column] for column in _SGD_NAMES]
    elif len(columns) > 2:
        columns = list(filter(_holds_names, columns))
    groups = [names for row in zip(*columns, strict=True) if len(names := _names_in(row)) > 1]
    if not groups:
        raise InputError(
            f"{table.name}: no row holds two names. Give one gene a row, with one name a column."
        )
    return groups


def _holds_names(cells: Array) -> bool:
    """Descriptions have spaces, and classes such as protein_coding repeat."""
    filled = [cell.partition(" /// ")[0] for cell in cells if cell.strip("-")]
    repeats = len(set(filled)) <= max(len(filled) // 10, len(filled) > 2)
    return not repeats and 2 * sum(cell.count(" ") > 1 for cell in filled) < len(filled)


def _names_start(rows: Rows) -> tuple[int, bool]:
    for index, row in enumerate(rows[:8]):
        headings = [cell for cell in row if len(cell) < 40 and _HEADING.fullmatch(cell)]
        if len(headings) >= (2 if index else 1) and len(row) - row.count("") > 1:
            return index, True
    return 0, False


def _names_in(row: Iterable[str]) -> tuple[str, ...]:
    cells = (cell.partition(" /// ")[0] for cell in row if cell.strip("-"))
    names = (name.strip() for cell in cells for name in re.split(f"[|;]|{COMMA.pattern}", cell))
    return tuple(dict.fromkeys(filter(None, names)))


def read_gene_lists(source: Any, role: str) -> tuple[list[list[str]], str]:
    """Each column of a file of names, or a Python collection as one column; and its name."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame) and isinstance(source, Iterable):
        return [list(map(as_label, source))], f"the {role} list"
    table = read_table(source, role, list_start, text_columns=ALL, ragged=True)
    columns = [list(filter(None, table.text(column))) for column in range(len(table.header))]
    if len(table.cells) == 1 and table.unit == "line":
        columns = [[name for cells in columns for name in cells]]
    return columns, table.name


def read_names(arguments: Iterable[str]) -> list[str]:
    """Names from a command line. Each argument is a file of names, or names with commas between."""
    names = []
    for argument in arguments:
        if os.access(argument, os.F_OK):
            names += read_gene_lists(argument, "names")[0][0]
        else:
            names += filter(None, map(str.strip, COMMA.split(argument)))
    return names


def dates_among(names: Iterable[str]) -> list[str]:
    """The names that look like what a spreadsheet makes of OCT1 or SEPT2."""
    return sorted(filter(_DATE.fullmatch, names))


def without_case(name: str) -> str:
    """The key under which gene names are matched. It leaves out the version of an Ensembl ID."""
    key = unicodedata.normalize("NFKC", name).casefold()
    return _VERSION.sub(r"\1", key) if key.startswith("ens") else key


def without_punctuation(name: str) -> str:
    """The key under which samples are matched.

    R turns `1 ko-A` into `X1.ko.A`, and featureCounts calls it `star/1_ko-A.sorted.bam`.
    """
    key = without_case(name)
    if key.endswith((".bam", ".sam", ".cram", ".cel", ".cel.gz")):
        key = _FILE_ENDINGS.sub("", key[-300:]).rstrip("/").rpartition("/")[2]
    return re.sub(r"^x(?=\d)|[\W_]", "", key)


class NameIndex:
    """Finds the known name that another spelling or a synonym means, where only one fits."""

    def __init__(
        self,
        names: Iterable[str],
        synonyms: Sequence[tuple[str, ...]] = (),
        key: Callable[[str], str] = without_case,
    ) -> None:
        self._names = names
        self._synonyms = synonyms
        self._key = key

    @cached_property
    def _exact(self) -> set[str]:
        return set(self._names)

    @cached_property
    def _meanings(self) -> dict[str, set[str]]:
        key = self._key
        meanings = defaultdict(set)
        for name in self._exact:
            meanings[key(name)].add(name)
        known = dict(meanings)
        # One gene's alias can be another's main name; the main name wins.
        main = {key(name) for group in self._synonyms for name in group[:2]}
        for group in self._synonyms:
            keys = set(map(key, group[:2])) | (set(map(key, group[2:])) - main)
            meant = {name for shared in keys if shared in known for name in known[shared]}
            for other in keys:
                if other not in known:
                    meanings[other] |= meant
        return meanings

    def get(self, name: str) -> str | None:
        """The known name, or None."""
        if name in self._exact:
            return name
        meanings = self._meanings.get(self._key(name), ())
        return next(iter(meanings)) if len(meanings) == 1 else None

    def count(self, names: Iterable[str]) -> int:
        """How many of the distinct names are known."""
        return sum(self.get(name) is not None for name in set(names))
