"""Reads lists of genes and tables of their names."""

import re

from regulyn.io.table import Source, read_table


def read_gene_names(source: Source) -> list[tuple[str, ...]]:
    """Tuples of names that mean one gene, main names first."""
    table = read_table(source, "gene names", text_columns=100, has_header=lambda _: False)
    columns = (3, 4, 5) if len(table.header) == 16 else range(len(table.header))
    groups = (
        tuple(name for cell in row for name in re.split(r"\||\s+///\s+", cell) if name.strip("-"))
        for row in zip(*map(table.text, columns), strict=True)
    )
    return [names for names in groups if len(names) > 1]


def read_gene_list(source: Source) -> list[str]:
    """One name a line."""
    return list(
        read_table(source, "regulators", text_columns=1, has_header=lambda _: False).text(0)
    )
