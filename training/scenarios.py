"""The simulated experiments that the joint method's merge learns from.

Settings vary widely, kinds of data are dropped at random, and some experiments hold no network.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import regulyn
from regulyn.data import Experiment


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def network_settings(rng, genes):
    tuned = rng.random() < 0.45
    return {
        "regulator_share": rng.uniform(0.3, 0.95) if genes < 25 else log_uniform(rng, 0.1, 0.6),
        "in_degree": log_uniform(rng, 1.15, 3.3 if genes < 25 else 6.0),
        "hub_spread": rng.uniform(0.6, 1.6),
        "module_size": int(log_uniform(rng, 20, 150)),
        "feed_forward": rng.uniform(0.05, 0.5),
        "co_regulation": rng.uniform(0.1, 0.6),
        "feedback": log_uniform(rng, 0.005, 0.3),
        "repression": rng.uniform(0.35, 0.6),
        "cooperativity": rng.uniform(1.8, 4.5),
        "tuned_thresholds": tuned,
        "threshold": log_uniform(rng, 0.12, 0.7) if tuned else log_uniform(rng, 0.2, 0.6),
        "protein_delay": 0.0 if rng.random() < 0.3 else log_uniform(rng, 0.5, 1.5),
    }


def clean_measurement(rng):
    """Additive noise, or intrinsic noise read with a relative error."""
    if rng.random() < 0.45:
        noise = log_uniform(rng, 0.025, 0.08)
        return {"intrinsic_noise": 0.0, "additive_noise": noise, "relative_noise": 0.0}
    return {
        "intrinsic_noise": rng.uniform(0.02, 0.07),
        "additive_noise": log_uniform(rng, 0.001, 0.012),
        "relative_noise": log_uniform(rng, 0.04, 0.16),
    }


def laboratory_measurement(rng):
    """Heavy tails, uneven genes and samples, shared responses, and mostly a log scale."""
    return {
        "intrinsic_noise": rng.uniform(0, 0.04),
        "additive_noise": log_uniform(rng, 0.0005, 0.01),
        "relative_noise": log_uniform(rng, 0.04, 0.4),
        "tail_degrees": log_uniform(rng, 2.5, 30),
        "noise_spread": rng.uniform(0.1, 0.8),
        "scale_spread": rng.uniform(0, 1.5),
        "shared_responses": int(rng.choice([0, 1, 3, 10, 30])),
        "shared_strength": log_uniform(rng, 0.04, 0.5),
        "hidden_activity": rng.uniform(0, 0.7),
        "repression": rng.uniform(0.15, 0.5),
        "sign_loyalty": rng.uniform(0.3, 1),
        "log_scale": rng.random() < 0.75,
    }


def series_design(rng, genes):
    if rng.random() < 0.45:
        series = int(np.clip(genes * log_uniform(rng, 0.15, 0.6), 3, 50))
        design = {"random_starts": True, "interval": log_uniform(rng, 7, 25)}
    else:
        series = int(log_uniform(rng, 4, 20))
        design = {
            "interval": log_uniform(rng, 25, 80),
            "push_duration": rng.choice([0.5, 0.5, 0.3, 1.0]),
            "pushed_share": rng.uniform(0.15, 0.5),
        }
    points = 21 if rng.random() < 0.6 else int(log_uniform(rng, 3, 30))
    return design | {"series": series, "points": points}


def experiment_design(rng, genes, laboratory):
    """Which kinds of data there are."""
    plans = {"ko kd ts": 34, "ko ts": 9, "ko": 12, "ko kd": 4, "ts": 9, "mf": 14, "any": 18}
    if laboratory:
        plans = {"ko": 40, "ko ts": 8, "mf": 14, "mf ts": 10, "any": 28}
    shares = np.array(list(plans.values()))
    kinds = rng.choice(list(plans), p=shares / shares.sum()).split()
    partial = "any" in kinds or laboratory
    if "any" in kinds:
        kinds = rng.choice(["ko", "kd", "oe", "mf", "ts"], rng.integers(1, 5), replace=False)
    share = max(log_uniform(rng, 0.02, 1.5), 1.5 / genes) if partial else 1.0
    design = {
        "knockouts": min(share, 1.0) * ("ko" in kinds),
        "knockdowns": min(share, 1.0) * ("kd" in kinds),
        "overexpressions": min(share, 1.0) * ("oe" in kinds),
        "double_knockouts": int(rng.integers(genes // 2)) * int(partial and rng.random() < 0.1),
        "replicates": int(rng.choice([1, 1, 2, 3])) if partial else 1,
        "multifactorial": int(min(genes * log_uniform(rng, 0.5, 2), 300)) * ("mf" in kinds),
        "push": log_uniform(rng, 0.12, 0.35),
        "series": 0,
    }
    perturbs = design["knockouts"] + design["knockdowns"] + design["overexpressions"] > 0
    design["controls"] = design["replicates"] * int(rng.random() < (0.85 if perturbs else 0.2))
    return design | (series_design(rng, genes) if "ts" in kinds else {})


def hide_regulators(rng, data, gold):
    """Leaves some or all regulators unmeasured."""
    regulators = gold["source"].unique()
    hidden = set(regulators[rng.random(len(regulators)) < rng.choice([0.3, 1.0])])
    kept = [index for index, gene in enumerate(data.genes) if gene not in hidden]
    if len(kept) < 5:
        return data
    genes = [data.genes[index] for index in kept]
    return Experiment.build(genes, data.values[:, kept], data.samples, scale=data.scale)


def without_network(rng, settings):
    """Pure noise, or perturbations that changed nothing but their own gene, or not even that."""
    settings |= {"in_degree": 0.0, "tail_degrees": rng.choice([1.5, 2, 3, 3, 5, 1000])}
    if rng.random() < 0.5:
        settings |= {"push": 0.0, "pushed_share": 0.0, "random_starts": False}
    if settings["multifactorial"] or settings["series"]:
        settings["shared_responses"] = 0  # they could not be told from a hidden regulator's work
    data = regulyn.simulate(**settings).experiment
    if rng.random() < 0.6:
        values = data.values.copy()
        for row, genes in enumerate(data.samples["perturbed"]):
            for column in map(data.position.get, genes):
                values[row, column] = rng.choice(data.values[:, column])
        data = replace(data, values=values)
    return data


def scenario(seed):
    """An experiment and its true edges."""
    rng = np.random.default_rng([2010, seed])
    low, high = [(8, 20), (30, 70), (70, 130), (130, 400), (400, 1200)][
        rng.choice(5, p=[0.22, 0.24, 0.46, 0.07, 0.01])
    ]
    genes = int(log_uniform(rng, low, high))
    laboratory = rng.random() < 0.28
    settings = {"genes": genes, "random_state": seed, "n_jobs": 1}
    settings |= network_settings(rng, genes) | experiment_design(rng, genes, laboratory)
    settings |= laboratory_measurement(rng) if laboratory else clean_measurement(rng)
    if rng.random() < 0.09:
        return without_network(rng, settings), pd.DataFrame(columns=["source", "target", "sign"])

    simulation = regulyn.simulate(**settings)
    data, gold = simulation.experiment, simulation.gold
    if laboratory and rng.random() < 0.4:
        data = hide_regulators(rng, data, gold)
    if rng.random() < (0.4 if laboratory else 0.05):
        idle = [gene for gene in data.names if rng.random() < 0.1]
        data = replace(data, regulators=tuple(sorted({*gold["source"], *idle})))
    if laboratory and rng.random() < 0.2:
        missing = rng.random(data.values.shape) < rng.uniform(0, 0.1)
        data = replace(data, values=np.where(missing, np.nan, data.values))
    return data, gold
