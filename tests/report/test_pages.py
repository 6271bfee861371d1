"""The reports, as text and as a browser shows them."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import regulyn
from regulyn.report import write_report

MARKUP = "<img/src=x><b>$x$"
PROBE = """<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message || "a load failed"), true);
addEventListener("load", () => {
  const box = document.querySelector("%s .searchable"), input = box.querySelector("input");
  const search = (words) => {
    input.value = words;
    input.dispatchEvent(new Event("input"));
    const shown = [...box.querySelector("tbody").rows].filter((row) => row.offsetHeight);
    return shown.map((row) => [row.cells[0].textContent, row.cells[1].textContent]);
  };
  const links = [...document.querySelectorAll("nav a")];
  document.body.textContent = JSON.stringify({
    errors,
    pictures: [...document.images].map((image) => image.naturalWidth),
    elsewhere: [...document.querySelectorAll("[src], [href]")]
      .map((node) => node.getAttribute("src") || node.getAttribute("href"))
      .filter((address) => !/^(#|data:)/.test(address)),
    dead_links: links.filter((link) => !document.querySelector(link.hash)).length,
    overflow: document.documentElement.scrollWidth - innerWidth,
    found: %s.map(search),
  });
});
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens a report without a network, checks its parts, and returns the rows of each search."""
    names = ["chromium", "chromium-browser", "google-chrome"]
    browser = next(filter(None, map(shutil.which, names)), None)
    if browser is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not installed")

    def browse(result, section, searches, **options):
        write_report(result, path := tmp_path / "report.html", **options)
        probe = PROBE % (section, json.dumps(searches))
        path.write_text(path.read_text("utf-8").replace("<title>", probe + "<title>"), "utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--window-size=600,800"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'user'}"]
        command = [browser, *flags, "--dump-dom", path.as_uri()]
        page = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", page, re.DOTALL)[1]))
        assert seen["errors"] == seen["elsewhere"] == [] and seen["dead_links"] == 0
        assert min(seen["pictures"]) > 100 and seen["overflow"] <= 0
        return seen["found"]

    return browse


def test_the_network_page_works_offline_and_finds_edges(browse):
    simulation = regulyn.simulate(12, 3, series=2, replicates=2)
    data = simulation.experiment
    matrix = pd.DataFrame(data.values, data.samples["sample"], data.genes)
    sheet = data.samples.assign(perturbed=data.samples["perturbed"].map("".join))
    matrix[MARKUP] = matrix["G3"] + np.random.default_rng(0).normal(0, 0.05, len(matrix))
    network = regulyn.infer(regulyn.read_experiment(expression=matrix, samples=sheet))
    searches = ["", "g1", "G2 g10", "<img", "absent"]
    whole, one, two, odd, none = browse(network, "#edges", searches, gold=simulation.gold)
    assert whole == network.edges[["source", "target"]].to_numpy().tolist()
    assert one == [edge for edge in whole if "G1" in edge]
    assert sorted(two) == [["G10", "G2"], ["G2", "G10"]]
    assert len(odd) == 24 and all(MARKUP in edge for edge in odd) and none == []


def test_the_prediction_page_works_offline_and_finds_targets(browse):
    rng = np.random.default_rng(0)
    matrix = pd.DataFrame(rng.normal(size=(20, 2)) @ rng.normal(size=(2, 12)))
    matrix = matrix.rename("g{}".format).rename({"g1": MARKUP}).rename(columns="s{}".format)
    result = regulyn.predict(matrix, targets=["g0", MARKUP], predict_samples="s0", external=matrix)
    whole, (one,) = browse(result, "#predictions", ["", "g0"])
    assert [row[0] for row in whole] == ["g0", MARKUP]
    assert float(one[1]) == pytest.approx(result.values.loc["g0", "s0"], rel=0.01)


def test_the_checks_name_a_mislabelled_and_a_noisy_sample(tmp_path):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"perturbed": ["WT", "g0", "g1", "g2"] * 4})
    sheet["sample"] = [f"tube{row}" for row in sheet.index]
    values = rng.normal(8, 0.1, (16, 40))
    for gene in range(3):
        values[gene + 1 :: 4, gene] -= 3
    values[5, 0] = 7.97
    values[12] += rng.normal(0, 1.5, 40)
    matrix = pd.DataFrame(values, sheet["sample"]).rename(columns="g{}".format)
    data = regulyn.read_experiment(expression=matrix, samples=sheet)
    write_report(regulyn.infer(data, "zscore"), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    own, replicates = re.findall(r'class="caution">(.*?)</p>', page, re.DOTALL)
    assert "11 of 12" in own and re.findall(r"tube\d+", own) == ["tube5"]
    assert "tube12" in replicates


@pytest.mark.parametrize("method", ["joint", "yip", "zscore"])
def test_the_least_data_still_make_a_page(tmp_path, method):
    knockouts = pd.DataFrame({"A": [1.0, 0, 1.1], "B": [1.0, 0.2, np.nan]}, ["wt", "A", "B"])
    network = regulyn.infer(regulyn.read_experiment(knockouts=knockouts), method)
    write_report(network, tmp_path / "r.html")
    assert "<td>A</td><td>B</td>" in (tmp_path / "r.html").read_text("utf-8")
