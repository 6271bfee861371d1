"""Experiments that hold no network, made without the simulator that the merges learned from."""

import numpy as np
import pandas as pd

import regulyn


def dream_layout(rng, genes, degrees, kinds):
    """Noise around each gene's level, in DREAM's tables. A deletion empties its own gene."""
    names, level = [f"G{number}" for number in range(genes)], rng.uniform(0.2, 1, genes)

    def table(rows, own=1.0):
        means = level * (1 - (1 - own) * np.eye(rows, genes))
        return pd.DataFrame(
            np.maximum(means + 0.05 * rng.standard_t(degrees, (rows, genes)), 0), columns=names
        )

    tables = {
        "wildtype": table(1),
        "knockouts": table(genes, 0.0),
        "knockdowns": table(genes, 0.5),
        "multifactorial": table(genes),
        "timeseries": pd.concat([pd.Series(np.arange(210) % 21, name="Time"), table(210)], axis=1),
    }
    return regulyn.read_experiment(**{kind: tables[kind] for kind in kinds.split()})


def screen(rng, genes, strains, replicates, degrees, batches=1, recorded=True, measured=True):
    """Log values of controls relabelled as deletions, with uneven noise and batch effects."""
    names = [f"G{number}" for number in range(genes)]
    deleted = names[:strains] if measured else [f"TF{number}" for number in range(strains)]
    perturbed = np.repeat([*deleted, *[""] * batches], replicates)
    batch = np.repeat(np.arange(strains + batches) % batches, replicates)
    shifts = rng.normal(0, 0.7, (batches, genes)) * (rng.random((batches, genes)) < 0.5)
    spread = 0.15 * np.exp(rng.normal(0, 0.4, genes)) * np.exp(rng.normal(0, 0.2, (len(batch), 1)))
    values = (
        rng.normal(8, 2, genes) + shifts[batch] + spread * rng.standard_t(degrees, spread.shape)
    )
    return relabelled(values, names, perturbed, batch if recorded else 0)


def relabelled(values, genes, perturbed, batch=0):
    sheet = pd.DataFrame({"perturbed": perturbed, "batch": batch}).rename("S{}".format)
    sheet["perturbation"] = np.where(sheet["perturbed"] == "", "control", "knockout")
    matrix = pd.DataFrame(values.T, genes, sheet.index)
    return regulyn.read_experiment(expression=matrix, samples=sheet.reset_index(names="sample"))


ALL = "wildtype knockouts knockdowns timeseries"
NULLS = {
    "normal noise, all kinds of data": lambda rng: dream_layout(rng, 100, 1000, ALL),
    "t(3) noise, all kinds of data": lambda rng: dream_layout(rng, 100, 3, ALL),
    "t(3) noise, knockouts": lambda rng: dream_layout(rng, 100, 3, "wildtype knockouts"),
    "t(2) noise, knockouts of 20 genes": lambda rng: dream_layout(rng, 20, 2, "wildtype knockouts"),
    "Cauchy noise, knockouts": lambda rng: dream_layout(rng, 60, 1, "wildtype knockouts"),
    "t(3) noise, series": lambda rng: dream_layout(rng, 60, 3, "timeseries"),
    "t(2) noise, multifactorial": lambda rng: dream_layout(rng, 100, 2, "multifactorial"),
    "3 relabelled strains in triplicate": lambda rng: screen(rng, 1000, 3, 3, 4),
    "40 relabelled strains, t(3) noise": lambda rng: screen(rng, 300, 40, 1, 3),
    "the same, deleted genes unmeasured": lambda rng: screen(rng, 300, 40, 1, 3, measured=False),
    "4 recorded batches": lambda rng: screen(rng, 300, 24, 2, 5, batches=4),
    "4 unrecorded batches": lambda rng: screen(rng, 300, 24, 2, 5, batches=4, recorded=False),
    "12 unrecorded batches": lambda rng: screen(rng, 300, 96, 1, 5, batches=12, recorded=False),
}
