"""The kinetics kernel against SciPy's solver and closed forms."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from regulyn.simulation import Settings
from regulyn.simulation.circuit import draw_circuit
from regulyn.simulation.topology import draw_regulators


def circuit_of(**options):
    rng, settings = np.random.default_rng(3), Settings(genes=12, in_degree=3, **options)
    return draw_circuit(draw_regulators(settings, rng), settings, rng)


def production(circuit, gene, proteins):
    """Sums over the states of the gene's modules, with Hill's formula written out."""
    modules, sites, bound = [], 1.0, 1.0
    for i in range(circuit.first_input[gene], circuit.first_input[gene + 1]):
        ratio = proteins[circuit.regulator[i]] / np.exp(circuit.log_threshold[i])
        bound *= ratio ** circuit.hill[i]
        if circuit.closes[i] >= 1:
            sites, bound = sites * bound / (1 + bound), 1.0
        if circuit.closes[i] == 2:
            modules, sites = [*modules, sites], 1.0
    return sum(
        max(circuit.levels[gene, sum(on << m for m, on in enumerate(state))], 1e-3)
        * np.prod([p if on else 1 - p for p, on in zip(modules, state, strict=True)])
        for state in product((0, 1), repeat=len(modules))
    )


def test_courses_match_scipy(isa):
    circuit = circuit_of(intrinsic_noise=0.0)
    start = np.random.default_rng(0).uniform(0.1, 1, 12)

    def slopes(_, state):
        x, y = np.split(state, 2)
        made = np.array([production(circuit, gene, y) for gene in range(12)])
        return np.concatenate([circuit.decay * (made - x), circuit.protein_decay * (x - y)])

    exact = solve_ivp(slopes, (0, 100), np.tile(start, 2), t_eval=[50, 100], rtol=1e-7).y[:12].T
    ours = circuit.run(start[None], interval=0.5, points=200)[0, [99, 199]]
    assert np.abs(exact - start).max() > 0.3
    np.testing.assert_allclose(ours, exact, atol=3e-3)


def test_the_wild_type_is_a_steady_state():
    circuit = circuit_of(feedback=0.0)
    level = circuit.wild_type()
    made = [production(circuit, gene, level) for gene in range(12)]
    np.testing.assert_allclose(level, made, atol=1e-3)


def test_intrinsic_noise_has_the_stated_size(isa):
    circuit = circuit_of(intrinsic_noise=0.04)
    free = np.flatnonzero((np.diff(circuit.first_input) == 0) & (circuit.levels[:, 0] == 1))
    ends = circuit.run(np.ones((2000, 12)))[:, 0, free]
    assert ends.mean() == pytest.approx(1, abs=0.005)
    assert ends.std() == pytest.approx(0.04, rel=0.06)


def test_signs_tell_which_way_a_regulator_pushes():
    circuit = replace(circuit_of(), noise=0.0)
    proteins = np.full(12, 0.4)
    targets = np.repeat(np.arange(12), np.diff(circuit.first_input))
    for target, source, sign in zip(targets, circuit.regulator, circuit.sign, strict=True):
        more = np.where(np.arange(12) == source, 0.8, proteins)
        gained = production(circuit, target, more) - production(circuit, target, proteins)
        assert sign * gained > 0
