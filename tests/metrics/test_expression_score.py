import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import regulyn
from regulyn import InputError
from regulyn.io import read_matrix

RNG = np.random.default_rng(0)
TRUTH = pd.DataFrame(RNG.normal(size=(12, 6))).add_prefix("s").add_prefix("g", axis=0)
GUESS = TRUTH + RNG.normal(size=TRUTH.shape)


def test_the_challenges_known_scores(public_data):
    folder = public_data / "dream3_expression"
    gold = folder / "DREAM3GoldStandard_ExpressionChallenge.txt"
    assert regulyn.score(folder / "D3C3_template.txt", gold).score == pytest.approx(0.327, abs=5e-4)
    data = read_matrix(folder / "DREAM3_GeneExpressionChallenge_ExpressionData_UPDATED.txt").values
    assert regulyn.score(data.filter(like="leu3"), gold).score == pytest.approx(2.606, abs=5e-4)


def test_agrees_with_scipy():
    ours, theirs = GUESS.rank(), TRUTH.rank()
    by_sample = [spearmanr(ours[s], theirs[s], alternative="greater") for s in ours]
    by_gene = [spearmanr(ours.loc[g], theirs.loc[g], alternative="greater") for g in ours.index]
    logs = [np.log10([test.pvalue for test in tests]).mean() for tests in (by_sample, by_gene)]
    result = regulyn.score(GUESS, TRUTH)
    assert result.spearman == pytest.approx(np.mean([test.statistic for test in by_sample]))
    assert result.by_gene["g3"] == pytest.approx(by_gene[3].statistic)
    assert result.score == pytest.approx(-np.mean(logs))


def test_values_ranks_and_any_order_score_alike():
    expected = regulyn.score(GUESS, TRUTH)
    ranks = GUESS.rank(ascending=False)
    for prediction in ranks, GUESS.iloc[::-1, ::-1], ranks.add_prefix("rank "):
        for gold in TRUTH, TRUTH.rank(ascending=False):
            assert regulyn.score(prediction, gold) == expected


def test_perfect_and_constant_predictions_have_finite_scores():
    assert regulyn.score(TRUTH, TRUTH).log10_p_genes == pytest.approx(-np.log10(720))
    assert regulyn.score(TRUTH * 0, TRUTH).score == pytest.approx(np.log10(2))


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        (GUESS.iloc[1:], "lacks 1 of the 12 genes"),
        (GUESS.iloc[:, 1:], "cannot be matched"),
        (GUESS.mask(GUESS.iloc[2, 3] == GUESS), "no value for g2 in s3"),
        (pd.concat([GUESS, GUESS]), "two rows"),
    ],
)
def test_the_cause_is_named(prediction, message):
    with pytest.raises(InputError, match=message):
        regulyn.score(prediction, TRUTH)
