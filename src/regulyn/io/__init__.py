"""Readers and writers. Input is checked here, once.

Reading goes from `files` (bytes) through `delimited` (a `Table` of cells) to one reader per kind of
table; `experiment` joins them. Writing goes from `formats` through `tabular` to `output`.
"""

from regulyn.io.checks import own_effects, replicate_agreement
from regulyn.io.edges import read_edges
from regulyn.io.experiment import read_experiment
from regulyn.io.formats import EDGE_FORMATS, edge_format, to_networkx, write_edges
from regulyn.io.matrix import Matrix, read_matrix
from regulyn.io.names import read_gene_names, read_names
from regulyn.io.output import atomic, check_folder, check_outputs, write_text
from regulyn.io.samples import read_samples
from regulyn.io.tabular import write_table

__all__ = [
    "EDGE_FORMATS",
    "Matrix",
    "atomic",
    "check_folder",
    "check_outputs",
    "edge_format",
    "own_effects",
    "read_edges",
    "read_experiment",
    "read_gene_names",
    "read_matrix",
    "read_names",
    "read_samples",
    "replicate_agreement",
    "to_networkx",
    "write_edges",
    "write_table",
    "write_text",
]
