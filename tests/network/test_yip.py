from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit

import regulyn
from regulyn import Experiment, InputError
from regulyn.network.strains import control_rows, find_strains
from regulyn.network.yip.batches import Batches
from regulyn.network.yip.dynamics import Trials
from regulyn.network.yip.noise import fit_noise

GENES = [f"G{index:02}" for index in range(14)]
both_methods = pytest.mark.parametrize("method", ["yip", "zscore"])


def deletions(effects, kind="knockout", genes=GENES, replicates=1, seed=0):
    """Levels of 1 with noise of 0.02, plus effects[strain, gene index]."""
    strains = [None, *genes] * replicates
    values = np.random.default_rng(seed).normal(1, 0.02, (len(strains), len(GENES)))
    for row, strain in enumerate(strains):
        for (source, target), effect in effects.items():
            values[row, target] += effect * (source == strain)
        if strain in GENES:
            values[row, GENES.index(strain)] = 0
    design = {
        "perturbed": [(strain,) if strain else () for strain in strains],
        "perturbation": [kind if strain else "control" for strain in strains],
    }
    return values, pd.DataFrame(design)


def courses(n_series=8):
    """G00 activates G01 and, more weakly, G02 represses it. All others wander on their own."""
    rng, times = np.random.default_rng(1), np.arange(15.0)
    shape = (n_series, 1, len(GENES))
    x = 1 + 0.8 * np.sin(rng.uniform(0.2, 0.8, shape) * times[:, None] + rng.uniform(0, 6, shape))
    rate = expit(3 * x[..., 0] - x[..., 2] - 2)
    for t in range(1, len(times)):
        x[:, t, 1] = 0.6 * x[:, t - 1, 1] + 0.4 * (rate[:, t - 1] + rate[:, t])
    design = {"series": np.repeat(range(n_series), 15).astype(str), "time": [*times] * n_series}
    values = x.reshape(-1, len(GENES)) + rng.normal(0, 0.02, (15 * n_series, len(GENES)))
    return values, pd.DataFrame(design).assign(perturbed=[()] * len(values), perturbation="")


def experiment(*parts, **settings):
    values, designs = zip(*parts, strict=True)
    samples = pd.concat(designs, ignore_index=True).assign(sample=lambda s: s.index.astype(str))
    if "series" in samples:
        samples["series"] = samples["series"].fillna("")
    return Experiment.build(GENES, np.vstack(values), samples, **settings)


def edges(data, method="yip", **options):
    table = regulyn.infer(data, method, **options).edges
    assert table["weight"].is_monotonic_decreasing
    assert np.isfinite(table.iloc[:, 2:].to_numpy(float)).all()
    return table.set_index(["source", "target"])


@both_methods
@pytest.mark.parametrize(
    ("kind", "sign"), [("knockout", 1), ("knockdown", 1), ("overexpression", -1)]
)
def test_strong_responses_lead_with_their_signs(method, kind, sign):
    effects = {("G03", 4): -0.5, ("G05", 6): 0.5, ("unmeasured", 7): -0.5}
    table = edges(experiment(deletions(effects, kind, [*GENES[2:], "unmeasured"])), method)
    assert table["sign"].iloc[:3].to_dict() == {
        ("G03", "G04"): sign,
        ("G05", "G06"): -sign,
        ("unmeasured", "G07"): sign,
    }


def test_zscore_is_the_textbook_figure():
    values, design = deletions({("G03", 4): -0.1})
    column = pd.Series(values[:, 4], ["wt", *GENES]).drop("G04")
    weight = edges(experiment((values, design)), "zscore")["weight"]["G03", "G04"]
    assert weight == pytest.approx(abs(column["G03"] - column.mean()) / column.std())


def test_the_noise_model_sees_through_responses_and_replicates():
    data = experiment(deletions({(GENES[i], i + 1): 0.5 for i in range(10)}, replicates=4))
    strains = find_strains(data, [])["knockout"]
    model = fit_noise(data.values, control_rows(data), strains)
    assert model.reference == pytest.approx(np.ones((14, 1)), abs=0.015)
    assert model.sigma == pytest.approx(np.full((14, 1), 0.02), rel=0.25)


def test_genes_on_unlike_scales_get_their_own_noise():
    values, design = deletions({("G03", 0): -0.5})
    table = edges(experiment((values * np.geomspace(1, 1e5, 14), design)))
    assert table.index[0] == ("G03", "G00")


@pytest.mark.parametrize("mode", ["step", "trajectory"])
def test_a_guided_model_finds_what_the_stronger_regulator_hides(isa, mode):
    table = edges(experiment(courses()), mode=mode)[["batch", "sign"]]
    assert table.loc["G00", "G01"].tolist() == [2, 1]
    assert table.loc["G02", "G01"].tolist() == [3, -1]


