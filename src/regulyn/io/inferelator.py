"""Reads the time series in inferelator's metadata, where each sample names the one before it."""

from collections import defaultdict

import numpy as np

from regulyn.data import Array
from regulyn.errors import InputError
from regulyn.io.layout import heading_key
from regulyn.io.numbers import MISSING
from regulyn.io.table import Table


def inferelator_series(table: Table, names: Array) -> tuple[list[str], list[float]]:
    """Each row's series and time. Where a series forks, the later branches start series anew."""
    keys = list(map(heading_key, table.header))
    if "delt" not in keys:
        raise InputError(f"{table.name}: there is a column 'prevCol' but none named 'del.t'.")
    previous = table.text(keys.index("prevcol"))
    steps = table.strict_numbers(keys.index("delt"))
    followers = defaultdict(set)
    for row, (name, before, step) in enumerate(zip(names, previous, steps, strict=True)):
        if before not in MISSING:
            if not step > 0:
                raise InputError(f"{table.place(row)}: del.t must be the time since {before!r}.")
            followers[before].add((name, step))

    following = {name for after in followers.values() for name, _ in after}
    waiting = [(name, name, 0.0) for name in sorted(set(names) - following)]
    placed: dict[str, tuple[str, float]] = {}
    while waiting:
        name, series, time = waiting.pop()
        if name not in placed:
            placed[name] = (series, time) if followers[name] or series != name else ("", np.nan)
            for branch, (after, step) in enumerate(sorted(followers[name])):
                waiting.append((after, after if branch else series, time + step))
    for row, name in enumerate(names):
        if name not in placed:
            raise InputError(
                f"{table.place(row)}: prevCol does not lead from {name!r} back to the start of a "
                "series. Each prevCol must be the condName of an earlier sample."
            )
    return [placed[name][0] for name in names], [placed[name][1] for name in names]
