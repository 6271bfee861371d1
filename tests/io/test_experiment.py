"""A matrix with a sample sheet, regulators and a prior."""

import numpy as np
import pandas as pd
import pytest

import regulyn
from regulyn import InputError, read_experiment
from regulyn.io import own_effects, read_samples, replicate_agreement

MATRIX = pd.DataFrame(
    [[0.9, 0.8, 0.0, 0.7], [0.5, 0.6, 0.1, 0.05], [0.3, 0.2, 0.9, 0.35]],
    pd.Index(["Abc1", "ARG5,6", "NA"], name="id"),
    ["wt-1", "wt-2", "a", "b"],
)
SHEET = "sample\tperturbed\tperturbation\nwt-1\t\tcontrol\nwt-2\t\tcontrol\n"
SHEET += "a\tAbc1\tknockout\nb\tARG5,6\tknockout\n"


def assert_same(first, second):
    assert (first.genes, first.scale) == (second.genes, second.scale)
    np.testing.assert_array_equal(first.values, second.values)
    design = ["perturbed", "perturbation", "time", "batch", "condition"]
    pd.testing.assert_frame_equal(first.samples[design], second.samples[design], check_dtype=False)
    assert list(map(list, first.series)) == list(map(list, second.series))


def design_of(sheet, matrix=MATRIX, **inputs):
    data = read_experiment(expression=matrix, samples=sheet, **inputs)
    return data.samples.set_index("sample").loc[list(matrix.columns)]


def sheet_with(**columns):
    return pd.DataFrame({"sample": MATRIX.columns, **columns})


def test_both_routes_any_order_and_any_unit_give_the_same_experiment():
    simulation = regulyn.simulate(12, 1, multifactorial=3)
    by_flags = read_experiment(**{k: v for k, v in simulation.tables.items() if k != "gold"})
    data = simulation.experiment
    assert_same(by_flags, data)
    matrix = pd.DataFrame(data.values, data.samples["sample"], data.genes)
    matrix = matrix.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    sheet = data.samples.assign(perturbed=data.samples["perturbed"].map(",".join))[::-1]
    assert_same(read_experiment(expression=matrix, samples=sheet), by_flags)
    assert_same(read_experiment(expression=matrix.T, samples=sheet), by_flags)
    larger = read_experiment(expression=matrix * 1000, samples=sheet)
    assert larger.scale == "linear"
    np.testing.assert_array_equal(np.sort(larger.values, 0), np.sort(data.values * 1000, 0))


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET.upper(),
        SHEET.replace("wt-", "wt."),
        SHEET.replace("knockout", "KO").replace("\t\tcontrol", "\tnone\tWild type"),
        SHEET.replace("sample\tperturbed", "Sample ID\tTarget gene").replace("bation", "batoin"),
        "My screen\tby me\n\n" + SHEET + "a\tAbc1\tknockout\n",
        SHEET + "not sequenced\t\tcontrol\n",
        "sample;perturbed\nwt-1;\nwt-2;WT\na;Abc1\nb;ARG5,6\n",
        "sample;perturbation\nwt-1;control\nwt-2;non-targeting\na;Abc1\nb;ARG5,6\n",
    ],
)
def test_a_sheet_as_people_write_it(save, sheet):
    expected = read_experiment(expression=MATRIX, samples=save(SHEET, "clean"))
    assert list(expected.samples["perturbed"]) == [(), (), ("ARG5,6",), ("Abc1",)]
    assert_same(read_experiment(expression=MATRIX, samples=save(sheet)), expected)


@pytest.mark.parametrize("cell", ["Abc1,NA", "abc1; na", "NA+Abc1", "Abc1 NA", "Abc1_NA"])
def test_several_perturbed_genes(cell):
    sheet = sheet_with(perturbed=["", "NA", cell, "Other"], perturbation=["", "kd", "ko", "oe"])
    design = design_of(sheet)
    assert list(design["perturbed"]) == [(), ("NA",), ("Abc1", "NA"), ("Other",)]
    assert list(design["perturbation"]) == ["", "knockdown", "knockout", "overexpression"]


