"""Filling numba's cache ahead of time: `python -m swarmscope.engine.workflow.compiling`.

Compiling takes seconds and cannot be cancelled, so set-up and the window do it in a process of its own.
"""

import tempfile
from pathlib import Path

import numpy as np

from ..eeg.features import extractor
from ..estimators import plain
from ..estimators.regression.searches import GaRegressor
from ..estimators.wrapper.estimators import GaClassifier
from .loading import load
from .simulating import simulate
from .training import train


def compile_all() -> None:
    """Each loop is run the way that real work runs it, so that it is compiled for the right types."""
    plain.warm_up()
    extractor.warm_up()
    with tempfile.TemporaryDirectory(prefix="swarmscope-") as folder:
        train(load(simulate("raman", Path(folder) / "raman"), jobs=1), method="rules", generations=2, jobs=1)
    X = np.random.default_rng(0).normal(size=(20, 3))
    GaClassifier(classifier="forest", prefilter_by="information-gain", budget=10).fit(X, np.arange(20) % 2)
    for regressor in ("pls", "svr"):
        GaRegressor(regressor=regressor, budget=10).fit(X, X[:, 0])


if __name__ == "__main__":
    compile_all()
