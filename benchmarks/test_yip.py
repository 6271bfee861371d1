"""Yip's method on the 15 DREAM3 networks, beside the paper's tables."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
import yip_paper as paper
from network_data import DREAM3_NETWORKS, dream3
from scipy.stats import hypergeom

import regulyn

SIZES = (10, 50, 100)
BESIDE = "Each cell holds Regulyn's figure and, in brackets, that of Yip et al. (2010)."


@pytest.fixture(scope="module")
def run(public_data):
    """run(size, *kinds, **options): per network, the score and the edges with their true signs."""

    def judge(challenge, kinds, method, options):
        network = regulyn.infer(challenge.read(*kinds), method, **options)
        signs = pd.read_table(challenge.signed, header=None, index_col=[0, 1])[2]
        truth = signs.map({"+": 1, "-": -1}).rename_axis(["source", "target"])
        edges = network.edges.set_index(["source", "target"]).assign(truth=truth).fillna(0)
        return regulyn.score(network, challenge.gold), edges

    @cache
    def run(size, *kinds, method="yip", **options):
        judged = [judge(each, kinds, method, options) for each in dream3(public_data, size)]
        return tuple(zip(*judged, strict=True))

    return run


def beside(ours, theirs, form, summary=None):
    """One row of a table, by network."""
    row = dict(zip(DREAM3_NETWORKS, zip(ours, theirs, strict=True), strict=True))
    if summary:
        row[summary] = np.mean(ours, axis=0), np.mean(theirs, axis=0)
    return {name: f"{form(own)} ({form(other)})" for name, (own, other) in row.items()}


def table(label, rows):
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(label)


def tally(edges):
    return len(edges), np.count_nonzero(edges["truth"])


def fraction(counts):
    return "{:.0f}/{:.0f}".format(*counts)


def aurocs(scores):
    return [score.auroc for score in scores]


def test_table_1(run, publish):
    rows = {}
    for size in SIZES:
        scores, _ = run(size)
        rows[size] = beside(aurocs(scores), paper.AUROC[size], "{:.3f}".format, "Mean")
        rows[size]["Mean of `zscore`"] = f"{np.mean(aurocs(run(size, method='zscore')[0])):.3f}"
    paired = aurocs(run(10, regulator_sets="paired")[0])
    rows["10, paired"] = beside(paired, paper.PAIRED_AUROC, "{:.3f}".format, "Mean")
    publish("yip-table-1", table("Size", rows).fillna(""), f"AUROC. {BESIDE}")
    for size, slack in zip(SIZES, (0.03, 0.01, 0.01), strict=True):
        assert np.mean(aurocs(run(size)[0])) >= np.mean(paper.AUROC[size]) - slack


def test_table_2(run, publish):
    rows = {}
    for size in SIZES:
        scores, _ = run(size)
        logs = [score.log10_p_auroc for score in scores]
        rows[size] = beside(logs, np.log10(paper.P_AUROC[size]), "{:.1f}".format, "Mean")
        overall = regulyn.metrics.overall_score(scores)
        rows[size]["Overall score"] = f"{overall:.1f} ({paper.OVERALL_SCORE[size]:.1f})"
    note = f"log10 of the AUROC's p-value, and the overall score. {BESIDE}"
    publish("yip-table-2", table("Size", rows), note + " Values below -4 are extrapolated.")


@pytest.mark.parametrize(("number", "size"), list(enumerate(SIZES, 3)))
def test_tables_3_to_5(run, publish, number, size):
    _, networks = run(size)
    ours = [[tally(edges[edges["batch"] == batch]) for edges in networks] for batch in range(1, 8)]
    rows = {
        batch: beside(own, other, fraction, "Mean")
        for batch, (own, other) in enumerate(zip(ours, paper.BATCHES[size], strict=True), 1)
    }
    found = pd.concat(networks).query("truth != 0 and batch < 7")
    note = (
        f"Edges predicted/correct in each batch at size {size}. {BESIDE} Of the {len(found)} true "
        f"edges in batches 1 to 6, {(found['sign'] == found['truth']).sum()} have the right sign."
    )
    publish(f"yip-table-{number}", table("Batch", rows), note)
    if size == 100:
        own, other = (np.mean(counts, axis=1)[:2, 0] for counts in (ours, paper.BATCHES[size]))
        assert own == pytest.approx(other, rel=0.2)


def test_table_6(run, publish):
    """Without deletion data the ODE models go first, and their batch is number 2."""
    first, second = [], []
    for alone, edges in zip(run(10, "timeseries")[1], run(10)[1], strict=True):
        by_ode = alone[alone["batch"] == 2]
        first.append(tally(by_ode))
        second.append(tally(edges[(edges["batch"] == 1) & ~edges.index.isin(by_ode.index)]))
    rows = {
        "1: ODE models": beside(first, paper.SWAPPED[0], fraction, "Mean"),
        "2: noise model": beside(second, paper.SWAPPED[1], fraction, "Mean"),
    }
    note = f"Edges predicted/correct at size 10 when the first two batches are swapped. {BESIDE}"
    publish("yip-table-6", table("Batch", rows), note)


def test_table_7(run, publish):
    def chance(edges, last=6):
        pairs, true = tally(edges[edges["batch"] > 1])
        predicted, correct = tally(edges[edges["batch"].between(2, last)])
        return hypergeom.sf(correct - 1, pairs, true, predicted)

    def significant(chances):
        return np.count_nonzero(np.array(chances) < 0.05)

    runs = {size: (size, run(size)[1]) for size in SIZES}
    runs["50, `trajectory` mode"] = 50, run(50, mode="trajectory")[1]
    rows, pooled = {}, []
    for label, (size, networks) in runs.items():
        ours, theirs = list(map(chance, networks)), paper.ENRICHMENT[size]
        pooled.append(chance(pd.concat(networks), last=5))
        rows[label] = beside(ours, theirs, "{:.4f}".format)
        rows[label]["Below 0.05"] = f"{significant(ours)} ({significant(theirs)})"
        rows[label]["ODE batches, pooled"] = f"{pooled[-1]:.1g}"
    note = (
        f"The chance that batches 2 to 6 hold as many true edges by luck. {BESIDE} The last column "
        "is for batches 2 to 5 of the five networks together."
    )
    publish("yip-table-7", table("Size", rows), note)
    assert max(pooled[1:]) < 0.01


def test_figure_2(run, publish):
    rows = {}
    for (name, source, target, batch), mode in product(paper.FIGURE_2, ("step", "trajectory")):
        edges = run(10, mode=mode)[1][DREAM3_NETWORKS.index(name)]
        edge = edges.loc[source, target]
        rows[f"{name}: {source} represses {target}, `{mode}` mode"] = {
            "Batch": f"{edge['batch']:.0f} ({batch})",
            "Sign": f"{edge['sign']:.0f} (-1)",
            "Rank of 90": edges.index.get_loc((source, target)) + 1,
            **{f"`{column}`": f"{edge[column]:.2f}" for column in edge.index if "z_" in column},
        }
    note = f"The two edges that the paper's noise model missed and its ODE models found. {BESIDE}"
    publish("yip-figure-2", table("Edge", rows), note)
