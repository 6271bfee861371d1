"""The joint method on data that its simulator did not make."""

import numpy as np
import pytest
from network_data import dream_sets
from nulls import NULLS
from other_models import OTHER_MODELS

from regulyn import infer, score


# Among 20 unreplicated knockouts, noise of infinite variance looks like a sparse network.
@pytest.mark.parametrize("name", [name for name in NULLS if "of 20 genes" not in name])
def test_no_network_gives_next_to_no_calls(name):
    assert len(infer(NULLS[name](np.random.default_rng(0)), fdr=0.1)) <= 2


@pytest.mark.parametrize("name", OTHER_MODELS)
def test_other_equations_are_understood(name):
    data, gold = OTHER_MODELS[name](np.random.default_rng(0))
    assert score(infer(data), gold).aupr > 0.5


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("DREAM3 size 50", 0.75),
        ("DREAM3 size 100", 0.75),
        ("DREAM4 size 100", 0.64),
        ("DREAM4 multifactorial", 0.22),
    ],
)
def test_the_challenges(public_data, name, least):
    challenges = dream_sets(public_data)[name]
    assert np.mean([score(infer(one.read()), one.gold).aupr for one in challenges]) > least
