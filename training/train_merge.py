"""Trains the joint method's merges on simulated experiments alone, and writes `merge.npz`.

    python training/train_merge.py [--experiments N] [-o FILE]

Each stage learns from the output of the stages before it, run by the package's own code.
"""

import argparse
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scenarios import scenario
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from regulyn.network.joint import stages
from regulyn.network.joint.marginal import Marginals, summarise
from regulyn.network.joint.merge import Merge
from regulyn.network.joint.prior import Prior, index_prior
from regulyn.network.joint.samples import pool_samples
from regulyn.network.joint.shortlist import Shortlist
from regulyn.network.joint.study import EXCLUDED, prepare

SHIPPED = Path(__file__).parents[1] / "src/regulyn/network/joint/merge.npz"
SCREEN_LAYERS, PASS_LAYERS = (48, 16), (96, 48)
EDGES_PER_EXPERIMENT, NON_EDGES_PER_EXPERIMENT = 250, 600
LEARNING_RATES = [2e-3] * 4 + [1e-3] * 2 + [4e-4, 2e-4, 5e-5]


@dataclass
class Case:
    marginals: Marginals
    prior: Prior
    truth: np.ndarray  # (targets, sources)
    shortlist: Shortlist | None = None

    @classmethod
    def of(cls, data, gold):
        study = prepare(pool_samples(data), data.candidates)
        names = pd.Index(data.names)[study.samples.names]
        truth = pd.crosstab(gold["target"], gold["source"]).reindex(
            index=names[: study.n_targets], columns=names[study.sources], fill_value=0
        )
        return cls(summarise(study), index_prior(data, study), truth.to_numpy() > 0)

    @property
    def everything(self):
        return range(len(self.truth))


def examples(features, truth, possible, difficulty, rng):
    """A sample of the pairs, with weights that undo the sampling. Hard non-edges are favoured."""
    interest = np.where(truth, 0, difficulty * possible)
    chance = NON_EDGES_PER_EXPERIMENT * interest / (interest.sum() + 1e-9)
    chance[truth] = EDGES_PER_EXPERIMENT / max(truth.sum(), 1)
    rows, places = np.nonzero(rng.random(truth.shape) < chance)
    candidates = np.broadcast_to(features.candidates, truth.shape)[rows, places]
    inputs = [features.pair[:, rows, places].T, features.source[candidates], features.target[rows]]
    # Small experiments would otherwise count for nothing, and large ones for everything.
    importance = (100 / len(truth)) ** 0.7
    return np.hstack(inputs), truth[rows, places], importance / chance[rows, places].clip(max=1)


def fit(batches, layers, seed):
    inputs, labels, weights = (np.concatenate(part) for part in zip(*batches, strict=True))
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
    print(f"{inputs.shape} examples and features, loss {model.loss_:.4f}", flush=True)
    first = model.coefs_[0] / scale[:, None]
    return Merge(
        bounds,
        [first, *model.coefs_[1:]],
        [model.intercepts_[0] - mean @ first, *model.intercepts_[1:]],
    )


def train_screen(cases, rng):
    def sampled(case):
        features = case.marginals.features(case.everything)
        possible = np.asarray(case.everything)[:, None] != case.marginals.study.sources
        difficulty = 1 + np.expm1(np.abs(features.pair[[0, -1]])).max(axis=0).clip(max=4) ** 2
        return examples(features, case.truth, possible, difficulty, rng)

    return fit(map(sampled, cases), SCREEN_LAYERS, 0)


def run_screen(case, merge):
    shared = stages.Screen(case.marginals, case.prior, merge, stages.PLANS[0].width)
    case.shortlist = Shortlist.join([stages.screen(shared, case.everything, None)])
    case.marginals, _ = stages.time_series(case.marginals, case.shortlist)


def gather(case, plan, seed):
    current = stages.Pass.begin(case.marginals, case.shortlist, 0.0, plan, seed)
    features, part = current.features(case.everything, None)
    case.shortlist = Shortlist(**part)
    return features


def train_pass(cases, gathered, rng, seed):
    def sampled(case, features):
        truth = np.take_along_axis(case.truth, case.shortlist.candidates, axis=1)
        difficulty = np.exp(0.5 * case.shortlist.log_odds.clip(-7, -1))
        return examples(features, truth, case.shortlist.possible, difficulty, rng)

    return fit(map(sampled, cases, gathered), PASS_LAYERS, seed)


def run_pass(case, features, merge):
    case.shortlist.log_odds[:] = np.where(
        case.shortlist.possible, merge.log_odds(features), EXCLUDED
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=4000)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    cases = [Case.of(*scenario(seed)) for seed in range(arguments.experiments)]
    merges = [train_screen(cases, rng)]
    for case in cases:
        run_screen(case, merges[0])
    for seed, plan in enumerate(stages.PLANS, 1):
        print(f"{plan.name}, after {time.process_time():.0f} s", flush=True)
        gathered = [gather(case, plan, seed) for case in cases]
        merges.append(train_pass(cases, gathered, rng, seed))
        for case in cases:
            run_pass(case, gathered.pop(0), merges[-1])
    arrays = {
        f"{stage}.{place}": array.astype(np.float32)
        for stage, merge in enumerate(merges)
        for place, array in enumerate(merge.arrays())
    }
    np.savez_compressed(arguments.output, **arrays)


if __name__ == "__main__":
    main()
