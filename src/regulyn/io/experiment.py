"""Puts the user's files together into one Experiment."""

import pandas as pd

from regulyn.data import Experiment
from regulyn.io.dream import read_dream
from regulyn.io.edges import read_edges
from regulyn.io.matrix import read_matrix
from regulyn.io.names import read_gene_list
from regulyn.io.samples import read_samples
from regulyn.io.table import Source


def read_experiment(
    *,
    knockouts: Source | None = None,
    knockdowns: Source | None = None,
    wildtype: Source | None = None,
    timeseries: Source | None = None,
    multifactorial: Source | None = None,
    expression: Source | None = None,
    samples: Source | None = None,
    regulators: Source | None = None,
    prior: Source | None = None,
) -> Experiment:
    """Reads any subset of the inputs."""
    layouts = {
        "knockouts": knockouts,
        "knockdowns": knockdowns,
        "wildtype": wildtype,
        "timeseries": timeseries,
        "multifactorial": multifactorial,
    }
    parts = [read_dream(role, source) for role, source in layouts.items() if source is not None]
    if expression is not None:
        matrix = read_matrix(expression).values
        if samples is None:
            sheet = pd.DataFrame({"sample": matrix.columns})
        else:
            sheet = read_samples(samples)
        if sheet["sample"].isin(matrix.columns).sum() > sheet["sample"].isin(matrix.index).sum():
            matrix = matrix.T
        sheet = sheet[sheet["sample"].isin(matrix.index)]
        parts.append((matrix.loc[sheet["sample"]], sheet))
    values = pd.concat([part[0] for part in parts], ignore_index=True)
    design = pd.concat([part[1] for part in parts], ignore_index=True)
    if "perturbation" in design:
        controls = values[design["perturbation"] == "control"]
        repeated = controls.index[controls.duplicated()]
        values, design = values.drop(repeated), design.drop(repeated)
    is_log = (values < 0).any(axis=None) or (expression is not None and values.min().min() > 2)
    return Experiment.build(
        list(values.columns),
        values.to_numpy(),
        design,
        scale="log" if is_log else "linear",
        regulators=None if regulators is None else read_gene_list(regulators),
        prior=None if prior is None else read_edges(prior),
    )
