"""The report of an inferred network."""

from typing import Any

import pandas as pd

from regulyn import metrics, plots
from regulyn.io import own_effects, replicate_agreement
from regulyn.network import Network, fitted_course
from regulyn.report.page import MOST_ROWS, render

FDR = 0.1
_DRAWN_EDGES = 70
_FEWEST_TARGETS = 4
_EXPLAINED_EDGES = 6


def network_page(network: Network, gold: Any) -> str:
    """What was read, the checks, the network, its edges, and the evidence for the best."""
    data, edges = network.experiment, network.edges
    called = network.select(fdr=FDR).edges if "q_value" in edges else None
    # Without a cut-off that says otherwise, a network has about as many edges as genes.
    trusted = edges.head(len(data.names)) if called is None or called.empty else called
    trusted = trusted[trusted["weight"] > 0]
    # Where regulators are few they take turns, so that one does not crowd out the others.
    turns = trusted.groupby("source").cumcount().sort_values(kind="stable")
    are_few = (turns == 0).sum() * _FEWEST_TARGETS <= _DRAWN_EDGES
    drawn = (trusted.loc[turns.index] if are_few else trusted).head(_DRAWN_EDGES)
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
        trusted=trusted,
        drawn=drawn,
        network_plot=plots.plot_network(drawn, _DRAWN_EDGES),
        samples_plot=plots.plot_samples(data),
        regulators=_regulators(trusted),
        listed=edges.head(MOST_ROWS),
        evidence=[_evidence(network, edge) for _, edge in drawn.head(_EXPLAINED_EDGES).iterrows()],
        score=None if gold is None else metrics.score(network, gold),
        curves_plot=None if gold is None else plots.plot_curves(network, gold),
    )


def _regulators(edges: pd.DataFrame) -> pd.DataFrame:
    """One row a regulator, the one with most targets first."""
    groups = edges.assign(up=edges["sign"] > 0, down=edges["sign"] < 0).groupby("source")
    table = pd.DataFrame(
        {
            "targets": groups.size(),
            "activated": groups["up"].sum(),
            "repressed": groups["down"].sum(),
            "best targets": groups["target"].agg(lambda names: ", ".join(names.iloc[:8])),
        }
    )
    table = table.sort_values("targets", ascending=False, kind="stable").head(MOST_ROWS)
    return table.rename_axis("regulator").reset_index()


def _evidence(network: Network, edge: "pd.Series[Any]") -> dict[str, Any]:
    course = fitted_course(network, edge["target"]).dropna()
    return {
        "edge": edge,
        "response": plots.plot_response(network.experiment, edge["source"], edge["target"]),
        "course": plots.plot_course(course, edge["target"]) if len(course) else None,
    }
