"""Checks that an experiment did what its sample sheet says."""

import warnings

import numpy as np
import pandas as pd

from regulyn.data import Experiment, Floats
from regulyn.io.samples import DESIGN

_MAD_TO_SD = 1.4826


def own_effects(experiment: Experiment) -> pd.DataFrame:
    """What each perturbation did to its own gene, where that gene was measured.

    Columns: `sample`, `gene`, `perturbation`, `level`; `reference`, the gene's median in the other
    samples of the same batch and condition; and `as_expected`, whether it moved the right way by
    more than twice the robust standard deviation of those samples.
    """
    design = experiment.samples
    kinds, names = design["perturbation"].to_numpy(), design["sample"].to_numpy()
    groups = design.groupby(["batch", "condition"]).ngroup().to_numpy()
    rows_of: dict[str, list[int]] = {}
    for row, genes in enumerate(design["perturbed"]):
        for gene in genes:
            rows_of.setdefault(gene, []).append(row)
    found = []
    for gene in sorted(rows_of.keys() & set(experiment.genes)):
        levels = experiment.values[:, experiment.position[gene]].copy()
        others = ~np.isnan(levels)
        rows = [row for row in rows_of[gene] if others[row]]
        others[rows] = False
        for group in np.unique(groups[rows]) if others.any() else []:
            peers = others & (groups == group)
            usual = levels[peers if peers.any() else others]
            reference = np.median(usual)
            noise = _MAD_TO_SD * np.median(np.abs(usual - reference))
            for row in (row for row in rows if groups[row] == group):
                fall = (reference - levels[row]) * (-1 if kinds[row] == "overexpression" else 1)
                found.append(
                    (names[row], gene, kinds[row], levels[row], reference, fall > 2 * noise)
                )
    columns = ["sample", "gene", "perturbation", "level", "reference", "as_expected"]
    return pd.DataFrame(found, columns=columns).astype({"as_expected": bool})


def replicate_agreement(experiment: Experiment) -> pd.DataFrame:
    """How well each sample agrees with the mean of its replicates.

    Columns: `sample`; `replicates`, their number; `distance`, the root mean square difference over
    genes; and `outlier`, whether that is over three times the usual one.
    """
    design = experiment.samples
    described = design[(design["perturbation"] != "") | (design["series"] != "")]
    found: list[tuple[str, int, float]] = []
    for _, group in described.groupby(DESIGN, dropna=False, sort=False):
        if len(group) > 1:
            distances = _distances(experiment.values[group.index])
            found += zip(group["sample"], [len(group)] * len(group), distances, strict=True)
    table = pd.DataFrame(found, columns=["sample", "replicates", "distance"])
    return table.assign(outlier=table["distance"] > 3 * table["distance"].median())


def _distances(values: Floats) -> Floats:
    """Each row's distance from the mean, scaled to estimate the noise whatever the rows' number."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Genes without data.
        squares = np.nanmean((values - np.nanmean(values, axis=0)) ** 2, axis=1)
    distances: Floats = np.sqrt(squares * len(values) / (len(values) - 1))
    return distances
