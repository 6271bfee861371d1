"""A real scheduler and two worker processes on loopback."""

import os
import pickle
import socket
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import regulyn
from regulyn import InputError, _native
from regulyn.execution import Runner, cluster, split
from regulyn.execution.cluster import _Shipment


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("method", ["joint", "zscore"])
def test_the_result_equals_the_local_one(client, simulation, method):
    remote = regulyn.infer(simulation.experiment, method, scheduler=client)
    local = regulyn.infer(simulation.experiment, method)
    assert_frame_equal(remote.edges, local.edges, check_exact=True)
    assert client.status == "running"


def test_the_command_takes_an_address(client, infer_command, tmp_path):
    command = [sys.executable, *infer_command, "--method=zscore", "-o"]
    subprocess.run([*command, tmp_path / "a", "--scheduler", client.scheduler.address], check=True)
    subprocess.run([*command, tmp_path / "b"], check=True)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_both_workers_use_one_copy_of_the_data_and_the_clients_kernels(client, isa):
    def identify(shared, _block, _tick):
        time.sleep(0.02)
        mark = shared.setdefault("mark", time.time_ns())
        return {"who": (os.getpid(), mark, _native.instruction_set())}

    shared = {"large": np.ones(2_000_000)}
    blocks = Runner(scheduler=client).map("", identify, shared, split(40, 1))
    pids, _, instruction_sets = zip(*{block["who"] for block in blocks}, strict=True)
    assert sorted(pids) == sorted(client.run(os.getpid).values())
    assert set(instruction_sets) == {isa}


def test_a_worker_of_another_version_refuses(client, simulation, monkeypatch):
    monkeypatch.setattr(regulyn, "__version__", "0.0.0")
    with pytest.raises(InputError, match="same version"):
        regulyn.infer(simulation.experiment, "zscore", scheduler=client)


@pytest.mark.parametrize("n_killed", [1, 2])
def test_killed_workers_change_nothing(client, simulation, n_killed):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:n_killed]

    def kill(_step, done, total):
        while victims and 0 < done < total:
            psutil.Process(victims.pop()).kill()

    remote = regulyn.infer(simulation.experiment, "yip", scheduler=client, progress=kill)
    assert not victims
    local = regulyn.infer(simulation.experiment, "yip")
    assert_frame_equal(remote.edges, local.edges, check_exact=True)


def test_an_address_without_a_scheduler_is_named(simulation, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at '{address}'"):
            regulyn.infer(simulation.experiment, "zscore", scheduler=address)


def test_arrays_are_aligned_wherever_the_message_puts_them():
    values, buffers = np.arange(1000.0), []
    message = pickle.dumps(_Shipment(partial(np.add, values)), 5, buffer_callback=buffers.append)
    shifted = [memoryview(b"!" + bytes(buffer))[1:] for buffer in buffers]
    assert not np.frombuffer(shifted[0]).flags.aligned
    (arrived,) = pickle.loads(message, buffers=shifted).work.args
    assert arrived.flags.aligned and np.array_equal(arrived, values)
