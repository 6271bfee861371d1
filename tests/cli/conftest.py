import shlex
import signal
import sys
import warnings
from types import SimpleNamespace

import pytest

import regulyn
from regulyn.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.delenv("REGULYN_DEBUG", raising=False)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["regulyn", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop, warnings.catch_warnings():
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def small_simulation():
    return regulyn.simulate(12, 3, series=3, points=11, multifactorial=6)


@pytest.fixture
def simulation(small_simulation, tmp_path):
    """A simulation whose files lie in the test's folder."""
    small_simulation.write(tmp_path)
    return small_simulation
