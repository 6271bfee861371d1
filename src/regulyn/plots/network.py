"""Draws a network."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from regulyn.data import Floats
from regulyn.errors import InputError
from regulyn.io import to_networkx
from regulyn.plots.style import BLUE, INK, RED, new_figure, plain

MOST_EDGES = 2000
_WIDENING = 1.5
_LOOKS = {
    1: ("activates", BLUE, "-|>,head_length=0.55,head_width=0.25"),
    -1: ("represses", RED, "-[,widthB=0.4,lengthB=0"),
}


def plot_network(edges: pd.DataFrame, top: int = 60) -> Figure:
    """Draws the first `top` edges. Heavier edges are wider, and genes with more targets larger."""
    if not 1 <= top <= MOST_EDGES:
        raise InputError(f"top is {top!r}. A drawing can show from 1 to {MOST_EDGES:,} edges.")
    figure, (axes,) = new_figure(10, 6.5)
    axes.set_axis_off()
    edges = edges.head(top)
    if edges.empty:
        axes.text(0.5, 0.5, "No edges", ha="center", color=INK)
        return figure
    graph = to_networkx(edges)
    places = _layout(graph)
    diameters = {gene: 7 + 3.5 * np.sqrt(targets) for gene, targets in graph.out_degree}
    heaviest = edges["weight"].abs().max() or 1
    for source, target, edge in graph.edges(data=True):
        _, colour, head = _LOOKS[-1 if edge.get("sign", 1) < 0 else 1]
        arrow = FancyArrowPatch(
            places[source],
            places[target],
            arrowstyle=head,
            connectionstyle=f"arc3,rad={0.15 if graph.has_edge(target, source) else 0}",
            shrinkA=diameters[source] / 2,
            shrinkB=diameters[target] / 2 + 2,
            mutation_scale=10,
            linewidth=0.4 + 1.1 * abs(edge["weight"]) / heaviest,
            color=colour,
            in_layout=False,
        )
        axes.add_artist(arrow)
    x, y = np.array([places[gene] for gene in graph]).T
    fills = [INK if graph.out_degree[gene] else "white" for gene in graph]
    axes.scatter(x, y, [diameters[gene] ** 2 for gene in graph], fills, edgecolors=INK, zorder=3)
    for gene in graph:
        # The name goes where it hides the fewest arrowheads.
        from_above = sum(np.sign(places[other][1] - places[gene][1]) for other in graph.pred[gene])
        side = -1 if from_above > 0 else 1
        axes.annotate(
            plain(gene, 16),
            places[gene],
            (0, side * (diameters[gene] / 2 + 7)),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=8,
            fontweight="bold" if graph.out_degree[gene] else "normal",
            bbox={"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.7, "linewidth": 0},
            zorder=4,
        )
    keys = [Line2D([], [], color=colour, label=verb) for verb, colour, _ in _LOOKS.values()]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _layout(graph: Any) -> dict[str, Any]:
    """Lays out each connected piece by itself, and packs the pieces in columns, largest first."""
    links = nx.Graph(graph.edges())
    pieces = sorted(map(sorted, nx.connected_components(links)), key=lambda p: (-len(p), p))
    sides = np.sqrt(list(map(len, pieces)))
    height = max(sides[0], np.sqrt(0.65 * len(links)))
    places: dict[str, Any] = {}
    left = top = column_width = 0.0
    for genes, side in zip(pieces, sides, strict=True):
        if top + side > height * 1.05:
            left, top, column_width = left + column_width, 0.0, 0.0
        piece = nx.Graph()
        piece.add_nodes_from(genes)
        piece.add_edges_from(links.edges(genes))
        box = np.array([_WIDENING * side, side])
        spots = _fill_square(np.array(list(nx.kamada_kawai_layout(piece).values())))
        spots = spots * (box - 0.7) + [left + box[0] / 2, -top - side / 2]
        places.update(zip(genes, spots, strict=True))
        top, column_width = top + side, max(column_width, box[0])
    return places


def _fill_square(points: Floats) -> Floats:
    """Turns the points' long axis sideways, and stretches them over the unit square around 0."""
    points = points - points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    low, high = points.min(axis=0), points.max(axis=0)
    stretched: Floats = (points - (low + high) / 2) / np.maximum(high - low, 0.5)
    return stretched
