"""The time and memory of `regulyn infer --method yip`: on threads, on Dask, and by gene count."""

import os
import subprocess
import sys
import time

import pandas as pd
from distributed import Client, LocalCluster
from matplotlib.figure import Figure
from network_data import dream3

import regulyn

# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def infer(files, *options):
    """Seconds on the clock and peak megabytes of the whole command."""
    inputs = [f"--{kind}={file}" for kind, file in files.items()]
    command = [sys.executable, "-m", "regulyn", "infer", "--method=yip", *inputs, *options]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, *map(os.fspath, command)]))
    unit = 1 if sys.platform == "darwin" else 1024
    return {"Seconds": time.perf_counter() - start, "Peak MB": peak * unit / 1e6}


def test_second_core(public_data, tmp_path, publish):
    files = dream3(public_data, 100)[2].files
    rows = {
        "One thread": infer(files, "--jobs=1", "-o", tmp_path / "one.tsv"),
        "Two threads": infer(files, "--jobs=2", "-o", tmp_path / "two.tsv"),
    }
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster):
        address = f"--scheduler={cluster.scheduler_address}"
        rows["Two Dask workers"] = infer(files, address, "-o", tmp_path / "dask.tsv")
    table = pd.DataFrame(rows).T.rename_axis("On")
    table.insert(1, "Speed-up", rows["One thread"]["Seconds"] / table["Seconds"])
    note = (
        "`regulyn infer --method yip` on DREAM3's Yeast1 of size 100, start-up and files included. "
        "All three runs write the same bytes. Under Dask, the memory is the client's."
    )
    assert len({file.read_bytes() for file in tmp_path.glob("*.tsv")}) == 1
    publish("yip-cores", table, note)


def test_number_of_genes(tmp_path, results, publish):
    n_regulators, rows = 8, {}
    for genes in 600, 1900, 6000:
        simulation = regulyn.simulate(genes, knockdowns=0.0)
        files = {path.stem: path for path in simulation.write(tmp_path)}
        del files["gold"]
        hubs = simulation.gold["source"].value_counts().index[:n_regulators]
        files["regulators"] = tmp_path / "regulators.txt"
        files["regulators"].write_text("\n".join(hubs))
        pairs = n_regulators * (genes - 1)
        run = infer(files, "-o", tmp_path / "edges.tsv")
        rows[genes] = {"Pairs": pairs, **run, "ms per pair": 1000 * run["Seconds"] / pairs}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Genes")

    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(table["Pairs"], table["Seconds"], "o-", label="yip")
    steady = table["Pairs"] * table["ms per pair"].iloc[0] / 1000
    axes.loglog(table["Pairs"], steady, ":", color="grey", label="in proportion to the pairs")
    axes.set(xlabel="Pairs", ylabel="Seconds")
    axes.legend()
    figure.savefig(results / "yip-scaling.png", dpi=110)
    growth = table["ms per pair"].iloc[-1] / table["ms per pair"].iloc[0]
    note = (
        f"`regulyn infer --method yip` on all cores, with a list of {n_regulators} regulators, a "
        "knockout of every gene and ten simulated series; start-up and files included. From 600 "
        f"to 6,000 genes, time grows {growth:.2f} times as fast as the number of pairs."
        "\n\n![Seconds by pairs](yip-scaling.png)"
    )
    publish("yip-scaling", table, note)
