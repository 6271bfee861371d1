"""What only a real process shows: terminals, signals, pipes and imports."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import regulyn

REGULYN = [sys.executable, "-m", "regulyn"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals and signals")


@contextmanager
def on_terminal(line, folder):
    """The running command, and a function that waits until the terminal shows a pattern."""
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = subprocess.Popen(
        [*REGULYN, *line.split()],
        cwd=folder,
        stderr=terminal,
        env=environment,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # Background jobs ignore it.
    )
    shown = bytearray()

    def wait_for(pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, shown):
            assert time.monotonic() < deadline, shown
            if select.select([screen], [], [], 0.1)[0]:
                shown.extend(os.read(screen, 1 << 16))
        return shown

    try:
        yield process, wait_for
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(terminal)


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_shows_the_time_left_and_stops_at_once(tmp_path, stop):
    regulyn.simulate(200, design="dream3", series=10).write(tmp_path)
    (tmp_path / "edges.tsv").write_text("an earlier result")
    before = set(tmp_path.iterdir())
    line = "infer --timeseries timeseries.tsv --method yip --jobs 1 -o edges.tsv"
    with on_terminal(line, tmp_path) as (process, wait_for):
        wait_for(rb"\d%.*\d:\d\d:\d\d")
        process.send_signal(stop)
        assert process.wait(timeout=1) == 128 + stop
        assert b"Traceback" not in wait_for(rb"\x1b\[\?25h[^%]*$")  # The cursor is back.
    assert set(tmp_path.iterdir()) == before
    assert (tmp_path / "edges.tsv").read_text() == "an earlier result"


@posix
def test_a_pipe_gets_plain_lines_and_may_close_early(tmp_path):
    regulyn.simulate(120, series=0).write(tmp_path)
    line = "infer --knockouts knockouts.tsv --method zscore"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*REGULYN, *line.split()], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline().startswith("source\ttarget")
        process.stdout.close()
        messages = process.stderr.read()
    assert messages.startswith("Read 120 genes") and not re.search("\x1b|Error|Traceback", messages)


@pytest.mark.parametrize(
    ("line", "unneeded"),
    [
        ("--help", "numpy pandas rich"),
        (
            "infer --knockouts knockouts.tsv -o e.tsv",
            "sklearn matplotlib networkx distributed rich",
        ),
        ("score gold.tsv gold.tsv", "sklearn matplotlib scipy.stats"),
    ],
)
def test_slow_libraries_are_imported_only_when_needed(simulation, tmp_path, line, unneeded):
    command = [sys.executable, "-X", "importtime", "-m", "regulyn", *line.split()]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +([\w.]+)$", log, re.MULTILINE))
    assert "typer" in imported and imported.isdisjoint(unneeded.split())


def test_standard_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "ko.csv").write_text("strain,ΔN,B\nwt,1,1\nΔN,0,0.2\nB,0.9,0\n", "utf-8")
    command = [*REGULYN, "infer", "--knockouts", "ko.csv", "--method", "zscore"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "ΔN\tB" in subprocess.check_output(command, cwd=tmp_path, env=environment).decode()
