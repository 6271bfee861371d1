"""The selection and simulation kernels, beside libraries that do just their main arithmetic."""

import numpy as np
import pandas as pd
from enet_peers import cpu_seconds
from scipy.linalg.blas import ssyrk
from threadpoolctl import threadpool_limits

import regulyn
from regulyn.network.joint.regression import regress
from regulyn.network.joint.samples import pool_samples
from regulyn.network.joint.stages import PLANS
from regulyn.network.joint.study import prepare
from regulyn.simulation import Settings
from regulyn.simulation.circuit import draw_circuit
from regulyn.simulation.topology import draw_regulators


def selection(genes, rng):
    data, plan, n_targets = regulyn.simulate(genes, knockdowns=0.0).experiment, PLANS[0], 50
    study = prepare(data, pool_samples(data))
    candidates = np.array([rng.choice(genes, plan.width, False) for _ in range(n_targets)])
    odds = np.full(candidates.shape, -4, np.float32)
    given = (study, (0.5, 1.0, 10.0), slice(0, n_targets), candidates, odds, odds, plan.curves)
    design = rng.random((study.change.shape[1], plan.width * len(plan.curves) + 3), np.float32).T
    return cpu_seconds(lambda: regress(*given, 0, None)), cpu_seconds(
        lambda: [ssyrk(1, design) for _ in range(n_targets)]
    )


def kinetics(genes, rng):
    settings, runs, steps = Settings(genes=genes), 16, 400
    circuit = draw_circuit(draw_regulators(settings, rng), settings, rng)
    start = np.full((runs, genes), 0.5)
    levels = rng.uniform(0.1, 1, runs * genes).astype(np.float32)
    sites = rng.random(runs * np.count_nonzero(circuit.closes), np.float32)

    def functions():
        for _ in range(steps):
            np.log(levels), np.exp(sites), np.sqrt(levels), np.sqrt(levels)

    return cpu_seconds(lambda: circuit.run(start, interval=12.5 * steps)), cpu_seconds(functions)


def test_arithmetic_limit(publish):
    rng, rows = np.random.default_rng(0), {}
    with threadpool_limits(1):
        for kernel, genes in (selection, 100), (selection, 3000), (kinetics, 1000):
            whole, least = kernel(genes, rng)
            rows[kernel.__name__, genes] = {
                "Kernel, ms": 1000 * whole,
                "Arithmetic alone, ms": 1000 * least,
                "Share, %": 100 * least / whole,
            }
    publish(
        "joint-limit",
        pd.DataFrame(rows).T.rename_axis(["Kernel", "Genes"]),
        "`selection` is the first regression of 50 targets, against BLAS forming just their Gram "
        "matrices; the rest is response curves, Kalman filters and sampling. `kinetics` is 400 "
        "steps of 16 simulated experiments, against NumPy taking just their logarithms, "
        "exponentials and square roots.",
    )
