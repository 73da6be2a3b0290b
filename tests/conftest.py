import gzip
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_files import verdicts_of

from swarmscope.engine import Dataset, InputError, Monitor, ReadOptions, Sample, load, simulate, train
from swarmscope.engine.data.spectrum import Spectrum
from swarmscope.engine.raman.simulator import AXIS

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = Path(os.environ.get("SWARMSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set SWARMSCOPE_TEST_DATA to run the tests on real data")
    return folder.resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep tests out of the user's own projects, logs and preferences."""
    monkeypatch.setenv("SWARMSCOPE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def show_view(qtbot):
    """Makes and shows a kind's view, whose work is done at once."""

    def work_now(work):
        try:
            result = work.compute(Monitor())
        except InputError as error:
            work.failed(str(error))
        else:
            work.done(result)

    def show(view_type):
        view = view_type()
        qtbot.addWidget(view)
        view.work_requested.connect(work_now)
        view.resize(900, 560)
        with qtbot.waitExposed(view):
            view.show()
        return view

    return show


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    return simulate("raman", tmp_path_factory.mktemp("raman") / "pure")


@pytest.fixture(scope="session")
def rules_run(simulated):
    return train(load(simulated), jobs=1)


@pytest.fixture(scope="session")
def spectra():
    """Makes a data set from rows of intensities."""

    def make(X, labels=None, axis=AXIS, columns=None, settings=None, **fields):
        samples = [
            Sample(Path("made.csv"), Spectrum(axis, row, shifts=axis, **fields), name=f"spectrum {at + 1}")
            for at, row in enumerate(np.atleast_2d(X))
        ]
        if labels is not None:
            samples = [replace(sample, label=label) for sample, label in zip(samples, labels, strict=True)]
        if columns is not None:
            samples = [replace(sample, columns=own) for sample, own in zip(samples, columns, strict=True)]
        return Dataset("raman", tuple(samples), options=ReadOptions(settings=settings or {}))

    return make


@pytest.fixture(scope="session")
def judge(spectra):
    return lambda model, X, **options: verdicts_of(model, spectra(X, **options))


@pytest.fixture(scope="session")
def phantom_folder(tmp_path_factory):
    return simulate("vna", tmp_path_factory.mktemp("phantom"))


@pytest.fixture(scope="session")
def phantom(phantom_folder):
    return load(phantom_folder, jobs=1)


@pytest.fixture(scope="session")
def phantom_run(phantom):
    return train(phantom, method="bgsa", budget=40, jobs=1)


@pytest.fixture(scope="session")
def patients_folder(tmp_path_factory):
    return simulate("eeg-alpha", tmp_path_factory.mktemp("alpha"), patients=30)


@pytest.fixture(scope="session")
def patients(patients_folder):
    return load(patients_folder)


@pytest.fixture(scope="session")
def kohonen_run(patients):
    return train(patients, method="kohonen", compare=False, jobs=1)


@pytest.fixture
def format_1(tmp_path):
    """A copy of the folder of files that 0.2.0 saved, with that of 0.1.0 beside it. A project may be written to."""
    fixtures = Path(__file__).parent / "fixtures"
    shutil.copytree(fixtures / "version-1", tmp_path / "version-1")
    name = "version-1-by-0.2.0"
    folder = shutil.copytree(fixtures / name, tmp_path / name, ignore=shutil.ignore_patterns("models"))
    for packed in folder.glob("*.swarm.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder
