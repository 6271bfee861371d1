"""Each command and flag gives what the Python interface gives."""

import gzip
import io
import re
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
import typer

import regulyn
from regulyn import _native
from regulyn.cli import app
from regulyn.io import EDGE_FORMATS, read_edges

KINDS = ["knockouts", "knockdowns", "wildtype", "timeseries", "multifactorial"]
ALL = " ".join(f"--{kind} {kind}.tsv" for kind in KINDS)
QUICK = "infer --knockouts knockouts.tsv --method zscore"


def table(source, **options):
    return pd.read_csv(source, sep="\t", **options)


def pairs(edges):
    return list(zip(edges["source"], edges["target"], strict=True))


def test_version_names_the_instruction_set(run):
    out = run("--version").out
    assert regulyn.__version__ in out and _native.instruction_set() in out


@pytest.mark.parametrize("name", typer.main.get_command(app).commands)
def test_help_and_manual_list_every_flag(run, name):
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"--[a-z-]+", run(f"{name} --help").out)) - {"--help", "--output"}
    assert flags and flags <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize("method", ["joint", "yip", "zscore"])
def test_infer_writes_the_ranking_of_the_library(run, simulation, method):
    before = set(Path().iterdir())
    result = run(f"infer {ALL} --method {method} --seed 5 -o edges.tsv")
    assert set(Path().iterdir()) - before == {Path("edges.tsv")}
    assert result.out == "" and "Read 12 genes" in result.err and "\x1b" not in result.err
    edges = table("edges.tsv")
    data = regulyn.read_experiment(**{kind: f"{kind}.tsv" for kind in KINDS})
    expected = regulyn.infer(data, method, random_state=5).edges
    assert list(edges.columns[:4]) == ["source", "target", "weight", "sign"]
    assert len(edges) == 12 * 11 and pairs(edges) == pairs(expected)
    np.testing.assert_allclose(edges["weight"], expected["weight"], rtol=1e-7)


@pytest.mark.parametrize("kind", ["knockouts", "knockdowns", "timeseries", "multifactorial"])
def test_one_gzipped_input_will_do_and_edges_go_to_standard_output(run, simulation, kind):
    Path("in.gz").write_bytes(gzip.compress(Path(f"{kind}.tsv").read_bytes()))
    assert len(table(io.StringIO(run(f"infer --{kind} in.gz").out))) == 12 * 11


def test_jobs_and_checkpoints_change_no_byte(run, simulation):
    flags = ["--jobs 1", "--jobs 3", "--checkpoint kept", "--checkpoint kept"]
    assert len({run(f"infer {ALL} {flag}").out for flag in flags}) == 1
    assert any(Path("kept").iterdir())


def test_scheduler_gives_the_local_result(run, simulation):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        remote = run(f"infer {ALL} --scheduler {cluster.scheduler_address}").out
        assert cluster.scheduler.n_tasks > 0
    assert remote == run(f"infer {ALL}").out


def test_fdr_and_top_keep_the_head_of_the_list(run, simulation):
    whole = run(f"infer {ALL}").out.splitlines()
    called = (table(io.StringIO("\n".join(whole)))["q_value"] <= 0.2).sum()
    assert 3 < called < 50
    assert run(f"infer {ALL} --fdr 0.2").out.splitlines() == whole[: called + 1]
    assert run(f"infer {ALL} --top 3").out.splitlines() == whole[:4]


def test_an_empty_result_is_a_header_and_a_success(run, simulation):
    run("infer --multifactorial multifactorial.tsv --fdr 0 -o edges.tsv --report r.html")
    assert table("edges.tsv").empty and "source" in table("edges.tsv")
    assert "There are no edges" in Path("r.html").read_text(encoding="utf-8")


def test_regulators_and_prior_arrive_through_gene_names(run, simulation):
    Path("tfs.txt").write_text("alpha\nG2\n")
    Path("names.csv").write_text("gene,alias\nG1,alpha\nG3,gamma\n")
    Path("prior.csv").write_text("source,target\nalpha,gamma\n")
    line = f"infer {ALL} --regulators tfs.txt --gene-names names.csv"
    plain, helped = (
        table(io.StringIO(run(line + flag).out), index_col=[0, 1])["weight"]
        for flag in ("", " --prior prior.csv")
    )
    assert set(plain.index.get_level_values(0)) == {"G1", "G2"}
    assert helped["G1", "G3"] > plain["G1", "G3"]


def test_paired_reaches_yips_method(run, simulation):
    Path("tfs.txt").write_text("G1\nG2\nG3\n")
    line = "infer --timeseries timeseries.tsv --regulators tfs.txt --method yip"
    assert run(f"{line} --paired").out != run(line).out


