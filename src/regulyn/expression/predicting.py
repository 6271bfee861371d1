"""The one door to all prediction methods."""

import inspect
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regulyn.errors import InputError
from regulyn.execution import Progress, Runner, require_memory, single_threaded_blas, thread_count
from regulyn.expression import adaptive, baselines, gustafsson
from regulyn.expression.fitting import Plan, carry_out
from regulyn.expression.reading import Request, read_request
from regulyn.expression.result import Prediction, label
from regulyn.expression.study import MAX_FOLDS, with_values
from regulyn.io.wording import counted
from regulyn.seeds import check_seed

METHODS: dict[str, Callable[..., Plan]] = {
    "adaptive": adaptive.plan,
    "gustafsson": gustafsson.plan,
    "knn": baselines.plan_knn,
    "least_l1": baselines.plan_least_l1,
    "least_l2": baselines.plan_least_l2,
    "rlad": baselines.plan_rlad,
}
_ON_PROBES = ("adaptive", "knn")
"""The other methods are the paper's, which averages each gene's probes."""
_WITH_RATES = ("least_l1", "least_l2")


@single_threaded_blas()
def predict(
    expression: Any,
    *,
    samples: Any = None,
    external: Any = (),
    prior: Any = (),
    gene_names: Any = (),
    targets: Any = None,
    predict_samples: Any = None,
    method: str = "adaptive",
    n_jobs: int | None = -1,
    random_state: int = 0,
    progress: Progress | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Prediction:
    """Predicts some genes in some samples, from the other genes there.

    The models are learnt from the other samples alone. Every table may be a path or a DataFrame.

    Args:
        expression: Genes by samples. The cells to predict read PREDICT.
        samples: A sample sheet, whose series or replicates are held out together. Without one,
            headings like `wt t=10` give series and time.
        external: Expression of the same genes in other experiments.
        prior: Which TFs bind which genes.
        gene_names: Tables of the names that mean one gene, for matching genes across files.
        targets: Genes to predict, besides those with a PREDICT cell.
        predict_samples: Samples, or whole series, to predict them in.
        method: `adaptive`, `gustafsson`, `knn`, `least_l1`, `least_l2` or `rlad`.
        n_jobs: Threads; -1 is all.
        random_state: Decides which samples share a fold, where the design leaves that open.
        progress: Called with a step's name, the work done and the total.
        checkpoint: A folder in which an interrupted run is picked up.
        scheduler: A Dask client or a scheduler's address.
        options: `n_alphas` for `gustafsson`; `neighbours` for `knn`; and `inputs` (`values`,
            `rates` or `both`) for `least_l1` and `least_l2`.
    """
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    inputs = options.pop("inputs", "values") if method in _WITH_RATES else "values"
    if unknown := options.keys() - list(inspect.signature(METHODS[method]).parameters)[2:]:
        raise InputError(f"The method {method} has no option {min(unknown)!r}.")
    runner = Runner(n_jobs, progress, checkpoint, scheduler)
    notes: list[str] = []
    given = (expression, samples, external, prior, gene_names, targets, predict_samples)
    request = read_request(*given, check_seed(random_state), notes)
    if method not in _ON_PROBES:
        request = request.with_probes_averaged()
    request = _with_inputs(request, inputs)

    study = request.study
    # The largest need is the adaptive search's: a copy of the training samples for every fold.
    copies = 1 + (0 if scheduler else MAX_FOLDS + 1) * min(thread_count(n_jobs), MAX_FOLDS + 1)
    require_memory(
        copies * study.training.values.nbytes,
        f"Learning from {len(request.predictors):,} predictors in {len(study.rows):,} samples",
        "Use fewer jobs, or keep fewer genes or samples.",
    )
    plan = METHODS[method](study, runner, **options)
    fitted = carry_out(plan, study, request.new, runner)
    notes.append(
        f"Learnt from {counted(len(request.predictors), 'predictor')} in "
        f"{counted(len(study.rows), 'sample')}, cross-validated in {len(study.folds())} folds."
    )
    for source, weight in zip(study.sources, plan.source_weights, strict=True):
        notes.append(f"{source.name}: " + (f"weight {weight:g}." if weight else "not used."))
    return label(request, plan, fitted, method, notes)


def _with_inputs(request: Request, inputs: str) -> Request:
    """Puts the predictors' rates of change beside their values, or in their place."""
    if inputs not in ("values", "rates", "both"):
        raise InputError(f"inputs must be 'values', 'rates' or 'both'. Got {inputs!r}.")
    if inputs == "values":
        return request
    both = inputs == "both"
    training, new = (
        with_values(part, np.hstack([*([part.values] if both else []), baselines.rates(part)]))
        for part in (request.study.training, request.new)
    )
    names = [
        *(request.predictors if both else []),
        *(f"d {name}/dt" for name in request.predictors),
    ]
    return replace(
        request, study=replace(request.study, training=training), new=new, predictors=names
    )
