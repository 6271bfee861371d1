"""Files as people have them, and input that cannot work."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import regulyn
from regulyn.errors import InputError
from regulyn.expression.names import GeneNames

SAVED = {
    "tabs.tsv": lambda frame: frame.to_csv(sep="\t"),
    "commas.csv": lambda frame: frame.to_csv(lineterminator="\r\n"),
    "continental.csv": lambda frame: frame.to_csv(sep=";").replace(".", ","),
    "titled.tsv": lambda frame: "My experiment\n\n" + frame.to_csv(sep="\t") + "\n\n",
    "lower.csv": lambda frame: frame.to_csv().replace("PREDICT", " predict"),
    "turned.csv": lambda frame: frame.T.rename_axis("sample").to_csv(),
    "annotated.csv": lambda frame: frame.assign(note="a gene", length=range(80)).to_csv(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_gives_the_result_of_the_frame(strains, name, tmp_path):
    (tmp_path / name).write_text(SAVED[name](strains.marked), newline="")
    expected = regulyn.predict(strains.marked, method="least_l2").values
    found = regulyn.predict(tmp_path / name, method="least_l2").values
    pd.testing.assert_frame_equal(found, expected, check_names=False)


def test_a_sample_sheet_says_what_headings_would(strains):
    plain = [f"s{number}" for number in range(24)]
    sheet = strains.whole.columns.str.extract(r"(?P<series>\w) t=(?P<time>\d+)")
    sheet["sample"] = [name.upper() for name in plain]
    by_sheet = regulyn.predict(
        strains.whole.set_axis(plain, axis=1),
        samples=sheet[::-1],
        targets=strains.truth.index.str.upper(),
        predict_samples="d",
    )
    by_heading = regulyn.predict(strains.marked)
    np.testing.assert_array_equal(by_sheet.values, by_heading.values)
    pd.testing.assert_frame_equal(by_sheet.errors, by_heading.errors)


@pytest.mark.parametrize("method", ["adaptive", "gustafsson"])
def test_no_groups_and_missing_values(strains, method):
    gaps = np.random.default_rng(0).random((80, 24)) < 0.1
    gaps[:12, 18:] = False
    matrix = strains.marked.mask(gaps).set_axis([f"s{n}" for n in range(24)], axis=1)
    prediction = regulyn.predict(matrix, method=method)
    assert strains.rmse(prediction.values) < 0.4
    assert "5 folds" in " ".join(prediction.notes)


def test_counts_are_modelled_as_logarithms_and_come_back_as_counts(strains):
    counts = np.round(2 ** (strains.whole + 9))
    prediction = regulyn.predict(counts, **strains.wanted)
    ratios = prediction.values / counts.loc[strains.truth.index, strains.truth.columns]
    assert np.median(np.abs(ratios - 1)) < 0.15
    assert any("logarithms" in note for note in prediction.notes)


def test_probes_of_one_gene_are_averaged_for_the_papers_method(strains):
    wobble = np.random.default_rng(0).normal(size=(68, 24))
    genes = strains.whole[12:]
    probes = pd.concat(
        [
            strains.whole[:12],
            (genes + wobble).rename("{}_a".format),
            (genes - wobble).rename("{}_b".format),
        ]
    )
    probes.insert(0, "symbol", probes.index.str[:4])
    averaged, plain = (
        regulyn.predict(matrix, method="least_l2", **strains.wanted)
        for matrix in (probes, strains.whole)
    )
    pd.testing.assert_frame_equal(averaged.values, plain.values)
    assert list(averaged.predictors["predictor"]) == list(plain.predictors["predictor"])


def test_names_are_matched_through_a_table_and_counted(tangled):
    external = tangled.elsewhere()[:290]
    names = pd.DataFrame({"gene": external.index, "orf": "Y" + external.index.str[1:] + "W"})
    renamed = external.set_axis(names["orf"].str.lower())
    linked = regulyn.predict(tangled.marked, external=renamed.T, gene_names=names)
    direct = regulyn.predict(tangled.marked, external=external)
    pd.testing.assert_frame_equal(linked.values, direct.values)
    assert any("matched 290 of its 290 genes, to 290 of the" in note for note in linked.notes)
    with pytest.raises(InputError, match=r"y000w.*g000.*--gene-names"):
        regulyn.predict(tangled.marked, external=renamed)


def test_an_alias_counts_only_if_it_has_one_meaning():
    names = GeneNames([[("Y1", "ARG7", "ECM40", "BOTH"), ("Y2", "SAM1", "BOTH", "ARG7")]])
    assert names.gene("ecm40") == names.gene("arg7") == names.gene("Y1") != names.gene("Y2")
    assert names.gene("BOTH") not in (names.gene("Y1"), names.gene("Y2"))


def test_ranks_and_files(strains, tmp_path):
    prediction = regulyn.predict(strains.marked, method="knn")
    prediction.write(tmp_path / "values.tsv")
    prediction.write(tmp_path / "ranks.tsv", format="dream")
    values, ranks = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t", index_col=0) for name in ("values", "ranks")
    )
    pd.testing.assert_frame_equal(values, prediction.values, rtol=1e-5)
    assert (ranks.idxmin() == values.idxmax()).all()
    assert (np.sort(ranks, axis=0) == np.arange(1, 13)[:, None]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": None}, "nothing to predict"),
        ({"predict_samples": None}, "name the samples"),
        ({"targets": ["g000", "nope"]}, "nope"),
        ({"predict_samples": "e t=0"}, "'e t=0' is not among"),
        ({"predict_samples": list("abcd")}, "0 samples to learn from"),
        ({"targets": [f"g{n:03}" for n in range(80)]}, "no gene is measured"),
        ({"method": "forest"}, "no method 'forest'"),
        ({"n_alphas": 10}, "no option 'n_alphas'"),
        ({"method": "gustafsson", "n_alphas": 1001}, "n_alphas"),
        ({"method": "knn", "neighbours": 0}, "neighbours"),
        ({"method": "least_l2", "inputs": "speeds"}, "inputs must be"),
        ({"samples": pd.DataFrame({"sample": ["x", "y"], "condition": "z"})}, "sample sheet"),
    ],
)
def test_a_request_that_cannot_work_names_its_cause(strains, options, message):
    with pytest.raises(InputError, match=message):
        regulyn.predict(strains.whole, **strains.wanted | options)


@pytest.mark.filterwarnings("error")
@given(
    arrays(
        float,
        st.tuples(st.integers(2, 7), st.integers(4, 9)),
        elements=st.sampled_from([0, 1, np.nan, 1e-200, -1e25]) | st.floats(-10, 10),
        fill=st.nothing(),
    ),
    st.sampled_from(["adaptive", "gustafsson", "knn", "least_l2"]),
)
def test_any_small_matrix_gives_finite_values_or_a_clear_error(values, method):
    matrix = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
    try:
        prediction = regulyn.predict(matrix, targets="g0", predict_samples="s0", method=method)
    except InputError as error:
        assert "expression" in str(error)
    else:
        assert np.isfinite(prediction.values).all(axis=None)


def test_a_job_that_cannot_fit_is_refused_with_its_estimate(monkeypatch):
    monkeypatch.setattr("regulyn.execution.memory.available_memory", lambda: 2**20)
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 400))).add_prefix("s")
    with pytest.raises(InputError, match=r"3,999 predictors in 399 samples needs about 0.1 GiB"):
        regulyn.predict(
            matrix.add_prefix("g", axis=0), targets="g0", predict_samples="s0", n_jobs=1
        )
