"""Matches what the user knows beforehand, the regulators and a prior, to the experiment's genes."""

from collections.abc import Sequence

import pandas as pd

from regulyn.errors import InputError
from regulyn.io.names import NameIndex
from regulyn.io.wording import counted, examples

_MEND = "Use the same names in both, or give a table of gene names that links them."


def match_regulators(
    columns: list[list[str]],
    source_name: str,
    genes: Sequence[str],
    index: NameIndex,
    notes: list[str],
) -> set[str]:
    """The genes in whichever column of the list names most of them."""
    names = max(columns, key=index.count)
    regulators = {gene for name in names if (gene := index.get(name))}
    if not regulators:
        raise InputError(
            f"{source_name}: none of the regulators ({examples(names)}) is among the genes "
            f"({examples(genes)}). {_MEND}"
        )
    unknown = [name for name in names if index.get(name) is None]
    rest = f"; not among the genes: {examples(unknown)}" if unknown else ""
    notes.append(f"{source_name}: {counted(len(regulators), 'regulator')} matched{rest}.")
    return regulators


def match_prior(
    edges: pd.DataFrame, genes: Sequence[str], index: NameIndex, notes: list[str]
) -> pd.DataFrame:
    """The prior's edges between known genes, once each and in order of name."""
    source_name = edges.attrs["name"]
    edges = edges[edges["weight"] != 0]
    if edges.empty:
        raise InputError(f"{source_name}: the prior holds no edge. Leave it out, or give another.")
    ends = {
        end: edges[end].map({name: index.get(name) for name in edges[end].unique()})
        for end in ("source", "target")
    }
    prior = edges.assign(**ends).dropna().query("source != target")
    if prior.empty:
        raise InputError(
            f"{source_name}: none of the prior's edges, from {examples(edges['source'])} to "
            f"{examples(edges['target'])}, joins two of the genes ({examples(genes)}). {_MEND}"
        )
    prior = prior.assign(size=-prior["weight"].abs()).sort_values(
        ["source", "target", "size", "weight"]
    )
    prior = prior.drop_duplicates(["source", "target"]).drop(columns="size")
    notes.append(f"{source_name}: {len(prior):,} of {counted(len(edges), 'prior edge')} matched.")
    return prior.reset_index(drop=True)
