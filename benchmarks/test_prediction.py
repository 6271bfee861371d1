"""How well `regulyn.predict` does: against the paper's tables, and on hidden genes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hidden_genes import CHALLENGE, GOLD, bacillus, gasch, strain, values_in, yeast_sources

import regulyn
from regulyn.plots.style import new_figure

STRAINS = ("wt", "gcn4", "leu3")
NONE = (np.nan,) * 4

# Gustafsson and Hornquist (2010), PLoS ONE 5(2) e9134: the cross-validated correlation for each
# strain and overall, then that with the gold standard.
PAPER = {
    (1, "L1, values"): (0.616, 0.632, 0.686, 0.670, np.nan),
    (1, "L2, values"): (0.587, 0.747, 0.699, 0.712, 0.535),
    (1, "L1, both"): (0.647, 0.604, 0.662, 0.663, 0.609),
    (1, "L2, both"): (0.587, 0.747, 0.699, 0.712, np.nan),
    (1, "L1, rates"): (0.244, 0.260, 0.434, 0.360, np.nan),
    (1, "L2, rates"): (0.448, 0.542, 0.611, 0.570, np.nan),
    (2, "RLAD"): (0.486, 0.799, 0.684, 0.681, 0.320),
    (2, "Elastic net"): (0.687, 0.828, 0.764, 0.794, 0.620),
    (3, "With external sets"): (0.793, 0.881, 0.789, 0.856, 0.623),
    (3, "With priors too"): (0.793, 0.880, 0.791, 0.857, 0.624),
}
PAPER_NET = {"Median l1_ratio": 0.75, "Median in-degree": 23.5, "Largest in-degree": 488}
RUNNER_UP = 0.558


@pytest.fixture(scope="module")
def run(public_data):
    """run(method, *kinds of source, **options) predicts the challenge."""
    sources = yeast_sources(public_data)

    @cache
    def predict(method, *kinds, **options):
        given = {kind: sources[kind] for kind in (*kinds, "gene_names") if kinds}
        return regulyn.predict(public_data / CHALLENGE, method=method, **given, **options)

    return predict


def by_strain(held_out, measured):
    """The mean over each strain's samples, then one correlation over the pooled lists of ranks."""
    truth = measured.loc[held_out.index, held_out.columns]
    truth = truth.loc[:, truth.std() > 0]
    ours, theirs = held_out[truth.columns].rank(), truth.rank()
    each = ours.corrwith(theirs)
    means = [each[each.index.str.startswith(name)].mean() for name in STRAINS]
    return [*means, ours.stack().corr(theirs.stack())]


def beside(ours, published):
    return f"{ours:.3f}" if np.isnan(published) else f"{ours:.3f} ({published:.3f})"


def test_paper(public_data, run, results, publish):
    models = [
        *(
            run(f"least_{norm}", inputs=inputs)
            for inputs in ("values", "both", "rates")
            for norm in ("l1", "l2")
        ),
        run("rlad"),
        run("gustafsson"),
        run("gustafsson", "external"),
        run("gustafsson", "external", "prior"),
    ]
    models = dict(zip(PAPER, models, strict=True)) | {
        ("", "knn"): run("knn"),
        ("", "adaptive"): run("adaptive"),
        ("", "adaptive, with external sets"): run("adaptive", "external"),
        ("", "adaptive, with priors too"): run("adaptive", "external", "prior"),
    }
    published = PAPER | {("", "knn"): (*NONE, RUNNER_UP)}
    measured, rows, scores = values_in(public_data / CHALLENGE), {}, {}
    for key, model in models.items():
        scores[key[1]] = score = regulyn.score(model, public_data / GOLD)
        tuned = by_strain(model.held_out if model.as_tuned is None else model.as_tuned, measured)
        pairs = zip([*tuned, score.spearman], published.get(key, (*NONE, np.nan)), strict=True)
        nested = by_strain(model.held_out, measured)[-1]
        rows[key] = [*(beside(*pair) for pair in pairs), nested, score.score]
    columns = [*STRAINS, "Overall", "Gold standard", "Overall, nested", "DREAM score"]
    table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows), columns)

    net = run("gustafsson")
    degrees = net.errors["n_predictors"]
    figures = net.settings["l1_ratio"].median(), degrees.median(), degrees.max()
    shape = "; ".join(
        f"{name.lower()} {ours:g} ({theirs:g})"
        for (name, theirs), ours in zip(PAPER_NET.items(), figures, strict=True)
    )
    earned = "".join(
        f"\n- {method}: "
        + ", ".join(
            f"{name} {weight:g}"
            for name, weight in run(method, "external", "prior").source_weights.items()
        )
        for method in ("gustafsson", "adaptive")
    )
    draw_figures(scores, results / "prediction-paper.png")
    note = (
        "Spearman correlations on the DREAM3 expression challenge, with the published figure in "
        "brackets. The columns up to Overall are cross-validated as in Tables 1 to 3 of Gustafsson "
        "and Hornquist (2010): where a penalty is chosen per target, they are the very figures "
        "that were optimised. The nested figure is not. The external sets (Gasch, Spellman) and "
        "the priors (Yeastract's documented binding, motifs) stand in for the paper's.\n\n"
        f"The elastic net of Table 2: {shape}.\n\nThe weights that the sources earned:\n{earned}"
        "\n\n![The paper's Figures 1 and 2](prediction-paper.png)"
    )
    publish("prediction-paper", table.rename_axis(["Table", "Model"]), note)
    assert scores["With priors too"].spearman >= 0.60
    assert scores["adaptive"].spearman >= 0.68
    assert scores["adaptive, with priors too"].spearman >= 0.70


