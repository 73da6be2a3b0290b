"""PCA, and steps that learn from EEG signals."""

from dataclasses import replace

import numpy as np
import pytest
from made_eeg import SCALP, brain, judge, sample_of
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from swarmscope import engine
from swarmscope.engine import Dataset, Event, Transform
from swarmscope.engine.base.plugins import plugins
from swarmscope.engine.pipeline.novelty import UNFAMILIAR
from swarmscope.engine.pipeline.pca import Pca

X, Y = load_wine(return_X_y=True)


@pytest.mark.parametrize("x", [X, np.random.default_rng(0).normal(size=(20, 300))], ids=["long", "wide"])
def test_pca_agrees_with_scikit_learn(x):
    expected = PCA(0.95, svd_solver="full").fit_transform(scale(x))
    np.testing.assert_allclose(Pca.fit(x, Y, Y).transform(x), expected, atol=1e-8)


def test_pca_takes_gaps_as_means_and_ignores_idle_columns():
    x = np.column_stack([X, np.ones(len(X)), np.full(len(X), np.nan)])
    x[0, 0] = np.nan
    pca, filled = Pca.fit(x, Y, Y), x[:1].copy()
    filled[0, 0], filled[0, -2:] = X[1:, 0].mean(), 99
    np.testing.assert_allclose(pca.transform(x[:1]), pca.transform(filled))


def test_a_model_with_pca_is_saved(tmp_path):
    run = engine.train(engine.load(X, Y), method="svm", steps="pca", jobs=1)
    assert run.features.names == tuple(f"PC {at}" for at in range(1, 11)) and run.figures.accuracy.value > 0.9
    engine.save_model(run.model, tmp_path / "pca.swarmmodel")
    np.testing.assert_array_equal(
        engine.load_model(tmp_path / "pca.swarmmodel").transform(X), run.model.transform(X)
    )


@pytest.fixture
def fitted_on(monkeypatch):
    """Registers a spatial filter, and gives the shapes that it was fitted on."""
    shapes = []

    class Csp(Transform):
        filters: np.ndarray

        @classmethod
        def fit(cls, x, y, groups):
            shapes.append(x.shape)
            first, second = (np.cov(np.hstack(list(x[y == own]))) for own in (0, 1))
            values, vectors = np.linalg.eig(np.linalg.solve(first + second, first))
            return cls(filters=vectors.real.T[np.argsort(values.real)[[0, -1]]])

        def transform(self, X):
            return np.log((self.filters @ X).var(axis=2))

    monkeypatch.setitem(plugins("steps"), "csp", Csp)
    return shapes


def trials(count, seed=0):
    """A rhythm whose sign at half of the electrodes tells the class, which no single channel shows."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    rhythm = 20 * np.sin(2 * np.pi * (10 * np.arange(256) / 128 + rng.random((count, 1, 1))))
    signs = np.where(np.outer(y, np.arange(6) % 2), -1, 1)[..., None]
    return np.array([brain(2, seed=1000 * seed + at) for at in range(count)]) + signs * rhythm, y


def test_a_spatial_filter_is_refitted_in_every_fold(fitted_on, tmp_path):
    data = engine.load(*trials(60), rate=128, channels=SCALP)
    run = engine.train(data, method="svm", features="signal", steps="csp", jobs=1)
    assert set(fitted_on) == {(60, 6, 256), (48, 6, 256)}
    assert run.figures.accuracy.value > 0.9 and run.features.names == ("component 1", "component 2")
    assert engine.train(data, method="svm", jobs=1).figures.accuracy.value < 0.75
    new, y = trials(10, seed=1)
    assert (
        engine.evaluate(run.model, new.repeat(2, axis=2), y, rate=256, channels=SCALP).figures.accuracy.value
        > 0.8
    )
    engine.write_report(run, tmp_path / "report.pdf")


def test_signals_are_exported_and_their_gain_is_checked(tmp_path):
    values, y = trials(20)
    data = engine.load(values, y, rate=128, channels=SCALP)
    table, _ = engine.features(data, features="signal")
    assert table.columns[2:4] == ["C3 0 ms", "C3 7.8125 ms"]
    np.testing.assert_allclose([row[2:] for row in table.rows], values[:, np.argsort(SCALP)].reshape(20, -1))
    run = engine.train(data, method="svm", features="signal", steps="pca", jobs=1)
    engine.save_model(run.model, tmp_path / "signal.swarmmodel")
    model = engine.load_model(tmp_path / "signal.swarmmodel")
    usual, weak = engine.classify(model, [values[0], values[0] / 100], channels=SCALP).verdicts
    assert (usual.reason, weak.reason) == (None, UNFAMILIAR)


def test_a_model_of_signals_scans(fitted_on):
    marks = (Event(onset=40, duration=30, label="seizure"),)
    samples = [
        sample_of(brain(120, seed=at, seizures=[(40, 30)]), name=f"p{at}", events=marks) for at in range(4)
    ]
    run = engine.train(
        Dataset("eeg", tuple(samples[:3])), method="svm", features="signal", steps="csp", jobs=1
    )
    assert run.evaluation.scan is not None and fitted_on[0][1:] == (6, 512)
    (found,) = judge(run.model, replace(samples[3], events=()))[0].candidates
    assert (found.onset, found.duration) == pytest.approx((40, 30), abs=4)
