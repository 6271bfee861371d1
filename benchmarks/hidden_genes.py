"""Prediction tasks made by hiding variable genes in one series of a public data set."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import regulyn
from regulyn.io import read_matrix, read_samples

CHALLENGE = "dream3_expression/DREAM3_GeneExpressionChallenge_ExpressionData_UPDATED.txt"
GOLD = "dream3_expression/DREAM3GoldStandard_ExpressionChallenge.txt"
HIDDEN, VARIABLE = 50, 500

GASCH_SERIES = {
    "heat": r"heat.shock|^X37C|^X29C|^X33C",
    "peroxide": "^constant",
    "menadione": "Menadione",
    "DTT": "dtt",
    "diamide": "diamide",
    "osmotic": r"^X1M|^Hypo|state.1M",
    "starvation": "^aa|^Nitrogen",
    "stationary": "^YPD|^diauxic",
    "mutants": "^DBY|overexpression",
    "carbon": r"car\.\d",
    "steady": r"ct\.\d",
}


@dataclass(frozen=True)
class Task:
    """`truth` holds the cells that are blank in `matrix`."""

    matrix: pd.DataFrame
    truth: pd.DataFrame
    sheet: pd.DataFrame | None

    def predict(self, **options):
        wanted = {"targets": self.truth.index, "predict_samples": self.truth.columns}
        return regulyn.predict(self.matrix, samples=self.sheet, **wanted, **options)

    def spearman(self, prediction):
        """The mean over samples of the correlation across genes."""
        truth = self.truth.loc[:, self.truth.std() > 0]
        return truth.rank().corrwith(prediction.values.rank()).mean()

    def rmse(self, prediction):
        return np.sqrt(((prediction.values - self.truth) ** 2).mean(axis=1))


def yeast_sources(folder):
    """The compendia, documented and putative binding, and the tables that link their names."""
    return {
        "external": [folder / "compendia" / f"{n}.tsv.gz" for n in ("gasch2000", "spellman1998")],
        "prior": [
            folder / "priors/onlyDNABinding_RegulationMatrix_Documented_2020511.csv.gz",
            folder / "priors/yeast-motif-prior.tsv.gz",
        ],
        "gene_names": sorted((folder / "gene_names").iterdir()),
    }


def hide(matrix, samples, seed, sheet=None):
    """Hides a random draw from the most variable genes that have no missing value."""
    variable = matrix.dropna().var(axis=1).nlargest(VARIABLE).index
    genes = np.random.default_rng(seed).choice(variable, HIDDEN, replace=False)
    blanked = matrix.copy()
    blanked.loc[genes, samples] = np.nan
    return Task(blanked, matrix.loc[genes, samples], sheet)


@cache
def values_in(path):
    return read_matrix(path).values


def strain(folder, name, seed):
    """The challenge's own 50 targets are left out, so its gold standard plays no part."""
    matrix = values_in(folder / CHALLENGE).iloc[:, 1:].dropna()
    return hide(matrix, matrix.columns[matrix.columns.str.startswith(name)], seed)


def gasch(folder, name, seed):
    matrix = values_in(folder / "compendia/gasch2000.tsv.gz")
    sheet = pd.DataFrame({"sample": matrix.columns, "condition": ""})
    for condition, pattern in GASCH_SERIES.items():
        sheet.loc[sheet["sample"].str.contains(pattern, case=False), "condition"] = condition
    return hide(matrix, sheet["sample"][sheet["condition"] == name], seed, sheet)


def bacillus(folder, prefix, seed):
    """Hides all replicates of an experiment, whose series' names start with `prefix`."""
    matrix, sheet = (
        values_in(folder / "bsubtilis/expression.tsv.gz"),
        folder / "bsubtilis/meta_data.tsv",
    )
    design = read_samples(sheet)
    samples = design["sample"][design["series"].str.startswith(prefix)]
    return hide(matrix, samples[samples.isin(matrix.columns)], seed, sheet)
