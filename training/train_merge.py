"""Trains the joint method's merges on simulated experiments alone, and writes `merge.npz`.

    python training/train_merge.py [--experiments N] [-o FILE]

Each stage learns from the output of the stages before it, run by the package's own code.
"""

import argparse
import time
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scenarios import scenario
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from regulyn.network.joint import stages
from regulyn.network.joint.marginal import Marginals, summarise
from regulyn.network.joint.merge import Linear, Merge, Perceptron, blend, dilution, stack
from regulyn.network.joint.prior import Prior, index_prior
from regulyn.network.joint.samples import pool_samples
from regulyn.network.joint.shortlist import Shortlist
from regulyn.network.joint.study import prepare

SHIPPED = Path(__file__).parents[1] / "src/regulyn/network/joint/merge.npz"
SCREEN_LAYERS, PASS_LAYERS = (48, 16), (96, 48)
EDGES_PER_EXPERIMENT, NON_EDGES_PER_EXPERIMENT = 200, 500
LEARNING_RATES = [2e-3] * 4 + [1e-3] * 2 + [4e-4, 2e-4, 5e-5]
PLAIN_FEATURES = (
    "z",
    "change against both",
    "co-expression against the target's",
    "unlabelled against the target's",
    "first evidence",
    "first coefficient",
    "rivals",
)
"""The plain model takes those of these that its stage has."""


@dataclass
class Case:
    marginals: Marginals
    prior: Prior
    truth: np.ndarray  # (targets, sources)
    confounded: bool
    shortlist: Shortlist | None = None

    @classmethod
    def of(cls, data, gold, confounded):
        """None if no regulator varies."""
        study = prepare(data, pool_samples(data))
        if not study.n_candidates:
            return None
        names = pd.Index(data.names)[study.samples.names]
        truth = np.zeros((len(names), len(names)), bool)
        target, source = (names.get_indexer(gold[end]) for end in ("target", "source"))
        known = (target >= 0) & (source >= 0)
        truth[target[known], source[known]] = True
        truth = truth[: study.n_targets, study.sources]
        return cls(summarise(study), index_prior(data, study), truth, confounded)

    @property
    def everything(self):
        return range(len(self.truth))


@dataclass
class Examples:
    """A sample of one experiment's pairs, with weights that undo the sampling."""

    case: Case
    names: list[str]  # of the pair features, which come first in `inputs`
    inputs: np.ndarray
    plain: dict[str, np.ndarray]
    labels: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def draw(cls, case, features, truth, difficulty, rng):
        """Non-edges are drawn in proportion to their difficulty."""
        interest = np.where(truth, 0, difficulty)
        chance = NON_EDGES_PER_EXPERIMENT * interest / (interest.sum() + 1e-9)
        chance[truth] = EDGES_PER_EXPERIMENT / max(truth.sum(), 1)
        drawn = np.nonzero(rng.random(truth.shape) < chance)
        pair = {name: values[drawn] for name, values in features.pair.items()}
        candidates = np.broadcast_to(features.candidates, truth.shape)[drawn]
        source, known = (
            features.source[candidates],
            replace(features, pair=pair, candidates=candidates).plain,
        )
        plain = {name: known[name] for name in PLAIN_FEATURES if name in known}
        # Small experiments would otherwise count for nothing, and large ones for everything.
        importance = (100 / len(truth)) ** 0.7
        return cls(
            case,
            list(pair),
            np.hstack([stack(pair, 1), source, features.target[drawn[0]]], dtype=np.float16),
            plain,
            truth[drawn],
            importance / chance[drawn].clip(max=1),
            dilution(features.rivals[candidates]),
        )


def fit_logistic(batches, inputs):
    """The coefficients of `inputs`, which has an array for each batch, and then the intercept."""
    labels, weights = (
        np.concatenate(part) for part in zip(*((b.labels, b.weights) for b in batches), strict=True)
    )
    model = LogisticRegression(C=10, solver="newton-cholesky")
    model.fit(np.concatenate(inputs, dtype=float), labels, sample_weight=weights)
    return np.append(model.coef_, model.intercept_).astype(np.float32)


def fit_plain(batches):
    batches = [batch for batch in batches if batch.case.confounded and batch.case.truth.any()]
    inputs = [stack(batch.plain, 1) for batch in batches]
    return Linear(np.array(list(batches[0].plain)), fit_logistic(batches, inputs))


def fit_merge(batches, layers, seed):
    (perceptron, fitted), plain = fit_perceptron(batches, layers, seed), fit_plain(batches)
    clear = [
        (batch, rich)
        for batch, rich in zip(batches, fitted, strict=True)
        if batch.case.marginals.confounding < 0.2
    ]
    blends = [
        blend(rich + batch.offsets, plain.log_odds(batch.plain), 0)[:, None]
        for batch, rich in clear
    ]
    return Merge(perceptron, plain, fit_logistic([batch for batch, _ in clear], blends))


