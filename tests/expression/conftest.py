from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

TIMES = (0, 5, 10, 20, 40, 80)


@dataclass(frozen=True)
class Strains:
    """Four series in which genes follow a few hidden programmes. Targets are hidden in `d`."""

    whole: pd.DataFrame
    loadings: np.ndarray
    n_targets: int

    @property
    def truth(self):
        return self.whole.iloc[: self.n_targets, -len(TIMES) :]

    @property
    def marked(self):
        marked = self.whole.astype(object)
        marked.loc[self.truth.index, self.truth.columns] = "PREDICT"
        return marked

    @property
    def wanted(self):
        return {"targets": self.truth.index, "predict_samples": self.truth.columns}

    def rmse(self, values):
        return np.sqrt(np.mean((values.to_numpy() - self.truth.to_numpy()) ** 2))

    def elsewhere(self, n_samples=60):
        """The same genes in other experiments."""
        return _measure(self.loadings, n_samples, np.random.default_rng(1)).add_prefix("e")


def _measure(loadings, n_samples, rng):
    values = loadings @ rng.normal(size=(loadings.shape[1], n_samples))
    genes = pd.Index([f"g{number:03}" for number in range(len(values))], name="gene")
    return pd.DataFrame(values + 0.2 * rng.normal(size=values.shape), genes)


def _strains(loadings, n_targets):
    headings = [f"{strain} t={time}" for strain in "abcd" for time in TIMES]
    whole = _measure(loadings, len(headings), np.random.default_rng(0))
    return Strains(whole.set_axis(headings, axis=1), loadings, n_targets)


@pytest.fixture
def strains():
    """Few programmes: the training samples are enough, and the noise is 0.2."""
    return _strains(np.random.default_rng(2).normal(size=(80, 3)), 12)


@pytest.fixture
def tangled():
    """More programmes than training samples, so that knowledge from elsewhere helps."""
    rng = np.random.default_rng(3)
    module = np.arange(300) % 30
    return _strains(0.35 * np.eye(30)[module] * rng.uniform(0.7, 1.3, (300, 1)), 30)
