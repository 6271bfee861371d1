"""The largest inputs that are read. docs/limits.md states them."""

from regulyn.errors import InputError

LIMITS = {
    "bytes": 2 << 30,
    "bytes of workbook": 512 << 20,
    "cells": 400_000_000,
    "cells of workbook": 50_000_000,
    "columns": 200_000,
}


def check_limit(name: object, count: int, unit: str) -> None:
    """Refuses an input that holds more of `unit` than its limit."""
    if count > LIMITS[unit]:
        raise InputError(
            f"{name}: it holds more than {LIMITS[unit]:,} {unit}, which is the limit. Keep only "
            "the genes and samples that you need, or give single cells as a sparse .h5ad file."
        )
