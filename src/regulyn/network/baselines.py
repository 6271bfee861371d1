"""Removes the differences between batches and conditions, before any method sees them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regulyn.data import INTERVENTIONS, Experiment, Floats

_TYPICAL_STRAINS = 8
"""From this many strains on, their median is a better baseline than one noisy control."""
_FEWEST_SAMPLES = 3


def remove_baselines(data: Experiment, notes: list[str]) -> Experiment:
    """Shifts each batch and condition so that its unperturbed level is the common one.

    Conditions without controls or perturbations are left apart: in unlabelled data their
    differences are the signal.
    """
    design = data.samples
    if (design["batch"].nunique(), design["condition"].nunique()) == (1, 1):
        return data
    labelled = design["perturbation"] != ""
    compared = design["condition"].where(
        design["condition"].isin(design["condition"][labelled]), ""
    )
    groups = list(design.groupby([design["batch"], compared], sort=False).indices.values())
    found = [_baseline(data.values[rows], design.iloc[rows]) for rows in groups]
    known = [baseline for baseline in found if baseline is not None]
    if len(groups) == 1 or not known:
        return data

    common = pd.DataFrame(known).median().to_numpy()
    values = data.values.copy()
    lacking = []
    for rows, baseline in zip(groups, found, strict=True):
        if baseline is None:
            lacking += design["sample"].iloc[rows].tolist()
            continue
        values[rows] += np.nan_to_num(common - baseline)
    notes.append(
        f"Each sample was compared within its own batch and condition ({len(known)} in all)."
    )
    if lacking:
        notes.append(
            f"{len(lacking)} samples, such as {lacking[0]}, have no control in their batch and "
            "condition, and were compared with the others as they are."
        )
    # A constant gene must stay exactly so.
    constant = np.fmax.reduce(data.values) == np.fmin.reduce(data.values)
    values[:, constant] = data.values[:, constant]
    return replace(data, values=values)


def _baseline(values: Floats, design: pd.DataFrame) -> Floats | None:
    frame = pd.DataFrame(values, index=design.index)
    controls = frame[design["perturbation"] == "control"]
    strains = design["perturbed"][design["perturbation"].isin(INTERVENTIONS)]
    if strains.nunique() >= _TYPICAL_STRAINS * max(len(controls), 1):
        return frame.loc[strains.index.union(controls.index)].median().to_numpy()
    if len(controls):
        return controls.mean().fillna(frame.median()).to_numpy()
    if (strains.nunique() if len(strains) else len(frame)) >= _FEWEST_SAMPLES:
        return frame.median().to_numpy()
    return None