def fit_perceptron(batches, layers, seed):
    """Also returns each batch's fitted log odds."""
    inputs = np.concatenate([batch.inputs for batch in batches], dtype=np.float32)
    labels = np.concatenate([batch.labels for batch in batches])
    # Thinning the non-edges raises the fitted odds by as much as the offset will lower them.
    weights = np.concatenate(
        [batch.weights * np.where(batch.labels, 1, np.exp(batch.offsets)) for batch in batches]
    )
    bounds = np.quantile(inputs[::7], [0.0002, 0.9998], axis=0).astype(np.float32)
    inputs.clip(*bounds, out=inputs)
    mean, scale = inputs[::7].mean(axis=0), inputs[::7].std(axis=0) + np.float32(0.02)
    inputs -= mean
    inputs /= scale
    model = MLPClassifier(layers, alpha=0.03, batch_size=512, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for rate in LEARNING_RATES:
            model.set_params(learning_rate_init=rate, max_iter=1, warm_start=True)
            model.fit(inputs, labels, sample_weight=(weights / weights.mean()).astype(np.float32))
    print(f"{inputs.shape}: loss {model.loss_:.4f} after {time.process_time():.0f} s", flush=True)
    first = model.coefs_[0] / scale[:, None]
    perceptron = Perceptron(
        np.array(batches[0].names),
        bounds,
        [first, *model.coefs_[1:]],
        [model.intercepts_[0] - mean @ first, *model.intercepts_[1:]],
    )
    ends = np.cumsum([len(batch.labels) for batch in batches[:-1]])
    model.out_activation_ = "identity"  # so that predict_proba gives log odds
    return perceptron, [
        model.predict_proba(part)[:, 1] if len(part) else part[:, 0]
        for part in np.split(inputs, ends)
    ]


def screen_examples(case, rng):
    features = case.marginals.features(case.everything)
    possible = np.asarray(case.everything)[:, None] != case.marginals.study.sources
    largest = np.maximum(features.pair["z size"], np.abs(features.pair["trend"]))
    difficulty = possible * (1 + np.expm1(largest).clip(max=4) ** 2)
    return Examples.draw(case, features, case.truth, difficulty, rng)


def run_screen(case, merge):
    shared = stages.Screen(case.marginals, case.prior, merge)
    part = stages.screen(shared, case.everything, None)
    del part["screened"], part["represses"]
    case.shortlist = Shortlist.of(part)
    case.marginals, _ = stages.time_series(case.marginals, case.shortlist)
    case.shortlist = replace(case.shortlist, features=halved(case.shortlist.features))


def halved(features):
    """Half precision is ample for features, and halves the memory that training needs."""
    return {name: values.astype(np.float16, copy=False) for name, values in features.items()}


def gather(case, plan, seed):
    single = {name: values.astype(np.float32) for name, values in case.shortlist.features.items()}
    shortlist = replace(case.shortlist, features=single)
    current = stages.Pass.begin(case.marginals, shortlist, 0.0, plan, seed)
    features, part = current.features(case.everything, None)
    pair = halved(features.pair)
    case.shortlist = replace(part, features={name: pair[name] for name in part.features})
    return replace(features, pair=pair)


def pass_examples(case, features, rng):
    truth = np.take_along_axis(case.truth, case.shortlist.candidates, axis=1)
    difficulty = case.shortlist.possible * np.exp(0.5 * case.shortlist.log_odds.clip(-7, -1))
    return Examples.draw(case, features, truth, difficulty, rng)


def train(cases):
    rng = np.random.default_rng(0)
    merges = [fit_merge([screen_examples(case, rng) for case in cases], SCREEN_LAYERS, 0)]
    for case in cases:
        run_screen(case, merges[0])
    for seed, plan in enumerate(stages.PLANS, 1):
        gathered = [(case, gather(case, plan, seed)) for case in cases]
        merges.append(
            fit_merge([pass_examples(*pair, rng) for pair in gathered], PASS_LAYERS, seed)
        )
        while gathered:
            case, features = gathered.pop()
            case.shortlist = stages.judged(features, case.shortlist, merges[-1])
    return merges


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=4500)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    cases = (Case.of(*scenario(seed)) for seed in range(arguments.experiments))
    merges = train([case for case in cases if case])
    arrays = {
        f"{stage}.{place}": array
        for stage, merge in enumerate(merges)
        for place, array in enumerate(merge.arrays())
    }
    np.savez_compressed(arguments.output, **arrays)


if __name__ == "__main__":
    main()
