"""Keeps finished blocks on disk. docs/scaling.md describes the format."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import regulyn
from regulyn import _native
from regulyn.errors import InputError
from regulyn.execution.blocks import Block
from regulyn.execution.fingerprint import fingerprint
from regulyn.io import atomic

FORMAT = 1
MANIFEST = "regulyn-checkpoint.json"
_SEAL = "__sha256__"


@dataclass(frozen=True)
class StepStore:
    """The blocks of one step. Each is sealed with a digest of its inputs, range and content."""

    folder: Path
    number: int
    inputs: str

    def load(self, block: range) -> Block | None:
        """None if the block is absent, damaged or from other inputs."""
        try:
            with self._path(block).open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            return arrays if str(arrays.pop(_SEAL)) == self._seal(block, arrays) else None
        except Exception:  # damage surfaces as a dozen kinds of error from zipfile and NumPy
            return None

    def save(self, block: range, arrays: Block) -> None:
        sealed: dict[str, Any] = {**arrays, _SEAL: self._seal(block, arrays)}
        with atomic(self._path(block)) as temporary:
            np.savez(temporary, **sealed)

    def _path(self, block: range) -> Path:
        return self.folder / f"step{self.number}-{block.start}-{block.stop}.npz"

    def _seal(self, block: range, arrays: Block) -> str:
        content = {name: np.asarray(array) for name, array in arrays.items()}
        maker = regulyn.__version__, _native.instruction_set()
        return fingerprint((self.inputs, *maker, block, content))


def open_step(checkpoint: str | os.PathLike[str], number: int, name: str, inputs: Any) -> StepStore:
    """Enters a run's step `number` in the manifest, or checks it against the entry there."""
    if not isinstance(checkpoint, str | os.PathLike):
        raise InputError(f"checkpoint is {checkpoint!r}. Give the path of a folder.")
    folder = Path(checkpoint)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be made a checkpoint folder ({error.strerror}). Name another."
        ) from None
    steps, digest = _recorded_steps(folder), fingerprint(inputs)
    if number >= len(steps):
        manifest = {
            "format": FORMAT,
            "regulyn": regulyn.__version__,
            "instruction_set": _native.instruction_set(),
            "steps": [{"name": old, "inputs": key} for old, key in [*steps, (name, digest)]],
        }
        with atomic(folder / MANIFEST) as temporary:
            temporary.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    elif steps[number][1] != digest:
        raise InputError(
            f"{folder}: this checkpoint was made from other inputs or settings. Repeat the "
            "command that made it, or name an empty folder."
        )
    return StepStore(folder, number, digest)


def _recorded_steps(folder: Path) -> list[tuple[str, str]]:
    """Names and digests. A damaged manifest counts as empty, since the seals guard the blocks."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format"]
        if version == FORMAT:
            release, instruction_set = manifest["regulyn"], manifest["instruction_set"]
            steps = [(step["name"], step["inputs"]) for step in manifest["steps"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    if version != FORMAT:
        raise InputError(
            f"{folder}: this checkpoint has format {version}, and this Regulyn reads format "
            f"{FORMAT}. Upgrade Regulyn, or name an empty folder."
        )
    if release != regulyn.__version__:
        warnings.warn(
            f"{folder}: this checkpoint was made by Regulyn {release}, whose results may differ "
            f"from those of {regulyn.__version__}, so its blocks are computed again.",
            stacklevel=1,
        )
        return []
    if instruction_set != _native.instruction_set():
        raise InputError(
            f"{folder}: this checkpoint was made with the instruction set {instruction_set}, whose "
            f"results differ slightly from those of {_native.instruction_set()}. Set "
            f"REGULYN_ISA={instruction_set}, or name an empty folder."
        )
    return steps
