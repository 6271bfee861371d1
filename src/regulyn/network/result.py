"""The result of network inference."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from regulyn.data import Experiment
from regulyn.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A ranked list of edges.

    Attributes:
        edges: `source`, `target`, `weight`, `sign`, then the method's evidence; best edge first.
        method: The method that ranked them.
        experiment: The data they came from.
        notes: What the method did with the data, in sentences for the user.
    """

    edges: pd.DataFrame
    method: str
    experiment: Experiment
    notes: tuple[str, ...] = ()

    def select(self, fdr: float | None = None, top: int | None = None) -> Network:
        """The head of the list: at most `top` edges, of which a share `fdr` is expected false."""
        check_selection(self.method, fdr, top)
        edges = self.edges if fdr is None else self.edges[self.edges["q_value"] <= fdr]
        return replace(self, edges=edges.iloc[:top])

    def to_pandas(self) -> pd.DataFrame:
        """A copy of the edge table."""
        return self.edges.copy()

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph` whose edges carry the table's columns."""
        from regulyn.io import to_networkx

        return to_networkx(self.edges)

    def write(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes the edges atomically. Without `format`, the file's ending decides."""
        from regulyn.io import write_edges

        write_edges(self.edges, path, format)

    def plot(self, top: int = 60) -> Figure:
        """Draws the `top` best edges."""
        from regulyn.plots import plot_network

        return plot_network(self.edges, top)

    def __len__(self) -> int:
        return len(self.edges)

    def __repr__(self) -> str:
        return f"Network({len(self)} edges by {self.method})"


def check_selection(method: str, fdr: float | None, top: int | None) -> None:
    """Refuses a cut that cannot be made."""
    if top is not None and not (pd.api.types.is_integer(top) and top >= 1):
        raise InputError(f"top is {top!r}. Give a number of edges of at least 1.")
    if fdr is None:
        return
    if not (isinstance(fdr, Real) and 0 <= float(fdr) <= 1):
        raise InputError(f"fdr is {fdr!r}. Give a share between 0 and 1, such as 0.1.")
    if method != "joint":
        raise InputError(
            f"The {method} method gives no probabilities, so its list cannot be cut at a false "
            "discovery rate. Use the joint method, or keep a number of top edges."
        )
