"""The steady states in which one gene was perturbed, as the deletion methods see them."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import INTERVENTIONS, Experiment, Floats, Ints, Mask

CELLS_PER_BLOCK = 250_000


@dataclass(frozen=True)
class Strains:
    """The strains of one kind of intervention.

    Attributes:
        genes: Each strain's perturbed gene, as an index in `Experiment.names`; ascending.
        rows: The strains' samples, replicates adjacent.
        starts: Where each strain begins in `rows`.
        direction: 1 if the intervention raises its gene, -1 if it lowers it.
    """

    genes: Ints
    rows: Ints
    starts: Ints
    direction: int

    def levels(self, values: Floats, targets: range) -> tuple[Floats, Ints]:
        """Means over replicates and their counts, each of shape (targets, strains).

        A gene's level in its own strain tells nothing about its regulators, so it is missing.
        """
        samples = values[self.rows, targets.start : targets.stop].T
        counts = np.isfinite(samples).astype(np.int32)
        sums = np.where(counts, samples, 0.0)
        if len(self.rows) > len(self.genes):
            counts, sums = (np.add.reduceat(part, self.starts, axis=1) for part in (counts, sums))
        counts[np.asarray(targets)[:, None] == self.genes] = 0
        return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0), counts

    def spread(self, per_strain: Floats, sources: Ints) -> Floats:
        """Turns (targets, strains) into (targets, sources); NaN where a source has no strain."""
        result = np.full((len(per_strain), len(sources)), np.nan)
        _, here, there = np.intersect1d(self.genes, sources, True, return_indices=True)
        result[:, there] = per_strain[:, here]
        return result


def find_strains(experiment: Experiment, notes: list[str]) -> dict[str, Strains]:
    """The strains by kind of intervention, clearest kind first. An unstated kind is a knockout."""
    design = experiment.samples
    n_perturbed = design["perturbed"].map(len)
    steady = design["series"] == ""
    if several := int((steady & (n_perturbed > 1)).sum()):
        notes.append(f"Samples that perturb several genes at once were not used: {several}.")
    single = design[steady & (n_perturbed == 1)]
    kinds = single["perturbation"].replace("", "knockout")
    strains = {}
    for kind in INTERVENTIONS:
        perturbed = single["perturbed"][kinds == kind]
        if len(perturbed):
            positions = np.array([experiment.position[gene] for (gene,) in perturbed])
            order = np.argsort(positions, kind="stable")
            genes, starts = np.unique(positions[order], return_index=True)
            direction = 1 if kind == "overexpression" else -1
            strains[kind] = Strains(genes, perturbed.index.to_numpy()[order], starts, direction)
    return strains


def control_rows(experiment: Experiment) -> Ints:
    """The steady states of the wild type."""
    design = experiment.samples
    return np.flatnonzero((design["series"] == "") & (design["perturbation"] == "control"))


def informative(experiment: Experiment) -> Mask:
    """For each of `experiment.names`, False if it was measured and never changes."""
    unmeasured = np.ones(len(experiment.names) - len(experiment.genes), dtype=bool)
    never_seen = np.isnan(experiment.values).all(axis=0)
    return np.concatenate([varies(experiment.values) | never_seen, unmeasured])


def varies(values: Floats) -> Mask:
    """For each column, whether it holds two different numbers."""
    highest = np.fmax.reduce(values, axis=0, initial=-np.inf)
    return np.asarray(highest > np.fmin.reduce(values, axis=0, initial=np.inf))


def mean_and_sd(levels: Floats) -> tuple[Floats, Floats]:
    """Mean and sample s.d. of each row, as columns, without NaNs; 0 where there are too few."""
    known = np.isfinite(levels)
    counts = known.sum(axis=1, keepdims=True)
    mean = np.sum(levels, axis=1, where=known, keepdims=True) / np.maximum(counts, 1)
    squares = np.sum((levels - mean) ** 2, axis=1, where=known, keepdims=True)
    return mean, np.sqrt(squares / np.maximum(counts - 1, 1)) * varies(levels.T)[:, None]


def standardize(deviations: Floats, sd: Floats | float) -> Floats:
    """deviations / sd; without a spread there is no evidence, so 0."""
    return np.asarray(deviations / np.where(sd > 0, sd, np.inf))
