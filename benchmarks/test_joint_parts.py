"""What each part of the joint method adds, and whether its probabilities can be trusted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from network_data import bsubtilis, dream_sets, kemmeren
from nulls import NULLS, relabelled
from other_models import OTHER_MODELS
from test_network_accuracy import is_in, ours, real_scores

import regulyn
from regulyn.network import joint
from regulyn.network.joint import merge, stages, study, timing


def without(part, patch):
    """Switches a part off. The merges are not trained again."""
    passes = {"both passes": 0, "the second pass": 1}
    if part in passes:
        patch.setattr(stages, "PLANS", stages.PLANS[: passes[part]])
        patch.setattr(joint, "trained_merges", lambda: merge.trained_merges()[: passes[part] + 1])
    changes = {
        "the plain model": (merge, "PLAIN_SHARE", (0, 0)),
        "the perceptrons": (merge, "PLAIN_SHARE", (1, 1)),
        "removing shared responses": (study, "shared_responses", lambda z: (z[:, :0], z[:0])),
        "the protein delay": (timing, "_DELAYS", (0.0,)),
    }
    if "shortlist" in part:
        patch.setattr(stages, "WIDTHS", (100, 100))
        patch.setattr(stages, "PLANS", [replace(plan, width=100) for plan in stages.PLANS])
    if part in changes:
        patch.setattr(*changes[part])


def test_ablation(public_data, publish):
    sets = dream_sets(public_data)
    sets = {name: sets[name] for name in sets if "10" not in name or "100" in name}
    sets |= {"Kemmeren": [kemmeren(public_data)], "B. subtilis": [bsubtilis(public_data)]}
    data = {name: [(one.read(), one.true_edges()) for one in sets[name]] for name in sets}
    parts = [
        "nothing",
        "the second pass",
        "both passes",
        "the plain model",
        "the perceptrons",
        "removing shared responses",
        "the protein delay",
        "the shortlist (all pairs instead)",
    ]

    def aupr(name, experiment, gold):
        edges = ours("joint")(experiment)
        if "DREAM" in name:
            return regulyn.score(edges, gold).aupr
        return real_scores(edges, gold)["AUPR"]

    rows = {}
    for part in parts:
        with pytest.MonkeyPatch.context() as patch:
            without(part, patch)
            names = [name for name in data if "DREAM" in name or "shortlist" not in part]
            rows[part] = {name: np.mean([aupr(name, *one) for one in data[name]]) for name in names}
    publish(
        "joint-ablation",
        pd.DataFrame(rows).T.rename_axis("without"),
        "Mean AUPR with one part switched off; the merges are not trained again.",
    )


def judged(data, gold):
    edges = ours("joint")(data)
    signs = gold.rename(columns={"weight": "true sign"})
    edges = edges.merge(signs.filter(["source", "target", "true sign"]), how="left")
    return edges.assign(true=is_in(edges, gold), called=edges["q_value"] <= 0.1)


def test_calibration(public_data, publish):
    lists = {
        name: pd.concat(judged(one.read(), one.true_edges()) for one in challenges)
        for name, challenges in dream_sets(public_data).items()
    }
    lists["all"] = pooled = pd.concat(lists.values())
    rows = {}
    for name, edges in lists.items():
        called = edges[edges["called"]]
        true = called[called["true"]]
        rows[name] = {
            "calls per network": len(called) / (30 if name == "all" else 5),
            "share false": 1 - called["true"].mean(),
            "share of true calls rightly signed": (true["sign"] == true["true sign"]).mean(),
        }
    for name in ("DREAM4 multifactorial", "all"):
        del rows[name]["share of true calls rightly signed"]
    publish(
        "joint-fdr",
        pd.DataFrame(rows).T.rename_axis("data"),
        "Edges called at a false discovery rate of 0.1. These networks are simulated, and the "
        "multifactorial ones have no published signs.",
    )
    bins = pd.cut(pooled["weight"], [0, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1])
    publish(
        "joint-calibration",
        pooled.groupby(bins.rename("probability"), observed=True).agg(
            **{
                "pairs": ("true", "size"),
                "mean probability": ("weight", "mean"),
                "share true": ("true", "mean"),
            }
        ),
        "All pairs of the 30 DREAM networks, which are simulated.",
    )


def test_other_models(publish):
    rows = {}
    for name, make in OTHER_MODELS.items():
        runs = []
        for seed in range(10, 15):
            data, gold = make(np.random.default_rng(seed))
            edges = judged(data, gold)
            run = {"AUPR": regulyn.score(edges, gold).aupr, "true edges": len(gold)}
            if any(data.samples["perturbed"]):
                run["AUPR of zscore"] = regulyn.score(ours("zscore")(data), gold).aupr
            called = edges[edges["called"]]
            runs.append(run | {"calls": len(called), "false calls": (~called["true"]).sum()})
        rows[name] = pd.DataFrame(runs).mean()
    publish(
        "joint-other-models",
        pd.DataFrame(rows).T.rename_axis("data"),
        "Data from models that the simulator does not have (`benchmarks/other_models.py`). Means "
        "of five networks; calls are at a false discovery rate of 0.1.",
    )


def test_nulls(public_data, publish):
    def mislabelled(challenge):
        data = challenge(public_data).read()
        genes, values = data.genes[:573], data.values[1:101, :573]
        return lambda rng: relabelled(values, genes, ["", *rng.choice(genes, 99, replace=False)])

    nulls = NULLS | {
        "Kemmeren's strains, labelled as deletions of random genes": mislabelled(kemmeren),
        "B. subtilis samples, labelled likewise": mislabelled(bsubtilis),
    }
    rows = {}
    for name, make in nulls.items():
        calls = [
            len(regulyn.infer(make(np.random.default_rng(seed)), fdr=0.1)) for seed in range(10, 20)
        ]
        rows[name] = {
            "median calls": np.median(calls),
            "mean calls": np.mean(calls),
            "most calls": max(calls),
        }
    publish(
        "joint-nulls",
        pd.DataFrame(rows).T.rename_axis("data"),
        "Edges called at a false discovery rate of 0.1 where there are none, over ten draws "
        "(`benchmarks/nulls.py`).",
    )
