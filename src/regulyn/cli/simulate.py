"""`regulyn simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import regulyn
from regulyn.cli import options
from regulyn.cli.console import busy, tell


def simulate(
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="The folder for the files.")
    ],
    genes: Annotated[int, Option(metavar="N", help="The number of genes.")] = 100,
    design: Annotated[
        str, Option(metavar="NAME", help="dream4, dream3 or multifactorial.")
    ] = "dream4",
    jobs: options.Jobs = -1,
    seed: options.Seed = 0,
) -> None:
    """Simulate a network and experiments on it.

    The true edges go to gold.tsv, and each other file is named after its option of infer.
    """
    from regulyn import io

    io.check_folder(output)
    with busy("Simulating"):
        simulation = regulyn.simulate(genes, seed, design=design.lower(), n_jobs=jobs)
    with busy("Writing"):
        paths = simulation.write(output)
    tell(f"Wrote {', '.join(path.name for path in paths)} to {output}.")
