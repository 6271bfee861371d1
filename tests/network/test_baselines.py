"""Each sample is compared with the controls of its own batch and condition."""

import numpy as np
import pandas as pd
import pytest

from regulyn import Experiment
from regulyn.network.baselines import remove_baselines


def experiment(rows):
    """Rows of batch, condition, deleted gene (None for an unlabelled sample) and gene A's value."""
    batch, condition, deleted, values = zip(*rows, strict=True)
    samples = pd.DataFrame(
        {
            "sample": [f"s{number}" for number in range(len(rows))],
            "perturbation": [{None: "", "": "control"}.get(gene, "knockout") for gene in deleted],
            "perturbed": [(gene,) if gene else () for gene in deleted],
            "batch": batch,
            "condition": condition,
        }
    )
    return Experiment.build(["A", "B"], np.outer(values, [1, 0]) + np.array([0, 0.1]), samples)


def corrected(rows):
    notes = []
    data = remove_baselines(experiment(rows), notes)
    assert (data.values[:, 1] == 0.1).all()
    return data.values[np.argsort(data.samples["sample"].to_numpy()), 0].tolist(), notes


@pytest.mark.parametrize("other", [("2", "rich"), ("1", "poor")])
def test_changes_are_from_the_own_control(other):
    one = "1", "rich"
    rows = [(*one, "", 1.0), (*one, "X", 3.0), (*other, "", 11.0), (*other, "Y", 8.0)]
    assert corrected(rows)[0] == [6, 8, 6, 3]


def test_conditions_of_unlabelled_samples_are_the_signal():
    rows = [("", condition, None, float(value)) for value, condition in enumerate("aaabbb")]
    assert corrected(rows) == ([0, 1, 2, 3, 4, 5], [])


def test_a_batch_without_a_control_is_named():
    values, notes = corrected([("1", "", "", 1.0), ("1", "", "X", 3.0), ("2", "", "Y", 8.0)])
    assert values == [1, 3, 8]
    assert "such as s2, have no control" in notes[-1]
