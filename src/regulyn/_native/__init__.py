"""Picks the build of the kernels for this CPU. REGULYN_ISA overrides the choice.

Callers write `_native.ode.fit(...)`: a kernel is looked up at each call, so that `use` reaches it.
"""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from regulyn._native._cpu import supported
from regulyn.errors import InputError

if TYPE_CHECKING:
    from regulyn._native import enet, kinetics, ode, selection

__all__ = ["available", "enet", "instruction_set", "kinetics", "ode", "selection", "use"]

_chosen: str | None = None


def available() -> list[str]:
    """The installed instruction sets that this CPU can run, fastest first."""
    return [name for name, runs in supported().items() if runs and find_spec(f"{__name__}._{name}")]


def use(name: str) -> None:
    """Sends all later kernel calls of this process to the named instruction set."""
    global _chosen
    if name not in available():
        raise InputError(
            f"The instruction set {name!r} cannot run here. "
            f"Set REGULYN_ISA to one of {', '.join(available())}, or leave it unset."
        )
    _chosen = name


def instruction_set() -> str:
    """The instruction set in use: avx512, avx2 or baseline (SSE2 on x86-64, NEON on Arm)."""
    if _chosen is None:
        use(os.environ.get("REGULYN_ISA", "").lower() or available()[0])
    return str(_chosen)


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module(f"{__name__}._{instruction_set()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
