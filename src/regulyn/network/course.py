"""A target's measured time course beside the one that its regulators predict."""

import numpy as np
import pandas as pd

from regulyn.data import Floats
from regulyn.errors import InputError
from regulyn.network.joint.timing import relax
from regulyn.network.result import Network

_MOST_REGULATORS = 4


def fitted_course(network: Network, target: str) -> pd.DataFrame:
    """Columns `series`, `time`, `measured` and `fitted`; no rows if there are no series.

    The fit is dx/dt = decay (a0 + sum a_j u_j - x), with a free start in each series. Its
    regulators are the target's best one and, under `joint`, up to three more that are likely.
    """
    data = network.experiment
    if target not in data.genes:
        raise InputError(f"{target!r} is not among the measured genes.")
    edges = network.edges[network.edges["target"] == target]
    edges = edges[edges["source"].isin(data.genes)]
    likely = int((edges["weight"] > 0.5).sum()) if network.method == "joint" else 1
    genes = [target, *edges["source"][: np.clip(likely, 1, _MOST_REGULATORS)]]

    in_series = (data.samples["series"] != "").to_numpy()
    course = data.samples.loc[in_series, ["series", "time"]].reset_index(drop=True)
    levels = pd.DataFrame(data.values[:, [data.position[gene] for gene in genes]][in_series])
    course["measured"] = course["fitted"] = levels[0]
    if course["measured"].notna().any():
        steps = course.groupby("series")["time"].diff()
        # Replicates follow one another after a vanishing step; only a start has none.
        interval = (steps / steps[steps > 0].median()).clip(lower=1e-6).fillna(0).to_numpy()
        inputs = (
            levels.iloc[:, 1:].groupby(course["series"]).ffill().fillna(levels.mean()).fillna(0)
        )
        fits = [
            _fit(levels[0].to_numpy(), inputs.to_numpy(), interval, decay)
            for decay in np.geomspace(0.02, 10, 16)
        ]
        course["fitted"] = min(fits, key=lambda fit: np.nansum((fit - levels[0]) ** 2))
    return course


def _fit(measured: Floats, inputs: Floats, interval: Floats, decay: float) -> Floats:
    series = (interval == 0).cumsum() - 1
    starts = np.exp(-decay * pd.Series(interval).groupby(series).cumsum().to_numpy())
    design = np.column_stack(
        [
            np.ones(len(measured)),
            relax(inputs.T, interval, decay).T,
            starts[:, None] * (series[:, None] == np.unique(series)),
        ]
    )
    seen = np.isfinite(measured)
    fitted: Floats = design @ np.linalg.lstsq(design[seen], measured[seen], rcond=None)[0]
    return fitted
