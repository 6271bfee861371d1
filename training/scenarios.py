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
    settings = {
        "regulator_share": rng.uniform(0.3, 0.95) if genes < 25 else log_uniform(rng, 0.12, 0.9),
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
    if rng.random() < 0.22:  # a random graph, without the hubs and motifs of a cell's
        settings |= {
            "regulator_share": rng.choice([rng.uniform(0.1, 0.5), 1.0]),
            "in_degree": log_uniform(rng, 0.3, 3),
            "hub_spread": rng.uniform(0, 0.5),
            "module_size": genes,
            "feed_forward": 0.0,
            "co_regulation": 0.0,
            "feedback": log_uniform(rng, 0.02, 1),
        }
    if rng.random() < 0.2:  # gentle, nearly linear responses
        settings |= {
            "cooperativity": rng.uniform(1, 1.8),
            "threshold": rng.uniform(0.4, 1.2),
            "constitutive_share": rng.uniform(0, 0.8),
        }
    return settings


def clean_measurement(rng):
    """Additive noise, or intrinsic noise read with a relative error."""
    if rng.random() < 0.45:
        noise = log_uniform(rng, 0.025, 0.08)
        return {
            "intrinsic_noise": 0.0,
            "additive_noise": noise,
            "relative_noise": 0.0,
            "log_scale": rng.random() < 0.08,
        }
    return {
        "intrinsic_noise": rng.uniform(0.02, 0.07),
        "additive_noise": log_uniform(rng, 0.001, 0.012),
        "relative_noise": log_uniform(rng, 0.04, 0.16),
        "log_scale": rng.random() < 0.15,
    }


def laboratory_measurement(rng, perturbs):
    """What real data add. Each trait comes on its own, so that none stands for the others."""
    traits = [
        {"log_scale": True},
        {"tail_degrees": log_uniform(rng, 2.5, 15)},
        {"noise_spread": rng.uniform(0.2, 0.9), "scale_spread": rng.uniform(0, 1.5)},
        {"repression": rng.uniform(0.1, 0.4), "sign_loyalty": rng.uniform(0.5, 1)},
        {"hidden_activity": rng.uniform(0, 0.5), "push": log_uniform(rng, 0.03, 0.15)},
    ]
    settings = {
        "intrinsic_noise": rng.uniform(0, 0.04),
        "additive_noise": log_uniform(rng, 0.0005, 0.01),
        "relative_noise": log_uniform(rng, 0.04, 0.4),
        "knockdown_level": rng.uniform(0.05, 0.5),
        "constitutive_share": rng.uniform(0.2, 0.9),
    }
    for trait in traits:
        settings |= trait if rng.random() < 0.75 else {}
    if rng.random() < 0.2:
        settings["batches"] = int(log_uniform(rng, 2, 16))
        settings["batch_effect"] = log_uniform(rng, 0.1, 0.6) * (1 if perturbs else 0.3)
    if rng.random() < (0.55 if perturbs else 0.75):
        settings["signals"] = int(log_uniform(rng, 2, 20))
        settings["shared_responses"] = int(rng.choice([1, 3, 10, 30]))
        settings["shared_strength"] = log_uniform(rng, 0.04, 0.5 if perturbs else 0.25)
        settings["side_effects"] = log_uniform(rng, 0.002, 0.1) * (rng.random() < 0.8)
    return settings


def series_design(rng, genes, laboratory):
    if laboratory and rng.random() < 0.6:
        return {
            "varied_conditions": True,
            "series": int(log_uniform(rng, 3, 40)),
            "points": int(log_uniform(rng, 3, 12)),
            "interval": log_uniform(rng, 10, 150),
            "pushed_share": rng.uniform(0.05, 0.4),
        }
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
        plans = {"ko": 32, "kd": 8, "ko ts": 6, "mf": 14, "mf ts": 14, "ts": 6, "any": 22}
    shares = np.array(list(plans.values()))
    kinds = rng.choice(list(plans), p=shares / shares.sum()).split()
    partial = "any" in kinds or laboratory
    if "any" in kinds:
        kinds = rng.choice(["ko", "kd", "oe", "mf", "ts"], rng.integers(1, 5), replace=False)
    share = max(log_uniform(rng, 0.015, 1.5), 2 / genes) if partial else 1.0
    design = {
        "knockouts": min(share, 1.0) * ("ko" in kinds),
        "knockdowns": min(share, 1.0) * ("kd" in kinds),
        "overexpressions": min(share, 1.0) * ("oe" in kinds),
        "double_knockouts": int(rng.integers(genes // 2)) * int(partial and rng.random() < 0.1),
        "replicates": int(rng.choice([1, 1, 2, 3, 4] if share < 0.3 else [1, 1, 2, 3]))
        if partial
        else 1,
        "multifactorial": int(min(genes * log_uniform(rng, 0.5, 2), 300)) * ("mf" in kinds),
        "push": log_uniform(rng, 0.12, 0.35),
        "series": 0,
    }
    perturbs = design["knockouts"] + design["knockdowns"] + design["overexpressions"] > 0
    design["controls"] = design["replicates"] * int(rng.random() < (0.85 if perturbs else 0.2))
    return design | (series_design(rng, genes, laboratory) if "ts" in kinds else {})


def small_study(rng):
    """The commonest experiment: a few strains in replicate, and many genes."""
    genes, replicates = int(log_uniform(rng, 80, 800)), int(rng.integers(2, 5))
    design = dict.fromkeys(["knockouts", "knockdowns", "overexpressions"], 0.0)
    design[rng.choice(list(design), p=[0.6, 0.3, 0.1])] = log_uniform(rng, 1, 40) / genes
    design |= {"multifactorial": 0, "series": 0, "double_knockouts": 0}
    design["regulator_share"] = log_uniform(rng, 0.02, 0.3)
    design["in_degree"] = log_uniform(rng, 0.1, 2.5)
    design["hub_spread"] = rng.uniform(0, 1.5)
    return design | {"genes": genes, "replicates": replicates, "controls": replicates}


def focused_screen(rng):
    """The perturbed genes are most of the regulators, and the measurement is clean."""
    genes, replicates = int(log_uniform(rng, 20, 1200)), int(rng.choice([1, 2, 2, 3, 3, 4]))
    share = max(round(log_uniform(rng, 1, min(genes / 2, 80))), 2 // replicates) / genes
    design = dict.fromkeys(["knockouts", "knockdowns", "overexpressions"], 0.0)
    design[rng.choice(list(design), p=[0.75, 0.17, 0.08])] = share
    return design | {
        "genes": genes,
        "replicates": replicates,
        "controls": replicates * int(rng.choice([1, 1, 2])),
        "multifactorial": 0,
        "series": 0,
        "double_knockouts": 0,
        "regulator_share": share * rng.choice([1, log_uniform(rng, 1, 2)]),
        "in_degree": min(share * log_uniform(rng, 1, 60), rng.uniform(0.6, 1.5)),
        "hub_spread": rng.uniform(0, 1),
        "knockdown_level": rng.uniform(0.05, 0.3),
        "constitutive_share": rng.uniform(0, 0.8),
        "intrinsic_noise": 0.0,
        "additive_noise": log_uniform(rng, 0.0002, 0.005),
        "relative_noise": log_uniform(rng, 0.04, 0.3),
        "noise_spread": rng.uniform(0, 0.5),
        "scale_spread": rng.uniform(0, 2),
        "log_scale": rng.random() < 0.85,
        "shared_responses": int(rng.choice([0, 0, 0, 1, 2])),
        "shared_strength": log_uniform(rng, 0.05, 0.5),
    }


def hide(rng, data, genes):
    """Leaves some or all of these genes unmeasured."""
    share = rng.choice([0.3, 1.0] if any(data.samples["perturbed"]) else [0.3])
    hidden = {gene for gene in sorted(genes) if rng.random() < share}
    kept = [index for index, gene in enumerate(data.genes) if gene not in hidden]
    if len(kept) < 5:
        return data
    measured = [data.genes[index] for index in kept]
    return Experiment.build(measured, data.values[:, kept], data.samples, scale=data.scale)


def without_network(rng, settings):
    """Pure noise, or perturbations that changed nothing but their own gene, or not even that."""
    settings |= {"in_degree": 0.0, "tail_degrees": rng.choice([1, 1.5, 2, 2.5, 3, 3, 4, 1000])}
    if rng.random() < 0.5:
        settings |= {"push": 0.0, "pushed_share": 0.0, "random_starts": False}
    if settings["multifactorial"] or settings["series"]:
        # These could not be told from a hidden regulator's work.
        settings |= {"shared_responses": 0, "batches": 1}
    settings |= {"signals": 0, "side_effects": 0.0, "constitutive_share": rng.uniform(0, 0.85)}
    data = regulyn.simulate(**settings).experiment
    if rng.random() < 0.5:
        values = data.values.copy()
        for row, genes in enumerate(data.samples["perturbed"]):
            for column in map(data.position.get, genes):
                values[row, column] = rng.choice(data.values[:, column])
        data = replace(data, values=values)
    return data


def as_recorded(rng, data, regulators, laboratory):
    """Unmeasured regulators, a list of candidates, missing values and shifted logarithms."""
    perturbs = any(data.samples["perturbed"])
    if laboratory and rng.random() < (0.45 if perturbs else 0.2):
        data = hide(rng, data, regulators)
    if regulators and rng.random() < (0.08 if not laboratory else 0.3 if perturbs else 0.65):
        idle_share = log_uniform(rng, 0.005, 0.15)
        idle = [gene for gene in data.names if rng.random() < idle_share]
        data = replace(data, regulators=tuple(sorted({*regulators, *idle})))
    elif laboratory and perturbs and rng.random() < 0.2:
        data = replace(data, regulators=tuple(sorted(set().union(*data.samples["perturbed"]))))
    if data.scale == "log" and rng.random() < 0.3:  # the readers take log(1 + x) for linear
        data = replace(data, values=data.values - data.values.min(), scale="linear")
    if laboratory and rng.random() < 0.2:
        missing = rng.random(data.values.shape) < rng.uniform(0, 0.1)
        data = replace(data, values=np.where(missing, np.nan, data.values))
    return data


def scenario(seed):
    """An experiment, its true edges, and whether genes also move for other reasons."""
    rng = np.random.default_rng([2010, seed])
    laboratory = rng.random() < 0.4
    sizes = [0.1, 0.2, 0.38, 0.28, 0.04] if laboratory else [0.36, 0.26, 0.34, 0.033, 0.007]
    ends = [(6, 20), (25, 70), (70, 130), (130, 400), (400, 1000)][rng.choice(5, p=sizes)]
    genes = int(log_uniform(rng, *ends))
    settings = {"genes": genes, "random_state": seed, "n_jobs": 1}
    settings |= network_settings(rng, genes) | experiment_design(rng, genes, laboratory)
    if laboratory and rng.random() < 0.8:
        settings["regulator_share"] = max(log_uniform(rng, 0.04, 0.4), 3 / genes)
    if laboratory and rng.random() < 0.22:
        settings |= small_study(rng)
    perturbs = settings["knockouts"] + settings["knockdowns"] + settings["overexpressions"] > 0
    settings |= laboratory_measurement(rng, perturbs) if laboratory else clean_measurement(rng)
    if rng.random() < 0.14:
        settings |= focused_screen(rng)
        laboratory = rng.random() < 0.5
    # Outliers are hardest to tell from responses where no second kind of data bears them out.
    if rng.random() < (0.06 if settings["series"] else 0.17):
        data, gold = without_network(rng, settings), pd.DataFrame(columns=["source", "target"])
        regulators = {gene for genes in data.samples["perturbed"] for gene in genes}
    else:
        simulation = regulyn.simulate(**settings)
        data, gold = simulation.experiment, simulation.gold
        regulators = set(gold["source"])
    confounded = settings.get("shared_responses", 0) > 0 or settings.get("batches", 1) > 1
    return as_recorded(rng, data, regulators, laboratory), gold, confounded
