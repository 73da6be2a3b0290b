from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from swarmscope.engine import Dataset, Monitor, ReadOptions, Sample, load, simulate, train
from swarmscope.engine.data.spectrum import Spectrum
from swarmscope.engine.raman.simulator import AXIS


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
    return lambda model, X, **options: model.judge(spectra(X, **options), 1, Monitor())
