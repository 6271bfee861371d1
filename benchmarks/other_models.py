"""Networks and data from models that the simulator does not have, so the merges never saw them.

Each function returns an experiment and its true edges.
"""

import numpy as np
import pandas as pd
from nulls import relabelled
from scipy.special import expit

import regulyn


def random_graph(rng, genes, in_degree, acyclic):
    """Signed weights with targets as rows, and the edges by name."""
    linked = rng.random((genes, genes)) < in_degree * (1 + acyclic) / genes
    linked = np.tril(linked, -1) if acyclic else linked & ~np.eye(genes, dtype=bool)
    names = np.array([f"G{number}" for number in rng.permutation(genes)])
    target, source = np.nonzero(linked)
    weights = linked * rng.choice([-1, 1], linked.shape) * rng.uniform(0.5, 1, linked.shape)
    return weights, names, pd.DataFrame({"source": names[source], "target": names[target]})


def sigmoid_odes(rng, genes=50, kinds="wildtype knockouts timeseries", noise=0.04):
    """Yip et al.'s sigmoidal model on a random graph, with series from random states."""
    weights, names, gold = random_graph(rng, genes, 1.5, acyclic=False)
    decay, bias = rng.uniform(0.1, 0.4, genes), rng.normal(0.3, 0.5, genes)

    def run(x, gain, points, steps):
        course = [x]
        for _ in range(points * steps):
            x = x + 0.1 * decay * (gain * expit(bias + 5 * (x - 0.5) @ weights.T) - x)
            course.append(x)
        return np.stack(course[::steps], axis=1)

    def read(levels):
        return pd.DataFrame(np.abs(levels + rng.normal(0, noise, levels.shape)), columns=names)

    wild_type = run(np.full((1, genes), 0.5), 1, 1, 2000)[:, -1]
    deleted = 1 - np.eye(genes)
    series = read(run(rng.random((20, genes)), 1, 20, 10).reshape(-1, genes))
    tables = {
        "wildtype": read(wild_type),
        "knockouts": read(run(wild_type * deleted, deleted, 1, 1000)[:, -1]),
        "timeseries": pd.concat([pd.Series(np.arange(420) % 21, name="Time"), series], axis=1),
    }
    return regulyn.read_experiment(**{kind: tables[kind] for kind in kinds.split()}), gold


def linear_equations(rng, genes=60, replicates=2, counts=False):
    """Log levels from linear structural equations, with every gene deleted."""
    weights, names, gold = random_graph(rng, genes, 1.5, acyclic=True)
    total = np.linalg.inv(np.eye(genes) - 0.8 * weights)
    effects = np.repeat(np.vstack([-3 * total.T, np.zeros(genes)]), replicates, axis=0)
    values = rng.normal(9, 1, genes) + effects + rng.normal(0, 0.25, effects.shape)
    if counts:
        values = rng.poisson(2**values * rng.uniform(0.5, 1.5, (len(values), 1)))
    return relabelled(values, names, np.repeat([*names, ""], replicates)), gold


def planted_screen(rng, genes=300, strains=20, replicates=3, shared=0.0):
    """Each deletion moves the same number of genes, and may slow growth."""
    names = np.array([f"G{number}" for number in range(genes)])
    targets = np.array([rng.choice(range(strains, genes), 8, False) for _ in range(strains)])
    effects = -4 * np.eye(strains + 1, genes) * (np.arange(strains + 1) < strains)[:, None]
    sizes = rng.choice([-1, 1], targets.shape) * rng.uniform(1, 3, targets.shape)
    np.put_along_axis(effects[:strains], targets, sizes, axis=1)
    effects[:strains] += shared * np.outer(rng.exponential(1, strains), rng.normal(size=genes))
    effects = np.repeat(effects, replicates, axis=0)
    noise = 0.2 * np.exp(rng.normal(0, 0.3, genes)) * rng.normal(size=effects.shape)
    perturbed = np.repeat([*names[:strains], ""], replicates)
    gold = pd.DataFrame({"source": names[:strains].repeat(8), "target": names[targets.ravel()]})
    return relabelled(rng.normal(8, 2, genes) + effects + noise, names, perturbed), gold


OTHER_MODELS = {
    "sigmoid ODEs, knockouts and series": sigmoid_odes,
    "the same, 10 genes": lambda rng: sigmoid_odes(rng, 10),
    "the same, knockouts alone": lambda rng: sigmoid_odes(rng, kinds="wildtype knockouts"),
    "the same, series alone": lambda rng: sigmoid_odes(rng, kinds="timeseries"),
    "linear equations, log values": linear_equations,
    "the same, unreplicated counts": lambda rng: linear_equations(rng, replicates=1, counts=True),
    "planted effects, 20 strains": planted_screen,
    "the same, 4 strains and 1,000 genes": lambda rng: planted_screen(rng, 1000, 4),
    "the same, 60 slow-growing strains": lambda rng: planted_screen(rng, 300, 60, 1, shared=0.4),
}
