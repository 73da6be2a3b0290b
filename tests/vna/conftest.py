import pytest

from swarmscope.engine.workflow.loading import load
from swarmscope.engine.workflow.simulating import simulate
from swarmscope.engine.workflow.training import train


@pytest.fixture(scope="session")
def phantom_folder(tmp_path_factory):
    return simulate("vna", tmp_path_factory.mktemp("phantom"))


@pytest.fixture(scope="session")
def phantom(phantom_folder):
    return load(phantom_folder, jobs=1)


@pytest.fixture(scope="session")
def phantom_run(phantom):
    return train(phantom, method="bgsa", budget=40, jobs=1)
