"""The joint method: one Bayesian model per target over all the data, and a learned merge.

samples, noise, shared, study   what all targets have in common
responses, context, marginal    evidence on every pair, from which each target gets a shortlist
timing, regression, graph       evidence on the shortlisted pairs
merge, prior, regulons          from evidence to probabilities
stages, table                   the steps, as functions of a block of targets
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regulyn.data import Experiment
from regulyn.execution import Block, Runner, joined, require_memory, split
from regulyn.network.joint import stages
from regulyn.network.joint.marginal import Marginals, summarise
from regulyn.network.joint.merge import trained_merges
from regulyn.network.joint.prior import index_prior, weigh_prior
from regulyn.network.joint.regulons import learn_regulons
from regulyn.network.joint.samples import pool_samples
from regulyn.network.joint.shortlist import Shortlist
from regulyn.network.joint.study import RESPONDERS, RESPONDERS_PER_SAMPLE, prepare
from regulyn.network.joint.table import Findings

_TARGETS_PER_BLOCK = 64


def score_pairs(
    experiment: Experiment, runner: Runner, random_state: int, notes: list[str]
) -> Iterable[Block]:
    """Gives each pair the probability that it is a direct edge."""
    _check_memory(experiment)
    samples = pool_samples(experiment)
    if not len(samples.values) or not np.isin(samples.names, experiment.candidates).any():
        notes.append("No regulator or no target varies between the samples, so all weights are 0.")
        return []
    marginals = summarise(prepare(experiment, samples))
    findings = _investigate(experiment, marginals, runner, random_state, notes)
    # The table is quicker to make than to store or send.
    local = Runner(runner.n_jobs, runner.progress)
    return local.map("Listing edges", Findings.pairs, findings, list(findings.screened))


def _investigate(
    experiment: Experiment, marginals: Marginals, runner: Runner, seed: int, notes: list[str]
) -> Findings:
    """Runs the stages."""
    study, (first_merge, *merges) = marginals.study, trained_merges()
    prior = index_prior(experiment, study)
    blocks = split(study.n_targets, _TARGETS_PER_BLOCK)
    shared = stages.Screen(marginals, prior, first_merge)
    parts = list(runner.map("Screening pairs", stages.screen, shared, blocks))
    screened = {
        block: (part.pop("screened"), part.pop("represses"))
        for block, part in zip(blocks, parts, strict=True)
    }
    shortlist = Shortlist.of(joined(parts))
    marginals, delay = stages.time_series(marginals, shortlist)
    del parts, shared, study

    shortlists = []
    weight = weigh_prior(prior, {block: log_odds for block, (log_odds, _) in screened.items()})
    for step, (plan, merge) in enumerate(zip(stages.PLANS, merges, strict=True)):
        current = stages.Pass.begin(marginals, shortlist, weight, plan, seed + step)
        shortlist = Shortlist.of(
            joined(runner.map(plan.name, stages.refine, (current, merge), blocks))
        )
        shortlists.append(shortlist.outcome())

    findings = Findings(marginals, prior, weight, screened, shortlists)
    notes += _describe(experiment, findings, delay)
    regulons = learn_regulons(prior, marginals.profile, blocks, findings.from_data)
    return replace(findings, regulons=regulons)


def _check_memory(experiment: Experiment) -> None:
    n_genes, n_sources = len(experiment.genes), len(experiment.candidates)
    if (experiment.samples["perturbation"] != "").all() and not experiment.series:
        n_sources = min(
            n_sources, (1 + RESPONDERS_PER_SAMPLE) * len(experiment.samples) + RESPONDERS
        )
    require_memory(
        40 * experiment.values.size + (6 * n_sources + 60_000) * n_genes + 40_000 * n_sources,
        f"Inferring {n_genes:,} genes from {len(experiment.candidates):,} regulators and "
        f"{len(experiment.values):,} samples",
        "Give a shorter list of regulators, or leave out genes or samples.",
    )


def _describe(experiment: Experiment, findings: Findings, delay: float) -> list[str]:
    study, notes = findings.marginals.study, []
    if idle := len(experiment.genes) - study.n_targets:
        notes.append(f"{idle:,} of the genes never vary; their edges have weight 0.")
    if silent := study.n_candidates - len(study.sources):
        notes.append(
            f"{silent:,} candidate regulators were not perturbed and are not among the strongest "
            "responders, so the data say nothing about their targets; their edges have weight 0."
        )
    if shared := len(study.shared[1]):
        notes.append(f"Responses that many perturbations share were set aside ({shared} patterns).")
    if study.samples.interval.any():
        half_life = np.log(2) / findings.marginals.dynamics[0]
        ends = (study.pushed < (study.samples.interval > 0)).any()
        notes.append(
            f"In the series, a typical half-life is {half_life:.2g} sampling intervals, regulators "
            f"act {'after a delay' if delay else 'at once'}"
            f"{', and the disturbance ends before the series do' if ends else ''}."
        )
    if experiment.prior is not None:
        notes.append(
            f"{len(findings.prior.target):,} prior edges are among the pairs. The data let the "
            f"prior multiply an edge's odds by up to {np.exp(findings.prior_weight):,.0f}."
        )
    return notes
