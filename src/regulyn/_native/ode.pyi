from collections.abc import Callable

from regulyn.data import Floats, Ints, Mask

HEAT: int

def objective(
    times: Floats, bounds: Ints, values: Floats, sigmoid: bool, stepwise: bool, params: Floats, /
) -> tuple[float, Floats, Floats]: ...
def fit(
    times: Floats,
    bounds: Ints,
    values: Floats,
    sigmoid: bool,
    stepwise: bool,
    sets: Ints,
    restarts: int,
    seed: int,
    prune: bool,
    stiff: bool,
    n_threads: int,
    tick: Callable[[int], None] | None,
    /,
) -> tuple[Floats, Floats, Mask]: ...
