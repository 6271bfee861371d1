"""`regulyn demo`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

import regulyn
from regulyn.cli import options
from regulyn.cli.console import busy, tell

if TYPE_CHECKING:
    import pandas as pd

GENES = 60
HIDDEN_GENES = 10
FDR = 0.1
RESULTS = ("edges.tsv", "report.html", "to_predict.tsv", "predicted.tsv", "prediction.html")


def demo(
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="DIR", help="Keep the data, results and reports here."),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Simulate an experiment, infer its network, predict hidden genes, and score both."""
    from regulyn import io

    simulation = regulyn.simulate(GENES, seed)
    if output:
        io.check_folder(output, [*(f"{stem}.tsv" for stem in simulation.tables), *RESULTS])
    inputs = dict(simulation.tables)
    gold = inputs.pop("gold")
    data = regulyn.read_experiment(**inputs)  # type: ignore[arg-type]
    echo(f"Simulated {GENES} genes with {len(gold)} true edges, in {len(data.samples)} samples.\n")

    network = regulyn.infer(data, random_state=seed)
    for ranking in (network, regulyn.infer(data, "zscore")):
        aupr, auroc = map(regulyn.score(ranking, gold).to_dict().get, ("aupr", "auroc"))
        echo(f"Network by {ranking.method:<7} AUPR {aupr:.3f}  AUROC {auroc:.3f}")
    called = network.select(fdr=FDR).edges
    true = len(called.merge(gold, on=["source", "target"]))
    echo(f"At a false discovery rate of {FDR}: {len(called)} edges, of which {true} are true.\n")

    matrix, truth = _hide_genes(data)
    prediction = regulyn.predict(matrix, random_state=seed)
    spearman = prediction.values.rank().corrwith(truth.rank()).mean()
    echo(f"Prediction of {HIDDEN_GENES} genes hidden in one series: Spearman {spearman:.3f}")

    if output is None:
        tell("", "Add -o DIR to keep the files and get a report.")
        return
    from regulyn.report import write_report

    with busy("Writing the files and reports"):
        simulation.write(output)
        network.write(output / "edges.tsv")
        write_report(network, output / "report.html", gold=gold)
        io.write_table(matrix, output / "to_predict.tsv", index=True)
        prediction.write(output / "predicted.tsv")
        write_report(prediction, output / "prediction.html")
    tell("", f"Open {output / 'report.html'} and {output / 'prediction.html'} in a browser.")


def _hide_genes(data: regulyn.Experiment) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The time series with PREDICT for the most variable genes in one, and the values hidden."""
    import pandas as pd

    design = data.samples[data.samples["series"] != ""]
    names = "series" + design["series"] + design["time"].map(" t={:g}".format)
    matrix = pd.DataFrame(
        data.values[design.index].T, pd.Index(data.genes, name="gene"), list(names)
    )
    genes = matrix.var(axis=1).nlargest(HIDDEN_GENES).index
    samples = list(names[design["series"] == "1"])
    hidden = matrix.astype(dict.fromkeys(samples, object))
    hidden.loc[genes, samples] = "PREDICT"
    return hidden, matrix.loc[genes, samples]