@pytest.mark.parametrize(
    ("level", "kind"), [(0.0, "knockout"), (0.4, "knockdown"), (1.6, "overexpression")]
)
def test_an_unstated_kind_follows_from_the_genes_own_level(level, kind):
    matrix = MATRIX.assign(a=[level, 0.1, 0.9])
    design = design_of(sheet_with(perturbed=["", "", "Abc1", ""]), matrix)
    assert list(design["perturbation"]) == ["control", "control", kind, "control"]


def test_times_in_mixed_units_and_series_that_are_only_implied():
    design = design_of(sheet_with(time=["0", "30 min", "2h", "1 h"], condition=list("xxxy")))
    np.testing.assert_array_equal(design["time"], [0, 30, 120, np.nan])
    assert list(design["series"] != "") == [True, True, True, False]


def test_one_series_name_for_two_strains_is_two_series():
    sheet = sheet_with(series=1, time=[0, 5, 0, 5], perturbed=["", "", "Abc1", "Abc1"])
    series = design_of(sheet)["series"]
    assert series["wt-1"] == series["wt-2"] != series["a"] == series["b"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET.replace("sample", "tube"), "no column is named 'sample'"),
        (SHEET.replace("b\tARG", "c\tARG"), "lists 'c', which it lacks, and does not list its 'b'"),
        ("sample\nx\ny\n", "none of the samples in the sheet \\('x', 'y'\\)"),
        (SHEET + "a\tNA\tknockout\n", "line 6: the sample 'a' is listed again"),
        (
            SHEET.replace("knockout", "boiled"),
            "line 4, column perturbation: 'boiled' is not a kind",
        ),
        (SHEET.replace("Abc1", ""), "line 4: the sample is a knockout, but no gene"),
        ("sample,time\na,early\nb,1\n", "line 2, column time: 'early' is not a time"),
        ("sample,series,time\na,x,0\nb,y,0\n", "only time point of the series 'x'"),
        ("sample,series,time\na,x,0\nb,x,\nwt-1,x,2\n", "'b' has no time"),
        ("condName,prevCol,del.t\na,b,1\nb,a,1\n", "does not lead from 'a' back"),
    ],
)
def test_mistakes_in_a_sheet_are_named(save, sheet, message):
    with pytest.raises(InputError, match=message):
        read_experiment(expression=MATRIX, samples=save(sheet))


def test_inferelator_metadata_in_any_order_with_a_fork(save):
    rows = ["NA,NA,a", "a,10,b", "b,5,c", "NA,NA,a", "a,20,d", "d,1,e", "NA,NA,f"]
    for order in (rows, rows[::-1]):
        sheet = read_samples(save("\n".join(["prevCol,del.t,condName", *order])))
        sheet = sheet.set_index("sample").sort_index()
        assert list(sheet["series"]) == ["a", "a", "a", "d", "d", ""]
        np.testing.assert_array_equal(sheet["time"], [0, 10, 15, 20, 21, np.nan])


@pytest.mark.parametrize(
    ("genes", "samples", "corner", "inputs"),
    [
        (["x", "y"], ["p", "q", "r"], ("Gene", "Sample"), {}),
        (["x", "y"], ["p", "q", "r"], (None, None), {"regulators": ["X"]}),
        (["YAL001C", "YAL002W"], ["p", "q", "r"], (None, None), {}),
        (["x", "y"], ["wt_1", "wt_2", "GSM3"], (None, None), {}),
    ],
)
def test_orientation_follows_from_the_labels(genes, samples, corner, inputs):
    frame = pd.DataFrame([[0.0, 0.2, 0.3], [0.4, 0.5, 0.6]], genes, samples)
    for matrix in (frame.rename_axis(corner[0]), frame.T.rename_axis(corner[1])):
        assert read_experiment(expression=matrix, **inputs).genes == tuple(genes)


def test_an_orientation_that_nothing_shows_is_not_guessed():
    with pytest.raises(InputError, match="Write 'gene' or 'sample' above the first column"):
        read_experiment(expression=pd.DataFrame(np.eye(2) / 2, ["x", "y"], ["p", "q"]))


