"""What is predicted is never learnt from, and nothing arbitrary changes a result."""

import threading

import numpy as np
import pandas as pd
import pytest

import regulyn
from regulyn.execution.fingerprint import fingerprint
from regulyn.expression import predicting

MAIN = ["adaptive", "gustafsson", "knn"]


def assert_same(first, second):
    for name in "values", "errors", "held_out", "settings":
        ours = getattr(first, name)
        pd.testing.assert_frame_equal(
            ours, getattr(second, name).reindex_like(ours), check_exact=True
        )


@pytest.mark.parametrize("method", MAIN)
def test_the_predicted_series_never_reaches_a_fit(strains, method, monkeypatch):
    """Every fit works from the study alone, which is the same whatever that series holds."""
    studies, carry_out = [], predicting.carry_out

    def watched(plan, study, new, runner):
        studies.append(fingerprint(study))
        return carry_out(plan, study, new, runner)

    monkeypatch.setattr(predicting, "carry_out", watched)
    strains.whole.iloc[20:30, 3] = np.nan
    changed = strains.whole.copy()
    changed[strains.truth.columns] = np.random.default_rng(0).exponential(1000, (80, 6))
    first, second = (
        regulyn.predict(matrix, method=method, external=strains.elsewhere(8), **strains.wanted)
        for matrix in (strains.whole, changed)
    )
    assert studies[0] == studies[1]
    pd.testing.assert_frame_equal(first.predictors, second.predictors, check_exact=True)
    pd.testing.assert_frame_equal(first.errors, second.errors, check_exact=True)
    assert not np.allclose(first.values, second.values)


@pytest.mark.parametrize("method", MAIN)
def test_values_in_the_cells_to_predict_are_not_read(strains, method):
    named = regulyn.predict(strains.whole, method=method, **strains.wanted)
    assert_same(named, regulyn.predict(strains.marked, method=method))


def test_the_rest_of_a_predicted_series_is_kept_out(strains):
    prediction = regulyn.predict(strains.whole, targets="g000", predict_samples="d t=10")
    assert not prediction.held_out.columns.str.startswith("d").any()
    assert any("Kept out of the fits" in note for note in prediction.notes)


@pytest.mark.parametrize("method", MAIN)
def test_order_and_threads_change_no_bit(strains, method):
    strains.whole.iloc[[2, 30, 31], [1, 7]] = np.nan
    tables = strains.marked, strains.elsewhere(10)
    shuffled = [
        t.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1) for t in tables
    ]
    first = regulyn.predict(tables[0], external=tables[1], method=method, n_jobs=1)
    second = regulyn.predict(shuffled[0], external=shuffled[1], method=method, n_jobs=3)
    assert_same(first, second)
    assert list(second.values.index) == [g for g in shuffled[0].index if g in strains.truth.index]


@pytest.mark.parametrize("method", ["adaptive", "gustafsson"])
def test_the_error_estimate_tells_noise_from_signal(strains, method):
    strains.whole.iloc[:6] = np.random.default_rng(5).normal(size=(6, 24))
    prediction = regulyn.predict(strains.marked, method=method)
    errors = prediction.errors
    assert errors["r2"][:6].mean() < 0.1 and errors["r2"][6:].median() > 0.9
    real = np.sqrt(((prediction.values - strains.truth) ** 2).mean(axis=1))
    for part in slice(0, 6), slice(6, 12):
        assert errors["rmse"][part].mean() == pytest.approx(real[part].mean(), rel=0.35)


def test_held_out_predictions_ignore_their_own_series(strains):
    changed = strains.whole.copy()
    changed.iloc[:12, :6] *= -3
    first, second = (
        regulyn.predict(matrix, **strains.wanted).held_out for matrix in (strains.whole, changed)
    )
    pd.testing.assert_frame_equal(first.iloc[:, :6], second.iloc[:, :6])
    assert not np.allclose(first.iloc[:, 6:], second.iloc[:, 6:])


@pytest.mark.parametrize("method", ["adaptive", "gustafsson"])
def test_an_interrupted_run_resumes_to_the_same_result(strains, method, tmp_path):
    def interrupt(step, done, total):
        if step == "Predicting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        regulyn.predict(strains.marked, method=method, checkpoint=tmp_path, progress=interrupt)
    assert not any(thread.name.startswith("regulyn") for thread in threading.enumerate())
    steps = {}
    resumed = regulyn.predict(
        strains.marked,
        method=method,
        checkpoint=tmp_path,
        progress=lambda step, done, total: steps.update({step: done / total}),
    )
    assert_same(resumed, regulyn.predict(strains.marked, method=method))
    assert len(steps) >= 2 and set(steps.values()) == {1}
