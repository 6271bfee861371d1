"""Measurements with their design: the input of every network method."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from regulyn.data.arrays import Floats, Ints

INTERVENTIONS = ("knockout", "knockdown", "overexpression")
_BLANK_DESIGN = {"perturbation": "", "series": "", "time": np.nan, "batch": "", "condition": ""}


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """Expression values and what was done to each sample. Made by `regulyn.read_experiment`.

    Genes and samples stand in an order that follows from their content alone, so no method can
    depend on the order of a file's rows or columns.

    Attributes:
        genes: The measured genes, sorted by name.
        values: Shape (samples, genes); NaN is missing.
        samples: One row per sample: `sample` (its name); `perturbed` (a tuple of gene names, which
            need not be measured); `perturbation` (`control`, `knockout`, `knockdown`,
            `overexpression`, or empty if unknown); `series` and `time` (empty and NaN for a steady
            state); `batch` and `condition`. A series' rows are adjacent and in order of time; rows
            with the same time are replicates.
        scale: `linear` if zero means no transcript, `log` for logarithms and log ratios.
        regulators: The genes allowed as regulators, or None for all.
        prior: Edges known beforehand (`source`, `target`, `weight`), or None.
        notes: How the input was read and treated, in sentences for the user.
    """

    genes: tuple[str, ...]
    values: Floats
    samples: pd.DataFrame
    scale: Literal["linear", "log"] = "linear"
    regulators: tuple[str, ...] | None = None
    prior: pd.DataFrame | None = None
    notes: tuple[str, ...] = field(default=())

    @classmethod
    def build(
        cls,
        genes: Sequence[str],
        values: Floats,
        samples: pd.DataFrame,
        *,
        scale: Literal["linear", "log"] = "linear",
        regulators: Iterable[str] | None = None,
        prior: pd.DataFrame | None = None,
        notes: Iterable[str] = (),
    ) -> Experiment:
        """Puts checked input in order. Only `sample` is a required column of `samples`."""
        columns = sorted(range(len(genes)), key=genes.__getitem__)
        values = np.asarray(values, dtype=np.float64).take(columns, axis=1)
        design = samples.reset_index(drop=True)
        blank = {**_BLANK_DESIGN, "perturbed": [()] * len(design)}
        design = design.assign(**{key: blank[key] for key in blank if key not in design})  # type: ignore[arg-type]
        design["perturbed"] = [tuple(sorted(names)) for names in design["perturbed"]]
        rows = _content_order(values, design)
        return cls(
            tuple(genes[column] for column in columns),
            values[rows],
            design.loc[rows, ["sample", "perturbed", *_BLANK_DESIGN]].reset_index(drop=True),
            scale,
            None if regulators is None else tuple(sorted(set(regulators))),
            prior,
            tuple(notes),
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The measured genes, then the perturbed genes that were not measured."""
        perturbed = {gene for genes in self.samples["perturbed"] for gene in genes}
        return self.genes + tuple(sorted(perturbed.difference(self.genes)))

    @cached_property
    def position(self) -> dict[str, int]:
        """Each name's index in `names`."""
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def candidates(self) -> Ints:
        """The indices in `names` of the genes that may regulate, ascending."""
        allowed = set(self.names if self.regulators is None else self.regulators)
        return np.flatnonzero([name in allowed for name in self.names])

    @cached_property
    def series(self) -> list[Ints]:
        """The rows of each time series."""
        groups = self.samples.groupby("series", sort=False).indices
        return sorted((np.asarray(groups[key]) for key in groups if key != ""), key=min)

    def __repr__(self) -> str:
        return (
            f"Experiment({len(self.genes)} genes, {len(self.samples)} samples, "
            f"{len(self.series)} series, {self.scale} scale)"
        )


def _content_order(values: Floats, design: pd.DataFrame) -> list[int]:
    """Steady states by design, then series. The values decide where names would be arbitrary:
    first by a level, whose order no change of units alters, and then by checksums."""
    checksums = [zlib.crc32(np.nan_to_num(row + 0.0, nan=np.inf)) for row in values]
    keys = design.assign(level=np.nansum(values[:, :64] / 64, axis=1), checksum=checksums)
    series, in_series = keys.groupby("series"), keys["series"] != ""
    keys["series_level"] = series["level"].transform("max").where(in_series, -np.inf)
    keys["series_checksum"] = series["checksum"].transform("sum").where(in_series, -1)
    by = ["series_level", "series_checksum", "series", "time", "perturbation", "perturbed"]
    return list(keys.sort_values([*by, "level", "checksum", "batch", "condition", "sample"]).index)
