import numpy as np
import pytest
from numpy.testing import assert_allclose

from regulyn import ode

models = pytest.mark.parametrize("model", ["linear", "sigmoid"])
modes = pytest.mark.parametrize("mode", ["trajectory", "step"])


@models
@modes
@pytest.mark.parametrize("k", [0, 1, 5])
def test_value_is_textbook_heun(isa, truth, model, mode, k):
    times, target, regulators = truth.courses(model, k)
    target[0, :2] = target[1, 5:8] = target[2, -1] = np.nan
    params = truth.params(model, k) + 0.1
    expected = np.sum(truth.errors(params, times, target, regulators, model, mode) ** 2)
    sse, _, _ = ode.objective(params, times, target, regulators, model, mode)
    assert sse == pytest.approx(expected, rel=1e-12)


@models
@modes
@pytest.mark.parametrize("k", [1, 3])
def test_derivatives_match_finite_differences(isa, truth, model, mode, k):
    data = truth.courses(model, k, times=[0, 0.5, 0.9, 2, 2.5, 5, 5.7, 9])
    data[1][1, 3] = data[2][2, 4] = np.nan
    params = truth.params(model, k) + 0.1
    _, gradient, hessian = ode.objective(params, *data, model, mode)
    for j, nudge in enumerate(1e-6 * np.eye(len(params))):
        up, down = (ode.objective(params + side * nudge, *data, model, mode) for side in (1, -1))
        assert gradient[j] == pytest.approx((up.sse - down.sse) / 2e-6, rel=1e-6, abs=1e-7)
        assert_allclose(hessian[j], (up.gradient - down.gradient) / 2e-6, rtol=1e-6, atol=1e-7)


@models
def test_error_falls_with_the_square_of_the_step(truth, model):
    def error(points):
        data = truth.courses(model, 2, times=np.linspace(0, 10, points + 1), noise=0)
        return np.sqrt(ode.objective(truth.params(model, 2), *data, model).sse / points)

    assert np.log2(error(80) / error(160)) == pytest.approx(2, abs=0.05)


def test_long_intervals_are_split_into_short_steps(truth):
    times, target, regulators = truth.courses("sigmoid", 1)
    kept = [0, 1, 2, 5, 12, 20]
    holes = np.setdiff1d(range(21), kept)
    target[:, holes] = np.nan
    lines = np.array([np.interp(times, times[kept], u[kept, 0]) for u in regulators])[..., None]
    params = truth.params("sigmoid", 1)
    expected = np.sum(truth.errors(params, times, target, lines, "sigmoid") ** 2)

    sparse = ode.objective(params, times[kept], target[:, kept], regulators[:, kept])
    assert sparse.sse == pytest.approx(expected)
    regulators[:, holes] = np.nan
    assert ode.objective(params, times, target, regulators).sse == pytest.approx(expected)


def test_ragged_series_add_up(truth):
    times, target, regulators = truth.courses("sigmoid", 2, n_series=3)
    params = truth.params("sigmoid", 2)
    parts = [(times[:n], target[i, :n], regulators[i, :n]) for i, n in enumerate([21, 7, 12])]
    clocks, levels, inputs = zip(*parts, strict=True)
    expected = sum(ode.objective(params, *part).hessian for part in parts)
    assert_allclose(ode.objective(params, clocks, levels, inputs).hessian, expected)
    assert_allclose(ode.objective(params, times, levels, inputs).hessian, expected)


def test_a_regulator_absent_from_a_series_takes_its_mean(truth):
    times, target, regulators = truth.courses("linear", 1)
    params = truth.params("linear", 1)
    regulators[0] = regulators[1:].mean()
    expected = ode.objective(params, times, target, regulators, "linear").sse
    regulators[0] = np.nan
    assert ode.objective(params, times, target, regulators, "linear").sse == pytest.approx(expected)


def test_a_very_long_series_keeps_its_state(isa):
    """With no production, x = keep^n exactly."""
    steps, decay = np.arange(400_000.0), 1e-6
    target = (1 - decay + decay**2 / 2) ** steps + 0.01 * (steps > 0)
    sse, _, _ = ode.objective([0, 0, decay], steps, target, np.zeros_like(steps), "linear")
    assert sse == pytest.approx(0.01**2 * (len(steps) - 1), rel=1e-6)
