"""Imports point one way."""

import ast
from pathlib import Path

import pytest

import regulyn

PACKAGE = Path(regulyn.__file__).parent
KERNELS = Path(__file__).parents[1] / "csrc"

LAYERS = [
    ["errors"],
    ["data", "seeds"],
    ["_native", "io"],
    ["execution", "metrics"],
    ["linear_model", "ode", "plots"],
    ["expression", "network", "simulation"],
    ["report"],
    ["cli"],
    ["__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
PARTS = {path.stem: path for path in PACKAGE.iterdir() if path.stem in LEVEL}


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, part, *_ = f"{prefix}{alias.name}.".split(".")
                if top == "regulyn" and part in LEVEL:
                    yield part


def test_every_part_has_a_layer():
    parts = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    assert {Path(part).stem for part in parts} - {"__init__"} <= set(LEVEL)


@pytest.mark.parametrize("part", sorted(PARTS))
def test_a_part_imports_only_from_lower_layers(part):
    files = PARTS[part].rglob("*.py") if PARTS[part].is_dir() else [PARTS[part]]
    for file in files:
        upward = {other for other in imported_parts(file) if LEVEL[other] >= LEVEL[part]} - {part}
        assert not upward, f"{file} imports {upward}"


def test_only_the_bindings_know_python():
    sources = {file: file.read_text(encoding="utf-8") for file in KERNELS.glob("*/*pp")}
    users = {file.parent.name for file, text in sources.items() if "<pybind11/" in text}
    assert users == {"bindings"}
