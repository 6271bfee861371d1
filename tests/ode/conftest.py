import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import expit


class Truth:
    """The models written out plainly, sharing no code with the kernel."""

    @staticmethod
    def params(model, k):
        coefficients = [0.3, *np.resize([2.0, -1.5, 1.0], k)]
        return np.array([*coefficients, *([0.8] if model == "sigmoid" else []), 0.4])

    @staticmethod
    def slope(params, model, x, u):
        drive = params[0] + u @ params[1 : 1 + len(u)]
        return (params[-2] * expit(drive) if model == "sigmoid" else drive) - params[-1] * x

    def errors(self, params, times, target, regulators, model, mode="trajectory"):
        """Textbook Heun, one step an interval."""
        errors = []
        for observed, u in zip(target, regulators, strict=True):
            x = observed[0]
            for i in range(1, len(observed)):
                h = times[i] - times[i - 1]
                first = self.slope(params, model, x, u[i - 1])
                x += h / 2 * (first + self.slope(params, model, x + h * first, u[i]))
                if not np.isnan(observed[i]):
                    errors.append(x - observed[i])
                if not np.isnan(observed[i]) and (mode == "step" or np.isnan(x)):
                    x = observed[i]
        return np.nan_to_num(errors)

    def courses(self, model, k, times=None, n_series=4, noise=0.02, seed=0):
        """Accurate solutions of the differential equation under smooth regulators."""
        times = np.linspace(0, 10, 21) if times is None else np.asarray(times, dtype=float)
        rng = np.random.default_rng(seed)
        pace, phase = rng.uniform(0.3, 1, (n_series, k)), rng.uniform(0, 6, (n_series, k))
        params = self.params(model, k)

        def slopes(t, x):
            inputs = np.sin(pace * t + phase)
            return [self.slope(params, model, *pair) for pair in zip(x, inputs, strict=True)]

        span, start = times[[0, -1]], rng.uniform(0, 2, n_series)
        target = solve_ivp(slopes, span, start, "DOP853", times, rtol=1e-10, atol=1e-12).y
        regulators = np.sin(pace[:, None] * times[:, None] + phase[:, None])
        return times, target + noise * rng.normal(size=target.shape), regulators


@pytest.fixture(scope="session")
def truth():
    return Truth()
