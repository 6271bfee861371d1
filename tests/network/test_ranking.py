"""The ranked table, against a plain sort of all pairs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regulyn
from regulyn import Experiment
from regulyn.execution import split
from regulyn.network.ranking import pair_block, rank_edges


def experiment(genes):
    names = [f"g{number}" for number in range(genes)]
    values = np.random.default_rng(0).random((6, genes))
    return Experiment.build(names, values, pd.DataFrame({"sample": list("abcdef")}))


@given(
    seed=st.integers(0, 2**32 - 1),
    genes=st.integers(2, 14),
    scored=st.integers(0, 14),
    block=st.integers(1, 5),
    top=st.integers(1, 200),
)
def test_streaming_equals_one_sort(seed, genes, scored, block, top):
    data, rng, top = experiment(genes), np.random.default_rng(seed), min(top, genes * (genes - 1))
    weight, tiebreak = rng.integers(1, 4, (2, genes, genes)).astype(float)
    weight[scored:] = tiebreak[scored:] = 0
    blocks = (
        pair_block(
            np.arange(genes), rows, weight=weight[rows], tiebreak=tiebreak[rows], sign=weight[rows]
        )
        for rows in split(min(scored, genes), block)
    )
    expected = sorted(
        (-weight[t, s], -tiebreak[t, s], data.genes[s], data.genes[t])
        for s in range(genes)
        for t in range(genes)
        if s != t
    )[:top]
    edges = rank_edges(blocks, data, top)
    assert edges[["weight", "source", "target"]].to_numpy().tolist() == [
        [-doubt, source, target] for doubt, _, source, target in expected
    ]


def test_a_list_cut_by_default_says_so(monkeypatch):
    monkeypatch.setattr("regulyn.network.inference.DEFAULT_TOP", 7)
    network = regulyn.infer(experiment(5))
    assert len(network) == 7
    assert "The best 7 of 20 pairs" in network.notes[-1]


def test_an_empty_cut_says_how_near_it_came():
    network, best = (
        regulyn.infer(experiment(5), fdr=0.0),
        regulyn.infer(experiment(5)).edges.iloc[0],
    )
    assert len(network) == 0
    assert f"probability {best['weight']:.2g}" in network.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "genie"}, "no method 'genie'"),
        ({"fdr": 10}, "between 0 and 1"),
        ({"fdr": float("nan")}, "between 0 and 1"),
        ({"top": 0}, "at least 1"),
        ({"top": 2.5}, "at least 1"),
        ({"method": "zscore", "fdr": 0.1}, "no probabilities"),
        ({"paired": True}, "no option 'paired'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(regulyn.InputError, match=message):
        regulyn.infer(experiment(4), **options)
