"""The manual's examples run, and its reference names what exists."""

import inspect
import os
import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import networkx
import pandas as pd
import pytest

import regulyn

DOCS = Path(__file__).parents[1] / "docs"


def code(page, language):
    text = (DOCS / page).read_text("utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


@pytest.mark.skipif(os.name == "nt", reason="The tutorial's commands are for a POSIX shell")
def test_the_tutorial_finds_true_edges_and_hands_them_on(tmp_path, monkeypatch):
    commands = 'python() { "$0" "$@"; }; regulyn() { python -m regulyn "$@"; }\n'
    script = commands + code("tutorial.md", "sh")
    subprocess.run(["bash", "-ec", script, sys.executable], cwd=tmp_path, check=True)
    monkeypatch.chdir(tmp_path / "example")
    exec(code("tutorial.md", "python"), made := {})

    edges = pd.read_table("edges.tsv")
    true = edges.merge(pd.read_table("gold.tsv"), on=["source", "target", "sign"])
    assert len(true) >= max(25, 0.75 * len(edges))
    pairs = set(zip(edges["source"], edges["target"], strict=True))
    assert set(networkx.read_graphml("network.graphml").edges) == set(made["graph"].edges) == pairs
    assert list(pd.read_table("net.tsv")["weight"]) == list(edges["weight"] * edges["sign"])


@pytest.mark.parametrize(("page", "result"), [("api.md", "network"), ("ode.md", "hessian")])
def test_examples_run(tmp_path, monkeypatch, page, result):
    monkeypatch.chdir(tmp_path)
    exec(code(page, "python"), made := {})
    assert len(made[result])


def test_the_reference_names_real_functions_and_arguments():
    rows = re.findall(r"^\| (`.*?) \|", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE)
    calls = re.findall(r"`([\w.]+)\((.*?)\)`", " ".join(rows))
    assert len(calls) > 20
    for name, arguments in calls:
        known = inspect.signature(attrgetter(name)(regulyn)).parameters
        assert set(re.findall(r"\w+", arguments)) <= set(known), name
