import numpy as np
import pytest
from scipy.signal import savgol_filter

from swarmscope.engine import InputError, load_model, save_model, train
from swarmscope.engine.raman.preparation import Preparation, SpectrumSettings, rows_for, smooth
from swarmscope.engine.raman.quality import defect, remove_spikes
from swarmscope.engine.raman.simulator import AXIS, measure, pure_spectra, random_mixtures


def two_classes(glow):
    rng = np.random.default_rng(0)
    amounts = rng.dirichlet(np.ones(5), 60) * [0, 1, 1, 1, 1]
    amounts[::2, 0] = 0.08
    humps = np.cos(np.outer(np.arange(8), AXIS / 450))
    return measure(amounts, 1, rng) + glow * (8 + rng.normal(size=(60, 8)) @ humps), ["with", "without"] * 30


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_smoothing_is_savitzky_golay(derivative):
    X = np.random.default_rng(0).normal(size=(2, 50))
    np.testing.assert_allclose(
        smooth(X, 9, derivative), savgol_filter(X, 9, 2, derivative, mode="nearest"), atol=1e-12
    )


@pytest.mark.parametrize("baseline", ["arpls", "asls", "snip", "polynomial"])
def test_baselines_take_fluorescence_and_leave_bands(baseline):
    bands = pure_spectra()[2:3] + np.random.default_rng(0).normal(0, 10, len(AXIS))
    glow = 5000 * np.exp(-(((AXIS - 900) / 900) ** 2))
    left = Preparation(step=2, baseline=baseline).transform(bands + glow)
    assert np.median(np.abs(left - bands)) < 100
    assert left.max() == pytest.approx(bands.max(), rel=0.08)


@pytest.mark.parametrize("baseline", ["arpls", "asls", "polynomial"])
def test_a_straight_line_is_all_baseline(baseline):
    lines = np.outer([0, 1, -3], np.arange(1024)) + 5.0
    assert np.abs(Preparation(step=1.7, baseline=baseline).transform(lines)).max() < 3  # one point's rise


def test_cosmic_rays_go_and_narrow_bands_stay():
    clean = 500 + 3000 / (1 + ((AXIS - 1001) / 2.5) ** 2) + np.random.default_rng(0).normal(0, 5, len(AXIS))
    hit = clean.copy()
    hit[[100, 500, 501]] += [900, 2000, 1500]
    assert np.abs(remove_spikes(hit, 2) - clean).max() < 25


def test_defects_are_named_and_genuine_spectra_pass():
    rng = np.random.default_rng(0)
    genuine = measure(random_mixtures(200, rng), 5, rng)
    assert not any(map(defect, genuine))
    assert "flat" in defect(np.full(500, 3.0))
    assert "saturated" in defect(np.minimum(genuine[0], 800))
    assert all("blank" in defect(row) for row in measure(np.zeros((50, 5)), 1, rng))


def test_different_axes_are_resampled_to_their_overlap_with_a_note(spectra):
    X = pure_spectra()
    samples = spectra(X[0, 50:], axis=AXIS[50:]).samples + spectra(X[1, :-50], axis=AXIS[:-50] + 0.5).samples
    rows, (note,) = rows_for(samples, SpectrumSettings())
    assert 500 <= rows.axis[0] < rows.axis[-1] <= 1700.5 and "resampled" in note
    with pytest.raises(InputError, match="points are left"):
        rows_for(samples, SpectrumSettings(crop_low=1690))


def test_the_recipe_is_chosen_from_the_data_unless_it_is_fixed(spectra, judge, tmp_path):
    X, labels = two_classes(glow=4000)
    run = train(spectra(X, labels), method="svm", jobs=1)
    assert run.model.steps[0].derivative != "none" or run.model.steps[0].baseline != "none"
    fixed = train(spectra(X, labels), method="svm", jobs=1, baseline="asls", derivative="none", crop_low=500)
    save_model(fixed.model, tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert (model.steps[0].baseline, model.steps[0].derivative, model.extractor.axis[0]) == (
        "asls",
        "none",
        500,
    )
    assert [v.probabilities for v in judge(model, X)] == [v.probabilities for v in judge(fixed.model, X)]


def test_a_classifier_does_not_judge_what_is_no_sound_spectrum(spectra, judge):
    X, labels = two_classes(glow=0)
    model = train(spectra(X, labels), method="svm", jobs=1, normalise="none").model
    noise = np.random.default_rng(1).normal(500, 100, len(AXIS))
    assert [v.verdict for v in judge(model, [noise, X[0] * 0, np.minimum(X[0], 700), X[0] * 50])] == [
        None
    ] * 4
    assert "is needed" in judge(model, X[0, :400], axis=AXIS[:400])[0].reason


def test_a_class_without_bands_is_not_refused_as_blank(spectra):
    amounts = np.outer(np.arange(20) % 2, np.full(5, 0.2))
    X = measure(amounts, 1, np.random.default_rng(0)) + 500 * np.exp(-AXIS / 500)
    run = train(spectra(X, ["control", "sample"] * 10), method="svm", jobs=1)
    assert not run.excluded and run.figures.accuracy.value == 1
