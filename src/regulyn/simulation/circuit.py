"""Kinetics for a network: binding sites, modules with AND and OR logic, and half-lives."""

from dataclasses import dataclass, replace

import numpy as np

from regulyn import _native
from regulyn.data import Floats, Ints
from regulyn.simulation.settings import Settings

_NOTHING, _SITE, _MODULE = range(3)
_LONGEST_STEP = 12.5
_STEPS_PER_INTERVAL = 4
SETTLING_TIME = 700.0
"""Long enough for a change to pass through several genes and their proteins."""


@dataclass(frozen=True)
class Circuit:
    """The arrays of the kinetics kernel, which defines them. `sign` has one entry per input."""

    first_input: Ints
    regulator: Ints
    log_threshold: Floats
    hill: Floats
    closes: Ints
    levels: Floats
    decay: Floats
    protein_decay: Floats
    noise: float
    sign: Ints

    def run(
        self,
        start: Floats,
        *,
        gain: Floats | float = 1.0,
        push: Floats | float = 0.0,
        activity: Floats | float = 0.0,
        interval: float = SETTLING_TIME,
        points: int = 1,
        pushed_points: int = 1,
        seed: int = 0,
        n_threads: int = 1,
    ) -> Floats:
        """Transcript levels after each interval, of shape (runs, points, genes)."""
        steps = max(_STEPS_PER_INTERVAL, int(np.ceil(interval / _LONGEST_STEP)))
        return _native.kinetics.integrate(
            self.first_input,
            self.regulator,
            self.log_threshold,
            self.hill,
            self.closes,
            self.levels,
            self.decay,
            self.protein_decay,
            self.noise,
            start,
            np.broadcast_to(gain, start.shape),
            np.broadcast_to(push, start.shape),
            np.broadcast_to(activity, start.shape),
            interval / steps,
            steps,
            points,
            pushed_points,
            seed,
            n_threads,
        )

    def wild_type(self) -> Floats:
        """The levels at which the unperturbed network settles without noise."""
        start = np.full((1, len(self.decay)), 0.5)
        return replace(self, noise=0.0).run(start, interval=3 * SETTLING_TIME).ravel()


def draw_circuit(parents: list[list[int]], settings: Settings, rng: np.random.Generator) -> Circuit:
    """Random kinetics for the network in which `parents[g]` regulate gene g."""
    most = _native.kinetics.MAX_MODULES
    levels = np.zeros((len(parents), 2**most))
    regulator: list[int] = []
    closes: list[int] = []
    blocks: list[bool] = []
    sign: list[int] = []
    represses = rng.random(len(parents)) < settings.repression
    for gene, sources in enumerate(parents):
        if not sources:
            levels[gene] = (
                1.0 if rng.random() < settings.constitutive_share else rng.uniform(0.05, 1)
            )
            continue
        drawn = rng.integers(min(len(sources), most), size=len(sources))
        modules = [np.compress(drawn == module, sources).tolist() for module in set(drawn.tolist())]
        silences = np.where(
            rng.random(len(modules)) < settings.sign_loyalty,
            represses[[members[0] for members in modules]],
            rng.random(len(modules)) < settings.repression,
        )
        levels[gene, : 2 ** len(silences)] = _draw_levels(silences, rng)
        for members, silencer in zip(modules, silences, strict=True):
            blockers = int(rng.binomial(len(members) - 1, 0.4 * (1 - settings.sign_loyalty)))
            binders = len(members) - blockers
            together = _NOTHING if rng.random() < 0.4 else _SITE
            regulator += members
            closes += [together] * (binders - 1) + [_SITE] * (blockers + 1)
            closes[-1] = _MODULE
            blocks += [False] * binders + [True] * blockers
            sign += [-1 if silencer else 1] * binders + [1 if silencer else -1] * blockers

    hill = (settings.cooperativity * np.exp(0.45 * rng.normal(size=len(sign)))).clip(1, 10)
    half_life = rng.normal(27, 7.5, (2, len(parents))).clip(5, 50)
    threshold = settings.threshold * rng.uniform(0.02, 1.98, len(sign))
    circuit = Circuit(
        first_input=np.cumsum([0, *map(len, parents)]),
        regulator=np.array(regulator, dtype=int),
        log_threshold=np.log(threshold),
        hill=np.where(blocks, -hill, hill),
        closes=np.array(closes, dtype=int),
        levels=levels,
        decay=np.log(2) / half_life[0],
        protein_decay=np.log(2) / np.maximum(settings.protein_delay * half_life[1], 1e-9),
        noise=settings.intrinsic_noise,
        sign=np.array(sign, dtype=int),
    )
    # Levels depend on thresholds in turn, so tuning takes a round per layer of the hierarchy.
    for _ in range(4 if settings.tuned_thresholds else 0):
        level = np.maximum(circuit.wild_type()[circuit.regulator], 0.15)
        circuit = replace(circuit, log_threshold=np.log(threshold * level))
    return circuit


def _draw_levels(silences: np.ndarray, rng: np.random.Generator) -> Floats:
    """A gene's production in each state of its modules, spanning nearly off to fully on.

    Effects add up and are clipped, so strong enhancers combine as OR and weak ones nearly as AND.
    """
    off = min(abs(rng.normal(0, 0.05)), 0.25)
    basal = 1.0 if silences.all() else rng.uniform(0.3, 0.7) if silences.any() else off
    effect = rng.normal(0.62, 0.15, len(silences)).clip(0.2, 1)
    for group, room in ((silences, basal - off), (~silences, 1 - basal)):
        if group.any():
            effect[group] *= max(1.0, room / effect[group].sum())
    states = np.arange(2 ** len(silences))[:, None] >> np.arange(len(silences)) & 1
    levels: Floats = (basal + states @ np.where(silences, -effect, effect)).clip(0, 1)
    return levels
