"""What the joint method finds, on data whose answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regulyn
from regulyn import Experiment, infer, score, simulate
from regulyn.network.course import fitted_course

# The merges were trained on seeds below 100,000.
UNSEEN = 10**6


@pytest.fixture(scope="module")
def simulation():
    return simulate(70, UNSEEN)


@pytest.fixture(scope="module")
def network(simulation):
    return infer(simulation.experiment)


def true_rows(edges, gold):
    return edges.merge(gold, on=["source", "target"], suffixes=("", "_true"))


def test_the_table_is_complete_and_ordered(network):
    edges = network.edges
    assert list(edges)[:6] == ["source", "target", "weight", "sign", "q_value", "effect"]
    assert {"knockout_z", "knockdown_z", "steady_evidence", "series_evidence"} <= set(edges)
    assert len(edges) == len(edges.drop_duplicates(["source", "target"])) == 70 * 69
    assert (edges["source"] != edges["target"]).all()
    assert edges["weight"].is_monotonic_decreasing and edges["weight"].between(0, 1).all()
    np.testing.assert_allclose(edges["q_value"], (1 - edges["weight"]).expanding().mean())


def test_it_beats_the_z_score_and_its_cut_holds(simulation, network):
    gold = simulation.gold
    assert (
        score(network, gold).aupr > score(infer(simulation.experiment, "zscore"), gold).aupr + 0.1
    )
    called = network.select(fdr=0.1).edges
    found = true_rows(called, gold)
    assert len(found) > max(0.8 * len(called), 0.4 * len(gold))
    assert (found["sign"] == found["sign_true"]).mean() > 0.95
    assert (np.sign(found["effect"]) == found["sign"]).all()
    assert infer(simulation.experiment, fdr=0.1).edges.equals(called)


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"knockdowns": 0.0, "series": 0}, 0.45),
        ({"knockouts": 0.0, "series": 0, "knockdown_level": 0.2}, 0.3),
        ({"knockouts": 0.0, "knockdowns": 0.0, "series": 0, "overexpressions": 1.0}, 0.2),
        ({"knockouts": 0.0, "knockdowns": 0.0}, 0.2),
        ({"design": "multifactorial"}, 0.2),
        ({"design": "dream3"}, 0.6),
        ({"double_knockouts": 40, "log_scale": True}, 0.55),
    ],
)
def test_each_kind_of_data_is_enough(options, least):
    simulation = simulate(60, UNSEEN, **options)
    assert score(infer(simulation.experiment), simulation.gold).aupr > least


def test_a_chain_is_not_shortcut():
    """Deleting the head of a chain moves its tail as much as deleting the middle does."""
    rng, chains = np.random.default_rng(0), 10
    genes = [f"{place}{chain}" for chain in range(chains) for place in "ABC"]
    values = np.ones((31, 30))
    for gene in range(30):
        values[gene, gene : gene // 3 * 3 + 3] = 0.1
        values[gene, gene] = 0
    table = pd.DataFrame(np.abs(values + rng.normal(0, 0.04, values.shape)), columns=genes)
    edges = infer(regulyn.read_experiment(knockouts=table[:30], wildtype=table[30:])).edges
    weight = edges[edges["source"].str[1] == edges["target"].str[1]].groupby(
        [edges["source"].str[0], edges["target"].str[0]]
    )["weight"]
    assert min(weight.min()["A", "B"], weight.min()["B", "C"]) > 0.8
    assert weight.max()["A", "C"] < 0.5


def test_threads_and_the_order_of_genes_and_samples_change_nothing(simulation, network):
    data, rng = simulation.experiment, np.random.default_rng(0)
    genes, rows = rng.permutation(70), rng.permutation(len(data.values))
    shuffled = Experiment.build(
        [data.genes[gene] for gene in genes], data.values[rows][:, genes], data.samples.iloc[rows]
    )
    pd.testing.assert_frame_equal(infer(shuffled, n_jobs=1).edges, network.edges, check_exact=True)


def test_units_change_nothing(simulation, network):
    data = simulation.experiment
    samples = data.samples.assign(time=data.samples["time"] / 60)
    edges = infer(Experiment.build(data.genes, data.values * 1234.5, samples)).edges
    both = edges.merge(network.edges, on=["source", "target"])
    np.testing.assert_allclose(both["weight_x"], both["weight_y"], atol=1e-6)
    sure = both[both["weight_x"] > 0.5]
    np.testing.assert_allclose(sure["effect_x"], 1234.5 * sure["effect_y"], rtol=1e-5)


def test_every_instruction_set_is_as_accurate(isa, simulation, network):
    aupr = score(infer(simulation.experiment), simulation.gold).aupr
    assert aupr == pytest.approx(score(network, simulation.gold).aupr, abs=0.02)


def test_a_constant_gene_ranks_last(simulation):
    values = simulation.experiment.values.copy()
    values[:, 3] = 0.7
    edges = infer(replace(simulation.experiment, values=values)).edges
    touches = (edges[["source", "target"]] == simulation.experiment.genes[3]).any(axis=1)
    assert touches.to_numpy()[-2 * 69 :].all()
    assert (edges["weight"][touches] == 0).all() and (edges["weight"][~touches] > 0).all()


def test_missing_values_cost_little(simulation, network):
    data = simulation.experiment
    missing = np.random.default_rng(0).random(data.values.shape) < 0.05
    holed = infer(replace(data, values=np.where(missing, np.nan, data.values)))
    assert score(holed, simulation.gold).aupr > score(network, simulation.gold).aupr - 0.08


def test_only_listed_regulators_regulate(simulation, network):
    regulators = tuple(sorted(set(simulation.gold["source"])))
    listed = infer(replace(simulation.experiment, regulators=regulators))
    assert set(listed.edges["source"]) == set(regulators)
    assert score(listed, simulation.gold).aupr > score(network, simulation.gold).aupr - 0.02


def test_a_true_prior_helps_and_a_false_one_does_little_harm():
    simulation = simulate(80, UNSEEN, design="multifactorial")
    data, gold = simulation.experiment, simulation.gold
    rng = np.random.default_rng(0)
    true = gold.sample(frac=0.5, random_state=0).assign(weight=1.0)
    false = true.assign(**{end: rng.choice(data.genes, len(true)) for end in ("source", "target")})
    without, helped, misled = (
        score(infer(replace(data, prior=prior)), gold).aupr for prior in (None, true, false)
    )
    assert helped > without + 0.15
    assert misled > without - 0.03


def test_the_fitted_course_follows_the_measured_one(network):
    best = network.edges.sort_values("series_evidence", ascending=False).iloc[0]
    course = fitted_course(network, best["target"])
    assert len(course) == 10 * 21
    assert course["fitted"].corr(course["measured"]) > 0.8


@given(
    seed=st.integers(0, 2**32 - 1),
    genes=st.integers(2, 18),
    kinds=st.lists(
        st.sampled_from(["", "control", "knockout", "overexpression", "series"]),
        min_size=1,
        max_size=25,
    ),
    size=st.sampled_from([1e-200, 1e-6, 1, 1e12, 1e200]),
    levels=st.sampled_from([1, 2, 1000]),
    missing=st.sampled_from([0, 0.3, 0.9]),
    scale=st.sampled_from(["linear", "log"]),
)
@pytest.mark.filterwarnings("error")
def test_odd_experiments_get_finite_probabilities(seed, genes, kinds, size, levels, missing, scale):
    rng, names = np.random.default_rng(seed), [f"g{number}" for number in range(genes)]
    values = size * rng.integers(levels, size=(len(kinds), genes)).astype(float)
    values[rng.random(values.shape) < missing] = np.nan
    in_series = np.array(kinds) == "series"
    samples = pd.DataFrame(
        {
            "sample": [f"s{number}" for number in range(len(kinds))],
            "perturbation": np.where(in_series, "", kinds),
            "perturbed": [(rng.choice(names),) if kind[:1] in ("k", "o") else () for kind in kinds],
            "series": np.where(in_series, rng.choice(["a", "b"], len(kinds)), ""),
            "time": np.where(in_series, rng.integers(6, size=len(kinds)) ** 3, np.nan),
        }
    )
    edges = infer(Experiment.build(names, values, samples, scale=scale)).edges
    assert len(edges) == genes * (genes - 1)
    assert edges["weight"].between(0, 1).all() and edges["sign"].isin([-1, 1]).all()
