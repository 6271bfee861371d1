"""Decides where the blocks of a long job run."""

from regulyn.execution.blas import single_threaded_blas
from regulyn.execution.blocks import Block, Progress, Tick, joined, split
from regulyn.execution.memory import require_memory
from regulyn.execution.runner import Runner
from regulyn.execution.threads import thread_count

__all__ = [
    "Block",
    "Progress",
    "Runner",
    "Tick",
    "joined",
    "require_memory",
    "single_threaded_blas",
    "split",
    "thread_count",
]
