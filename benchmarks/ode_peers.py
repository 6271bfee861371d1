"""The ODE fit written twice more: for SciPy's least_squares, and as plain Newton in Numba.

Both take series of equal length at even times, integrate whole trajectories, measure time in
sampling intervals, and run every start to its end. They return the least sum of squared errors.
"""

import numpy as np
from numba import njit
from scipy.optimize import least_squares
from scipy.signal import lfilter
from scipy.special import expit

LEAST_DECAY, MOST_DECAY = 1e-9, 2 - 1e-6


def draw_starts(target, regulators, model, steep, count=100, seed=0):
    """Spread like Regulyn's if `steep`; else with gentle slopes, which converge sooner."""
    rng = np.random.default_rng(seed)
    levels = regulators.reshape(-1, regulators.shape[2])
    k = levels.shape[1]
    decay = np.exp(rng.uniform(np.log(0.03), 0, count))
    decay = np.where(rng.random(count) < 0.3, 2 - decay, decay)
    production = decay * target.mean()
    slopes = rng.normal(size=(count, k))
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True) * levels.std(axis=0)
    if model == "linear":
        return np.column_stack([production, 0.1 * production[:, None] * slopes, decay])
    if steep:
        slopes *= np.exp(rng.uniform(0, np.log(max(100 / k, 15)), (count, 1)))
    offset = rng.normal(size=count) - (slopes * rng.choice(levels, count)).sum(axis=1)
    return np.column_stack([offset, slopes, 2 * production, decay])


def scipy_fit(target, regulators, model, starts):
    """Heun's recurrence is linear in x, so one `lfilter` call integrates all series at once."""
    inputs = np.concatenate([np.ones((1, *target.shape)), np.moveaxis(regulators, 2, 0)])
    n_inputs, sigmoid = len(inputs), model == "sigmoid"
    last = {}

    def errors(params):
        rest = 1 - params[-1]
        keep = (1 + rest * rest) / 2
        drive = np.tensordot(params[:n_inputs], inputs, 1)
        response = expit(drive) if sigmoid else drive
        f = params[-2] * response if sigmoid else response
        source = (rest * f[:, :-1] + f[:, 1:]) / 2
        source[:, 0] += keep * target[:, 0]
        x = lfilter([1], [1, -keep], source)
        last.update(rest=rest, keep=keep, response=response, f=f, x=x)
        return (x - target[:, 1:]).ravel()

    def jacobian(_params):
        """least_squares asks for it only at the point whose errors it has just taken."""
        rest, keep, response, f, x = last.values()
        df = np.concatenate([inputs * (f - f * response), response[None]]) if sigmoid else inputs
        by_decay = -rest * np.hstack([target[:, :1], x[:, :-1]]) - f[:, :-1] / 2
        source = np.concatenate([(rest * df[..., :-1] + df[..., 1:]) / 2, by_decay[None]])
        return lfilter([1], [1, -keep], source).reshape(len(source), -1).T

    free = np.full(starts.shape[1] - 1, np.inf)
    bounds = [*-free, LEAST_DECAY], [*free, MOST_DECAY]
    return min(2 * least_squares(errors, start, jacobian, bounds).cost for start in starts)


def numba_fit(target, regulators, model, starts):
    """The paper's algorithm: Newton's method in float64 with the exact Hessian, damped."""
    inputs = np.dstack([np.ones_like(target), regulators])
    target = np.ascontiguousarray(target)
    return min(_descend(start, target, inputs, model == "sigmoid") for start in starts)


@njit(error_model="numpy")
def _descend(params, target, inputs, sigmoid):
    sse, gradient, hessian = _differentiate(params, target, inputs, sigmoid)
    damping = 1e-3
    for _ in range(200):
        scale = 1 / np.sqrt(np.abs(np.diag(hessian)) + 1e-12)
        curvatures, axes = np.linalg.eigh(hessian * np.outer(scale, scale))
        step = scale * (axes @ (axes.T @ (-scale * gradient) / (np.abs(curvatures) + damping)))
        if -(gradient @ step) < 1e-8 * sse:
            break
        trial = params + step
        trial[-1] = min(max(trial[-1], LEAST_DECAY), MOST_DECAY)
        tried = _differentiate(trial, target, inputs, sigmoid)
        if tried[0] < sse:
            params, (sse, gradient, hessian), damping = trial, tried, damping / 5
        else:
            damping *= 4
    return sse


@njit(fastmath=True, error_model="numpy")
def _differentiate(params, target, inputs, sigmoid):
    """The sum of squared errors, with half its gradient and half its Hessian."""
    n, m = len(params), inputs.shape[2]
    rest = 1 - params[-1]
    keep, feed = (1 + rest * rest) / 2, rest / 2
    sse, gradient, hessian = 0.0, np.zeros(n), np.zeros((n, n))
    dx, df, df_before = np.zeros(n), np.zeros(n), np.zeros(n)
    ddx, ddf, ddf_before = np.zeros((n, n)), np.zeros((n, n)), np.zeros((n, n))
    for series in range(len(target)):
        x, f_before = target[series, 0], 0.0
        dx[:], ddx[:] = 0, 0
        for point in range(target.shape[1]):
            f = 0.0
            for i in range(m):
                df[i] = inputs[series, point, i]
                f += params[i] * df[i]
            if sigmoid:
                s = 1 / (1 + np.exp(min(-f, 300.0)))
                f, unit_slope = params[m] * s, s - s * s
                for i in range(m):
                    ddf[m, i] = unit_slope * df[i]
                    for j in range(i + 1):
                        ddf[i, j] = params[m] * (1 - 2 * s) * ddf[m, i] * df[j]
                for i in range(m):
                    df[i] = params[m] * ddf[m, i]
                df[m] = s
            if point > 0:
                for i in range(n - 1):
                    for j in range(i + 1):
                        ddx[i, j] = keep * ddx[i, j] + feed * ddf_before[i, j] + ddf[i, j] / 2
                    ddx[-1, i] = keep * ddx[-1, i] - rest * dx[i] - df_before[i] / 2
                    dx[i] = keep * dx[i] + feed * df_before[i] + df[i] / 2
                ddx[-1, -1] = keep * ddx[-1, -1] - 2 * rest * dx[-1] + x
                dx[-1] = keep * dx[-1] - rest * x - f_before / 2
                x = keep * x + feed * f_before + f / 2
                error = x - target[series, point]
                sse += error * error
                for i in range(n):
                    gradient[i] += error * dx[i]
                    for j in range(i + 1):
                        hessian[i, j] += dx[i] * dx[j] + error * ddx[i, j]
            f_before = f
            for i in range(n - 1):
                df_before[i] = df[i]
                for j in range(i + 1):
                    ddf_before[i, j] = ddf[i, j]
    return sse, gradient, hessian + np.tril(hessian, -1).T
