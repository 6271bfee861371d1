"""`regulyn.linear_model` against glmnet's core, scikit-learn, skglm and adelie, on one core."""

import json
import os
import subprocess
import sys
import warnings
from dataclasses import replace
from functools import partial

import enet_peers as peers
import numpy as np
import pandas as pd
import pytest
from enet_peers import ACCURACY, at_loosest_tolerance, centred_case, correlated, cpu_seconds
from hidden_genes import CHALLENGE, values_in
from scipy import sparse
from scipy.linalg import blas
from sklearn import linear_model as theirs
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from regulyn import linear_model as ours

SHAPES = [(24, 7804), (795, 4140), (5000, 300), (200, 20000)]


@pytest.fixture(autouse=True)
def one_core():
    with threadpool_limits(1):
        yield


def simulated(n, p):
    x, y, weights, factors = correlated(n, p)
    return x, y[:, 0], weights, factors[0]


def real(frame):
    """The gene at the 95th percentile of variance, from all others that have no missing value."""
    values = frame.dropna().to_numpy().T
    target = np.argsort(values.var(axis=0))[int(0.95 * values.shape[1])]
    x, rng = np.delete(values, target, axis=1), np.random.default_rng(0)
    return x, values[:, target], rng.uniform(0.5, 1.5, len(x)), rng.uniform(0.5, 1.5, x.shape[1])


def problems(folder):
    for shape in SHAPES:
        yield "Simulated", simulated(*shape)
    yield "DREAM3 yeast", real(values_in(folder / CHALLENGE).iloc[:, 1:25])
    gasch = values_in(folder / "compendia/gasch2000.tsv.gz")
    yield "Gasch", real(gasch.T.fillna(gasch.mean(axis=1)).T)
    yield "B. subtilis", real(values_in(folder / "bsubtilis/expression.tsv.gz"))


def adelie(case, best, folder):
    """From the interpreter that REGULYN_ADELIE_PYTHON names, if any."""
    if "REGULYN_ADELIE_PYTHON" not in os.environ:
        return {}
    np.savez(folder / "case.npz", best=best, **vars(case))
    command = [os.environ["REGULYN_ADELIE_PYTHON"], peers.__file__, folder / "case.npz"]
    single = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return dict([json.loads(subprocess.check_output(command, env=single))])


def test_one_path(public_data, tmp_path, publish):
    summary, details = {}, {}
    for name, (x, y, weights, factors) in problems(public_data):
        for has_factors in True, False:
            case = centred_case(x, y, weights, factors if has_factors else None)
            best, solvers = peers.least_objective(case), {"glmstar": peers.glmstar_path}
            if not has_factors:
                solvers |= {"scikit-learn": peers.sklearn_path, "skglm": peers.skglm_path}
            runs = {peer: at_loosest_tolerance(run, case, best) for peer, run in solvers.items()}
            runs |= adelie(case, best, tmp_path)
            fastest = min(runs, key=lambda peer: runs[peer]["Seconds"])
            runs["Regulyn"] = own = {
                "Seconds": cpu_seconds(partial(peers.regulyn_path, case)),
                "Tolerance": 1e-4,
                "Excess": peers.excess(case, peers.regulyn_path(case), best),
            }
            key = (name, "{} x {}".format(*x.shape), "yes" if has_factors else "no")
            details |= {(*key, solver): run for solver, run in runs.items()}
            summary[key] = {
                "Regulyn, ms": 1000 * own["Seconds"],
                "Excess": own["Excess"],
                "Fastest peer": fastest,
                "Its ms": 1000 * runs[fastest]["Seconds"],
                "Speed-up": runs[fastest]["Seconds"] / own["Seconds"],
            }
    keys = ["Data", "Shape", "Factors"]
    table = pd.DataFrame.from_dict(summary, orient="index").rename_axis(keys)
    note = (
        "CPU time of the Python call for 100 alphas, with sample weights and `l1_ratio` 0.5, down "
        "to 0.01 of the largest alpha (0.001 for the tall shape). The excess is the objective's "
        "largest relative excess along the path. Regulyn has its default settings, and each peer "
        f"the loosest power of ten as its tolerance that keeps the excess within {ACCURACY:g}. "
        "scikit-learn and skglm run only without penalty factors, which they lack in this form."
    )
    publish("enet-path", table, f"{note} [All solvers](enet-peers.md).")
    every = pd.DataFrame.from_dict(details, orient="index").rename_axis([*keys, "Solver"])
    publish("enet-peers", every, note)
    assert (table["Excess"] <= ACCURACY).all()


