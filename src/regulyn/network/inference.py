"""The one door to all network methods."""

import inspect
import os
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Experiment
from regulyn.errors import InputError
from regulyn.execution import Progress, Runner, require_memory, single_threaded_blas
from regulyn.network.baselines import remove_baselines
from regulyn.network.ranking import rank_edges
from regulyn.network.result import Network, check_selection
from regulyn.seeds import check_seed

METHODS = ("joint", "yip", "zscore")
DEFAULT_TOP = 1_000_000
"""Covers every pair of 1,000 genes."""
_BYTES_PER_EDGE = 250


def infer(
    data: Experiment,
    method: str = "joint",
    *,
    fdr: float | None = None,
    top: int | None = None,
    n_jobs: int | None = -1,
    random_state: int = 0,
    progress: Progress | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Network:
    """Ranks the possible edges between the genes of `data`.

    Args:
        data: From `regulyn.read_experiment` or `regulyn.simulate`.
        method: `joint` (probabilities from all the data), `yip` (the DREAM3 winner) or `zscore`.
        fdr: Keeps the longest list in which this share of edges is expected false (`joint` only).
        top: Keeps at most this many edges. The default, a million, is every pair of 1,000 genes.
        n_jobs: The number of threads; -1 for all CPUs. It does not change the result.
        random_state: The seed.
        progress: Called as `progress(step, targets_done, targets)`.
        checkpoint: A folder in which finished blocks are kept, so that a stopped run resumes.
        scheduler: A Dask client or a scheduler's address, to run the blocks on its workers.
        **options: The method's own options.
    """
    if not isinstance(data, Experiment):
        raise InputError(
            f"data is a {type(data).__name__}. Give an Experiment, from regulyn.read_experiment."
        )
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    check_selection(method, fdr, top)
    score_pairs = import_module(f"regulyn.network.{method}").score_pairs
    for option in set(options).difference(list(inspect.signature(score_pairs).parameters)[4:]):
        raise InputError(f"The {method} method has no option {option!r}.")
    n_pairs = len(data.candidates) * len(data.genes) - int(
        (data.candidates < len(data.genes)).sum()
    )
    if n_pairs == 0:
        raise InputError("There is no pair of a regulator and another, measured gene to rank.")
    kept = min(top or DEFAULT_TOP, n_pairs)
    require_memory(kept * _BYTES_PER_EDGE, f"Listing {kept:,} edges", "Ask for fewer top edges.")

    runner = Runner(n_jobs, progress, checkpoint, scheduler)
    notes: list[str] = []
    data = remove_baselines(data, notes)
    with single_threaded_blas():
        blocks = score_pairs(data, runner, check_seed(random_state), notes, **options)
        edges = rank_edges(blocks, data, kept)
    if method == "joint":
        edges.insert(4, "q_value", _q_values(edges["weight"]))
    network = Network(edges, method, data).select(fdr)
    if not len(network):
        notes.append(
            f"No edge passes the cut; the likeliest has probability {edges['weight'].iloc[0]:.2g}. "
            "A list of regulators helps to tell direct effects from indirect ones, and `top` "
            "gives the head of the list instead."
        )
    if top is None and len(network) == kept < n_pairs:
        notes.append(
            f"The best {kept:,} of {n_pairs:,} pairs are listed; `top` changes that number."
        )
    return Network(network.edges, method, data, tuple(notes))


def _q_values(probabilities: pd.Series) -> pd.Series:
    """The expected share of false edges in the list down to each edge."""
    return ((1 - probabilities).cumsum() / np.arange(1, len(probabilities) + 1)).cummax()
