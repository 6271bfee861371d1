# distutils: language = c++
# distutils: include_dirs = csrc
# cython: language_level = 3
"""What this CPU can run. Built without vector flags, so it is safe to import anywhere."""

cdef extern from "support/cpu.hpp" namespace "regulyn":
    bint has_avx2()
    bint has_avx512()


def supported():
    return {"avx512": has_avx512(), "avx2": has_avx2(), "baseline": True}
