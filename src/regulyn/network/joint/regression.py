"""One Bayesian regression per target, over all the data and over each kind alone."""

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Tick
from regulyn.network.joint.merge import Named, squash
from regulyn.network.joint.study import EXCLUDED, Study
from regulyn.network.joint.timing import Dynamics

KINDS = ("labelled", "unlabelled", "series", "all")
EVIDENCE = tuple(f"{kind} evidence" for kind in KINDS)
_WEIGHTS = (0.9, 0.7, 0.7)
"""The power of each kind's likelihood, below 1 because the model is only roughly right."""
_SWEEPS = 24


def regress(
    study: Study,
    dynamics: Dynamics,
    targets: slice,
    candidates: Ints,
    belief: Floats,
    from_data: Floats,
    curves: tuple[float, ...],
    seed: int,
    tick: Tick | None,
) -> tuple[Named, Floats]:
    """Pair features, with the log Bayes factors under EVIDENCE, and the coefficients.

    `belief` and `from_data` are the log odds so far, with and without the user's prior network.
    """
    possible = from_data > EXCLUDED / 2
    problem = study.problem(targets, candidates, np.where(possible, _tempered(belief), EXCLUDED))
    evidence, coefficient, curve, variance = problem.select_regulators(
        dynamics, curves, _WEIGHTS, _SWEEPS, seed, targets.start, tick
    )
    evidence = np.where(possible, evidence, 0)
    sign = np.sign(coefficient[-1])
    features: Named = dict(zip(EVIDENCE, squash(evidence), strict=True))
    for index, kind in enumerate(KINDS):
        features[f"{kind} coefficient"] = squash(5 * sign * coefficient[index])
        features[f"{kind} residual"] = np.log(variance[index] + 0.01)
    features |= {
        "posterior": squash(evidence[-1] + np.where(possible, _tempered(from_data), -20)),
        "sign": sign,
        "curve": curve[-1],
    }
    return features, coefficient[-1]


def _tempered(log_odds: Floats) -> Floats:
    """The odds so far have seen the same data, so they are weakened before serving as a prior."""
    weakened: Floats = 0.8 * log_odds.clip(-8, 3) - 0.3
    return weakened
