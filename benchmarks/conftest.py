"""What all benchmarks share: the public data, and the writing of results into the docs."""

import os
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd
import pytest
from cpuinfo import get_cpu_info

import regulyn
from regulyn import _native
from regulyn.execution import thread_count

RESULTS = Path(__file__).parents[1] / "docs" / "results"
PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "glmstar", "skglm", "portia-grn")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not ours to ship."""
    if "REGULYN_DATA" not in os.environ:
        pytest.skip("REGULYN_DATA is not set")
    return Path(os.environ["REGULYN_DATA"]).resolve()


@pytest.fixture(scope="session")
def results():
    """The folder of the published tables; plots go there too."""
    RESULTS.mkdir(parents=True, exist_ok=True)
    return RESULTS


@pytest.fixture(scope="session")
def setting():
    """The hardware and the versions, in two sentences."""
    versions = [f"Python {platform.python_version()}", f"regulyn {regulyn.__version__}"]
    for package in PACKAGES:
        try:
            versions.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            continue
    return (
        f"{get_cpu_info().get('brand_raw', platform.machine())}, {thread_count(-1)} cores, "
        f"{_native.instruction_set()} kernels, {platform.system()}. {', '.join(versions)}."
    )


@pytest.fixture
def publish(request, results, setting, capsys):
    """publish(name, frame, note="") prints a table and writes it to docs/results/<name>.md."""

    def write(name, frame, note=""):
        command = f"pytest benchmarks/{request.path.name} -k {request.node.originalname}"
        parts = [f"# {name}", note, markdown(frame), f"Written by `{command}` on {setting}"]
        page = "\n\n".join(filter(None, parts)) + "\n"
        (results / f"{name}.md").write_text(page, encoding="utf-8")
        with capsys.disabled():
            print(f"\n\n{page}")

    return write


def markdown(frame):
    """An index is shown unless it only counts the rows."""
    counts_rows = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    table = frame if counts_rows else frame.reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in rows)


def cell(value):
    if not isinstance(value, float):
        return str(value).replace("|", r"\|")
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
