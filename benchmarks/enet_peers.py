"""Elastic-net problems, and every solver set to the same objective.

As a script it times adelie on a saved case, since adelie needs an environment with NumPy 1.
"""

import json
import sys
import time
import warnings
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

import numpy as np

ACCURACY = 1e-6
"""The largest relative excess of the objective, anywhere on a path."""


@dataclass(frozen=True)
class Case:
    """Centred data in Fortran order, which is what the peers read fastest."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    factors: np.ndarray
    l1_ratio: float = 0.5
    alphas: np.ndarray | None = None

    def with_grid(self, eps=None):
        """100 alphas, by default down to 0.01 of the largest on wide data, or else to 0.001."""
        pulls = np.abs(self.x.T @ (self.weights * self.y)) / self.weights.sum()
        top = (pulls / self.factors).max() / self.l1_ratio
        eps = eps or (1e-2 if self.x.shape[1] > self.x.shape[0] else 1e-3)
        return replace(self, alphas=np.geomspace(top, top * eps, 100))

    def objective(self, coefs):
        loss = self.weights @ (self.y[:, None] - self.x @ coefs) ** 2 / (2 * self.weights.sum())
        penalty = self.l1_ratio * np.abs(coefs) + (1 - self.l1_ratio) / 2 * coefs**2
        return loss + self.alphas * (self.factors @ penalty)


def centred_case(x, y, weights=None, factors=None, l1_ratio=0.5):
    weights = np.ones(len(y)) if weights is None else weights
    factors = np.ones(x.shape[1]) if factors is None else factors
    x, y = (values - np.average(values, axis=0, weights=weights) for values in (x, y))
    return Case(np.asfortranarray(x), y, weights, factors, l1_ratio).with_grid()


def correlated(n, p, n_targets=1, seed=0):
    """Features that share 20 hidden factors, and targets that each depend on 20 features."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 20)) @ rng.normal(size=(20, p)) / np.sqrt(20) + rng.normal(size=(n, p))
    k = min(p, 20)
    signal = np.column_stack(
        [x[:, rng.choice(p, k, replace=False)] @ rng.normal(size=k) for _ in range(n_targets)]
    )
    y = signal + 0.5 * signal.std(axis=0) * rng.normal(size=signal.shape)
    return x, y, rng.uniform(0.5, 1.5, n), rng.uniform(0.5, 1.5, (n_targets, p))


def regulyn_path(case, tol=1e-4):
    from regulyn.linear_model import enet_path

    options = {"penalty_factor": case.factors, "sample_weight": case.weights, "tol": tol}
    return enet_path(case.x, case.y, l1_ratio=case.l1_ratio, alphas=case.alphas, **options)[1]


def glmstar_path(case, tol):
    """glmnet rescales the factors to a mean of 1, and divides the ridge term by the size of y."""
    from glmnet import GaussNet
    from glmnet.paths.fastnet import FastNetControl

    size = np.sqrt(np.average(case.y**2, weights=case.weights))
    scale = case.l1_ratio + (1 - case.l1_ratio) * size
    model = GaussNet(
        alpha=case.l1_ratio / scale,
        lambda_values=case.alphas * scale * case.factors.mean(),
        nlambda=len(case.alphas),
        penalty_factor=case.factors.copy(),
        fit_intercept=False,
        standardize=False,
        response_id=0,
        weight_id=1,
        control=FastNetControl(thresh=tol, fdev=0, devmax=1, maxit=10**7),
    )
    return model.fit(case.x, np.column_stack([case.y, case.weights])).coefs_.T


def scaled_rows(case):
    roots = np.sqrt(case.weights / case.weights.mean())[:, None]
    return np.asfortranarray(case.x * roots), case.y * roots[:, 0]


def sklearn_path(case, tol):
    """scikit-learn has no factors: give it a case whose factors are all 1."""
    from sklearn.linear_model import enet_path

    options = {"l1_ratio": case.l1_ratio, "alphas": case.alphas, "tol": tol, "max_iter": 10**5}
    return enet_path(*scaled_rows(case), **options)[1]


def skglm_path(case, tol):
    """skglm's factors leave out the ridge term: give it a case whose factors are all 1."""
    from skglm import ElasticNet

    model = ElasticNet(l1_ratio=case.l1_ratio, fit_intercept=False, tol=tol, max_iter=200)
    return model.path(*scaled_rows(case), case.alphas)[1]


def adelie_path(case, tol):
    import adelie

    state = adelie.grpnet(
        case.x,
        adelie.glm.gaussian(case.y, weights=case.weights),
        alpha=case.l1_ratio,
        penalty=case.factors,
        lmda_path=case.alphas,
        intercept=False,
        tol=tol,
        early_exit=False,
        progress_bar=False,
    )
    return state.betas.toarray().T


def timed(call):
    """The CPU seconds and the result."""
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def cpu_seconds(call, budget=0.5):
    """The least of as many runs as fit in the budget."""
    times = []
    while sum(times) < budget and len(times) < 200:
        times.append(timed(call)[0])
    return min(times)


def excess(case, coefs, best):
    return float((case.objective(coefs) / best - 1).max())


def least_objective(case):
    """Certified by duality gaps to 1e-12."""
    return case.objective(regulyn_path(case, 1e-10))


def at_loosest_tolerance(solver, case, best, budget=0.5):
    """Times a peer at the largest power of ten at which it is accurate enough."""
    first = 7 if solver in (glmstar_path, adelie_path) else 2
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for power in range(first, 17):
            tol = 10.0**-power
            seconds, coefs = timed(partial(solver, case, tol))
            if (found := excess(case, coefs, best)) <= ACCURACY:
                if seconds < 4 * budget:
                    seconds = cpu_seconds(partial(solver, case, tol), budget)
                return {"Seconds": seconds, "Tolerance": tol, "Excess": found}
    raise AssertionError(f"{solver.__name__} never reaches the accuracy")


if __name__ == "__main__":
    saved = dict(np.load(sys.argv[1]))
    least, ratio = saved.pop("best"), float(saved.pop("l1_ratio"))
    timing = at_loosest_tolerance(adelie_path, Case(**saved, l1_ratio=ratio), least)
    print(json.dumps([f"adelie {version('adelie')}", timing]))
