"""Readers and writers. Input is checked here, once."""

from regulyn.io.edges import read_edges
from regulyn.io.experiment import read_experiment
from regulyn.io.matrix import Matrix, read_matrix
from regulyn.io.names import read_gene_names
from regulyn.io.output import atomic, write_table
from regulyn.io.samples import read_samples

__all__ = [
    "Matrix",
    "atomic",
    "read_edges",
    "read_experiment",
    "read_gene_names",
    "read_matrix",
    "read_samples",
    "write_table",
]
