import numpy as np
import pandas as pd
import pytest

from regulyn import InputError, read_experiment

KNOCKOUTS = '"strain"\t"G1"\t"G2"\n"wt"\t0.8\t0.6\n"G1(-/-)"\t0.0\t0.1\n"G2(-/-)"\t0.7\t0.0\n'
KNOCKDOWNS = '"strain"\t"G2"\t"G1"\n"wt"\t0.6\t0.8\n"G1(+/-)"\t0.3\t0.4\n'
SERIES = "Time\tG1\tG2\n\n0\t0.1\t0.2\n10\t0.3\t0.4\n\n0\t0.5\t0.6\n5\t0.0\t0.8\n\n30\t0.9\t1.0\n"


def strains(experiment):
    keys = zip(experiment.samples["perturbed"], experiment.samples["perturbation"], strict=True)
    return dict(zip(keys, experiment.values.tolist(), strict=True))


def test_the_wild_type_that_two_files_share_is_one_sample(save):
    data = read_experiment(knockouts=save(KNOCKOUTS, "ko"), knockdowns=save(KNOCKDOWNS, "kd"))
    assert len(data.samples) == 4
    assert strains(data) == {
        ((), "control"): [0.8, 0.6],
        (("G1",), "knockout"): [0.0, 0.1],
        (("G2",), "knockout"): [0.7, 0.0],
        (("G1",), "knockdown"): [0.4, 0.3],
    }


@pytest.mark.parametrize("labels", [("WT", "g1", "g2"), ("wild type 1", "G1_ko", "ΔG2")])
def test_rows_may_be_labelled_in_other_ways(save, labels):
    frame = pd.DataFrame([[0.8, 0.6], [0.0, 0.1], [0.7, 0.0]], labels, ["G1", "G2"])
    expected = read_experiment(knockouts=save(KNOCKOUTS))
    assert strains(read_experiment(knockouts=frame)) == strains(expected)


@pytest.mark.parametrize("rows_move_too", [False, True])
def test_unlabelled_rows_follow_their_genes_when_columns_are_shuffled(rows_move_too):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((12, 12)) * (1 - np.eye(12)))
    frame.columns = [f"G{k + 1}" for k in range(12)]
    order = rng.permutation(12)
    shuffled = frame.iloc[order if rows_move_too else slice(None), order]
    found = strains(read_experiment(knockouts=shuffled))
    assert found == strains(read_experiment(knockouts=frame))
    assert found[("G1",), "knockout"] == list(frame[sorted(frame)].iloc[0])


def test_a_series_starts_where_time_goes_back(save):
    data = read_experiment(timeseries=save(SERIES))
    times = [list(data.samples["time"][rows]) for rows in data.series]
    assert sorted(times) == [[0, 5, 30], [0, 10]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"timeseries": SERIES + "\n0\t1\t1\n"}, "line 11: the series .* only one time point"),
        ({"timeseries": SERIES.replace("10\t0.3\t0.4\n", "")}, "line 3: the series"),
        ({"timeseries": SERIES.replace("10\t", "\t")}, "line 4: the time is missing"),
        ({"timeseries": KNOCKOUTS}, "no column is named 'Time'"),
        ({"knockouts": SERIES}, "Give it as timeseries"),
        ({"knockouts": KNOCKDOWNS}, "does not belong among knockouts"),
        ({"knockouts": KNOCKOUTS.replace('"G2"', '"G1"')}, "'G1' heads more than one column"),
        ({"knockouts": "G1\tG2\n0\t0.5\n0.5\t0\n0.5\t0.5\n"}, "3 rows without labels for 2 genes"),
        ({"knockouts": "x\tG1\tG2\na\t0\t0.5\nb\t0.5\t0\n"}, "name none of the genes"),
        ({"knockouts": KNOCKOUTS, "timeseries": SERIES.replace("G2", "G9")}, "'G9'.*'G2'"),
        ({"wildtype": "G1\tG2\n0.5\t0.1\n"}, "at least two genes and two samples"),
        ({}, "There are no data"),
    ],
)
def test_mistakes_are_named(save, files, message):
    with pytest.raises(InputError, match=message):
        read_experiment(**{role: save(text, role) for role, text in files.items()})


def test_dream3_as_published(public_data):
    stem = f"{public_data}/dream3/Size10/InSilicoSize10-Ecoli1-"
    data = read_experiment(
        knockouts=stem + "null-mutants.tsv",
        knockdowns=stem + "heterozygous.tsv",
        timeseries=stem + "trajectories.tsv",
    )
    assert (data.values.shape, len(data.series), data.scale) == ((105, 10), 4, "linear")
    assert strains(data)[("G2",), "knockout"][0] == pytest.approx(0.9270827992833629)


@pytest.mark.parametrize("network", range(1, 6))
@pytest.mark.parametrize("role", ["knockouts", "knockdowns", "timeseries", "multifactorial"])
def test_each_dream4_file_is_linear_by_itself(public_data, role, network):
    path = public_data / f"dream4/Size10/insilico_size10_{network}_{role}.tsv"
    data = read_experiment(**{role: path})
    assert data.scale == "linear"
    assert data.values.sum() == pytest.approx(
        pd.read_csv(path, sep="\t").filter(like="G").sum().sum()
    )
