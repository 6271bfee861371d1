import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from regulyn import _native

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not ours to ship."""
    if "REGULYN_DATA" not in os.environ:
        pytest.skip("REGULYN_DATA is not set")
    return Path(os.environ["REGULYN_DATA"]).resolve()


@pytest.fixture(params=_native.available())
def isa(request):
    """Runs a test once for each instruction set that this CPU has."""
    before = _native.instruction_set()
    _native.use(request.param)
    yield request.param
    _native.use(before)
