from regulyn.data import Floats, Ints

MAX_MODULES: int

def integrate(
    first_input: Ints,
    regulator: Ints,
    log_threshold: Floats,
    hill: Floats,
    closes: Ints,
    levels: Floats,
    decay: Floats,
    protein_decay: Floats,
    noise: float,
    start: Floats,
    gain: Floats,
    push: Floats,
    activity: Floats,
    step: float,
    steps_per_point: int,
    n_points: int,
    pushed_points: int,
    seed: int,
    n_threads: int,
    /,
) -> Floats: ...
