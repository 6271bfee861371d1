"""Reading, start-up, and a sweep of every public function and command. All times are CPU time."""

import io
import os
import resource
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial
from inspect import isclass, isroutine
from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

import regulyn
from regulyn import _native, linear_model, ode, plots
from regulyn.cli import app
from regulyn.io import read_edges, read_matrix, write_table
from regulyn.report import write_report

SIZES = {
    "small": SimpleNamespace(genes=23, rows=400, samples=18, cells=900, n=40, p=70, series=3),
    "large": SimpleNamespace(
        genes=730, rows=17_000, samples=90, cells=30_000, n=1300, p=5100, series=400
    ),
}
SIZES_NOTE = " ".join(
    f"{label.capitalize()}: a network of {size.genes} genes; {size.rows:,} genes x {size.samples} "
    f"samples of counts; {size.cells:,} cells; {size.rows // 200} targets to predict from "
    f"{size.rows // 3:,} genes; a regression of {size.n:,} x {size.p:,}; {size.series} series."
    for label, size in SIZES.items()
)


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def seconds(job):
    children, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.process_time()
    job()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() - start + sum(after[:2]) - sum(children[:2])


def best(*jobs, budget=1.0):
    """Each job's least time. They take turns, so that a busy spell hits all of them."""
    rounds = [list(map(seconds, jobs))]
    while np.sum(rounds) < budget and len(rounds) < 15:
        rounds.append(list(map(seconds, jobs)))
    return np.min(rounds, axis=0)


def python(*arguments):
    threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
    command = [sys.executable, *map(str, arguments)]
    return partial(
        subprocess.run, command, env=os.environ | threads, check=True, capture_output=True
    )


def table(rows, columns, kind="logs"):
    rng = np.random.default_rng(rows)
    logs = rng.normal(6, 2, (rows, 1)) + rng.normal(0, 0.2, (rows, 5)) @ rng.normal(
        size=(5, columns)
    )
    logs += rng.normal(0, 0.1, logs.shape)
    values = rng.poisson(2**logs) if kind == "counts" else logs.round(5)
    genes = pd.Index([f"ENSG{row:011}" for row in range(rows)], name="gene")
    return pd.DataFrame(values, genes, [f"s{column}" for column in range(columns)])


def test_reading(tmp_path, publish):
    logs = table(20_000, 100)
    holes = logs.mask(np.random.default_rng(0).random(logs.shape) < 0.05)
    pairs = np.random.default_rng(0).integers(6000, size=(2, 1_000_000))
    edges = {"source": logs.index[pairs[0]], "target": logs.index[pairs[1]], "weight": pairs[0] / 7}
    cases = {
        "counts, 60,000 x 24": (table(60_000, 24, "counts"), "t.csv", {}),
        "logs, 20,000 x 100": (logs, "t.tsv", {"sep": "\t"}),
        "the same, 5% missing, CRLF": (holes, "t.csv", {"lineterminator": "\r\n"}),
        "the same, gzip": (logs, "t.csv.gz", {}),
        "the same, decimal commas": (logs, "t.csv", {"sep": ";", "decimal": ","}),
        "genes across, 200 x 10,000": (table(10_000, 200).T, "t.csv", {}),
        "small, 2,000 x 20": (table(2000, 20), "t.csv", {}),
        "edges, 1,000,000": (pd.DataFrame(edges).set_index("source"), "e.csv", {}),
    }
    rows = []
    for case, (frame, name, form) in cases.items():
        frame.to_csv(path := tmp_path / name, **form)
        form.pop("lineterminator", None)
        ours = partial(read_edges if name == "e.csv" else read_matrix, path)
        times = best(ours, partial(pd.read_csv, path, **form), budget=4)
        rows.append((case, *times, times[0] / times[1]))
    publish(
        "reading",
        pd.DataFrame(rows, columns=["table", "Regulyn (s)", "pandas.read_csv (s)", "ratio"]),
        "CPU time to read and check a table, best of several turns. pandas is told the separator "
        "and the decimal mark; Regulyn finds them.",
    )


def test_startup(publish):
    jobs = {
        "import numpy": python("-c", "import numpy"),
        "regulyn --help": python("-m", "regulyn", "--help"),
        "regulyn infer --help": python("-m", "regulyn", "infer", "--help"),
        "regulyn --version": python("-m", "regulyn", "--version"),
        "import regulyn": python("-c", "import regulyn"),
        "import pandas": python("-c", "import pandas"),
    }
    times = best(*jobs.values(), budget=8)
    frame = pd.DataFrame(
        {"in a new process": list(jobs), "CPU s": times, "ratio": times / times[0]}
    )
    publish("startup", frame, "Best of several turns. The ratio is to importing NumPy.")


