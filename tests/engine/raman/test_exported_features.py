"""Exported features have the preprocessing steps that the user set, and no others."""

import numpy as np
import pytest

from swarmscope.app.cli import main
from swarmscope.engine import features, load

AXIS = np.arange(400.0, 1600.0, 2)
BAND = 100 * np.exp(-(((AXIS - 1000) / 12) ** 2))


@pytest.fixture
def table(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.2, (6, len(AXIS)))
    X = (500 + 0.1 * AXIS + BAND) * np.arange(1, 7)[:, None] + noise
    lines = [["sample", "label", *AXIS], *([f"s{at}", "ab"[at % 2], *row] for at, row in enumerate(X))]
    path = tmp_path / "spectra.csv"
    path.write_text("\n".join(",".join(map(str, line)) for line in lines), encoding="utf-8")
    return path, X


@pytest.fixture(params=["python", "command line"])
def exported(request, table, tmp_path):
    def from_python(**settings):
        rows = features(load(table[0], kind="raman"), jobs=1, **settings)[0].rows
        return np.array([row[-len(AXIS) :] for row in rows])

    def from_command_line(**settings):
        out, options = tmp_path / "out.csv", [f"--set={key}={value}" for key, value in settings.items()]
        assert main(["features", str(table[0]), "--kind", "raman", "--csv", str(out), *options]) == 0
        return np.genfromtxt(out, delimiter=",", skip_header=1, encoding="utf-8")[:, -len(AXIS) :]

    return from_python if request.param == "python" else from_command_line


def test_steps_left_to_training_are_not_applied(exported, table):
    assert exported() == pytest.approx(table[1], rel=1e-5)


def test_normalising_alone(exported, table):
    X = table[1]
    assert exported(normalise="peak") == pytest.approx(X / X.max(axis=1, keepdims=True), rel=1e-5)


def test_a_baseline_alone(exported):
    assert exported(baseline="snip")[0] == pytest.approx(BAND, abs=8)


def test_a_baseline_and_normalising(exported):
    assert exported(baseline="arpls", normalise="peak") == pytest.approx(
        np.tile(BAND / 100, (6, 1)), abs=0.05
    )


def test_a_derivative_alone(exported):
    assert np.median(exported(derivative="first"), axis=1) == pytest.approx(0.1 * np.arange(1, 7), abs=0.01)


def test_smoothing_alone(exported, table):
    smoothed, flat = exported(smoothing=40), slice(20, 200)
    assert smoothed.mean() == pytest.approx(table[1].mean(), rel=1e-3)
    assert np.diff(smoothed[0, flat]).std() < 0.3 * np.diff(table[1][0, flat]).std()