def test_duplicate_blank_and_mangled_names_are_kept_apart_and_reported():
    names = pd.Index(["A", "A", "A#2", "", "1-Mar", "1-Mar", "NA"], name="gene")
    frame = pd.DataFrame({"x": np.arange(7) / 7, "y": np.arange(7) / 9}, names)
    data = read_experiment(expression=frame)
    assert data.genes == ("1-Mar", "1-Mar#2", "A", "A#2", "A#3", "NA", "unnamed")
    np.testing.assert_array_equal(data.values.max(axis=0), np.array([5, 4, 1, 2, 0, 6, 3]) / 7)
    assert "duplicate name" in " ".join(data.notes) and "dates: '1-Mar'" in " ".join(data.notes)
    assert_same(read_experiment(expression=frame[::-1]), data)


def test_genes_go_by_the_column_that_the_other_files_use(save):
    matrix = MATRIX.reset_index().set_axis(["E1", "E2", "E3"]).rename(columns={"id": "symbol"})
    assert read_experiment(expression=matrix, samples=save(SHEET)).genes == ("ARG5,6", "Abc1", "NA")


def test_regulators_and_prior_match_despite_case_and_through_synonyms(save):
    data = read_experiment(
        expression=MATRIX,
        samples=save(SHEET),
        regulators=save("TF\nABC1\nYX2\nelsewhere\n", "tfs"),
        prior=save("abc1\tNA\t2\nYX1\tNA\t-3\nNA\tNA\t1\nNA\tAbc1\t0\nYX2\tabc1\t1\n", "prior"),
        gene_names=save("orf,name\nYX1,ABC1\nYX2,NA\n", "names"),
    )
    assert data.regulators == ("Abc1", "NA")
    assert data.prior.to_numpy().tolist() == [["Abc1", "NA", -3], ["NA", "Abc1", 1]]


def test_case_is_not_guessed_between_two_genes():
    matrix = MATRIX.set_axis(pd.Index(["dl", "Dl", "x"], name="gene"))
    assert read_experiment(expression=matrix, regulators=["dl", "X"]).regulators == ("dl", "x")
    assert read_experiment(expression=matrix, regulators=["DL", "X"]).regulators == ("x",)


@pytest.mark.parametrize(("role", "text"), [("regulators", "P53\nMYC\n"), ("prior", "P53\tMYC\n")])
def test_no_overlap_shows_names_from_both_sides(save, role, text):
    with pytest.raises(InputError, match=r"'P53'.*'Abc1'"):
        read_experiment(expression=MATRIX, samples=save(SHEET), **{role: save(text, role)})


def test_checks_find_a_failed_knockout_and_a_stray_replicate(save):
    failed = read_experiment(expression=MATRIX.assign(a=[1.0, 0.1, 0.9]), samples=save(SHEET))
    effects = own_effects(failed).set_index("gene")
    assert effects["as_expected"].to_dict() == {"ARG5,6": True, "Abc1": False}
    assert effects["reference"].to_dict() == {"ARG5,6": 0.5, "Abc1": 0.8}

    values = np.random.default_rng(0).normal(size=(200, 12))
    values[:, 5] *= 8
    names = [f"s{k}" for k in range(12)]
    sheet = pd.DataFrame({"sample": names, "perturbation": "control"})
    data = read_experiment(
        expression=pd.DataFrame(values, columns=names).rename(str), samples=sheet
    )
    assert list(replicate_agreement(data).query("outlier")["sample"]) == ["s5"]


def test_public_experiments_load_as_published(public_data):
    folder = public_data / "kemmeren"
    data = read_experiment(expression=folder / "expression.tsv", samples=folder / "samples.tsv")
    assert (data.values.shape, len(data.names), data.scale) == ((180, 573), 752, "log")
    folder = public_data / "bsubtilis"
    data = read_experiment(
        expression=folder / "expression.tsv.gz",
        samples=folder / "meta_data.tsv",
        regulators=folder / "tf_names.tsv",
        prior=folder / "gold_standard.tsv.gz",
    )
    assert (data.values.shape, len(data.series), data.scale) == ((266, 4218), 33, "log")
    assert set(data.prior["source"]) <= set(data.regulators)
    assert "CDC28" in read_experiment(expression=public_data / "geo/GDS112.soft.gz").genes
