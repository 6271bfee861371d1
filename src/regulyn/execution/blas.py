"""Holds BLAS to one thread, so that it neither competes with ours nor changes their results."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _libraries(_scipy_loaded: bool) -> Any:
    """Finding them takes milliseconds, so it is repeated only once SciPy has brought its own."""
    return ThreadpoolController().select(user_api="blas")


class _Hold:
    """The limit is the whole process's, so it lasts until the last of its holders lets go."""

    def __init__(self) -> None:
        self._holders = 0
        self._limited = None
        self._restore = ExitStack()
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = Lock()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            libraries = _libraries("scipy.linalg" in sys.modules)
            if libraries is not self._limited:
                self._restore.enter_context(libraries.limit(limits=1))
                self._limited = libraries
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if self._holders == 0:
                    self._limited = None
                    self._restore.close()


single_threaded_blas = _Hold()
"""A context manager that any number of threads may be inside at once."""

if sys.platform != "win32":
    os.register_at_fork(after_in_child=single_threaded_blas.renew_lock)
