"""A simulated experiment with its answer."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from regulyn.data import Experiment

_GENOTYPES = {"knockout": "(-/-)", "knockdown": "(+/-)"}


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Simulated data and the network that made them.

    Attributes:
        experiment: The data, ready for `regulyn.infer`.
        gold: The true edges: `source`, `target`, `sign`.
    """

    experiment: Experiment
    gold: pd.DataFrame

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The files of `write` by stem: `gold`, and keywords of `regulyn.read_experiment`.

        Data come in DREAM's layouts where those can hold them, else as a matrix and sample sheet.
        """
        data, design = self.experiment, self.experiment.samples
        values = pd.DataFrame(data.values, columns=list(data.genes))
        values = values[sorted(data.genes, key=lambda name: int(name[1:]))]
        kind, n_perturbed = design["perturbation"], design["perturbed"].map(len)
        tables = {"gold": self.gold}
        if data.scale == "log" or (kind == "overexpression").any() or (n_perturbed > 1).any():
            matrix = values.set_axis(list(design["sample"])).T.rename_axis("gene").reset_index()
            sheet = design.assign(perturbed=design["perturbed"].map(",".join))
            return tables | {"expression": matrix, "samples": sheet.iloc[:, :5]}

        tables["wildtype"] = values[kind == "control"]
        tables["multifactorial"] = values[(kind == "") & (design["series"] == "")]
        for name, genotype in _GENOTYPES.items():
            genes = design["perturbed"][kind == name].map(lambda names: names[0])
            genes = genes.iloc[np.argsort([int(gene[1:]) for gene in genes], kind="stable")]
            strains = genes.map(f"{{}}{genotype}".format).rename("strain")
            tables[f"{name}s"] = pd.concat([strains, values.loc[genes.index]], axis=1)
        courses = pd.concat([design["time"].rename("Time"), values], axis=1)
        tables["timeseries"] = courses[design["series"] != ""]
        kept = {stem: table for stem, table in tables.items() if len(table) or stem == "gold"}
        return {stem: table.reset_index(drop=True) for stem, table in kept.items()}

    def write(self, directory: str | os.PathLike[str]) -> list[Path]:
        """Writes each table as `<stem>.tsv`, and returns the paths."""
        from regulyn.io import check_folder, write_table

        check_folder(directory, [f"{stem}.tsv" for stem in self.tables])
        Path(directory).mkdir(parents=True, exist_ok=True)
        paths = [Path(directory, f"{stem}.tsv") for stem in self.tables]
        for path, table in zip(paths, self.tables.values(), strict=True):
            write_table(table, path)
        return paths

    def __repr__(self) -> str:
        return f"Simulation({len(self.gold)} true edges, {self.experiment!r})"
