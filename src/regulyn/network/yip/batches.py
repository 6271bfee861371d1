"""Sorts one target's possible regulators into the paper's seven batches."""

import numpy as np

from regulyn.data import Floats, Ints, Mask
from regulyn.network.yip.dynamics import Dynamics, Trials
from regulyn.network.yip.noise import Z_95, Z_99

LAST = 7
_ODE_CUT = -2
"""An ODE model predicts a source whose error is this many s.d. from the target's average."""

_POINTS_PER_GUIDE = 4


class Batches:
    """The verdict on each source of one target.

    Attributes:
        batch: From 1 to 7.
        strength: Not negative; it orders the sources within a batch.
        sign: Positive for activation.
        ode_z: Shape (models, sources): the standings that decided batches 2 to 5, and for other
            sources those of the unguided models.
    """

    def __init__(self, main: Floats, n_models: int) -> None:
        """Makes batch 1 from each source's z in its clearest strain; NaN if it has none."""
        self._main = main
        self.sign = np.nan_to_num(main)
        self.strength = np.abs(self.sign)
        self.batch = np.where(self.strength > Z_99, 1, LAST)
        self.ode_z: Floats = np.zeros((n_models, len(main)))

    def add_dynamics(self, dynamics: Dynamics, size: int, max_guides: int) -> None:
        """Batches 2 to 5: all models agree, unguided and then guided; then any one will do."""
        guided_by: Ints = np.empty(0, dtype=np.int64)
        trials = unguided = dynamics.trials(guided_by, dynamics.testable, size)
        self._order_unperturbed(unguided, dynamics.testable)
        for batch, needs_all in (2, True), (4, False):
            self._admit(batch, unguided, needs_all)
            guides = self._guides(dynamics, max_guides)
            if not np.array_equal(guides, guided_by):
                trials, guided_by = dynamics.trials(guides, self._open, size), guides
            self._admit(batch + 1, trials, needs_all)

    def add_support(self, second: Floats) -> None:
        """Batch 6, given each source's z in its second clearest strain."""
        both_pass = np.minimum(np.abs(self._main), np.abs(second)) > Z_95
        self.batch[self._open & both_pass & ((self._main < 0) == (second < 0))] = 6

    def weights(self) -> Floats:
        """Between 0 and 1; each batch has a seventh of that range."""
        return np.asarray((LAST - self.batch + (1 + self.strength) / (2 + self.strength)) / LAST)

    @property
    def _open(self) -> Mask:
        return np.asarray(self.batch == LAST)

    def _admit(self, batch: int, trials: Trials, needs_all: bool) -> None:
        z, signs = trials.standings(self._open)
        deciding = z.max(axis=0) if needs_all else z.min(axis=0)
        passed = deciding < _ODE_CUT
        self.batch[passed] = batch
        self.strength[passed] = np.logaddexp(0, -z.mean(axis=0))[passed]
        self.sign[passed] = _sign_of_best(z, signs)[passed]
        self.ode_z[:, passed] = z[:, passed]

    def _order_unperturbed(self, unguided: Trials, testable: Mask) -> None:
        """A source without a strain is ordered by its fits. An average fit gives log 2, close to
        the median |z| of a strain that has no effect.
        """
        self.ode_z, signs = unguided.standings(testable)
        unperturbed = np.isnan(self._main) & testable
        self.strength[unperturbed] = np.logaddexp(0, -self.ode_z.mean(axis=0))[unperturbed]
        self.sign[unperturbed] = _sign_of_best(self.ode_z, signs)[unperturbed]

    def _guides(self, dynamics: Dynamics, max_guides: int) -> Ints:
        """The best of the sources predicted so far."""
        predicted = np.flatnonzero(~self._open & dynamics.testable)
        best = np.argsort(-self.weights()[predicted], kind="stable")
        return predicted[best[: min(max_guides, dynamics.n_points // _POINTS_PER_GUIDE)]]


def _sign_of_best(z: Floats, signs: Floats) -> Floats:
    return np.asarray(signs[z.argmin(axis=0), np.arange(z.shape[1])])
