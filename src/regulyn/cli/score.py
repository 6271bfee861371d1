"""`regulyn score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import regulyn
from regulyn.cli import options
from regulyn.errors import InputError

_CAPITALS = {"aupr": "AUPR", "auroc": "AUROC", "spearman": "Spearman"}


def score(
    files: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTION GOLD [PREDICTION GOLD]...",
            readable=False,
            help="Ranked edges or predicted expression, each followed by its gold standard.",
        ),
    ],
    pairs: Annotated[
        str,
        Option(
            metavar="WHICH",
            help="all; or shared, to score only the regulators and targets that both files cover.",
        ),
    ] = "all",
    output: options.Output = "-",
) -> None:
    """Score predictions against gold standards, by DREAM's formulas.

    Prints one figure a line and one column a prediction.
    """
    import pandas as pd

    from regulyn import io, metrics

    if len(files) % 2:
        raise InputError(
            f"{files[-1]} has no partner. Give each prediction, then its gold standard."
        )
    io.check_outputs([output], files)
    predictions, golds = files[::2], files[1::2]
    scores = [regulyn.score(*pair, pairs=pairs) for pair in zip(predictions, golds, strict=True)]
    columns = [result.to_dict() for result in scores]
    if len(scores) > 1:
        columns[0]["overall_score"] = metrics.overall_score(scores)
    text = [
        {name: f"{value:.6g}" if isinstance(value, float) else value for name, value in c.items()}
        for c in columns
    ]
    table = pd.DataFrame(text, list(map(str, predictions)), dtype=object).T.rename(_CAPITALS)
    io.write_table(table.rename_axis("figure"), output, index=True)
