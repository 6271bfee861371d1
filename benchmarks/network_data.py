"""The public data sets on which network methods are scored, and their gold standards."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import regulyn
from regulyn.io import read_edges

DREAM3_NETWORKS = ("Ecoli1", "Ecoli2", "Yeast1", "Yeast2", "Yeast3")


class Challenge(NamedTuple):
    files: dict[str, Path]  # keywords of read_experiment
    gold: Path
    signed: Path | None = None
    pairs: str = "all"

    def read(self, *kinds, **more):
        """The experiment, from all its files or from those of some kinds."""
        files = {kind: file for kind, file in self.files.items() if not kinds or kind in kinds}
        return regulyn.read_experiment(**files, **more)

    def true_edges(self):
        """The weight is the sign, where that is published."""
        if self.signed:
            edges = pd.read_table(self.signed, names=["source", "target", "weight"])
            return edges.assign(weight=edges["weight"].map({"+": 1, "-": -1}))
        edges = read_edges(self.gold)
        return edges[edges["weight"] != 0]


def dream3(folder, size):
    stems = {
        "knockouts": "null-mutants",
        "knockdowns": "heterozygous",
        "timeseries": "trajectories",
    }
    home = folder / "dream3" / f"Size{size}"
    return [
        Challenge(
            {kind: home / f"InSilicoSize{size}-{name}-{stem}.tsv" for kind, stem in stems.items()},
            home / f"DREAM3GoldStandard_InSilicoSize{size}_{name}.txt",
            folder / f"dream3/signed/InSilicoSize{size}-{name}_goldstandard_signed.tsv",
        )
        for name in DREAM3_NETWORKS
    ]


def dream4(folder, size):
    kinds = ["wildtype", "knockouts", "knockdowns", "timeseries"] + ["multifactorial"] * (
        size == 10
    )
    home = folder / "dream4" / f"Size{size}"
    return [
        Challenge(
            {kind: home / f"insilico_size{size}_{number}_{kind}.tsv" for kind in kinds},
            home / f"DREAM4_GoldStandard_InSilico_Size{size}_{number}.tsv",
            folder / f"dream4/signed/insilico_size{size}_{number}_goldstandard_signed.tsv",
        )
        for number in range(1, 6)
    ]


def multifactorial(folder):
    home = folder / "dream4" / "Size100_Multifactorial"
    return [
        Challenge(
            {"multifactorial": home / f"insilico_size100_{number}_multifactorial.tsv"},
            home / f"DREAM4_GoldStandard_InSilico_Size100_multifactorial_{number}.tsv",
        )
        for number in range(1, 6)
    ]


def dream_sets(folder):
    """Six sets of five networks, by name."""
    return {
        **{f"DREAM3 size {size}": dream3(folder, size) for size in (10, 50, 100)},
        **{f"DREAM4 size {size}": dream4(folder, size) for size in (10, 100)},
        "DREAM4 multifactorial": multifactorial(folder),
    }


def kemmeren(folder):
    home = folder / "kemmeren"
    files = {"expression": home / "expression.tsv", "samples": home / "samples.tsv"}
    return Challenge(files, home / "MacIsaac2.KO.txt", pairs="shared")


def bsubtilis(folder):
    home = folder / "bsubtilis"
    files = {
        "expression": home / "expression.tsv.gz",
        "samples": home / "meta_data.tsv",
        "regulators": home / "tf_names.tsv",
    }
    return Challenge(files, home / "gold_standard.tsv.gz")
