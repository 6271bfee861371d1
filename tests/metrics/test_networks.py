import json
from itertools import combinations, permutations
from math import comb, log10

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu
from sklearn.metrics import precision_recall_curve, roc_auc_score

import regulyn
from regulyn import InputError
from regulyn.metrics import areas, curves, overall_score
from regulyn.metrics.significance import p_values

PAIRS = pd.DataFrame(permutations("ABCDE", 2), columns=["source", "target"])
GOLD = PAIRS.assign(weight=PAIRS.index.isin([0, 2, 7, 9]).astype(int))
LISTED = PAIRS.iloc[[2, 5, 0, 11, 9, 19]]


@pytest.mark.parametrize("challenge", ["dream3", "dream4"])
def test_agrees_with_the_organisers_examples(public_data, challenge):
    folder = public_data / challenge
    for example in pd.read_csv(folder / "scoring/example_scores.tsv", sep="\t").itertuples():
        name = example.file.removesuffix(".txt").split("xample_")[1]
        [gold] = folder.glob(f"Size*/*GoldStandard_{name}.*")
        result = regulyn.score(folder / "scoring/example_submissions" / example.file, gold)
        assert (result.aupr, result.auroc) == pytest.approx((example.AUPR, example.AUROC))
        assert result.listed == example.listed
        if challenge == "dream4":
            assert result.log10_p_auroc == pytest.approx(log10(example.pAUROC), abs=0.5)
            assert result.log10_p_aupr == pytest.approx(log10(example.pAUPR), abs=1)


def test_areas_of_a_full_list():
    hits = np.random.default_rng(0).random(5000) < np.linspace(0.6, 0, 5000)
    aupr, auroc = areas(hits, hits.sum(), len(hits))
    precision, recall, _ = precision_recall_curve(hits, -np.arange(5000))
    assert auroc == pytest.approx(roc_auc_score(hits, -np.arange(5000)))
    assert aupr == pytest.approx(-np.sum(np.diff(recall) * precision[:-1]), abs=0.002)


def test_empty_and_perfect_lists():
    assert areas([], 4, 20) == pytest.approx((0.2, 0.5))
    assert areas([True] * 4, 4, 20) == pytest.approx((1, 1))
    assert regulyn.score(PAIRS.iloc[:0], GOLD).aupr == pytest.approx(0.2)


def test_p_values_match_all_orderings():
    orderings = [np.isin(range(20), ranks) for ranks in combinations(range(20), 4)]
    null = np.array([areas(hits, 4, 20) for hits in orderings])
    result = regulyn.score(LISTED, GOLD)
    exact = (null >= np.array([result.aupr, result.auroc]) - 1e-12).mean(axis=0)
    assert (result.p_aupr, result.p_auroc) == pytest.approx(exact, rel=0.1)
    assert not result.p_aupr_extrapolated


def test_far_tails():
    ranks = np.arange(20) * 2.0 + 0.5
    exact = mannwhitneyu(ranks, np.arange(180), alternative="less", method="exact")
    _, p = p_values(0.5, 1 - exact.statistic / 3600, 20, 200)
    assert p.extrapolated
    assert p.log10 == pytest.approx(log10(exact.pvalue), abs=0.3)
    for p in p_values(1, 1, 500, 9900):
        assert p.log10 == pytest.approx(-log10(comb(9900, 500)))


def test_better_areas_never_have_larger_p():
    logs = [[p.log10 for p in p_values(a, a, 100, 2450)] for a in np.linspace(0, 1, 60)]
    assert (np.diff(logs, axis=0) <= 0).all()


def test_every_form_of_a_gold_standard_scores_alike(tmp_path):
    true = GOLD[GOLD["weight"] == 1]
    matrix = GOLD.pivot(index="source", columns="target", values="weight").fillna(0)
    GOLD.to_csv(tmp_path / "marked.tsv", sep="\t", header=False, index=False)
    true.assign(weight="-").to_csv(tmp_path / "signed.tsv", sep="\t", header=False, index=False)
    matrix.to_csv(tmp_path / "matrix.csv")
    expected = regulyn.score(LISTED, GOLD)
    assert (expected.true_edges, expected.pairs) == (4, 20)
    for gold in [true[["source", "target"]], matrix, matrix.T, *tmp_path.iterdir()]:
        assert regulyn.score(LISTED, gold) == expected


def test_pairs_that_the_gold_standard_does_not_cover_are_ignored():
    extra = pd.DataFrame({"source": ["A", "A", "X"], "target": ["D", "A", "B"]})
    result = regulyn.score(pd.concat([LISTED.iloc[:2], extra, LISTED.iloc[2:]]), GOLD)
    assert result.to_dict() == regulyn.score(LISTED, GOLD).to_dict() | {"ignored": 3}

    matrix = GOLD.pivot(index="target", columns="source", values="weight")[["A", "B", "C"]]
    assert regulyn.score(LISTED, matrix).pairs == 12


def test_shared_pairs_leave_out_what_was_not_measured():
    gold = pd.DataFrame({"source": ["T1", "T1", "T2"], "target": ["a", "unmeasured", "other"]})
    listed = pd.DataFrame({"source": ["T2", "T1", "T1", "T2"], "target": ["a", "a", "b", "b"]})
    result = regulyn.score(listed, gold, pairs="shared")
    assert (result.true_edges, result.pairs, result.ignored, result.aupr) == (1, 2, 2, 1)


def test_curves_and_the_overall_score():
    assert curves(LISTED, GOLD).loc[5].tolist() == pytest.approx([3 / 4, 3 / 5, 2 / 16])
    scores = [regulyn.score(edges, GOLD) for edges in (LISTED, PAIRS)]
    expected = -np.log10([[single.p_aupr, single.p_auroc] for single in scores]).mean()
    assert overall_score(scores) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prediction", "gold", "message"),
    [
        (LISTED.map(str.lower), GOLD, "shares no gene"),
        (LISTED, PAIRS, "both true and false"),
        (LISTED, GOLD.assign(weight=0), "0 true edges"),
        (LISTED, pd.DataFrame([[1.5, 2], [3, 4]], ["A", "B"], ["x", "y"]), "holds expression"),
    ],
)
def test_the_cause_is_named(prediction, gold, message):
    with pytest.raises(InputError, match=message):
        regulyn.score(prediction, gold)


genes = st.sampled_from(["A", "B", "C", "D", "", None, 1])
cells = st.floats() | st.sampled_from([0, 1, 1, 0, "x", None])
frames = st.builds(
    pd.DataFrame,
    st.lists(st.tuples(genes, genes, cells), max_size=6),
    columns=st.sampled_from([["source", "target", "weight"], [0, 1, 2], ["a", "a", "b"]]),
)
anything = frames | st.sampled_from([LISTED, GOLD, None, 3, np.eye(3), [], pd.DataFrame()])


@given(anything, anything)
def test_anything_is_scored_or_refused(prediction, gold):
    try:
        result = regulyn.score(prediction, gold)
    except InputError:
        return
    json.dumps(result.to_dict(), allow_nan=False)
    assert result.score >= 0
