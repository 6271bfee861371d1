"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option


def file_option(help: str) -> Any:
    """An option that names a file. The readers check it, with messages of their own."""
    return Option(metavar="FILE", help=help, readable=False, show_default=False)


Output = Annotated[
    str,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        show_default=False,
        help="The result: .tsv, .csv or .xlsx, with .gz to compress. Default: standard output.",
    ),
]
Samples = Annotated[
    Path | None,
    file_option(
        "Sample sheet: sample, then any of perturbed, perturbation, series, time, batch, condition."
    ),
]
GeneNames = Annotated[
    list[Path] | None,
    file_option("Table of names that mean one gene, to match files by. May be repeated."),
]
Report = Annotated[Path | None, file_option("Also write a self-contained HTML report.")]
Jobs = Annotated[int, Option(metavar="N", help="Threads; -1 for all CPUs. Results do not change.")]
Seed = Annotated[int, Option(metavar="N", help="Seed of the random numbers.")]
Checkpoint = Annotated[
    Path | None,
    Option(metavar="DIR", help="Keep finished work here, and resume from it after a stop."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