def test_paired_sets_find_both_at_once():
    table = edges(experiment(courses(4), regulators=GENES[:8]), regulator_sets="paired")
    assert set(table.xs("G01", level="target").index[:2]) == {"G00", "G02"}


def test_each_rule_of_the_batches():
    class Scripted:
        """Errors of the linear and the sigmoid model, by the number of guides."""

        testable, n_points = np.ones(30, dtype=bool), 100

        def trials(self, guides, open_sources, size):
            sse = np.tile(np.linspace(10, 10.1, 30), (2, 1))
            if len(guides) == 0:
                sse[:, :2], sse[0, 3] = 1, 9
            else:
                sse[{2: np.s_[:, 2], 4: np.s_[1, 4]}[len(guides)]] = 1
            sets = np.flatnonzero(open_sources)
            return Trials(sets[:, None], sse[:, sets], np.ones((2, len(sets), 1)))

    main, second = np.zeros((2, 30))
    main[[0, 5, 6, 7]], second[[5, 6, 7]] = [2.6, 2.5, 2.5, 2.5], [2, -2, 1.9]
    verdict = Batches(main, 2)
    verdict.add_dynamics(Scripted(), 1, 12)
    verdict.add_support(second)
    assert verdict.batch.tolist() == [1, 2, 3, 4, 5, 6, *[7] * 24]


def test_replicates_gaps_and_log_ratios():
    values, design = courses()
    holes = np.random.default_rng(2).random((2, *values.shape)) < 0.3
    replicates = [(np.where(hole, np.nan, values - 1), design) for hole in holes]
    table = edges(experiment(*replicates, scale="log", regulators=GENES[:10]))
    assert len(table) == 10 * 13
    assert table.loc["G00", "G01"][["batch", "sign"]].tolist() == [2, 1]


def test_a_series_tells_nothing_about_the_gene_that_it_perturbs():
    values, design = courses()
    design["perturbed"] = [("G01",) if series == "0" else () for series in design["series"]]
    values[:15, 1] = 50 * values[:15, 5]
    assert edges(experiment((values, design))).xs("G01", level="target").index[0] == "G00"


@both_methods
def test_a_constant_gene_ranks_last_with_weight_zero(method):
    data = experiment(deletions({("G03", 4): -0.5}, genes=GENES[:8]), courses(2))
    data.values[:, 3] = 0.1
    table = edges(data, method)
    assert all("G03" in pair for pair in table.index[-26:])
    assert (table["weight"].iloc[-26:] == 0).all()


def test_units_and_threads_do_not_matter():
    data = experiment(deletions({("G03", 4): -0.5}), deletions({}, "knockdown", seed=1), courses(3))
    expected = edges(data, n_jobs=1)
    samples = data.samples.assign(time=data.samples["time"] * 64)
    scaled = replace(data, values=data.values * 2.0**20, samples=samples)
    assert_frame_equal(edges(scaled, n_jobs=3), expected)


@both_methods
def test_data_without_a_design_are_refused(method):
    values, design = deletions({})
    with pytest.raises(InputError, match="use the joint method"):
        edges(experiment((values, design.assign(perturbed=[()] * 15, perturbation=""))), method)


@pytest.mark.parametrize("option", [{"regulator_sets": 2}, {"max_guides": -1}, {"mode": "x"}])
def test_bad_options(option):
    with pytest.raises(InputError, match=next(iter(option))):
        edges(experiment(courses(1)), **option)


def test_the_papers_figures_at_size_10(public_data):
    published = {"Ecoli1": 7, "Ecoli2": 12, "Yeast1": 9, "Yeast2": 9, "Yeast3": 8}  # Table 3
    files = {
        "knockouts": "null-mutants",
        "knockdowns": "heterozygous",
        "timeseries": "trajectories",
    }
    folder, aurocs = public_data / "dream3/Size10", []
    for name, correct in published.items():
        paths = {kind: folder / f"InSilicoSize10-{name}-{file}.tsv" for kind, file in files.items()}
        table = regulyn.infer(regulyn.read_experiment(**paths), "yip").edges
        gold = folder / f"DREAM3GoldStandard_InSilicoSize10_{name}.txt"
        aurocs.append(regulyn.score(table, gold).auroc)
        first = regulyn.metrics.curves(table[table["batch"] == 1], gold)
        assert first["precision"].iloc[-1] * len(first) == pytest.approx(correct, abs=1.1)
    assert np.mean(aurocs) > 0.850 - 0.03


def test_zscore_lists_every_pair_when_only_some_unperturbed_sources_are_scored(monkeypatch):
    data = regulyn.simulate(20, knockouts=0.2, knockdowns=0.0, series=0).experiment
    whole = regulyn.infer(data, "zscore").edges
    monkeypatch.setattr("regulyn.network.zscore._FILLING_PAIRS", 45)
    pd.testing.assert_frame_equal(regulyn.infer(data, "zscore").edges, whole)
