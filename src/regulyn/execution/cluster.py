"""Runs blocks on the workers of a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import regulyn
from regulyn import _native
from regulyn.errors import InputError
from regulyn.execution.blas import single_threaded_blas
from regulyn.execution.blocks import Block, Tick, Workers

_PATIENCE = 10
"""Seconds to wait for the scheduler, and for a worker before saying so."""


class _Shipment:
    """The work and its data. A plain class, since Dask would search containers for its own keys."""

    def __init__(self, work: Callable[[range, Tick], Block]) -> None:
        self.work = work
        self.version = regulyn.__version__
        self.instruction_set = _native.instruction_set()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Arrays arrive at any byte of a message, and NumPy rounds unaligned sums differently."""
        vars(self).update(deepcopy(state))


@contextmanager
def on_cluster(work: Callable[[range, Tick], Block], scheduler: Any) -> Iterator[Workers]:
    """`scheduler` is a client, which stays open, or a cluster or address to connect to."""
    with _connect(scheduler) as client:
        from distributed import KilledWorker

        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            warnings.warn("The Dask scheduler has no worker yet. Waiting for one.", stacklevel=1)
        # As a task's result the data reach each worker once and, unlike scattered data, outlive
        # the death of every worker that holds them.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shipment = client.submit(_arrive, _Shipment(work), pure=False)
        executor = client.get_executor(pure=False)
        backlog = max(8 * sum(client.nthreads().values()), 64)
        try:
            yield Workers(lambda block: executor.submit(_run_block, shipment, block), backlog)
        except (CancelledError, KilledWorker) as error:
            raise InputError(
                f"The Dask cluster gave up on a block ({type(error).__name__}). Check that the "
                "scheduler is running and that its workers have enough memory."
            ) from error
        finally:
            if client.status == "running":
                executor.shutdown(wait=False)


@contextmanager
def _connect(scheduler: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'regulyn[dask]'.") from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Start one with "
            "`dask scheduler` and give the address that it prints."
        ) from None
    with client:
        yield client


def _arrive(shipment: _Shipment) -> _Shipment:
    return shipment


def _run_block(shipment: _Shipment, block: range) -> Block:
    """Computes exactly what the client would, or refuses."""
    if shipment.version != regulyn.__version__:
        raise InputError(
            f"A worker has Regulyn {regulyn.__version__} and the client {shipment.version}. "
            "Install the same version on all."
        )
    if shipment.instruction_set not in (available := _native.available()):
        raise InputError(
            f"A worker cannot run the client's instruction set, {shipment.instruction_set}. "
            f"Start the client with REGULYN_ISA={available[0]}."
        )
    _native.use(shipment.instruction_set)
    with single_threaded_blas():
        return shipment.work(block, lambda _finished: None)
