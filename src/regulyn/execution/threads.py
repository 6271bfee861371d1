"""Runs blocks on this machine's threads."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from threading import Event

from regulyn.errors import InputError
from regulyn.execution.blas import single_threaded_blas
from regulyn.execution.blocks import Block, Tick, Workers


def thread_count(n_jobs: int | None) -> int:
    """Reads `n_jobs` as scikit-learn does: None is 1, -1 is all CPUs, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"The number of jobs is {n_jobs!r}. Give a positive count, or -1 for all.")
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(int(n_jobs), 4 * cpus) if n_jobs > 0 else max(cpus + 1 + int(n_jobs), 1)


@contextmanager
def on_threads(work: Callable[[range, Tick], Block], n_threads: int) -> Iterator[Workers]:
    """On leaving, blocks that wait are dropped and those that run stop at their next tick."""
    stopping = Event()

    def tick(_finished: int) -> None:
        if stopping.is_set():
            raise CancelledError

    def run(block: range) -> Block:
        # Held again for each block, in case an earlier one has loaded another BLAS.
        with single_threaded_blas():
            return work(block, tick)

    with single_threaded_blas(), ThreadPoolExecutor(n_threads, "regulyn") as pool:
        try:
            yield Workers(lambda block: pool.submit(run, block), 4 * n_threads)
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
