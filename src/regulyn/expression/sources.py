"""Lines up external expression sets and priors with the rows of the user's matrix."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from regulyn.data import Floats
from regulyn.errors import InputError
from regulyn.execution import require_memory
from regulyn.expression.components import centre, fill_missing
from regulyn.expression.names import GeneNames, match, symbols_of
from regulyn.expression.scale import Scale
from regulyn.io import read_edges, read_matrix
from regulyn.io.wording import counted, examples


class SourceReader:
    """Gives each source as a table with a row per row of the user's matrix, and takes notes.

    Args:
        spellings: From `GeneNames.spellings`, for the rows of the user's matrix.
        spreads: Those rows' standard deviations in the training samples.
    """

    def __init__(
        self, names: GeneNames, spellings: list[list[str]], spreads: Floats, notes: list[str]
    ) -> None:
        self._names, self._spellings, self._spreads, self._notes = names, spellings, spreads, notes

    def external(self, source: Any, name: str) -> Floats:
        """Centred profiles, scaled so that the genes vary as much as in the training samples."""
        matrix = read_matrix(source, "external")
        frame = matrix.values
        by_row = self._names.spellings(frame.index, symbols_of(matrix))
        by_column = self._names.spellings(frame.columns)
        transposed = len(match(self._spellings, by_column)[0]) > len(
            match(self._spellings, by_row)[0]
        )
        frame = frame.T if transposed else frame
        lookup = self._lookup(by_column if transposed else by_row, name)
        values = frame.sort_index(axis=1, kind="stable").to_numpy().T
        values = values[~np.isnan(values).all(axis=1)]
        if len(values) < 2:
            raise InputError(f"{name}: an external set needs values in at least two samples.")
        scale = Scale.of(values)
        if scale.offset:
            self._notes.append(f"{name}: the values are skewed, so their logarithms were used.")
        values = scale.apply(values).T
        known = lookup @ (~np.isnan(values)).astype(float)
        profiles = (lookup @ np.nan_to_num(values) / np.where(known > 0, known, np.nan)).T
        profiles = centre(fill_missing(profiles, profiles))[0].T
        spreads = profiles.std(axis=1)
        shared = (spreads > 0) & (self._spreads > 0)
        factor = np.median(self._spreads[shared] / spreads[shared]) if shared.any() else 1
        return np.asarray(factor * profiles)

    def prior(self, source: Any, name: str) -> Floats:
        """Binding by TF: 1, or an edge's absolute weight if that is less."""
        edges = read_edges(source)
        edges = edges[edges["weight"] != 0]
        bound, genes = pd.factorize(edges["target"], sort=True)
        binding, factors = pd.factorize(edges["source"], sort=True)
        lookup = self._lookup(self._names.spellings(genes), name)
        require_memory(
            24 * lookup.shape[0] * len(factors), f"The prior {name}", "Keep fewer regulators."
        )
        weights = edges["weight"].abs().fillna(1).to_numpy()
        table = lookup @ sparse.csr_array((weights, (bound, binding)))
        return np.asarray(np.minimum(table.toarray(), 1))

    def _lookup(self, theirs: list[list[str]], name: str) -> sparse.csr_array:
        """1 where our row and their row are the same gene."""
        ours = self._spellings[0]
        rows, others = match(self._spellings, theirs)
        if not len(rows):
            raise InputError(
                f"{name}: none of its genes ({examples(theirs[0])}) is in the expression matrix "
                f"({examples(ours)}). Give a table that links the two kinds of name, with "
                "--gene-names (gene_names in Python)."
            )
        self._notes.append(
            f"{name}: matched {len(set(others)):,} of its {counted(len(theirs[0]), 'gene')}, to "
            f"{len(set(rows)):,} of the matrix's {counted(len(ours), 'row')}."
        )
        return sparse.csr_array((np.ones(len(rows)), (rows, others)), (len(ours), len(theirs[0])))


def as_list(given: Any) -> list[Any]:
    """Lets one file, table or name stand for a list of one."""
    if given is None:
        return []
    is_table = len(getattr(given, "shape", ())) == 2
    is_single = is_table or isinstance(given, str) or not isinstance(given, Iterable)
    return [given] if is_single else list(given)


def source_names(sources: list[Any], kinds: list[str]) -> list[str]:
    """File names, or `external 1` and the like; all distinct."""
    names: list[str] = []
    for number, (source, kind) in enumerate(zip(sources, kinds, strict=True)):
        numbered = f"{kind} {kinds[: number + 1].count(kind)}"
        name = Path(source).name if isinstance(source, str | os.PathLike) else numbered
        names.append(f"{name} ({numbered})" if name in names else name)
    return names
