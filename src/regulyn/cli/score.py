"""`regulyn score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import regulyn
from regulyn.cli import options
from regulyn.errors import InputError


def score(
    files: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTION GOLD [PREDICTION GOLD]...",
            readable=False,
            help="Ranked edges or predicted expression, each followed by its gold standard.",
        ),
    ],
    output: options.Output = "-",
) -> None:
    """Score predictions against gold standards, by DREAM's formulas."""
    import pandas as pd

    from regulyn import io

    if len(files) % 2:
        raise InputError(
            f"{files[-1]} has no partner. Give each prediction, then its gold standard."
        )
    io.check_outputs([output], files)
    scores = [regulyn.score(*pair) for pair in zip(files[::2], files[1::2], strict=True)]
    table = pd.DataFrame([result.to_dict() for result in scores])
    table.insert(0, "prediction", list(map(str, files[::2])))
    io.write_table(table, output, rounded=table.columns)
