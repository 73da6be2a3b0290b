"""Well-formed spectra that a classifier should not judge, and ones from another axis that it should."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from swarmscope.engine import load_model, save_model, train
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.data.axes import resample
from swarmscope.engine.data.rows import extract_rows
from swarmscope.engine.raman.simulator import AXIS, measure, pure_spectra

RECIPES = [
    {},
    {"normalise": "snv", "derivative": "none"},
    {"normalise": "length", "derivative": "second"},
    {"normalise": "none", "derivative": "first"},
]


def band(centre, width=8, axis=AXIS):
    return 1 / (1 + ((axis - centre) / width) ** 2)


def near_noise(count, rng):
    return rng.normal(500, 20, (count, len(AXIS))) + 40 * np.outer(np.arange(count) % 2, band(1000))


def mixtures(count, rng):
    amounts = rng.dirichlet(np.full(5, 4), count)
    amounts[::2, 0] += 0.3
    return measure(amounts, 1, rng) + 300 * rng.random((count, 1)) * np.cos(AXIS / 300)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("make", [near_noise, mixtures])
def test_other_substances_are_turned_away_and_genuine_spectra_are_not(spectra, judge, make, recipe):
    rng = np.random.default_rng(0)
    model = train(spectra(make(40, rng), ["a", "b"] * 20), method="svm", jobs=1, **recipe).model
    other, (own,) = band(720) + band(1380) + band(1540), make(1, rng)
    foreign = [
        rng.normal(3000 + 4000 * other, 20),
        rng.normal(500 + 200 * other, 10),
        own + 4 * np.ptp(own) * band(1540),
        500 + 200 * np.sin(AXIS / 20),
    ]
    assert [verdict.verdict for verdict in judge(model, foreign)] == [None] * 4
    assert sum(verdict.verdict is None for verdict in judge(model, make(100, rng))) <= 3


def test_a_saved_model_still_turns_them_away_and_the_run_counts_them(spectra, judge, tmp_path):
    X = near_noise(40, np.random.default_rng(0))
    X[7] += 4000 * band(1380)
    run = train(spectra(X, ["a", "b"] * 20), method="svm", normalise="snv", jobs=1)
    (finding,) = (each for each in run.findings if each.key == "unfamiliar")
    assert finding.values["share"] == 1 / 40 and run.evaluation.refused == 1
    save_model(run.model, tmp_path / "model")
    assert "another substance" in judge(load_model(tmp_path / "model"), X[0] + 4000 * band(720))[0].reason


def test_resampling_keeps_the_height_of_bands():
    coarse = np.arange(399.0, 1805, 4)
    moved = resample(coarse, band(1001, axis=coarse), AXIS, "cm⁻¹")
    assert np.abs(moved - band(1001)).max() < 0.012  # straight lines are off by 0.043


def test_resampling_bridges_gaps_without_swinging():
    axis = np.delete(AXIS, slice(300, 340))
    values = np.random.default_rng(0).normal(size=len(axis))
    moved = resample(axis, values, AXIS, "cm⁻¹")
    np.testing.assert_allclose(moved, np.interp(AXIS, axis, values), atol=1e-9)
    values[5] = np.nan
    assert np.isnan(resample(axis, values, AXIS + 0.5, "cm⁻¹")).sum() == 2


def test_a_coarser_axis_keeps_the_amounts_until_it_is_too_coarse(rules_run, judge):
    mixture = 300 + np.array([0.3, 0, 0.7, 0, 0]) @ pure_spectra()
    (verdict,) = judge(rules_run.model, mixture[::2], axis=AXIS[::2])
    assert [part.amount for part in verdict.components] == pytest.approx([0.3, 0, 0.7, 0, 0], abs=0.01)
    for kept in (slice(None, None, 7), np.r_[:300, 420 : len(AXIS)]):
        assert "too coarse" in judge(rules_run.model, mixture[kept], axis=AXIS[kept])[0].reason


def test_a_few_varied_training_spectra_do_not_turn_away_new_combinations(spectra, judge):
    amounts = np.repeat([[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 0, 1]], 2, axis=0)
    rng = np.random.default_rng(0)
    model = train(spectra(measure(amounts, 1, rng), list("aaaabbbb")), method="svm", jobs=1).model
    new = spectra(measure(np.array([[0.3, 0.3, 0.3, 0, 0.3]]), 1, rng)).samples
    rows = extract_rows(model.extractor, new, 1, Monitor())
    assert model.checks[-1].reasons(rows, rows.X) == [None]


def test_noise_that_the_instrument_smoothed_is_still_noise(spectra, judge):
    rng = np.random.default_rng(0)
    X = gaussian_filter1d(near_noise(140, rng), 2)
    model = train(spectra(X[:40], ["a", "b"] * 20), method="svm", normalise="snv", jobs=1).model
    assert sum(verdict.verdict is None for verdict in judge(model, X[40:])) <= 3
    assert judge(model, X[40] + 1000 * band(720))[0].verdict is None
