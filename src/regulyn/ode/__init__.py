"""Differential-equation models of one target gene, fitted to time series.

linear:   dx/dt = a0 + sum a_j u_j - decay x                       params (a0, a_1..a_k, decay)
sigmoid:  dx/dt = rate / (1 + exp(-a0 - sum a_j u_j)) - decay x    (a0, a_1..a_k, rate, decay)
"""

from regulyn.ode.fitting import Fit, Objective, fit, objective

__all__ = ["Fit", "Objective", "fit", "objective"]
