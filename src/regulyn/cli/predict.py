"""`regulyn predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import regulyn
from regulyn.cli import options
from regulyn.cli.console import busy, progress_bars, tell
from regulyn.cli.options import file_option

Files = list[Path] | None


def predict(
    expression: Annotated[
        Path,
        Argument(
            metavar="EXPRESSION",
            readable=False,
            help="Matrix of genes and samples. The cells to predict read PREDICT.",
        ),
    ],
    samples: options.Samples = None,
    external: Annotated[Files, file_option("Expression from elsewhere. May be repeated.")] = None,
    prior: Annotated[Files, file_option("Which TFs bind which genes. May be repeated.")] = None,
    gene_names: options.GeneNames = None,
    targets: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Genes to predict: a file of names, or names with commas."),
    ] = None,
    predict_samples: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Samples to predict them in, given in the same way."),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="adaptive, gustafsson or knn.")
    ] = "adaptive",
    output: options.Output = "-",
    format: Annotated[
        str | None, Option(metavar="NAME", help="values, or dream for DREAM's table of ranks.")
    ] = None,
    errors: Annotated[Path | None, file_option("Also write each target's expected error.")] = None,
    predictors: Annotated[Path | None, file_option("Also write each target's predictors.")] = None,
    report: options.Report = None,
    jobs: options.Jobs = -1,
    seed: options.Seed = 0,
    checkpoint: options.Checkpoint = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Predict what unmeasured genes read in some samples.

    \b
    regulyn predict expression.tsv --errors errors.tsv -o predicted.tsv
    """
    from regulyn import io
    from regulyn.expression.result import check_format

    lists = [*(targets or []), *(predict_samples or [])]
    tables = [expression, samples, *(external or []), *(prior or []), *(gene_names or [])]
    io.check_outputs([output, errors, predictors, report], [*tables, *lists])
    format = check_format(format)
    with progress_bars() as progress:
        prediction = regulyn.predict(
            expression,
            samples=samples,
            external=external or [],
            prior=prior or [],
            gene_names=gene_names or [],
            targets=io.read_names(targets) if targets else None,
            predict_samples=io.read_names(predict_samples) if predict_samples else None,
            method=method.lower(),
            n_jobs=jobs,
            random_state=seed,
            progress=progress,
            checkpoint=checkpoint,
            scheduler=scheduler,
        )
    tell(*prediction.notes)
    prediction.write(output, format)
    rows, columns = prediction.values.shape
    tell(
        f"Wrote {rows:,} targets in {columns:,} samples{'' if output == '-' else f' to {output}'}."
    )
    if errors:
        io.write_table(prediction.errors, errors, index=True)
    if predictors:
        io.write_table(prediction.predictors, predictors)
    if report:
        from regulyn.report import write_report

        with busy("Drawing the report"):
            write_report(prediction, report)
        tell(f"Wrote the report to {report}.")
