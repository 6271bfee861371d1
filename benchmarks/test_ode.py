"""`regulyn.ode.fit` against SciPy, plain Newton in Numba, and its own full search."""

import os
import shlex
import subprocess
import time
from functools import partial
from importlib.metadata import distribution
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from network_data import dream3, dream4
from ode_peers import draw_starts, numba_fit, scipy_fit

import regulyn
from regulyn import ode

MODELS = [("sigmoid", 0), ("linear", 0), ("sigmoid", 3), ("linear", 3)]
"""Each with its number of guides."""


def problems(experiments, count, n_guides=0):
    """Random targets with one random regulator, after the guides that z-scores rank highest."""
    rng = np.random.default_rng(2010)
    ranked = [(data, regulyn.infer(data, "zscore").edges) for data in experiments]
    for data, edges in islice(cycle(ranked), count):
        target = rng.choice(data.genes)
        sources = edges["source"][edges["target"] == target].to_numpy()
        genes = [target, *sources[:n_guides], rng.choice(sources[n_guides:])]
        levels = data.values[np.array(data.series)][..., [data.position[gene] for gene in genes]]
        yield data.samples["time"].to_numpy()[data.series[0]], levels[..., 0], levels[..., 1:]


@pytest.fixture(scope="module")
def sets(public_data):
    """Experiments by name. The first two have 46 series of 21 points."""
    challenges = {
        "DREAM3 size 100": dream3(public_data, 100),
        "DREAM3 size 10": dream3(public_data, 10),
        "DREAM4 size 100": dream4(public_data, 100),
    }
    simulated = [regulyn.simulate(30, seed, design="dream3").experiment for seed in range(5)]
    read = {name: [each.read() for each in group] for name, group in challenges.items()}
    return {"Simulated": simulated, **read}


def label(model, n_guides):
    return f"{model}, {n_guides} guides" if n_guides else model


def timed(call, repeats=1):
    """The result and the CPU seconds."""
    start = time.process_time()
    for _ in range(repeats):
        result = call()
    return result, (time.process_time() - start) / repeats


def peer(solver, problem, model, steep):
    _, target, regulators = problem
    starts = draw_starts(target, regulators, model, steep)
    return partial(solver, target, regulators, model, starts)


def spread(ours, theirs):
    """By how many per cent our error exceeds theirs."""
    excess = 100 * (np.array(ours) / theirs - 1)
    quantiles = np.quantile(excess, [0, 0.5, 0.9, 0.99, 1]).round(3) + 0
    names = ["Least", "Median", "9 in 10", "99 in 100", "Worst"]
    return {"Fits": len(excess), **dict(zip(names, quantiles, strict=True))}


@pytest.mark.benchmark(group="sigmoid fit", timer=time.process_time, min_rounds=2)
@pytest.mark.parametrize("solver", [ode.fit, numba_fit, scipy_fit], ids=lambda fit: fit.__name__)
def test_one_fit(sets, benchmark, solver):
    """For `--benchmark-compare` between two versions."""
    (problem,) = problems(sets["DREAM3 size 100"], 1)
    ours = partial(ode.fit, *problem)
    call = ours if solver is ode.fit else peer(solver, problem, "sigmoid", steep=False)
    call()  # Numba compiles.
    result = benchmark(call)
    assert ours().sse <= 1.001 * getattr(result, "sse", result)


