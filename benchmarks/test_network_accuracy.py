"""Every network method beside its peers, on the challenges and on real data."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from network_data import bsubtilis, dream_sets, kemmeren
from network_peers import TREES, ranked, run_forest, run_portia

import regulyn
from regulyn.metrics.areas import areas

STEADY = ("wildtype", "knockouts", "knockdowns", "multifactorial")


def ours(method):
    return lambda data: regulyn.infer(data, method, n_jobs=1, top=10**7).edges


def timed(method, data):
    start = time.process_time()
    return method(data), time.process_time() - start


def mean_scores(method, challenges, *kinds):
    rows = []
    for challenge in challenges:
        edges, seconds = timed(method, challenge.read(*kinds))
        score = regulyn.score(edges, challenge.gold)
        rows.append({"AUPR": score.aupr, "AUROC": score.auroc, "CPU seconds": seconds})
    return pd.DataFrame(rows).mean()


def test_dream(public_data, publish):
    rows = {}
    for name, challenges in dream_sets(public_data).items():
        methods = {"joint": ours("joint"), "PORTIA": run_portia}
        if "multifactorial" not in name:
            methods |= {"yip": ours("yip"), "zscore": ours("zscore")}
        for method, run in methods.items():
            rows[name, method] = mean_scores(run, challenges)
        rows[name, "forest"] = mean_scores(run_forest, challenges, *STEADY)
    publish(
        "network-dream",
        pd.DataFrame(rows).T.rename_axis(["data", "method"]),
        "Means of five networks by DREAM's formulas, with default settings on one thread. The "
        f"forest follows GENIE3 ({TREES} trees per target) and, like it, sees no time series.",
    )


def test_one_kind_of_data(public_data, publish):
    sets, rows = dream_sets(public_data), {}
    for name in ("DREAM3 size 50", "DREAM4 size 100"):
        for method in ("joint", "zscore"):
            scores = mean_scores(ours(method), sets[name], "wildtype", "knockouts")
            rows[name, "knockouts", method] = scores
        for method in ("joint", "yip"):
            rows[name, "time series", method] = mean_scores(ours(method), sets[name], "timeseries")
    publish(
        "network-one-kind",
        pd.DataFrame(rows).T.rename_axis(["data", "given only", "method"]),
        "Means of five networks.",
    )


def is_in(edges, gold):
    ends = ["source", "target"]
    return pd.MultiIndex.from_frame(edges[ends]).isin(pd.MultiIndex.from_frame(gold[ends]))


def on_known_regulators(edges, gold):
    """The edges of the regulators that have a true edge among the targets, marked true or not."""
    edges = edges.assign(true=is_in(edges, gold))
    return edges[edges["source"].isin(edges["source"][edges["true"]])]


def real_scores(edges, gold):
    true = on_known_regulators(edges, gold)["true"].to_numpy()
    aupr, auroc = areas(true, true.sum(), len(true))
    return {"AUPR": aupr, "AUROC": auroc, "base rate": true.mean()}


def test_kemmeren(public_data, publish):
    challenge = kemmeren(public_data)
    data, gold = challenge.read(), challenge.true_edges()
    deleted = (data.samples["perturbation"] == "knockout").to_numpy()
    strains = [genes[0] for genes in data.samples["perturbed"][deleted]]
    lists = {
        "joint": ours("joint")(data),
        "zscore": ours("zscore")(data),
        "fold change": ranked(np.abs(data.values[deleted]), strains, data.genes),
    }
    lists = {name: edges[edges["source"].isin(strains)] for name, edges in lists.items()}
    publish(
        "network-kemmeren",
        pd.DataFrame(
            {name: real_scores(edges, gold) for name, edges in lists.items()}
        ).T.rename_axis("method"),
        "179 deletions of yeast transcription factors (Kemmeren et al. 2014) against binding "
        "(MacIsaac et al. 2006), on the deleted factors that bind one of the 573 measured genes.",
    )
    edges = on_known_regulators(lists["joint"], gold)
    bins = pd.cut(edges["weight"], [0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 1]).rename("probability")
    publish(
        "joint-binding",
        edges.groupby(bins, observed=True).agg(
            **{
                "pairs": ("true", "size"),
                "mean probability": ("weight", "mean"),
                "share bound": ("true", "mean"),
            }
        ),
        "Binding support per probability bin on the Kemmeren deletions. MacIsaac's list is "
        "incomplete, and binding is not regulation, so the share bound is only a guide.",
    )


def test_bsubtilis(public_data, publish):
    challenge = bsubtilis(public_data)
    data, gold = challenge.read(), challenge.true_edges()
    third = range(0, len(data.genes), 3)
    joint, joint_seconds = timed(ours("joint"), data)
    forest, forest_seconds = timed(lambda data: run_forest(data, third), data)
    lists = {
        ("every third gene", "joint"): (joint[joint["target"].isin(forest["target"])], np.nan),
        ("every third gene", "forest"): (forest, np.nan),
        ("all genes", "joint"): (joint, joint_seconds),
    }
    rows = {}
    for key, (edges, seconds) in lists.items():
        known = real_scores(edges[edges["target"].isin(gold["target"])], gold)
        rows[key] = real_scores(edges, gold) | {
            "AUPR, gold's targets only": known["AUPR"],
            "CPU seconds": seconds,
        }
    rows["all genes", "forest"] = {"CPU seconds": forest_seconds * len(data.genes) / len(third)}
    publish(
        "network-bsubtilis",
        pd.DataFrame(rows).T.rename_axis(["targets", "method"]),
        "The B. subtilis compendium of inferelator's example with its list of 239 regulators, "
        f"scored on those that have a true edge. The forest ({TREES} trees) ran on every third "
        "gene, and its time for all genes is extrapolated from that.",
    )


def test_bsubtilis_with_a_prior(public_data, publish):
    challenge = bsubtilis(public_data)
    data, gold = challenge.read(), challenge.true_edges()
    targets = gold["target"].drop_duplicates().sort_values()
    given = gold["target"].isin(targets.sample(frac=0.5, random_state=0))
    prior, hidden = gold[given], gold[~given]
    shuffled = prior.assign(target=np.random.default_rng(0).permutation(prior["target"]))
    rows = {}
    for name, edges in {
        "none": None,
        "half of the gold's targets": prior,
        "the same, shuffled": shuffled,
    }.items():
        found = ours("joint")(replace(data, prior=edges))
        rows[name] = real_scores(found[found["target"].isin(hidden["target"])], hidden)
    publish(
        "joint-prior",
        pd.DataFrame(rows).T.rename_axis("prior"),
        "B. subtilis, scored on the other half of the gold standard's target genes.",
    )
