"""Checks the options, prepares the data, and scores blocks of targets."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regulyn.data import Experiment, Floats, Ints, Mask
from regulyn.errors import InputError
from regulyn.execution import Block, Runner, Tick, require_memory, split, thread_count
from regulyn.network.ranking import pair_block
from regulyn.network.strains import CELLS_PER_BLOCK, control_rows, find_strains, informative
from regulyn.network.yip.batches import Batches
from regulyn.network.yip.dynamics import Dynamics, Series, collect_series
from regulyn.network.yip.noise import NoiseModel, fit_noise
from regulyn.ode.courses import MAX_REGULATORS
from regulyn.ode.fitting import MODELS, Search, check_count

_SET_SIZES = {"single": 1, "paired": 2}
_ODE_PAIRS_PER_BLOCK = 50
_BYTES_PER_SET = 1000


@dataclass(frozen=True)
class _Task:
    values: Floats
    sources: Ints
    informative: Mask
    noise: dict[str, NoiseModel]
    series: Series | None
    searches: list[Search]
    set_size: int
    max_guides: int


def score_pairs(
    experiment: Experiment,
    runner: Runner,
    random_state: int,
    notes: list[str],
    *,
    regulator_sets: str = "single",
    mode: str = "step",
    restarts: int = 100,
    max_guides: int = 12,
) -> Iterable[Block]:
    """Scores every pair from whichever strains and time series there are.

    Args:
        regulator_sets: `paired` tests every two candidates together, not each alone.
        mode, restarts: As in `regulyn.ode.fit`.
        max_guides: The most regulators from earlier batches that a guided model holds.
    """
    if not isinstance(regulator_sets, str) or regulator_sets not in _SET_SIZES:
        raise InputError(f"regulator_sets is {regulator_sets!r}. Choose single or paired.")
    set_size, sources = _SET_SIZES[regulator_sets], experiment.candidates
    check_count("max_guides", max_guides, 0, MAX_REGULATORS - set_size)
    searches = [Search(model, mode, restarts, random_state, stiff=False) for model in MODELS]

    series = collect_series(experiment)
    if series:
        per_thread = _BYTES_PER_SET * len(sources) ** set_size * -(-restarts // 100)
        require_memory(
            (per_thread + series.courses.values.nbytes) * thread_count(runner.n_jobs),
            f"Testing {regulator_sets} sets of {len(sources):,} regulators",
            "Give a shorter list of regulators.",
        )
    controls = control_rows(experiment)
    noise = {
        kind: fit_noise(experiment.values, controls, strains)
        for kind, strains in find_strains(experiment, notes).items()
    }
    if not noise and not series:
        raise InputError(
            "The yip method needs time series, or steady states in which one named gene was "
            "perturbed, and there are neither. Add them, or use the joint method."
        )
    notes += _describe(experiment, noise, series)

    task = _Task(
        experiment.values,
        sources,
        informative(experiment),
        noise,
        series,
        searches if series else [],
        set_size,
        max_guides,
    )
    pairs_per_block = _ODE_PAIRS_PER_BLOCK if series else CELLS_PER_BLOCK
    blocks = split(len(experiment.genes), max(pairs_per_block // max(len(sources), 1), 1))
    return runner.map("Yip's batches", _score_block, task, blocks)


def _describe(
    experiment: Experiment, noise: dict[str, NoiseModel], series: Series | None
) -> Iterable[str]:
    if not series:
        yield "There are no time series, so batches 2 to 5 are empty."
    if not noise:
        yield "No steady state perturbs one named gene, so batches 1 and 6 are empty."
    elif "knockout" not in noise:
        yield f"There are no knockouts, so batch 1 comes from the {next(iter(noise))} strains."
    if not all(model.pooled for model in noise.values()):
        yield "The genes' scales differ widely, so each gene has its own noise level."
    if experiment.prior is not None:
        yield "The yip method does not use the prior."


def _score_block(task: _Task, targets: range, tick: Tick) -> Block:
    sources = task.sources
    effects = {
        kind: model.effects(task.values, targets, sources) for kind, model in task.noise.items()
    }
    counts = task.informative[targets][:, None] & task.informative[sources]
    main, second = np.full((2, *counts.shape), np.nan)
    for z in effects.values():
        z[~counts] = np.nan
        second = np.where(np.isnan(second) & ~np.isnan(main), z, second)
        main = np.where(np.isnan(main), z, main)

    verdicts = []
    for row, target in enumerate(targets):
        verdict = Batches(main[row], len(task.searches))
        if task.series:
            dynamics = Dynamics(task.series, task.searches, target, sources, tick)
            verdict.add_dynamics(dynamics, task.set_size, task.max_guides)
        verdict.add_support(second[row])
        verdicts.append(verdict)

    ode_z = np.stack([verdict.ode_z for verdict in verdicts], axis=1)
    evidence = effects | {search.model: z for search, z in zip(task.searches, ode_z, strict=True)}
    return pair_block(
        sources,
        targets,
        weight=np.array([verdict.weights() for verdict in verdicts]) * counts,
        sign=np.where([verdict.sign < 0 for verdict in verdicts], -1, 1).astype(np.int8),
        batch=np.array([verdict.batch for verdict in verdicts], dtype=np.int8),
        **{f"z_{name}": np.nan_to_num(z) for name, z in evidence.items()},
    )
