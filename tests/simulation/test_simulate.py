import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regulyn
from regulyn import InputError, simulate


def test_a_seed_fixes_the_result_for_any_number_of_threads():
    one, two = (simulate(40, 5, n_jobs=n_jobs) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one.experiment.values, two.experiment.values)
    pd.testing.assert_frame_equal(one.gold, two.gold)
    assert not one.gold.equals(simulate(40, 6).gold)


def test_networks_have_hubs_modules_and_loops():
    gold = simulate(400, 0, knockouts=0.0, knockdowns=0.0, series=0, feedback=0.3).gold
    graph = nx.from_pandas_edgelist(gold, create_using=nx.DiGraph)
    out_degree = gold["source"].value_counts()
    assert out_degree.max() > 5 * out_degree.median()
    feed_forward = sum(len(set(graph[a]) & set(graph[b])) for a, b in graph.edges)
    assert feed_forward > 0.05 * len(gold)
    assert not nx.is_directed_acyclic_graph(graph)
    plain = graph.to_undirected()
    assert nx.community.modularity(plain, nx.community.louvain_communities(plain, seed=0)) > 0.55
    assert not gold.duplicated(["source", "target"]).any()
    assert nx.number_of_selfloops(graph) == 0


@pytest.mark.parametrize(
    ("kind", "share"), [("knockout", 0), ("knockdown", 0.3), ("overexpression", 3)]
)
def test_a_perturbation_moves_its_own_gene(kind, share):
    quiet = {"intrinsic_noise": 0.0, "additive_noise": 0.0, "relative_noise": 0.0, "feedback": 0.0}
    data = simulate(15, overexpressions=1.0, knockdown_level=0.3, series=0, **quiet).experiment
    wild_type = data.values[data.samples["perturbation"] == "control"][0]
    for row, (gene,) in data.samples["perturbed"][data.samples["perturbation"] == kind].items():
        column = data.position[gene]
        assert data.values[row, column] == pytest.approx(share * wild_type[column], abs=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"design": "dream3", "series": 3},
        {"design": "multifactorial"},
        {"knockouts": 0.3, "knockdowns": 0.0, "replicates": 2, "controls": 2},
        {"log_scale": True, "overexpressions": 0.5, "double_knockouts": 3},
    ],
)
def test_written_files_read_back(options, tmp_path):
    simulation = simulate(12, **options)
    files = {path.stem: path for path in simulation.write(tmp_path)}
    gold = files.pop("gold")
    ours, read = simulation.experiment, regulyn.read_experiment(**files)
    assert (read.genes, read.scale) == (ours.genes, ours.scale)
    assert sorted(read.samples["perturbed"]) == sorted(ours.samples["perturbed"])
    assert len(read.series) == len(ours.series)
    np.testing.assert_allclose(
        np.sort(read.values, axis=0), np.sort(ours.values, axis=0), rtol=1e-5, atol=1e-6
    )
    assert regulyn.score(simulation.gold.assign(weight=1), gold).aupr == pytest.approx(1)


@given(
    genes=st.integers(2, 25),
    regulator_share=st.floats(0, 1),
    in_degree=st.floats(0, 20),
    feedback=st.sampled_from([0.0, 0.3, 1.0]),
    protein_delay=st.sampled_from([0.0, 1.0, 10.0]),
    intrinsic_noise=st.floats(0, 1),
    tail_degrees=st.floats(1, 1000),
    shared_responses=st.integers(0, 5),
    side_effects=st.floats(0, 1),
    log_scale=st.booleans(),
    series=st.integers(0, 3),
)
def test_any_allowed_settings_give_finite_data(**options):
    simulation = simulate(**options)
    assert np.isfinite(simulation.experiment.values).all()
    assert {*simulation.gold["source"], *simulation.gold["target"]} <= {
        *simulation.experiment.genes
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"genes": 1}, "genes is 1"),
        ({"genes": 10.5}, "whole number"),
        ({"genes": 50_000}, "a simulation holds"),
        ({"knockouts": float("nan")}, "knockouts is nan"),
        ({"design": "dream9"}, "no design"),
        ({"noize": 1}, "no setting 'noize'"),
        ({"design": "multifactorial", "multifactorial": 0}, "0 values"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**options)
