import pytest

import regulyn


@pytest.fixture(scope="session")
def simulation():
    return regulyn.simulate(genes=16, random_state=1)


@pytest.fixture(scope="session")
def infer_command(simulation, tmp_path_factory):
    """The arguments of a yip run that takes a moment."""
    folder = tmp_path_factory.mktemp("inputs")
    simulation.write(folder)
    inputs = [f"--{kind}={folder / kind}.tsv" for kind in ("knockouts", "wildtype", "timeseries")]
    return ["-m", "regulyn", "infer", *inputs, "--method=yip", "--jobs=1"]
