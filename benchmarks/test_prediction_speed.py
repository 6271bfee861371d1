"""The time and memory of `regulyn predict`: against glmnet's core, on two cores, and by size."""

from functools import partial

import enet_peers as peers
import numpy as np
import pandas as pd
from hidden_genes import CHALLENGE, yeast_sources
from scaling import compare_cores, measure, plot_growth
from threadpoolctl import threadpool_limits

import regulyn
from regulyn.expression.gustafsson import ElasticNets
from regulyn.io import write_table

SAMPLED = 100


def challenge_command(folder, method):
    flags = [
        f"--{kind.replace('_', '-')}={file}"
        for kind, files in yeast_sources(folder).items()
        for file in files
    ]
    return ["predict", folder / CHALLENGE, f"--method={method}", *flags]


def sample_of_fits(predict, monkeypatch):
    """The number of paths that a run fits, and a uniform sample of them (a reservoir)."""
    rng, cases, count, fit = np.random.default_rng(0), {}, 0, ElasticNets._paths

    def watched(model, x, y, weights, factors, l1_ratios, tick):
        nonlocal count
        for (target, _), ratio in np.ndenumerate(l1_ratios):
            count += 1
            if (place := count - 1 if count <= SAMPLED else rng.integers(count)) < SAMPLED:
                cases[place] = x, y[:, target], weights, factors[target], ratio, model
        return fit(model, x, y, weights, factors, l1_ratios, tick)

    with monkeypatch.context() as patch:
        patch.setattr(ElasticNets, "_paths", watched)
        predict()
    return count, cases.values()


def glmstar_seconds(x, y, weights, factors, l1_ratio, model):
    used = np.isfinite(factors)
    case = peers.Case(np.asfortranarray(x[:, used]), y, weights, factors[used], l1_ratio)
    case = case.with_grid(model.smallest_alpha)
    best = peers.least_objective(case)
    return peers.at_loosest_tolerance(peers.glmstar_path, case, best, budget=0)["Seconds"]


def test_against_glmstar(public_data, tmp_path, monkeypatch, publish):
    rows = {}
    predict = partial(regulyn.predict, public_data / CHALLENGE, n_jobs=1)
    with threadpool_limits(1):
        for method in "gustafsson", "adaptive":
            call = partial(predict, method=method, **yeast_sources(public_data))
            command = [
                *challenge_command(public_data, method),
                "--jobs=1",
                "-o",
                tmp_path / "p.tsv",
            ]
            rows[method] = {"Python, CPU seconds": peers.timed(call)[0], **measure(*command)}
            if method == "gustafsson":
                count, cases = sample_of_fits(call, monkeypatch)
                times = [glmstar_seconds(*case) for case in cases]
    total, error = count * np.mean(times), count * np.std(times) / np.sqrt(SAMPLED)
    table = pd.DataFrame(rows).T.rename_axis("Method").rename(columns={"Seconds": "Command, s"})
    table["Speed-up"] = total / table["Python, CPU seconds"]
    note = (
        "The DREAM3 challenge with two external sets and two priors, on one core, with the reading "
        f"of files and the nested error estimate. `gustafsson` fits {count:,} paths. The speed-up "
        f"is over glmstar's time for those paths alone: {total:,.0f} s (standard error {error:.0f}"
        f"), extrapolated from {SAMPLED} drawn at random, each at the loosest tolerance that keeps "
        f"the objective's relative excess within {peers.ACCURACY:g}."
    )
    publish("prediction-speed", table, note)
    assert table["Speed-up"]["adaptive"] > table["Speed-up"]["gustafsson"] >= 12
    assert (table["Peak MB"] < 2000).all()


def test_second_core(public_data, tmp_path, publish):
    table = compare_cores(challenge_command(public_data, "gustafsson"), tmp_path)
    note = (
        "`regulyn predict --method gustafsson` on the DREAM3 challenge with all sources, start-up "
        "and files included. All runs write the same bytes. Under Dask, the memory is the client's."
    )
    publish("prediction-cores", table, note)


def test_number_of_genes(tmp_path, results, publish):
    rows = {}
    for genes in 600, 1900, 6000, 20000:
        data = regulyn.simulate(genes, knockouts=0.0, knockdowns=0.0, series=10).experiment
        headings = [f"s{k} t={t}" for k, rows in enumerate(data.series) for t in range(len(rows))]
        matrix = pd.DataFrame(data.values[np.concatenate(data.series)].T, data.genes, headings)
        matrix = matrix.astype(dict.fromkeys(headings[-len(data.series[-1]) :], object))
        matrix.iloc[::10, -len(data.series[-1]) :] = "PREDICT"
        write_table(matrix.rename_axis("gene"), tmp_path / "matrix.tsv", index=True)
        run = measure("predict", tmp_path / "matrix.tsv", "--jobs=1", "-o", tmp_path / "p.tsv")
        rows[genes] = {"Pairs": genes // 10 * (genes - genes // 10), **run}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Genes")
    growth = plot_growth(table, results / "prediction-scaling.png", "predict")
    note = (
        "`regulyn predict` on one core, start-up and files included. A tenth of the genes are "
        "hidden in one of ten simulated time series; a pair is a target and a predictor.\n\n"
        "![Seconds by pairs](prediction-scaling.png)"
    )
    publish("prediction-scaling", table, note)
    assert growth <= 1
