"""The one door to all network methods."""

import os
from importlib import import_module
from typing import Any

from regulyn.data import Experiment
from regulyn.errors import InputError
from regulyn.execution import Progress, Runner
from regulyn.network.ranking import rank_edges
from regulyn.network.result import Network, check_selection

METHODS = ("joint", "yip", "zscore")
DEFAULT_TOP = 1_000_000
"""Covers every pair of 1,000 genes."""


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
    """Ranks the possible edges between the genes of `data`."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    check_selection(method, fdr, top)
    runner = Runner(n_jobs, progress, checkpoint, scheduler)
    notes: list[str] = []
    module = import_module(f"regulyn.network.{method}")
    blocks = module.score_pairs(data, runner, random_state, notes, **options)
    edges = rank_edges(blocks, data, top or DEFAULT_TOP)
    return Network(edges, method, data, tuple(notes)).select(fdr)
