"""Runs a function over blocks of target genes: on threads, from a checkpoint or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from regulyn.errors import InputError
from regulyn.execution.blocks import Block, Progress, Tick
from regulyn.execution.cluster import on_cluster
from regulyn.execution.threads import on_threads, thread_count

Shared = TypeVar("Shared")


@dataclass
class Runner:
    """Where the blocks of one run are computed. Results do not depend on any of its settings."""

    n_jobs: int | None = -1
    progress: Progress | None = None
    checkpoint: str | os.PathLike[str] | None = None
    scheduler: Any = None
    _steps: Iterator[int] = field(default_factory=count, init=False, repr=False)

    def __post_init__(self) -> None:
        thread_count(self.n_jobs)
        if not (self.progress is None or callable(self.progress)):
            raise InputError(
                f"progress is {self.progress!r}. Give a function of (step, done, total), or None."
            )

    def map(
        self,
        step: str,
        function: Callable[[Shared, range, Tick], Block],
        shared: Shared,
        blocks: Sequence[range],
    ) -> Iterator[Block]:
        """Yields function(shared, block, tick) for each block, in order.

        `function` is a module-level function that works on one thread. `shared` is a tree of
        dataclasses, tuples, lists, dicts, arrays and scalars that holds all that it depends on.
        """
        store = None
        if self.checkpoint is not None:
            from regulyn.execution.checkpoint import open_step

            store = open_step(self.checkpoint, next(self._steps), step, (shared, list(blocks)))
        report = self.progress or (lambda *_: None)
        done, total = 0, sum(map(len, blocks))
        report(step, done, total)

        work = partial(function, shared)
        if self.scheduler is None:
            place = on_threads(work, thread_count(self.n_jobs))
        else:
            place = on_cluster(work, self.scheduler)
        with place as workers:

            def start(block: range) -> Block | Future[Block]:
                kept = store.load(block) if store else None
                return workers.submit(block) if kept is None else kept

            upcoming = map(start, blocks)
            started = deque(islice(upcoming, workers.backlog))
            for block in blocks:
                result = started.popleft()
                started.extend(islice(upcoming, 1))
                if isinstance(result, Future):
                    result = _await(result)
                    if store:
                        store.save(block, result)
                done += len(block)
                report(step, done, total)
                yield result


def _await(future: Future[Block]) -> Block:
    """Waits in short spells, because Windows delivers Ctrl-C only between them."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()
