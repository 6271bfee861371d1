"""The objective of an ODE model and the search for its minimum."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regulyn import _native
from regulyn.data import Floats, Ints, Mask
from regulyn.errors import InputError
from regulyn.execution import Progress, Tick, require_memory, thread_count
from regulyn.ode.courses import Courses, as_numbers, check_courses
from regulyn.seeds import check_seed

MODELS = ("linear", "sigmoid")
MODES = ("trajectory", "step")
MAX_RESTARTS = 10_000_000


class Objective(NamedTuple):
    """The sum of squared errors with its first and second derivatives."""

    sse: float
    gradient: Floats
    hessian: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """The best of the starts.

    Attributes:
        sse: Its sum of squared errors.
        params: (a0, a_1..a_k, decay) or (a0, a_1..a_k, rate, decay), in the caller's units.
        converged: Whether its last Newton step promised less than 1e-8 of `sse`.
    """

    sse: float
    params: Floats
    converged: bool


@dataclass(frozen=True)
class Search:
    """The checked settings of `fit`."""

    model: str = "sigmoid"
    mode: str = "trajectory"
    restarts: int = 100
    random_state: int = 0
    prune: bool = True
    stiff: bool = True

    def __post_init__(self) -> None:
        for name, value, choices in ("model", self.model, MODELS), ("mode", self.mode, MODES):
            if not isinstance(value, str) or value not in choices:
                raise InputError(f"There is no {name} {value!r}. Choose {' or '.join(choices)}.")
        check_count("restarts", self.restarts, 1, MAX_RESTARTS)
        check_seed(self.random_state)

    @property
    def flags(self) -> tuple[bool, bool]:
        """The model as the kernel takes it."""
        return self.model == "sigmoid", self.mode == "step"

    def run(
        self, courses: Courses, sets: Ints, tick: Tick | None = None, n_threads: int = 1
    ) -> tuple[Floats, Floats, Mask]:
        """The fields of `Fit` for each row of `sets`: a target, then its regulators."""
        settings = int(self.restarts), int(self.random_state), bool(self.prune), bool(self.stiff)
        times, bounds, values = courses
        sigmoid, stepwise = self.flags
        return _native.ode.fit(
            times, bounds, values, sigmoid, stepwise, sets, *settings, n_threads, tick
        )


def objective(
    params: ArrayLike,
    times: Any,
    target: Any,
    regulators: Any,
    model: str = "sigmoid",
    mode: str = "trajectory",
) -> Objective:
    """The sum of squared errors under Heun's method, with its exact gradient and Hessian.

    `params` is ordered as in `Fit`. The other arguments are those of `fit`.
    """
    sigmoid, stepwise = Search(model, mode).flags
    courses = check_courses(times, target, regulators)
    point = as_numbers(params, "params")
    k = len(courses.values) - 1
    if point.shape != (k + 2 + sigmoid,) or np.isnan(point).any():
        raise InputError(
            f"params must be {k + 2 + sigmoid} numbers: a0, one coefficient for each of the "
            f"{k} regulators, {'rate, ' if sigmoid else ''}and decay."
        )
    _require_memory(courses, 1)
    result = Objective(*_native.ode.objective(*courses, sigmoid, stepwise, point))
    if not np.isfinite(result.sse):
        raise InputError(
            f"The model overflows at params {point}. The integration is stable while decay "
            "times the step lies between 0 and 2."
        )
    return result


def fit(
    times: Any,
    target: Any,
    regulators: Any,
    model: str = "sigmoid",
    mode: str = "trajectory",
    restarts: int = 100,
    random_state: int | None = 0,
    n_jobs: int | None = 1,
    *,
    prune: bool = True,
    stiff: bool = True,
    progress: Progress | None = None,
) -> Fit:
    """Minimises `objective` by damped Newton steps from random starts (Yip et al. 2010).

    Decay stays positive and below 2 over the longest step; nothing else is bounded.

    Args:
        times: Shape (points,), or one array per series. Intervals may be uneven.
        target: Shape (series, points), or a list of series of different lengths. NaN is missing.
        regulators: Shape (series, points, k), or a list of (points, k). Gaps are interpolated.
        model: `sigmoid` or `linear`.
        mode: `trajectory` integrates each series from its first observed value; `step` starts
            anew at every observed value.
        restarts: The number of starts. They compete in heats of 100.
        random_state: The seed; None draws one.
        n_jobs: Threads, which share out the heats and do not change the result.
        prune: False takes no shortcut: it runs every random start to its end.
        stiff: False keeps decay below 1 over the longest step. Above that Heun's step is stable
            but inaccurate, and the decay that fits best need not be the true one.
        progress: Called with a name, the starts finished and their total.
    """
    seed = int(np.random.default_rng().integers(2**63)) if random_state is None else random_state
    search = Search(model, mode, restarts, seed, prune, stiff)
    courses = check_courses(times, target, regulators)
    n_threads = min(thread_count(n_jobs), -(-int(restarts) // _native.ode.HEAT))
    _require_memory(courses, n_threads)

    def tick(heats: int) -> None:
        if progress:
            progress("ODE starts", min(heats * _native.ode.HEAT, restarts), restarts)

    genes = np.arange(len(courses.values))[None]
    sse, params, converged = search.run(courses, genes, tick, n_threads)
    if not (np.isfinite(sse).all() and np.isfinite(params).all()):
        raise InputError("The fitted parameters overflow. Rescale the times or the values.")
    tick(int(restarts))
    return Fit(float(sse[0]), params[0], bool(converged[0]))


def check_count(name: str, value: Any, low: int, high: int) -> None:
    """Refuses anything but a whole number in the range."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} is {value!r}. Give a whole number from {low} to {high:,}.")


def _require_memory(courses: Courses, n_threads: int) -> None:
    """Uneven intervals are split into at most nine nodes a point, on average."""
    n_genes, n_points = courses.values.shape
    per_node = 256 + 28 * n_genes
    require_memory(
        9 * n_points * per_node * n_threads,
        f"A model of {n_points:,} points",
        "Use fewer points or fewer jobs.",
    )
