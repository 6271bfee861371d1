from collections.abc import Callable, Sequence

from regulyn.data import Floats, Ints

_Tick = Callable[[int], None] | None

class Problem:
    def correlations(self) -> Floats: ...
    def finite(self) -> bool: ...
    def fit(
        self,
        l1_ratios: Floats,
        alphas: Floats,
        factors: Floats,
        starts: Floats | None,
        tolerance: float,
        max_iterations: int,
        positive: bool,
        n_threads: int,
        tick: _Tick,
        /,
    ) -> list[tuple[Ints, Floats, Floats, Floats, list[int], float]]: ...
    def validate(
        self,
        l1_ratios: Floats,
        alphas: Floats,
        factors: Floats,
        folds: Sequence[tuple[Ints, Ints]],
        keep_predictions: bool,
        tolerance: float,
        max_iterations: int,
        positive: bool,
        n_threads: int,
        tick: _Tick,
        /,
    ) -> list[tuple[Floats, list[Floats], float]]: ...

def from_dense(
    x: Floats, targets: Floats, weights: Floats, intercept: bool, n_paths: int, tick: _Tick, /
) -> Problem: ...
def from_sparse(
    values: Floats,
    rows: Ints,
    starts: Ints,
    targets: Floats,
    weights: Floats,
    intercept: bool,
    n_paths: int,
    tick: _Tick,
    /,
) -> Problem: ...
