"""The unit of work: a range of target genes and the arrays computed for it."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from regulyn.data import Array

Block = dict[str, Array]
"""A block's result: numeric arrays by name."""

Tick = Callable[[int], None]
"""Called during long work, by Python or by a kernel; it raises when the run is being stopped."""

Progress = Callable[[str, int, int], None]
"""Called with the step's name, the number of targets done and their total."""


class Workers(NamedTuple):
    """Threads or a cluster: how to start a block, and how many to keep started."""

    submit: Callable[[range], Future[Block]]
    backlog: int


def split(count: int, size: int) -> list[range]:
    """Blocks of `size` targets. Sizes must follow from the data, never from the number of jobs."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def joined(blocks: Iterable[Block]) -> Block:
    """Blocks with the same arrays, end to end. There must be at least one."""
    parts = list(blocks)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
