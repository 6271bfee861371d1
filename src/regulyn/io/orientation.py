"""Decides whether a matrix has its genes in the rows or in the columns."""

import re
from collections.abc import Collection

from regulyn.errors import InputError
from regulyn.io.layout import heading_key
from regulyn.io.matrix import Matrix
from regulyn.io.names import NameIndex, without_punctuation
from regulyn.io.wording import examples

_GENE_CORNER = re.compile(
    r".*(gene|probe|orf|symbol|entrez|ensembl|transcript|feature|locus).*|idref"
)
_SAMPLE_CORNER = re.compile(r".*(sample|strain|cell|condition|experiment|array).*")
_GENE = re.compile(r"(?i:g|gene_?)\d+|ENS[A-Z]*\d+.*|Y[A-P][LR]\d{3}.*|AT\dG\d+|.*_at|[A-Z]{3,}\d+")
_SAMPLE = re.compile(
    r"(?i:(s|gsm|srr|err|sample|cell|exp|array|cond)[\W_]?\d+"
    r"|(.*[\W_])?(wt|ctrl|control|ko|kd|del|rep|t=?)\d*([\W_].*)?)"
)


def genes_are_rows(matrix: Matrix, samples: Collection[str], genes: Collection[str]) -> bool:
    """Asks, in turn, the names from the user's other files, the corner cell and the labels' look.

    Args:
        matrix: The matrix as it stands in its file.
        samples: The names in the sample sheet, if there is one.
        genes: The genes named in other files.
    """
    rows, columns = matrix.values.index.tolist(), matrix.values.columns.tolist()
    if samples:
        across, down = (NameIndex(axis, key=without_punctuation) for axis in (columns, rows))
        if set(samples).issubset(columns) and set(samples).isdisjoint(rows):
            return True
        if not across.count(samples) and not down.count(samples):
            raise InputError(
                f"{matrix.name}: none of the samples in the sheet ({examples(samples)}) is among "
                f"its columns ({examples(columns)}) or rows ({examples(rows)}). "
                "Use the same sample names in both files."
            )
        if across.count(samples) != down.count(samples):
            return across.count(samples) > down.count(samples)
    if not matrix.labelled:
        return False
    if lead := NameIndex(rows).count(genes) - NameIndex(columns).count(genes):
        return lead > 0
    corner = heading_key(str(matrix.values.index.name or ""))
    if bool(_GENE_CORNER.fullmatch(corner)) != bool(_SAMPLE_CORNER.fullmatch(corner)):
        return bool(_GENE_CORNER.fullmatch(corner))
    likeness = _gene_likeness(rows) - _gene_likeness(columns)
    if abs(likeness) > 0.3:
        return likeness > 0
    if len(rows) > len(columns):
        return True
    raise InputError(
        f"{matrix.name}: the labels do not show whether the genes are the rows ({examples(rows)}) "
        f"or the columns ({examples(columns)}). Write 'gene' or 'sample' above the first column, "
        "or give a sample sheet."
    )


def _gene_likeness(labels: list[str]) -> float:
    """From -1 if all the labels look like samples to 1 if all look like genes."""
    labels = sorted(labels)[:: len(labels) // 200 + 1]
    votes = [-1 if _SAMPLE.fullmatch(label) else bool(_GENE.fullmatch(label)) for label in labels]
    return sum(votes) / len(votes)
