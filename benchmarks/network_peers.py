"""Other people's network methods, run on an Experiment and returning a ranked edge table."""

import numpy as np
import pandas as pd
import portia
from sklearn.ensemble import RandomForestRegressor

TREES = 100


def ranked(scores, sources, targets):
    """`scores` has sources as rows."""
    edges = pd.DataFrame(scores, pd.Index(sources, name="source"), pd.Index(targets, name="target"))
    edges = edges.stack().rename("weight").reset_index().query("source != target")
    return edges.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def portia_input(data):
    dataset = portia.GeneExpressionDataset()
    for row, (how, genes) in enumerate(data.samples[["perturbation", "perturbed"]].to_numpy()):
        deleted = {"knockout": [data.position[gene] for gene in genes]} if how == "knockout" else {}
        dataset.add(portia.Experiment(row, data.values[row], **deleted))
    return dataset


def portia_scores(dataset):
    return portia.run(dataset, method="fast", verbose=False)


def run_portia(data):
    return ranked(portia_scores(portia_input(data)), data.genes, data.genes)


def run_forest(data, targets=None):
    """GENIE3's recipe (Huynh-Thu et al. 2010): the importances in one forest per target."""
    targets = range(len(data.genes)) if targets is None else targets
    sources = data.candidates
    scores = np.zeros((len(sources), len(targets)))
    for column, target in enumerate(targets):
        others = sources != target
        forest = RandomForestRegressor(TREES, max_features="sqrt", random_state=0)
        forest.fit(data.values[:, sources[others]], data.values[:, target])
        scores[others, column] = forest.feature_importances_
    return ranked(scores, np.take(data.genes, sources), np.take(data.genes, targets))
