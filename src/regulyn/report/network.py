"""The report of an inferred network."""

from typing import Any

import pandas as pd

from regulyn import metrics, plots
from regulyn.io import own_effects, replicate_agreement
from regulyn.network import Network, fitted_course
from regulyn.report.page import MOST_ROWS, render

FDR = 0.1
_DRAWN_EDGES = 70
_EXPLAINED_EDGES = 6


def network_page(network: Network, gold: Any) -> str:
    """What was read, the checks, the network, its edges, and the evidence for the best."""
    data, edges = network.experiment, network.edges
    called = network.select(fdr=FDR).edges if "q_value" in edges else None
    # Without a cut-off that says otherwise, a network has about as many edges as genes.
    drawn = edges.head(len(data.names)) if called is None or called.empty else called
    drawn = drawn[drawn["weight"] > 0].head(_DRAWN_EDGES)
    effects, replicates = own_effects(data), replicate_agreement(data)
    return render(
        "network.html",
        network=network,
        data=data,
        fdr=FDR,
        called=called,
        effects=effects,
        effects_plot=plots.plot_own_effects(data) if len(effects) else None,
        replicates=replicates,
        replicates_plot=plots.plot_replicates(data) if len(replicates) else None,
        drawn=drawn,
        network_plot=plots.plot_network(drawn, _DRAWN_EDGES),
        listed=edges.head(MOST_ROWS),
        evidence=[_evidence(network, edge) for _, edge in drawn.head(_EXPLAINED_EDGES).iterrows()],
        score=None if gold is None else metrics.score(network, gold),
        curves_plot=None if gold is None else plots.plot_curves(network, gold),
    )


def _evidence(network: Network, edge: "pd.Series[Any]") -> dict[str, Any]:
    course = fitted_course(network, edge["target"]).dropna()
    return {
        "edge": edge,
        "response": plots.plot_response(network.experiment, edge["source"], edge["target"]),
        "course": plots.plot_course(course, edge["target"]) if len(course) else None,
    }
