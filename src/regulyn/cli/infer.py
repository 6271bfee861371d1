"""`regulyn infer`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import regulyn
from regulyn.cli import options
from regulyn.cli.console import busy, progress_bars, tell
from regulyn.cli.options import file_option

File = Path | None


def infer(
    expression: Annotated[
        File, file_option("Any matrix of genes and samples, or an .h5ad.")
    ] = None,
    samples: options.Samples = None,
    knockouts: Annotated[File, file_option("DREAM layout: one row per deleted gene.")] = None,
    knockdowns: Annotated[File, file_option("DREAM layout: one row per halved gene.")] = None,
    wildtype: Annotated[File, file_option("DREAM layout: unperturbed samples.")] = None,
    timeseries: Annotated[File, file_option("DREAM layout: Time, then the genes.")] = None,
    multifactorial: Annotated[File, file_option("DREAM layout: unknown perturbations.")] = None,
    regulators: Annotated[File, file_option("The genes that may regulate, one a line.")] = None,
    prior: Annotated[File, file_option("Edges known beforehand: a list or a matrix.")] = None,
    gene_names: options.GeneNames = None,
    scale: Annotated[
        str, Option(metavar="KIND", help="The values: auto, counts, intensities, log or linear.")
    ] = "auto",
    method: Annotated[str, Option(metavar="NAME", help="joint, yip or zscore.")] = "joint",
    paired: Annotated[
        bool, Option("--paired", help="Under yip, also fit every pair of regulators. Slow.")
    ] = False,
    fdr: Annotated[
        float | None, Option(metavar="Q", help="Cut the list at this false discovery rate.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Keep the N best edges. Default: 1,000,000.")
    ] = None,
    output: options.Output = "-",
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="native, decoupler, dream, pyscenic, arboreto, genie3, beeline, sif or graphml.",
        ),
    ] = None,
    report: options.Report = None,
    jobs: options.Jobs = -1,
    seed: options.Seed = 0,
    checkpoint: options.Checkpoint = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Rank the possible edges of a gene regulatory network.

    Give a matrix with its sample sheet, or any of the files in DREAM's layouts.

    \b
    regulyn infer --expression counts.csv --samples samples.csv --fdr 0.1 -o edges.tsv
    """
    from regulyn import io

    inputs: dict[str, Any] = {
        "expression": expression,
        "samples": samples,
        "knockouts": knockouts,
        "knockdowns": knockdowns,
        "wildtype": wildtype,
        "timeseries": timeseries,
        "multifactorial": multifactorial,
        "regulators": regulators,
        "prior": prior,
    }
    io.check_outputs([output, report], [*inputs.values(), *(gene_names or [])])
    format = io.edge_format(output, format)
    extra: dict[str, Any] = {"regulator_sets": "paired"} if paired else {}
    with busy("Reading"):
        data = regulyn.read_experiment(**inputs, gene_names=gene_names or [], scale=scale)
    tell(*data.notes)
    with progress_bars() as progress:
        network = regulyn.infer(
            data,
            method.lower(),
            fdr=fdr,
            top=top,
            n_jobs=jobs,
            random_state=seed,
            progress=progress,
            checkpoint=checkpoint,
            scheduler=scheduler,
            **extra,
        )
    tell(*network.notes)
    network.write(output, format)
    tell(f"Wrote {len(network):,} edges{'' if output == '-' else f' to {output}'}.")
    if report:
        from regulyn.report import write_report

        with busy("Drawing the report"):
            write_report(network, report)
        tell(f"Wrote the report to {report}.")