def glmstar_validation(x, y, weights, factors, alphas, tol):
    """The seconds of all fits, the final one included; and held-out errors by (alpha, fold)."""
    errors = []
    for train, test in KFold(5).split(x):
        case = replace(centred_case(x[train], y[train], weights[train], factors), alphas=alphas)
        x_mean, y_mean = (np.average(v[train], axis=0, weights=weights[train]) for v in (x, y))
        seconds, coefs = peers.timed(partial(peers.glmstar_path, case, tol))
        residuals = (y[test] - y_mean)[:, None] - (x[test] - x_mean) @ coefs
        errors.append((seconds, np.average(residuals**2, axis=0, weights=weights[test])))
    seconds, errors = zip(*errors, strict=True)
    reach = alphas[: np.mean(errors, axis=0).argmin() + 1]
    whole = replace(centred_case(x, y, weights, factors), alphas=reach)
    final, _ = peers.timed(partial(peers.glmstar_path, whole, tol))
    return sum(seconds) + final, np.transpose(errors)


def test_many_targets(publish):
    n_targets, n_sampled = 50, 5
    x, y, weights, factors = correlated(795, 4140, n_targets)
    model = ours.ElasticNetCV(eps=0.01, cv=5, penalty_factor=factors)
    seconds = cpu_seconds(partial(model.fit, x, y, sample_weight=weights), budget=10)
    times, differences = [], []
    for target in range(n_sampled):
        problem = (x, y[:, target], weights, factors[target])
        case = centred_case(*problem)
        run = at_loosest_tolerance(peers.glmstar_path, case, peers.least_objective(case), 0)
        spent, errors = glmstar_validation(*problem, model.alphas_[target], run["Tolerance"])
        times.append(spent)
        differences.append(np.abs(model.mse_path_[target] / errors - 1).max())
    row = {
        "Regulyn, s": seconds,
        "glmstar, s": n_targets * np.mean(times),
        "Speed-up": n_targets * np.mean(times) / seconds,
        "Largest relative difference in held-out error": max(differences),
    }
    note = (
        f"CPU time of `ElasticNetCV` on {n_targets} targets of one 795 x 4140 design, each with "
        "its own factors: 100 alphas, 5 folds and the final fit. glmstar's time is that of its "
        f"fits alone, extrapolated from {n_sampled} targets, at the tolerance of "
        "[one path](enet-path.md)."
    )
    publish("enet-many-targets", pd.DataFrame([row]), note)
    assert row["Speed-up"] >= 12 and max(differences) < 0.01


def sparse_problem(n, p, density):
    rng = np.random.default_rng(0)
    x = sparse.random_array((n, p), density=density, format="csc", rng=rng)
    signal = x[:, :50] @ rng.normal(size=50)
    return x, signal + 0.5 * signal.std() * rng.normal(size=n)


def everyday_calls():
    """Each is a function of the module to call."""
    dense = [(20, 5), (100, 20), (442, 10), (100000, 50), *SHAPES]
    designs = [("dense", *simulated(*shape)[:2]) for shape in dense]
    for shape in (200, 1000, 0.05), (2000, 20000, 0.005), (50000, 2000, 0.002):
        designs.append((f"sparse, {shape[2]:.1%}", *sparse_problem(*shape)))
    for kind, x, y in designs:
        data = (kind, "{} x {}".format(*x.shape))
        top = np.abs(x.T @ (y - y.mean())).max() / len(y)
        for name, share in ("Lasso", 0.5), ("Lasso", 0.05), ("ElasticNet", 0.05):
            yield (*data, f"{name} at {share}"), partial(fit, name, x, y, alpha=share * top)
        if x.size <= 100_000:
            yield (*data, "enet_path"), lambda module, x=x, y=y: module.enet_path(x, y, eps=0.01)
            yield (*data, "LassoCV"), partial(fit, "LassoCV", x, y, eps=0.01)


