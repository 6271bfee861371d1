"""Decides which names, in all of the user's files, mean the same gene."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from regulyn.data import Ints
from regulyn.io import Matrix
from regulyn.io.names import without_case

Synonyms = Sequence[tuple[str, ...]]

_BETWEEN_NAMES = re.compile(r"\s*(?:;|///|\|)\s*")


class GeneNames:
    """Follows chains across tables, such as probe to symbol in one and symbol to ORF in another.

    The first two names of a table's row are its main names, and always mean one gene. A later one
    is an alias, which counts only if it has one meaning and joins no two rows of a table.
    """

    def __init__(self, tables: Iterable[Synonyms]) -> None:
        self._parent: dict[str, str] = {}
        folded = [[tuple(map(without_case, row)) for row in table] for table in tables]
        for table in folded:
            for row in table:
                self._join(row[0], row[1])
        listed_in: defaultdict[str, set[int]] = defaultdict(set)
        for number, table in enumerate(folded):
            for row in table:
                listed_in[self._root(row[0])].add(number)
        aliases = {
            (name, self._root(row[0])) for rows in folded for row in rows for name in row[2:]
        }
        meanings = Counter(alias for alias, _ in aliases)
        for alias, main in sorted(aliases):
            first, second = self._root(alias), self._root(main)
            if meanings[alias] == 1 and not listed_in[first] & listed_in[second]:
                self._join(first, second)
                listed_in[self._root(main)] = listed_in[first] | listed_in[second]

    def gene(self, name: str) -> str:
        """A key that all names of one gene share."""
        return self._root(without_case(name))

    def spellings(
        self, labels: Iterable[str], symbols: Iterable[str] | None = None
    ) -> list[list[str]]:
        """Three keys for each row, from the most particular to the least; blank if it has none."""
        exact = list(labels)
        genes = [self.gene(label) for label in exact]
        return [exact, genes, genes if symbols is None else [self.gene(name) for name in symbols]]

    def genes_of(self, labels: Sequence[str], symbols: Sequence[str]) -> list[str]:
        """Each row's gene: by its label if the tables know that, or else by its symbol."""
        return [
            self.gene(label if without_case(label) in self._parent or not symbol else symbol)
            for label, symbol in zip(labels, symbols, strict=True)
        ]

    def _root(self, name: str) -> str:
        while (parent := self._parent.get(name, name)) != name:
            grandparent = self._parent[parent]
            self._parent[name], name = grandparent, grandparent
        return name

    def _join(self, first: str, second: str) -> None:
        low, high = sorted((self._root(first), self._root(second)))
        self._parent[low] = self._parent[high] = low


def symbols_of(matrix: Matrix) -> list[str]:
    """Each row's name in the first column of annotation that holds gene names, or a blank.

    Descriptions have spaces, and classes such as chromosomes repeat.
    """
    for _, cells in matrix.annotation.items():
        names = [_BETWEEN_NAMES.split(str(cell))[0].strip("- ") for cell in cells]
        given = list(filter(None, names))
        if 4 * len(set(given)) > len(given) > 5 * sum(" " in name for name in given):
            return names
    return [""] * len(matrix.values)


def match(ours: list[list[str]], theirs: list[list[str]]) -> tuple[Ints, Ints]:
    """Pairs of our row and their row, from `spellings`. A row takes its most particular matches."""
    pairs: dict[int, list[int]] = {}
    for our_level, their_level in ((0, 0), (1, 1), (2, 1), (1, 2), (2, 2)):
        rows = defaultdict(list)
        for row, key in enumerate(theirs[their_level]):
            rows[key].append(row)
        for row, key in enumerate(ours[our_level]):
            if key and key in rows:
                pairs.setdefault(row, rows[key])
    found = np.array([(row, other) for row in pairs for other in pairs[row]], dtype=int)
    return found.reshape(-1, 2)[:, 0], found.reshape(-1, 2)[:, 1]
