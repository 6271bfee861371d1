"""Simulated networks and experiments."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Experiment
from regulyn.errors import InputError
from regulyn.execution import thread_count
from regulyn.seeds import check_seed
from regulyn.simulation.circuit import draw_circuit
from regulyn.simulation.protocol import Bench
from regulyn.simulation.result import Simulation
from regulyn.simulation.settings import DESIGNS, Settings
from regulyn.simulation.topology import draw_regulators

__all__ = ["DESIGNS", "Settings", "Simulation", "simulate"]


def simulate(
    genes: int = 100,
    random_state: int = 0,
    *,
    design: str = "dream4",
    n_jobs: int | None = -1,
    **options: Any,
) -> Simulation:
    """Draws a network and runs experiments on it.

    Args:
        genes: The number of genes, named G1, G2 and so on.
        random_state: The seed.
        design: `dream4` (knockouts, knockdowns, and series that leave the wild type under a hidden
            push), `dream3` (series that relax from random states) or `multifactorial`.
        n_jobs: The number of threads; -1 for all CPUs.
        **options: Any field of `regulyn.simulation.Settings`.
    """
    if design not in DESIGNS:
        raise InputError(f"There is no design {design!r}. Choose from {', '.join(DESIGNS)}.")
    known = [setting.name for setting in fields(Settings)]
    for name in sorted(set(options).difference(known)):
        raise InputError(f"There is no setting {name!r}. Choose from {', '.join(known)}.")
    settings = Settings(genes=genes, **(DESIGNS[design] | options))
    rng = np.random.default_rng(check_seed(random_state))
    circuit = draw_circuit(draw_regulators(settings, rng), settings, rng)
    values, samples = Bench(circuit, settings, rng, thread_count(n_jobs)).measure_all()

    # Indices follow the hierarchy, so the names must not.
    names = [f"G{number + 1}" for number in rng.permutation(genes)]
    samples["perturbed"] = [tuple(names[gene] for gene in row) for row in samples["perturbed"]]
    samples["sample"] = [f"S{number + 1}" for number in range(len(samples))]
    targets = np.repeat(np.arange(genes), np.diff(circuit.first_input))
    gold = pd.DataFrame(
        {
            "source": np.take(names, circuit.regulator),
            "target": np.take(names, targets),
            "sign": circuit.sign,
        }
    )
    return Simulation(
        Experiment.build(names, values, samples, scale="log" if settings.log_scale else "linear"),
        gold.sort_values(["source", "target"], ignore_index=True),
    )