def test_scale_overrides_the_verdict(run, simulation):
    assert "logarithms" not in run(QUICK).err
    assert "logarithms" in run(f"{QUICK} --scale log").err


@pytest.mark.parametrize("format", EDGE_FORMATS)
def test_every_format_holds_the_same_edges(run, simulation, format):
    run(f"{QUICK} --top 9 -o native.tsv")
    run(f"{QUICK} --top 9 --format {format} -o out")
    if format == "graphml":
        assert set(networkx.read_graphml("out").edges) == set(pairs(table("native.tsv")))
    else:
        assert pairs(read_edges("out")) == pairs(table("native.tsv"))


def test_score_of_a_perfect_and_of_an_inferred_ranking(run, simulation):
    run(f"{QUICK} -o edges.tsv")
    scores = table(io.StringIO(run("score gold.tsv gold.tsv edges.tsv gold.tsv").out), index_col=0)
    expected = regulyn.score("edges.tsv", "gold.tsv")
    assert scores.loc["AUPR"].astype(float).tolist() == pytest.approx([1, expected.aupr], 1e-5)
    assert float(scores.loc["overall_score"].iloc[0]) > 0
    run("score edges.tsv gold.tsv --pairs shared -o shared.tsv")
    assert int(table("shared.tsv", index_col=0).loc["pairs"].item()) < expected.pairs


def test_simulate_follows_its_flags(run):
    run("simulate -o a/b --genes 7 --seed 4 --design dream3 --jobs 1")
    expected = regulyn.simulate(7, 4, design="dream3")
    assert pairs(table("a/b/gold.tsv")) == pairs(expected.gold)
    np.testing.assert_allclose(table("a/b/timeseries.tsv"), expected.tables["timeseries"])
    run("simulate -o a/b --genes 9")
    assert len(table("a/b/knockouts.tsv")) == 9


def test_demo_prints_the_score_of_the_files_that_it_keeps(run):
    out = run("demo -o demo --seed 1").out
    aupr = regulyn.score("demo/edges.tsv", "demo/gold.tsv").aupr
    assert aupr > 0.4 and f"AUPR {aupr:.3f}" in out
    assert Path("demo/report.html").exists() and Path("demo/prediction.html").exists()


@pytest.fixture
def hidden(tmp_path):
    """Genes that follow two programmes, and the true values of two genes in two samples."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 20)) + rng.normal(0, 0.02, (30, 20))
    whole = pd.DataFrame(values).rename("g{}".format).rename(columns="s{}".format)
    whole.rename_axis("gene").to_csv(tmp_path / "whole.csv")
    marked = whole.astype(object).rename_axis("gene")
    marked.iloc[:2, :2] = "PREDICT"
    marked.to_csv(tmp_path / "marked.csv")
    return whole.iloc[:2, :2]


@pytest.mark.parametrize("method", ["adaptive", "gustafsson"])
def test_predict_recovers_hidden_values(run, hidden, method):
    line = f"predict --method {method} --jobs 2 --seed 1"
    run(f"{line} marked.csv -o p.tsv --errors e.tsv --predictors c.tsv --checkpoint kept")
    np.testing.assert_allclose(table("p.tsv", index_col="gene"), hidden, atol=0.2)
    assert (table("e.tsv")["rmse"] < 0.2).all() and set(table("c.tsv")["target"]) == {"g0", "g1"}
    named = run(f"{line} whole.csv --targets g0,g1 --predict-samples s0 --predict-samples s1")
    pd.testing.assert_frame_equal(table(io.StringIO(named.out)), table("p.tsv"))


def test_predict_takes_further_sources_and_writes_ranks_and_a_report(run, hidden):
    Path("sheet.csv").write_text(
        "sample,series,time\n" + "".join(f"s{k},{k // 4},{k % 4}\n" for k in range(20))
    )
    Path("binding.csv").write_text("source,target\nTF,alias\nTF,g5\nTF,g6\n")
    Path("names.csv").write_text("gene,name\ng0,alias\n")
    flags = "--samples sheet.csv --external whole.csv --prior binding.csv --gene-names names.csv"
    result = run(f"predict marked.csv {flags} --format dream --report r.html")
    ranks = table(io.StringIO(result.out), index_col=0)
    np.testing.assert_array_equal(ranks, hidden.rank(ascending=False))
    page = Path("r.html").read_text(encoding="utf-8")
    assert "whole.csv" in page and "binding.csv" in page