class Inputs:
    """Files and arrays of one size, in the working directory."""

    def __init__(self, size):
        rng = np.random.default_rng(size.genes)
        self.simulation = regulyn.simulate(size.genes, 71, series=7, points=13)
        self.simulation.write(".")
        self.files = {kind: f"{kind}.tsv" for kind in ("knockouts", "wildtype", "timeseries")}
        self.data = regulyn.read_experiment(**self.files)
        self.regulators = sorted(set(self.simulation.gold["source"]))[:4]
        write_table(pd.DataFrame(self.regulators), "regulators.txt", header=False)

        counts = table(size.rows, size.samples, "counts")
        strains = ["control", *counts.index[: size.samples // 3 - 1]]
        counts.to_csv("counts.csv")
        counts.iloc[:, :24].to_excel("counts.xlsx")
        sheet = pd.DataFrame({"sample": counts.columns, "perturbed": strains * 3})
        sheet.to_csv("samples.csv", index=False)
        genes = pd.DataFrame(index=counts.index[:4000].astype(object))
        cells = sparse.random(size.cells, len(genes), 0.1, "csr", "f4", rng).sign()
        guides = pd.DataFrame({"perturbed": pd.Categorical(rng.choice(strains, size.cells))})
        anndata.AnnData(cells, guides.rename(str), genes).write_h5ad("cells.h5ad")

        self.hidden = table(size.rows // 3, size.samples).astype({"s0": object, "s1": object})
        self.hidden.iloc[: size.rows // 200, :2] = "PREDICT"
        self.hidden.to_csv("hidden.csv")

        self.X = rng.normal(size=(size.n, size.p)) + rng.normal(size=(size.n, 1))
        self.y = self.X[:, :30] @ rng.normal(size=30) + rng.normal(size=size.n)
        walks = rng.normal(0, 0.1, (size.series, 17, 3)).cumsum(axis=1) + 2
        self.courses = (np.arange(17.0), walks[..., 0], walks[..., 1:])


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    made = {}
    for name, size in SIZES.items():
        with chdir(folder := tmp_path_factory.mktemp(name)):
            made[name] = (folder, size, Inputs(size))
    return made


def functions(size, given):
    data, gold, X, y = given.data, given.simulation.gold, given.X, given.y
    made = {}

    def keep(name, function, *arguments, **options):
        return lambda: made.update({name: function(*arguments, **options)})

    def draw(plot):
        return lambda: plot().savefig(io.BytesIO(), format="png")

    read, infer = regulyn.read_experiment, partial(regulyn.infer, n_jobs=1)
    predict = partial(regulyn.predict, given.hidden, n_jobs=1)
    listed = read(**given.files, regulators=given.regulators)
    return {
        "simulate": lambda: regulyn.simulate(size.genes, 72, n_jobs=1),
        "Simulation.write": lambda: given.simulation.write("copy"),
        "read_experiment, DREAM": lambda: read(**given.files),
        "read_experiment, counts": lambda: read(expression="counts.csv", samples="samples.csv"),
        "read_experiment, xlsx": lambda: read(expression="counts.xlsx"),
        "read_experiment, h5ad": lambda: read(expression="cells.h5ad"),
        "infer, joint": keep("network", infer, data),
        "infer, yip, up to 4 regulators": lambda: infer(listed, "yip"),
        "infer, zscore": lambda: infer(data, "zscore"),
        "Network.select": lambda: made["network"].select(fdr=0.1),
        "Network.write, tsv": lambda: made["network"].write("e.tsv"),
        "Network.write, gzip": lambda: made["network"].write("e.tsv.gz"),
        "Network.write, GraphML": lambda: made["network"].write("e.graphml"),
        "Network.write, xlsx, top 10,000": lambda: (
            made["network"].select(top=10_000).write("e.xlsx")
        ),
        "Network.to_networkx": lambda: made["network"].to_networkx(),
        "Network.plot": draw(lambda: made["network"].plot()),
        "score": lambda: regulyn.score(made["network"], gold),
        "plot_curves": draw(lambda: plots.plot_curves(made["network"], gold)),
        "write_report, network": lambda: write_report(made["network"], "r.html"),
        "predict, adaptive": keep("prediction", predict),
        "predict, gustafsson": lambda: predict(method="gustafsson"),
        "predict, knn": lambda: predict(method="knn"),
        "Prediction.write": lambda: made["prediction"].write("p.tsv"),
        "write_report, prediction": lambda: write_report(made["prediction"], "r.html"),
        "ode.objective": lambda: ode.objective([0.1, 0.5, -0.5, 1, 0.3], *given.courses),
        "ode.fit": lambda: ode.fit(*given.courses),
        "enet_path": keep("path", linear_model.enet_path, X, y),
        "lasso_path": lambda: linear_model.lasso_path(X, y),
        "plot_path": draw(lambda: plots.plot_path(*made["path"][:2])),
        "ElasticNet.fit": lambda: linear_model.ElasticNet(0.1).fit(X, y),
        "Lasso.fit": lambda: linear_model.Lasso(0.1).fit(X, y),
        "ElasticNetCV.fit": lambda: linear_model.ElasticNetCV().fit(X, y),
        "LassoCV.fit": lambda: linear_model.LassoCV().fit(X, y),
    }


def clock(monkeypatch, owners):
    """A list that receives the time of each call of these (owner, name) functions."""
    spent = []

    def timed(function):
        def call(*arguments, **options):
            start = time.process_time()
            result = function(*arguments, **options)
            spent.append(time.process_time() - start)
            return result

        return call

    for owner, name in owners:
        monkeypatch.setattr(owner, name, timed(getattr(owner, name)))
    return spent


def kernels():
    modules = [_native.enet, _native.kinetics, _native.ode, _native.selection]
    classes = [kind for module in modules for kind in vars(module).values() if isclass(kind)]
    public = [
        (owner, name) for owner in modules + classes for name in vars(owner) if name[0] != "_"
    ]
    return [(owner, name) for owner, name in public if isroutine(getattr(owner, name))]


def test_sweep_of_functions(inputs, monkeypatch, publish):
    spent, rows = clock(monkeypatch, kernels()), {}
    for label, (folder, size, given) in inputs.items():
        monkeypatch.chdir(folder)
        for name, job in functions(size, given).items():
            if label == "small":
                job()  # Imports belong to start-up.
            spent.clear()
            rows.setdefault(name, {})[f"{label} (s)"] = total = seconds(job)
            rows[name]["large: in kernels"] = f"{sum(spent) / total:.0%}" if spent else ""
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis("call").sort_index(axis=1)
    publish(
        "sweep-functions",
        frame.iloc[:, [2, 0, 1]],
        f"CPU time on one thread. {SIZES_NOTE} The last column is the share of the time spent in "
        "Regulyn's C++ kernels; the rest is NumPy, BLAS, pandas and Python.",
    )


DREAM = "--knockouts knockouts.tsv --wildtype wildtype.tsv --timeseries timeseries.tsv --jobs 1"
COMMANDS = {
    "simulate": "simulate --genes {genes} --jobs 1 -o simulated",
    "infer": f"infer {DREAM} -o edges.tsv",
    "infer --report": f"infer {DREAM} --fdr 0.1 -o called.tsv --report r.html",
    "infer --method zscore": f"infer {DREAM} --method zscore -o z.tsv",
    "infer --method yip": f"infer {DREAM} --method yip --regulators regulators.txt -o y.tsv",
    "infer, h5ad": "infer --expression cells.h5ad --method zscore --jobs 1 -o c.tsv",
    "score": "score edges.tsv gold.tsv -o scores.tsv",
    "predict": "predict hidden.csv --jobs 1 -o p.tsv",
    "predict --method gustafsson": "predict hidden.csv --method gustafsson --jobs 1 -o p.tsv",
}


def test_sweep_of_commands(inputs, monkeypatch, publish):
    spent = clock(
        monkeypatch, [(regulyn, job) for job in ("simulate", "infer", "predict", "score")]
    )
    rows = {"demo": {"small (s)": seconds(python("-m", "regulyn", "demo"))}}
    for name, command in COMMANDS.items():
        row = rows[name] = {}
        for label, (folder, size, _) in inputs.items():
            monkeypatch.chdir(folder)
            words = command.format(genes=size.genes).split()
            row[f"{label} (s)"] = seconds(python("-m", "regulyn", *words))
            warm = partial(app, words, standalone_mode=False)
            if label == "small":
                warm()
                startup = row["small (s)"] - seconds(warm)
        spent.clear()
        total = startup + seconds(warm)
        shares = {"start-up": startup, "work": sum(spent), "files": total - startup - sum(spent)}
        row |= {f"large: {part}": f"{share / total:.0%}" for part, share in shares.items()}
    publish(
        "sweep-commands",
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("command").fillna(""),
        f"CPU time of the whole process, on one thread. {SIZES_NOTE} Work is the call of the "
        "Python function of the same name, which for `score` and `predict` includes reading. Files "
        "is reading, writing and drawing.",
    )
