"""The simulated experiments, and their measurement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regulyn.data import Floats, Ints, Mask
from regulyn.execution import split
from regulyn.simulation.circuit import Circuit
from regulyn.simulation.settings import Settings
from regulyn.simulation.topology import regulator_count

_VALUES_PER_BLOCK = 2**22
_LOG_BACKGROUND = 0.03
"""The signal of an absent transcript, relative to a gene's highest level."""


@dataclass(frozen=True)
class Bench:
    """Runs the experiments of `settings` on one circuit. Genes are known by their index."""

    circuit: Circuit
    settings: Settings
    rng: np.random.Generator
    n_threads: int

    def measure_all(self) -> tuple[Floats, pd.DataFrame]:
        """The measured values (samples, genes), and the design of each sample."""
        wild_type = self.circuit.wild_type()
        steady = self._steady_design()
        s = self.settings
        values = np.empty((len(steady) + s.series * s.points, s.genes))
        for rows in self._blocks(len(steady)):
            values[rows] = self._settle(wild_type, steady[rows])
        if s.series:
            values[len(steady) :] = self._courses(wild_type).reshape(-1, s.genes)

        design = pd.DataFrame(
            [(kind, genes, "", np.nan) for kind, genes in steady]
            + [
                ("", (), str(series + 1), point * s.interval)
                for series in range(s.series)
                for point in range(s.points)
            ],
            columns=["perturbation", "perturbed", "series", "time"],
        )
        repeats = {row: index for index, row in enumerate(steady) if row[1]}
        strain = np.arange(len(values))
        strain[: len(steady)] = [repeats.get(row, index) for index, row in enumerate(steady)]
        self._measure(values, strain, design["perturbed"].map(len).to_numpy() > 0)
        return values, design

    def _blocks(self, count: int) -> list[slice]:
        size = max(16, _VALUES_PER_BLOCK // self.settings.genes)
        return [slice(rows.start, rows.stop) for rows in split(count, size)]

    def _seed(self) -> int:
        return int(self.rng.integers(2**63))

    def _steady_design(self) -> list[tuple[str, tuple[int, ...]]]:
        s, n_regulators = self.settings, regulator_count(self.settings)
        order = [*self.rng.permutation(n_regulators).tolist(), *range(n_regulators, s.genes)]
        shares = {
            "knockout": s.knockouts,
            "knockdown": s.knockdowns,
            "overexpression": s.overexpressions,
        }
        strains: list[tuple[str, tuple[int, ...]]] = [
            (kind, (gene,))
            for kind, share in shares.items()
            for gene in order[: round(share * s.genes)]
        ]
        for _ in range(s.double_knockouts):
            pair = self.rng.choice(max(n_regulators, 2), 2, replace=False)
            strains.append(("knockout", tuple(pair.tolist())))
        return (
            [("control", ())] * s.controls + strains * s.replicates + [("", ())] * s.multifactorial
        )

    @cached_property
    def _signal_targets(self) -> Floats:
        """How hard each signal pushes each regulator."""
        shape = self.settings.signals, regulator_count(self.settings)
        reached = self.rng.random(shape) < 1.5 / max(self.settings.signals, 1)
        return 0.3 * reached * self.rng.normal(size=shape)

    def _conditions(self, count: int) -> tuple[Floats, Floats]:
        """Hidden shifts of production and of protein activity, each of shape (count, genes)."""
        s = self.settings
        push, activity = self.rng.normal(size=(2, count, s.genes))
        push *= s.push
        signalled = self.rng.standard_t(5, (count, s.signals)) @ self._signal_targets
        push[:, : signalled.shape[1]] += signalled
        return push, s.hidden_activity * activity

    def _settle(self, wild_type: Floats, rows: list[tuple[str, tuple[int, ...]]]) -> Floats:
        gain = np.ones((len(rows), len(wild_type)), np.float32)
        gains = {"knockout": 0, "knockdown": self.settings.knockdown_level, "overexpression": 3}
        for row, (kind, genes) in enumerate(rows):
            gain[row, list(genes)] = gains.get(kind, 1)
        push, activity = np.zeros_like(gain), np.zeros_like(gain)
        unlabelled = [row for row, (kind, _) in enumerate(rows) if not kind]
        push[unlabelled], activity[unlabelled] = self._conditions(len(unlabelled))
        return self.circuit.run(
            wild_type * gain,
            gain=gain,
            push=push,
            activity=activity,
            seed=self._seed(),
            n_threads=self.n_threads,
        )[:, 0]

    def _courses(self, wild_type: Floats) -> Floats:
        s, rng = self.settings, self.rng
        shape = (s.series, s.genes)
        condition, hidden = (s.varied_conditions * shift for shift in self._conditions(s.series))
        resting = np.broadcast_to(wild_type, shape)
        start = self.circuit.run(resting, push=condition, activity=hidden, seed=self._seed())[:, 0]
        pushed = rng.random(shape) < (0 if s.random_starts else s.pushed_share)
        if s.random_starts:
            start = rng.beta(1 + 1.3 * start, 2.3 - start.clip(max=1))
        # The new basal level is anywhere between off and fully on.
        push = rng.random(shape) - self.circuit.levels[:, 0]
        later = self.circuit.run(
            start,
            push=condition + pushed * push,
            activity=hidden + pushed * rng.normal(0, s.hidden_activity, shape),
            interval=s.interval,
            points=s.points - 1,
            pushed_points=s.points
            if s.varied_conditions
            else round(s.push_duration * (s.points - 1)),
            seed=self._seed(),
            n_threads=self.n_threads,
        )
        return np.concatenate([start[:, None], later], axis=1)

    def _measure(self, values: Floats, strain: Ints, perturbed: Mask) -> None:
        """Turns true levels into readings, in place. Replicates share their responses."""
        s, rng = self.settings, self.rng
        gene_noise = np.exp(rng.normal(0, s.noise_spread, s.genes))
        gene_scale = np.exp(rng.normal(0, s.scale_spread, s.genes))
        # The first programme involves most genes; later ones are ever smaller and weaker.
        order = 1 + np.arange(s.shared_responses)[:, None]
        involved = rng.random((s.shared_responses, s.genes)) < 0.8 / order**0.6
        programmes = involved * rng.normal(size=involved.shape) * gene_noise / order**0.6
        sickness = np.exp(rng.normal(0, s.noise_spread, (len(values), 1)))[strain]
        shown = s.shared_strength * sickness * rng.normal(size=(len(values), len(order)))[strain]
        reach = s.side_effects * sickness**2
        for first in np.unique(strain[perturbed]) if s.side_effects else ():
            moved = np.flatnonzero(rng.random(s.genes) < reach[first])
            side_effect = 0.5 * gene_noise[moved] * rng.normal(size=len(moved))
            values[np.ix_(strain == first, moved)] *= np.exp(side_effect.clip(-3, 3))
        batch = rng.integers(s.batches, size=len(values))[strain]
        batch_shift = (s.batches > 1) * s.batch_effect * rng.normal(size=(s.batches, s.genes))
        for rows in self._blocks(len(values)):
            level = values[rows]
            spread = gene_noise * np.sqrt(sickness[rows])
            relative, additive = spread * rng.standard_t(s.tail_degrees, (2, *level.shape))
            if s.log_scale:
                level = level + _LOG_BACKGROUND
            shift = shown[rows] @ programmes + batch_shift[batch[rows]]
            level = level * np.exp((shift + s.relative_noise * relative).clip(-6, 6))
            floor = _LOG_BACKGROUND / 10 if s.log_scale else 0
            level = np.maximum(level + s.additive_noise * additive, floor) * gene_scale
            values[rows] = np.log2(level) if s.log_scale else level