def test_speed(sets, publish):
    rows = {}
    for model, n_guides in MODELS:
        runs = []
        for problem in problems(sets["DREAM3 size 100"], 10, n_guides):
            numba = peer(numba_fit, problem, model, steep=False)
            if not runs:
                numba()  # compiles
            ours = partial(ode.fit, *problem, model)
            fit, seconds = timed(ours, repeats=20)
            scipy_sse, scipy_seconds = timed(peer(scipy_fit, problem, model, steep=False))
            numba_sse, numba_seconds = timed(numba)
            _, full_seconds = timed(partial(ours, prune=False))
            excess = 100 * (fit.sse / min(scipy_sse, numba_sse) - 1)
            runs.append([seconds, full_seconds, numba_seconds, scipy_seconds, excess])
        own, full, numba, scipy, _ = 1000 * np.mean(runs, axis=0)
        rows[label(model, n_guides)] = {
            "Regulyn, ms": own,
            "`prune=False`, ms": full,
            "Numba, ms": numba,
            "SciPy, ms": scipy,
            "Numba / Regulyn": numba / own,
            "SciPy / Regulyn": scipy / own,
            "Worst excess error, %": round(max(run[-1] for run in runs), 3) + 0,
        }
    note = (
        "Mean CPU time of one fit on one core: 100 starts, 46 series of 21 points, ten random "
        "targets of DREAM3 size 100. The peers start from gentle slopes, where they are fastest. "
        "The excess is that of Regulyn's sum of squared errors over the better peer's."
    )
    publish("ode-speed", pd.DataFrame(rows).T.rename_axis("Model"), note)
    assert rows["sigmoid"]["SciPy / Regulyn"] > 300


def test_minima_against_scipy(sets, publish):
    rows = {}
    for name in "DREAM3 size 100", "Simulated":
        for (model, n_guides), count in zip(MODELS, (40, 10, 10, 10), strict=True):
            chosen = list(problems(sets[name], count, n_guides))
            ours = [ode.fit(*problem, model).sse for problem in chosen]
            theirs = [
                peer(scipy_fit, problem, model, steep=number % 2)()
                for number, problem in enumerate(chosen)
            ]
            rows[name, label(model, n_guides)] = spread(ours, theirs)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Data", "Model"])
    note = (
        "By how many per cent Regulyn's sum of squared errors exceeds the best of SciPy's 100 "
        "starts; below 0, Regulyn's is less. SciPy starts from gentle slopes for half of the "
        "targets, and from slopes as steep as Regulyn's for the others."
    )
    publish("ode-minima", table, note)
    lone = table.xs("sigmoid", level="Model")
    assert (lone[["Median", "9 in 10", "Worst"]] <= [0.1, 0.5, 2]).all(axis=None)


def test_shortcuts(sets, publish):
    rows = {}
    for name, experiments in sets.items():
        for model, n_guides in MODELS:
            chosen = list(problems(experiments, 100 if n_guides else 200, n_guides))
            pruned, full = (
                [ode.fit(*problem, model, prune=prune).sse for problem in chosen]
                for prune in (True, False)
            )
            rows[name, label(model, n_guides)] = spread(pruned, full)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Data", "Model"])
    note = (
        "By how many per cent the sum of squared errors of `ode.fit` exceeds that of the same 100 "
        "starts run to their ends (`prune=False`); below 0, the shortcuts find the better minimum."
    )
    publish("ode-shortcuts", table, note)
    assert (table["Median"] <= 0.1).all()


def test_arithmetic_limit(tmp_path, publish):
    root = Path(__file__).parents[1]
    eigen = distribution("cmeel-eigen").locate_file("cmeel.prefix/include/eigen3")
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    flags = ["-std=c++17", "-O3", "-DNDEBUG", "-march=native", "-pthread"]
    paths = ["-I", root / "csrc", "-isystem", eigen, root / "benchmarks/ode_limit.cpp"]
    subprocess.run([*compiler, *flags, *paths, "-o", tmp_path / "limit"], check=True)
    lanes, products, per_point, per_product = map(
        float, subprocess.check_output(tmp_path / "limit").split()
    )
    row = {
        "Lanes": lanes,
        "ns per point and start": per_point / lanes,
        "Multiplications per point": products,
        "ns per register multiplication, at best": per_product,
        "Share of the limit, %": 100 * products * per_product / per_point,
    }
    note = (
        "One float32 evaluation of the one-regulator sigmoid (best rate, value, gradient and "
        "Gauss-Newton matrix), against a loop of nothing but independent fused multiply-adds."
    )
    publish("ode-limit", pd.DataFrame([row]), note)
