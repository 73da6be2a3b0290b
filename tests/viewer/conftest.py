import pytest

from swarmscope.engine import load, simulate, train


@pytest.fixture(scope="session")
def patients_folder(tmp_path_factory):
    return simulate("eeg-alpha", tmp_path_factory.mktemp("alpha"), patients=30)


@pytest.fixture(scope="session")
def patients(patients_folder):
    return load(patients_folder)


@pytest.fixture(scope="session")
def kohonen_run(patients):
    return train(patients, method="kohonen", compare=False, jobs=1)
