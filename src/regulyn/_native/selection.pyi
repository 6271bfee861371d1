from collections.abc import Callable, Sequence

from regulyn.data import Floats, Ints

class Problem:
    def __init__(
        self,
        first: Sequence[int],
        activity: Floats,
        interval: Floats,
        pushed: Floats,
        level: Floats,
        precision: Floats,
        candidates: Ints,
        log_odds: Floats,
        /,
    ) -> None: ...
    def fit_dynamics(
        self, typical: Sequence[float], tick: Callable[[int], None] | None, /
    ) -> Floats:
        """Per target: decay, drift, start variance and log likelihood."""

    def prediction_errors(
        self,
        typical: Sequence[float],
        thresholds: Sequence[float],
        tick: Callable[[int], None] | None,
        /,
    ) -> Floats:
        """Shape (targets, series samples, rows): the curves, then constant, push and level."""

    def select_regulators(
        self,
        typical: Sequence[float],
        thresholds: Sequence[float],
        weights: Sequence[float],
        n_sweeps: int,
        seed: int,
        first_stream: int,
        tick: Callable[[int], None] | None,
        /,
    ) -> Floats:
        """Log Bayes factor, coefficient, curve, residual variance; each (4, targets, candidates).

        The four entries are for labelled, unlabelled, series and all samples.
        """