def draw_figures(scores, path):
    """The correlation with the gold standard for each time point, and for each gene."""
    shown = {"adaptive": "adaptive, with priors too", "gustafsson": "With priors too", "knn": "knn"}
    figure, (times, genes) = new_figure(10, 3.6, columns=2)
    order = pd.Series(scores[shown["gustafsson"]].by_gene).sort_values(ascending=False).index
    for label, name in shown.items():
        by_sample = pd.Series(scores[name].by_sample)
        minutes = by_sample.index.str.extract(r"(\d+)\D*$")[0].astype(int)
        times.plot(minutes, by_sample.to_numpy(), "o-", label=label)
        genes.plot(range(1, len(order) + 1), pd.Series(scores[name].by_gene)[order].to_numpy(), ".")
    times.set(xlabel="Minutes", ylabel="Spearman correlation", ylim=(0, 1))
    times.legend()
    genes.set(xlabel="Genes, in the order of gustafsson's result")
    figure.savefig(path, dpi=100)


def hidden_tasks(folder):
    for name in STRAINS:
        yield ("DREAM3", name), [strain(folder, name, seed) for seed in range(10)]
    for name in "heat", "peroxide", "osmotic", "starvation", "stationary":
        yield ("Gasch", name), [gasch(folder, name, seed) for seed in range(2)]
    for prefix in "GM-", "MG-", "S0_", "T-":
        yield ("B. subtilis", prefix), [bacillus(folder, prefix, 0)]


def test_hidden_genes(public_data, publish):
    rows = {}
    for key, tasks in hidden_tasks(public_data):
        rows[key] = row = {"Draws": len(tasks)}
        for method in "knn", "gustafsson", "adaptive":
            predictions = [task.predict(method=method) for task in tasks]
            pairs = list(zip(tasks, predictions, strict=True))
            row[method] = np.mean([task.spearman(prediction) for task, prediction in pairs])
        row["Below knn's 1 - Spearman, %"] = 100 * (1 - (1 - row["adaptive"]) / (1 - row["knn"]))
        row["Real over expected error"] = np.median(
            [task.rmse(prediction) / prediction.errors["rmse"] for task, prediction in pairs]
        )
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Data", "Series"])
    note = (
        "Each draw hides 50 of the 500 most variable genes in one series, with its replicates. "
        "Figures are the mean Spearman correlation across those genes, without external data. The "
        "last two columns are about `adaptive`; the last is the median over targets of the root "
        "mean squared error in the hidden series over the `rmse` that was reported."
    )
    publish("prediction-hidden", table, note)
    means = table.groupby("Data").mean()
    assert (means["adaptive"] > means["gustafsson"]).all()
    assert (table.loc["DREAM3", "Below knn's 1 - Spearman, %"][["gcn4", "leu3"]] >= 30).all()
