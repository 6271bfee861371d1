"""Refuses a job that cannot fit in memory before it starts."""

from pathlib import Path

from regulyn.errors import InputError

_GIB = 2**30
_ALWAYS_FITS = 2**26
_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def require_memory(n_bytes: float, what: str, mend: str) -> None:
    """Raises InputError unless `n_bytes` more can be had.

    Args:
        what: The job, as the subject of a sentence: "Inferring 30,000 genes".
        mend: What to change, as a sentence: "Give a list of regulators."
    """
    if n_bytes > _ALWAYS_FITS and n_bytes > (available := available_memory()):
        raise InputError(
            f"{what} needs about {n_bytes / _GIB:,.1f} GiB of memory, "
            f"but {available / _GIB:,.1f} GiB are available. {mend}"
        )


def available_memory() -> int:
    """Bytes that this process can still take, within the limits of ulimit, container or SLURM."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if hasattr(process, "rlimit"):
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            room.append(address_space - used.vms)
    return max(int(min(room)), 0)


def _cgroup_limits() -> list[int]:
    """The limits of the process's Linux control groups (versions 1 and 2) and their parents."""
    if not _MEMBERSHIP.exists():
        return []
    files = []
    for line in _MEMBERSHIP.read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        path = Path(group.lstrip("/"))
        files += [_CGROUPS / controllers / level / name for level in (path, *path.parents)]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdigit()]
