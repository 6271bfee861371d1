"""Builds the kernels once per instruction set, as separate modules of `regulyn._native`.

REGULYN_BUILD_ISAS  comma-separated subset of the instruction sets, for quicker rebuilds
REGULYN_WERROR      1 turns compiler warnings into errors
REGULYN_SANITIZE    sanitizers to build with, as for -fsanitize; also turns on Eigen's assertions
"""

import os
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from Cython.Build import cythonize
from pybind11.setup_helpers import ParallelCompile, Pybind11Extension, build_ext
from setuptools import Extension, setup

MSVC = sys.platform == "win32"
SANITIZE = [f"-fsanitize={names}" for names in os.environ.get("REGULYN_SANITIZE", "").split()]
AVX2 = ["-mavx2", "-mfma"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw"]
# GCC 12 sees uninitialised values inside its own AVX-512 intrinsics.
AVX512 += ["-Wno-uninitialized", "-Wno-maybe-uninitialized", "-Wno-unknown-warning-option"]
X86_FLAGS = {
    "avx2": ["/arch:AVX2"] if MSVC else AVX2,
    "avx512": ["/arch:AVX512"] if MSVC else AVX512,
}


def instruction_sets() -> dict[str, list[str]]:
    """Compiler flags by name. The baseline is SSE2 on x86-64 and NEON on Arm."""
    flags: dict[str, list[str]] = {"baseline": []}
    if sysconfig.get_platform().endswith(("x86_64", "amd64")):
        flags |= X86_FLAGS
    wanted = os.environ.get("REGULYN_BUILD_ISAS", ",".join(flags)).split(",")
    return {name: flags[name] for name in wanted}


def compile_flags() -> list[str]:
    eigen = distribution("cmeel-eigen").locate_file("cmeel.prefix/include/eigen3")
    strict = os.environ.get("REGULYN_WERROR") == "1"
    if MSVC:
        return ["/O2", f"/I{eigen}"]
    flags = ["-O3", "-fno-math-errno", "-fno-wrapv", "-pthread", "-isystem", str(eigen)]
    if SANITIZE:
        flags += [*SANITIZE, "-fno-sanitize-recover=all", "-O1", "-g1", "-UNDEBUG"]
    return [*flags, "-Wall", "-Wextra", *(["-Werror"] if strict else [])]


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").glob(pattern))


def kernels(isa: str, flags: list[str]) -> Extension:
    return Pybind11Extension(
        f"regulyn._native._{isa}",
        files("*/*.cpp"),
        depends=files("*/*.hpp"),
        include_dirs=["csrc"],
        define_macros=[("REGULYN_MODULE", f"_{isa}"), ("EIGEN_DONT_PARALLELIZE", None)],
        extra_compile_args=[*compile_flags(), *flags],
        extra_link_args=[] if MSVC else ["-pthread", *SANITIZE],
        cxx_std=17,
    )


class BuildPerInstructionSet(build_ext):
    """Keeps each module's object files apart, since all come from the same sources."""

    def build_extension(self, ext: Extension) -> None:
        shared = self.build_temp
        self.build_temp = str(Path(shared, ext.name))
        try:
            super().build_extension(ext)
        finally:
            self.build_temp = shared


ParallelCompile("REGULYN_BUILD_JOBS").install()
setup(
    ext_modules=[
        *(kernels(isa, flags) for isa, flags in instruction_sets().items()),
        *cythonize("src/regulyn/_native/*.pyx", build_dir="build/cython", include_path=["csrc"]),
    ],
    cmdclass={"build_ext": BuildPerInstructionSet},
)