def fit(name, x, y, module, **options):
    return getattr(module, name)(**options).fit(x, y)


def test_everyday_calls(publish):
    rows = {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")
        for key, call in everyday_calls():
            own, peer = (1000 * cpu_seconds(partial(call, m), 0.3) for m in (ours, theirs))
            rows[key] = {"Regulyn, ms": own, "scikit-learn, ms": peer, "Speed-up": peer / own}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["X", "Shape", "Call"])
    note = (
        "CPU time of tiny problems, single alphas and sparse input, with default settings on both "
        "sides, under which scikit-learn stops at a larger duality gap. A single alpha is given as "
        "a share of the one at which the lasso is empty."
    )
    publish("enet-everyday", table, note)
    assert (table["Speed-up"] >= 1).all()


# A child's peak memory starts from its parent's, so a small process stands between.
RELAY = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
WIDE_FIT = """
import sys, time, numpy as np, psutil, resource
from regulyn.linear_model import *
rng = np.random.default_rng(0)
X = rng.standard_normal((200, 200_000), dtype=sys.argv[1])
y = X[:, :20].sum(axis=1) + rng.normal(size=200)
before, start = psutil.Process().memory_info().rss, time.process_time()
eval(sys.argv[2])
unit = 1 if sys.platform == "darwin" else 1024
peak = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(X.nbytes / 1e6, 1 + (peak - before) / X.nbytes, time.process_time() - start)
"""


def test_memory(publish):
    rows = {}
    for dtype in "float64", "float32":
        for call in "Lasso(0.05).fit(X, y)", "enet_path(X, y)", "ElasticNetCV().fit(X, y)":
            output = subprocess.check_output(
                [sys.executable, "-c", RELAY, sys.executable, "-c", WIDE_FIT, dtype, call]
            )
            rows[dtype, f"`{call}`"] = [*map(float, output.split())]
    columns = ["X, MB", "Peak over X", "Seconds"]
    table = pd.DataFrame.from_dict(rows, "index", columns=columns)
    table.index = pd.MultiIndex.from_tuples(table.index, names=["Type", "Call"])
    note = "200 x 200,000. The peak is X, the result and all working memory, over the size of X."
    publish("enet-memory", table, note)
    assert (table["Peak over X"] <= 3).all()


def unavoidable_products(case, coefs):
    """What a solver of this design must compute even if it knew every support beforehand."""
    x, (n, p) = case.x, case.x.shape
    active = np.asfortranarray(x[:, coefs.any(axis=1)])
    single = x.astype(np.float32)
    residuals = np.asfortranarray(case.y[:, None] - x @ coefs, dtype=np.float32)

    def run():
        case.y @ x
        blas.dsyrk(1.0, x if n > p else active, trans=1)
        if n <= p:
            blas.sgemm(1.0, single, residuals, trans_a=1)

    return run


def test_arithmetic_limit(publish):
    rows = {}
    for shape in SHAPES:
        case = centred_case(*simulated(*shape))
        own = cpu_seconds(partial(peers.regulyn_path, case))
        floor = cpu_seconds(unavoidable_products(case, peers.regulyn_path(case)))
        rows["{} x {}".format(*shape)] = {
            "Whole path, ms": 1000 * own,
            "Products alone, ms": 1000 * floor,
            "Products over path, %": 100 * floor / own,
        }
    note = (
        "`enet_path` against the time that SciPy's BLAS takes for just the products behind its "
        "certificates: one pass over X, the Gram matrix of the features that are ever active (of "
        "all, for the tall shape), and a float32 check of all features at all 100 alphas. "
        "Above 100%, the whole path is faster than those calls."
    )
    publish("enet-limit", pd.DataFrame(rows).T.rename_axis("Shape"), note)
