"""One Bayesian regression per target, over all the data and over each kind alone."""

import numpy as np

from regulyn.data import Floats, Ints
from regulyn.execution import Tick
from regulyn.network.joint.merge import Named, squash
from regulyn.network.joint.study import Study
from regulyn.network.joint.timing import Dynamics

KINDS = ("labelled", "unlabelled", "series", "all")
WEIGHTS = [0.8, 0.7, 0.6]
"""The power of each kind's likelihood, below 1 because the model is only roughly right."""
SWEEPS = [32]


def regress(
    study: Study,
    dynamics: Dynamics,
    targets: slice,
    candidates: Ints,
    log_odds: Floats,
    curves: tuple[float, ...],
    seed: int,
    tick: Tick | None,
) -> tuple[Named, Floats]:
    """Pair features, the first four being the log Bayes factors of KINDS, and the coefficients."""
    problem = study.problem(targets, candidates, log_odds)
    evidence, coefficient, curve, variance = problem.select_regulators(
        dynamics, curves, WEIGHTS, SWEEPS[0], seed, targets.start, tick
    )
    evidence = np.where(log_odds > -100, evidence, 0)
    sign = np.sign(coefficient[-1])
    features: Named = {kind: squash(evidence[index]) for index, kind in enumerate(KINDS)}
    for index, kind in enumerate(KINDS):
        features[f"{kind} coefficient"] = squash(5 * sign * coefficient[index])
        features[f"{kind} residual"] = np.log(variance[index] + 0.01)
    features |= {
        "posterior": squash(evidence[-1] + np.maximum(log_odds, -20)),
        "sign": sign,
        "curve": curve[-1],
    }
    return features, coefficient[-1]
