"""Features of the experiment as a whole."""

import numpy as np

from regulyn.data import Floats
from regulyn.network.joint.merge import LARGE, Named, squash
from regulyn.network.joint.noise import bends
from regulyn.network.joint.responses import Responses
from regulyn.network.joint.robust import centred, filled, row_spread, unit_rows
from regulyn.network.joint.study import Study
from regulyn.network.joint.timing import Dynamics

OUTLIER = 3.5
"""A z-score that noise alone seldom reaches."""
_SAMPLE = 200
_SYMPTOMS = {"unequal strains": (0.27, 0.5), "moving together": (0.58, 0.9)}
"""Each from a value that most simulations without confounding stay below, to one that hardly any
of them reaches."""


def describe_experiment(
    study: Study, responses: Responses, dynamics: Dynamics, spread: Floats, surprise: Floats
) -> Named:
    """`spread` is that of each column of `responses`; `surprise` is as in Marginals."""
    samples = study.samples
    counts = np.diff(samples.first)
    some = slice(0, study.n_targets, -(-study.n_targets // _SAMPLE))
    unlabelled = unit_rows(centred(filled(study.change[some, samples.unlabelled])))
    context = {
        "linear": samples.linear,
        "targets": np.log(min(study.n_targets, LARGE)),
        "sources": np.log(min(study.n_candidates, LARGE)),
        "share of sources": min(study.n_candidates / study.n_targets, 1),
        "share perturbed": responses.perturbed[study.sources].sum() / study.n_candidates,
        "labelled samples": np.log1p(counts[0]),
        "unlabelled samples": np.log1p(counts[1]),
        "series points": np.log1p(counts[2]),
        "noise observations": np.log1p(study.noise.observations),
        "shared responses": np.sqrt(len(responses.shared[1])),
        "decay": np.log(dynamics[0]),
        "drift": np.log(dynamics[1]),
        "start": np.log(dynamics[2]),
        "unequal noise": _unevenness(study.noise.sd),
        "unequal ranges": _unevenness(study.span),
        "unequal strains": _unevenness(spread[:-1]),
        "moving together": max(_coherence(unlabelled), _coherence(surprise[some])),
        "replicates": np.log(np.median(samples.count)),
        "tails of replicates": _tails(samples.scatter[some]),
        "tails of series": _tails(bends(samples, samples.values[some])),
    } | _outliers(responses)
    return {name: np.asarray(value, np.float32) for name, value in context.items()}


def confounding(context: Named) -> float:
    """From 0 to 1, how plainly genes also move for reasons outside the network.

    In a small network a hub alone can cause any of the symptoms.
    """
    worst = max(np.interp(context[name], ends, (0, 1)) for name, ends in _SYMPTOMS.items())
    return float(worst * np.interp(context["targets"], np.log([30, 100]), (0, 1)))


def count_rivals(study: Study, responses: Responses) -> Floats:
    """For each source, among how many candidates like it a target's few regulators are to be found.

    Genes are perturbed because they are thought to regulate, so the others do not dilute them.
    """
    perturbed = responses.perturbed[study.sources]
    rivals = np.minimum(
        np.where(perturbed, max(perturbed.sum(), LARGE), np.inf), study.n_candidates
    )
    return np.maximum(rivals, min(study.n_targets / 20, LARGE), dtype=np.float32)


def _outliers(responses: Responses) -> dict[str, float]:
    """Whether the large responses look like a network's work or like the tail of the noise."""
    z, second = responses.main[:, :-1], responses.second[:, :-1]
    size = np.abs(z)
    outlier = size > OUTLIER
    caused, far = outlier.sum(axis=0), size[outlier]
    count, n_perturbed = len(far), max(len(caused), 1)
    # Hubs cause outliers in bunches; heavy-tailed noise scatters them as a Poisson process.
    bunching = (np.square(caused - count / n_perturbed).sum() + 3) / (count + 3)
    # Such noise also thins out smoothly, where responses stand clear of a normal core.
    shoulder = np.count_nonzero(size > 2.5) - count
    return {
        "outliers per target": np.log1p(count / len(z)),
        "outlier share": np.sqrt(count / max(size.size, 1)),
        "far outliers": (far > 2 * OUTLIER).sum() / (count + 2),
        "near outliers": (far < 1.4 * OUTLIER).sum() / (count + 2),
        "shoulder": np.log((shoulder + 3) / (0.012 * size.size + 3)),
        "outliers against shoulder": np.log((count + 2) / (shoulder + 2)),
        "outliers' bunching": np.log(max(bunching, 0.7)),
        "second z agreement": (np.sign(z[outlier]) * second[outlier].clip(-3, 3)).sum()
        / (count + 5),
        "perturbations' effect": float(squash(responses.own.clip(-10, 10).sum() / n_perturbed)),
    }


def _unevenness(scales: Floats) -> float:
    return float(np.log(scales).std()) if len(scales) else 0.0


def _coherence(rows: Floats) -> float:
    """The r.m.s. correlation between unit rows, beyond what chance gives."""
    if rows.shape[1] < 4 or len(rows) < 2:
        return 0.0
    squares = np.square(rows @ rows.T)[np.triu_indices(len(rows), 1)]
    return 3 * float(np.sqrt(max(squares.mean() - 1 / (rows.shape[1] - 1), 0)))


def _tails(noise: Floats) -> float:
    """How often readings of pure noise are outliers."""
    if noise.shape[1] < 4:
        return 0.0
    return 3 * float(np.sqrt((np.abs(noise) > OUTLIER * row_spread(noise)[:, None]).mean()))
