"""Times whole commands: their memory, their gain from a second core, and their growth with size."""

import os
import subprocess
import sys
import time

import pandas as pd
from distributed import LocalCluster
from matplotlib.figure import Figure

# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def flags(files):
    """The keywords of `read_experiment` as options."""
    return [f"--{kind}={file}" for kind, file in files.items()]


def measure(*words):
    """Seconds on the clock and peak megabytes of `regulyn WORDS`, start-up included."""
    command = [sys.executable, "-m", "regulyn", *map(os.fspath, words)]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, *command]))
    unit = 1 if sys.platform == "darwin" else 1024
    return {"Seconds": time.perf_counter() - start, "Peak MB": peak * unit / 1e6}


def compare_cores(words, folder):
    """A command on one thread, two threads and two Dask workers, which must write equal bytes."""
    one, two, dask = (folder / f"on-{name}.tsv" for name in ("one", "two", "dask"))
    rows = {
        "One thread": measure(*words, "--jobs=1", "-o", one),
        "Two threads": measure(*words, "--jobs=2", "-o", two),
    }
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        address = f"--scheduler={cluster.scheduler_address}"
        rows["Two Dask workers"] = measure(*words, address, "-o", dask)
    assert one.read_bytes() == two.read_bytes() == dask.read_bytes()
    table = pd.DataFrame(rows).T.rename_axis("On")
    table.insert(1, "Speed-up", rows["One thread"]["Seconds"] / table["Seconds"])
    return table


def plot_growth(table, path, label):
    """Draws the column Seconds by Pairs. Returns how many times as fast as the pairs time grows."""
    pairs, seconds = table["Pairs"].to_numpy(), table["Seconds"].to_numpy()
    steady = pairs * seconds[0] / pairs[0]
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(pairs, seconds, "o-", label=label)
    axes.loglog(pairs, steady, ":", color="grey", label="in proportion to the pairs")
    axes.set(xlabel="Pairs", ylabel="Seconds")
    axes.legend()
    figure.savefig(path, dpi=110)
    return seconds[-1] / steady[-1]
