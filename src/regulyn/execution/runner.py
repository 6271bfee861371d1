"""Runs a function over blocks of target genes."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar

from regulyn.data import Array
from regulyn.execution.threads import thread_count

Shared = TypeVar("Shared")

Block = dict[str, Array]
"""A block's result: numeric arrays by name."""

Tick = Callable[[int], None]
"""Called during long work, by Python or by a kernel; it raises when the run is being stopped."""

Progress = Callable[[str, int, int], None]
"""Called with the step's name, the number of targets done and their total."""


def split(count: int, size: int) -> list[range]:
    """Blocks of `size` targets. Sizes must follow from the data, never from the number of jobs."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass
class Runner:
    """Where blocks run. Results do not depend on any of its settings."""

    n_jobs: int | None = -1
    progress: Progress | None = None
    checkpoint: str | os.PathLike[str] | None = None
    scheduler: Any = None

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
        stopping = Event()

        def tick(_finished: int) -> None:
            if stopping.is_set():
                raise CancelledError

        threads = thread_count(self.n_jobs)
        total, done = sum(map(len, blocks)), 0
        waiting = deque(blocks)
        running: deque[Future[Block]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            try:
                for block in blocks:
                    while waiting and len(running) < 4 * threads:
                        running.append(pool.submit(function, shared, waiting.popleft(), tick))
                    yield running.popleft().result()
                    done += len(block)
                    if self.progress:
                        self.progress(step, done, total)
            finally:
                stopping.set()
                pool.shutdown(cancel_futures=True)
