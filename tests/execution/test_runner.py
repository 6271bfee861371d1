import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from regulyn import InputError
from regulyn.execution import Runner, memory, require_memory, split, thread_count


def square(delay, block, _tick):
    time.sleep(delay * (block.start % 3))
    return {"squares": np.asarray(block) ** 2}


@pytest.mark.parametrize("n_jobs", [1, 3, -1, None])
def test_blocks_come_in_order_with_progress(n_jobs):
    seen = []
    runner = Runner(n_jobs, lambda *report: seen.append(report))
    blocks = runner.map("Squares", square, 0.001, split(45, 2))
    assert np.concatenate([block["squares"] for block in blocks]).tolist() == [
        i * i for i in range(45)
    ]
    assert seen == [("Squares", done, 45) for done in [*range(0, 45, 2), 45]]


def test_few_blocks_are_held_ahead_of_the_reader():
    started = []
    blocks = Runner(2).map("", lambda _, block, __: started.append(block) or {}, 0, split(500, 1))
    next(blocks)
    time.sleep(0.05)
    assert len(started) < 12
    blocks.close()


def test_a_failure_stops_the_other_blocks():
    def work(_, block, tick):
        if block.start == 0:
            raise InputError("bad block")
        while True:
            tick(0)

    with pytest.raises(InputError, match="bad block"):
        list(Runner(2).map("", work, None, split(50, 1)))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("regulyn")]


def test_blas_has_one_thread_in_blocks_and_is_restored():
    def blas_threads(*_):
        pools = threadpool_info()
        return {"threads": {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}}

    with threadpool_limits(2):
        before = blas_threads()
        first, second = (Runner(2).map("", blas_threads, None, split(20, 1)) for _ in range(2))
        inside = [next(first), next(second), *first, *second]
        assert all(block["threads"] <= {1} for block in inside)
        assert blas_threads() == before


@pytest.mark.parametrize("settings", [{"n_jobs": 0}, {"n_jobs": 1.5}, {"progress": True}])
def test_bad_settings(settings):
    with pytest.raises(InputError, match="Give a"):
        Runner(**settings)


def test_negative_counts_leave_cpus_free():
    assert thread_count(-2) == max(thread_count(-1) - 1, 1)
    assert thread_count(-10_000) == 1


def test_a_job_that_cannot_fit_is_refused_with_the_estimate():
    require_memory(10**8, "A small job", "")
    with pytest.raises(InputError, match=r"^This needs about 1,048,576\.0 GiB .* Do less\.$"):
        require_memory(2**50, "This", "Do less.")


def test_the_limit_of_a_parent_control_group_counts(tmp_path, monkeypatch):
    (tmp_path / "job" / "task").mkdir(parents=True)
    (tmp_path / "job" / "memory.max").write_text(f"{2**27}\n")
    (tmp_path / "job" / "task" / "memory.max").write_text("max\n")
    (tmp_path / "membership").write_text("0::/job/task\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    assert memory.available_memory() < 2**27


ENDLESS = {
    "infer": "regulyn.infer(data, 'yip', restarts=100_000, n_jobs=2, progress=say)",
    "ode.fit": "regulyn.ode.fit(range(500), x, x**2, restarts=10**7, n_jobs=2, progress=say)",
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_within_a_second(call):
    script = f"""
import numpy, regulyn
data, x = regulyn.simulate(genes=10).experiment, numpy.sin(range(500))
say = lambda *_: print("running", flush=True)
try:
    {ENDLESS[call]}
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"running\n"
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert b"stopped\n" in process.stdout
            assert time.monotonic() - sent < 1
            assert process.wait(10) == 0
        finally:
            process.kill()
