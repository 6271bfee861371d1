"""How many threads a call may use."""

import os
from numbers import Integral

from regulyn.errors import InputError


def thread_count(n_jobs: int | None) -> int:
    """Reads `n_jobs` as scikit-learn does: None is 1, -1 is all CPUs, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"The number of jobs is {n_jobs!r}. Give a positive count, or -1 for all.")
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(int(n_jobs), 4 * cpus) if n_jobs > 0 else max(cpus + 1 + int(n_jobs), 1)
