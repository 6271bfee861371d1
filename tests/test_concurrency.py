"""Every kernel gives the same answer from several Python threads at once, and after fork."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import regulyn
from regulyn.linear_model import ElasticNetCV


def fit_ode():
    target, regulator = np.random.default_rng(0).random((2, 5, 12))
    return regulyn.ode.fit(range(12), target, regulator, restarts=400, n_jobs=2).params


def fit_elastic_nets():
    X, Y = np.split(np.random.default_rng(0).normal(size=(30, 46)), [40], axis=1)
    return ElasticNetCV(alphas=10, cv=3, n_jobs=2).fit(X, X[:, :6] + Y).coef_


def infer(method):
    data = regulyn.simulate(genes=8, series=2, points=6).experiment
    return regulyn.infer(data, method, n_jobs=2).edges["weight"].to_numpy()


calls = pytest.mark.parametrize(
    ("call", "arguments"),
    [(fit_ode, ()), (fit_elastic_nets, ()), (infer, ("joint",)), (infer, ("yip",))],
    ids=["ode", "elastic net", "joint", "yip"],
)


@calls
def test_several_threads(call, arguments):
    with ThreadPoolExecutor(3) as pool:
        results = [pool.submit(call, *arguments) for _ in range(3)]
    expected = call(*arguments)
    for result in results:
        assert_array_equal(result.result(), expected)


@calls
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_after_fork(call, arguments):
    expected = call(*arguments)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=lambda: assert_array_equal(call(*arguments), expected))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
