"""Decides where the blocks of a long job run."""

from regulyn.execution.memory import require_memory
from regulyn.execution.runner import Block, Progress, Runner, Tick, split
from regulyn.execution.threads import thread_count

__all__ = ["Block", "Progress", "Runner", "Tick", "require_memory", "split", "thread_count"]
