import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_files import verdicts_of
from made_recordings import RATE, TEN_TWENTY, noise, sample_of, sine
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmscope.engine import load, load_model, simulate, train
from swarmscope.engine.base.errors import CannotJudgeError, InputError
from swarmscope.engine.base.settings import build_settings
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.data.dataset import Dataset
from swarmscope.engine.eeg.alpha import AlphaSettings, KohonenSettings, alpha_report
from swarmscope.engine.eeg.alpha.background import find_background
from swarmscope.engine.eeg.alpha.kohonen import KohonenClassifier
from swarmscope.engine.store.records import pack, restore
from swarmscope.widgets.eeg.views import VIEWS


def resting(seconds=60, rate=RATE, hertz=10.3):
    signals = noise(seconds=seconds, rate=rate)
    for name, size in {"O1": 50, "O2": 30, "P3": 25, "P4": 25}.items():
        signals[name] += sine(hertz, size, seconds, rate)
    return signals


@pytest.mark.parametrize("rate", [100, 173.61, 500])
def test_the_figures_of_a_known_rhythm(rate):
    report = alpha_report(sample_of(resting(rate=rate), rate))
    back = report.region("occipital")
    assert report.matrix.bits.shape == (7, 50)
    assert report.matrix.bits[:4].all()
    assert report.matrix.bits[4:].mean() < 0.05
    assert report.dominant_frequency == 10.3
    assert (back.index, back.left, back.right, back.asymmetry) == pytest.approx((1, 100, 60, -0.4), rel=0.05)
    assert report.gradient > 5
    assert any("right" in line and "lower" in line for line in report.lines())
    assert json.loads(json.dumps(report.as_dict(), allow_nan=False))["matrix"]["electrodes"][0] == "O1"


def test_a_slowed_rhythm_is_reported_at_its_own_frequency():
    assert alpha_report(sample_of(resting(hertz=6.8))).dominant_frequency == 6.8


@pytest.mark.parametrize("rate", [128, 173.61])
@pytest.mark.parametrize("hertz", [6.5, 7, 7.5, 13.5, 14])
def test_a_rhythm_outside_the_band_is_not_alpha(hertz, rate):
    back = alpha_report(sample_of(resting(rate=rate, hertz=hertz), rate)).region("occipital")
    plain = alpha_report(sample_of(noise(rate=rate), rate)).region("occipital")
    assert back.index < 0.05
    assert back.amplitude < 1.2 * plain.amplitude


def test_a_fast_rhythm_at_every_electrode_is_neither_alpha_nor_noise():
    report = alpha_report(sample_of({name: values + sine(14, 50) for name, values in noise().items()}))
    assert report.matrix.bits.mean() < 0.02


@pytest.mark.parametrize("hertz", [8, 8.5, 12.5, 13])
def test_a_rhythm_at_the_edge_of_the_band_is_alpha(hertz):
    assert alpha_report(sample_of(resting(hertz=hertz))).region("occipital").index > 0.95


@pytest.mark.parametrize("hertz", [7, 14])
def test_alpha_is_found_beside_a_larger_rhythm(hertz):
    signals = resting(hertz=hertz)
    signals["O1"] += sine(10.4, 20)
    electrodes = alpha_report(sample_of(signals)).electrodes
    assert (electrodes["O1"].index, electrodes["O2"].index) == pytest.approx((1, 0), abs=0.05)
    assert electrodes["O1"].amplitude == pytest.approx(40, rel=0.1)


def test_only_released_models_count_a_slow_rhythm_as_alpha(kohonen_run):
    released = load_model(Path(__file__).parents[2] / "fixtures" / "version-1" / "kohonen.swarmmodel")
    slow, quick, usual = (sample_of(resting(hertz=hertz)) for hertz in (7, 14, 10))
    then = verdicts_of(released, Dataset("eeg", (slow, quick, usual)))
    assert then[0].verdict == then[1].verdict == then[2].verdict == "organised"
    now = verdicts_of(restore(*pack(kohonen_run.model)), Dataset("eeg", (slow, quick, usual)))
    assert [verdict.verdict == "organised" for verdict in now] == [False, False, True]


def test_the_report_on_screen_follows_the_training_settings(show_view):
    view, sample = show_view(VIEWS.data), sample_of(resting())
    view.show_samples(Dataset("eeg", (sample,)), [sample])
    view.alpha_button.click()
    view.alpha.show_settings({"electrodes": "O1,F3", "seconds": 20, "epochs": 5})
    assert view.alpha.report.matrix.bits.drawn[0].image.shape[:2] == (2, 20)


def test_pink_noise_has_no_alpha():
    reports = [alpha_report(sample_of(noise(seed=seed))) for seed in range(5)]
    assert np.mean([report.matrix.bits for report in reports]) < 0.02
    assert {report.dominant_frequency for report in reports} == {None}


def test_artefacts_and_gaps_are_dropped_but_a_burst_of_alpha_is_not():
    signals = noise()
    signals["F3"][5 * RATE : 6 * RATE] += 200 * np.hanning(RATE) ** 4
    signals["P4"][9 * RATE : 10 * RATE] += sine(35, 40, 1)
    signals["O1"][20 * RATE : 21 * RATE] += sine(10, 150, 1)
    signals["Cz"][30 * RATE : 31 * RATE] = 0
    matrix = alpha_report(sample_of(signals, gaps=((40, 42),))).matrix
    assert matrix.dropped.tolist() == [5, 9, 30]
    assert len(matrix.times) == 50
    assert not {40, 41} & set(matrix.times)
    assert matrix.bits[0, matrix.times == 20].all()


@pytest.mark.parametrize(
    ("events", "settings", "expected"),
    [
        ([], {}, [(0, 200)]),
        (
            [(0, 0, "Eyes open"), (30, 0, "Eyes Closed"), (90, 0, "HV start"), (150, 0, "EC")],
            {},
            [(30, 90), (150, 200)],
        ),
        ([(10, 100, "eyes_closed"), (120, 60, "background")], {}, [(120, 180)]),
        ([(10, 100, "rest"), (50, 20, "seizure"), (80, 5, "artifact")], {}, [(10, 50), (70, 80), (85, 110)]),
        ([(70, 0, "Photic 3 Hz"), (10, 5, "eyes open")], {}, [(0, 10), (15, 70)]),
        ([(0, 200, "eyes open")], {}, [(0, 200)]),
        ([(10, 100, "background")], {"start": 130, "stop": 999}, [(130, 200)]),
    ],
)
def test_the_background(events, settings, expected):
    sample = sample_of(noise(["O1"], 200), events=events)
    assert list(find_background(sample, AlphaSettings(**settings)).stretches) == expected


def test_what_is_lacking_is_stated_and_never_padded():
    signals = resting(seconds=25)
    del signals["F3"]
    signals["Cz"][:] = 0
    report = alpha_report(sample_of(signals, ignored=("F4",)))
    assert report.matrix.bits.shape == (4, 25)
    assert report.matrix.bits.all()
    assert report.gradient is None
    assert "25 seconds instead of 50" in " ".join(report.notes())
    assert "Cz, F3, F4" in " ".join(report.notes())


@pytest.mark.parametrize(
    ("signals", "message"),
    [
        (noise(seconds=6), "lasts 6 s"),
        (noise(["EEG"]), "no named electrode"),
        (noise(["P3-O1", "P4-O2"]), "only bipolar pairs"),
        ({name: np.zeros(60 * RATE) for name in TEN_TWENTY}, "flat"),
        ({name: 1e6 * values for name, values in noise().items()}, "check the unit"),
    ],
)
def test_a_recording_that_cannot_be_typed_says_why(signals, message):
    with pytest.raises(CannotJudgeError, match=message):
        alpha_report(sample_of(signals))


@pytest.mark.parametrize("values", [{"electrodes": "O1,Q9"}, {"electrodes": ","}, {"start": 20, "stop": 5}])
def test_bad_settings_are_refused(values):
    with pytest.raises(InputError, match="cannot be"):
        build_settings(AlphaSettings, values)


@parametrize_with_checks([KohonenClassifier(KohonenSettings(epochs=6))])
def test_the_estimator_follows_scikit_learn(estimator, check):
    check(estimator)


def test_simulated_patients_are_typed(patients, patients_folder, kohonen_run):
    assert patients.simulated
    assert kohonen_run.figures.accuracy.value >= 0.85
    assert kohonen_run.figures.groups == 30
    final = [curve for curve in kohonen_run.curves if curve.name.startswith("Final")]
    assert [curve.name.split(" · ")[1] for curve in final] == ["First level", "Second level"]
    assert all(curve.steps[-1].mean < curve.steps[0].mean for curve in final)
    model = restore(*pack(kohonen_run.model))
    for verdict in verdicts_of(model, load(patients_folder / "new")):
        assert verdict.verdict == verdict.sample.split("_")[0]
    again = train(patients, method="kohonen", compare=False, jobs=2)
    assert fingerprint(again.model) == fingerprint(kohonen_run.model)


def test_a_model_refuses_a_short_recording_or_a_missing_electrode(kohonen_run):
    lacking = {name: values for name, values in resting().items() if name != "O2"}
    short, partial = kohonen_run.model.predict([sample_of(resting(seconds=30)), sample_of(lacking)]).verdicts
    assert (short.verdict, partial.verdict) == (None, None)
    assert "30 clean seconds, but 50" in short.reason
    assert "lacks O2" in partial.reason


def without_labels(dataset):
    return replace(dataset, samples=tuple(replace(sample, label=None) for sample in dataset.samples))


def assert_typed_by_the_rule(dataset):
    runs = [train(dataset, method="kohonen", seed=seed, jobs=1) for seed in range(3)]
    shared, expected = AlphaSettings(seconds=len(runs[0].features.names) // 7), []
    for sample in dataset.samples:
        report = alpha_report(sample, shared)
        back, front = (round(100 * report.region(name).index) for name in ("occipital", "frontal"))
        expected.append((sample.name, "organised" if back - front >= 20 else "disorganised", back, front))
    for run in runs:
        assert list(run.findings[0].rows) == expected
        verdicts = verdicts_of(restore(*pack(run.model)), dataset)
        assert [verdict.verdict for verdict in verdicts] == [row[1] for row in expected]
    return [row[1] for row in expected]


def test_without_labels_the_type_follows_the_rule_on_both_sides_of_its_threshold():
    samples = []
    for frontal_seconds in range(36, 45):
        signals = {name: values + sine(10, 40) for name, values in noise(seed=frontal_seconds).items()}
        for name in ("F3", "F4"):
            signals[name][frontal_seconds * RATE :] -= sine(10, 40)[frontal_seconds * RATE :]
        samples.append(replace(sample_of(signals), name=str(frontal_seconds)))
    types = assert_typed_by_the_rule(Dataset("eeg", tuple(samples)))
    assert types == ["organised"] * 5 + ["disorganised"] * 4


@pytest.mark.parametrize("folder", ["eegmat", "eegmmidb"])
def test_without_labels_real_recordings_follow_the_rule_with_any_seed(real_data, folder):
    assert len(set(assert_typed_by_the_rule(without_labels(load(real_data / "eeg" / folder))))) == 2


def test_without_labels_electrodes_that_give_no_gradient_are_refused(patients):
    with pytest.raises(InputError):
        train(without_labels(patients), method="kohonen", electrodes="O1,O2", jobs=1)


def test_without_labels_there_are_types_but_no_accuracy(patients):
    unlabelled = without_labels(patients)
    run = train(unlabelled, method="kohonen", jobs=1)
    assert run.figures is None
    verdicts = verdicts_of(restore(*pack(run.model)), unlabelled)
    assert [verdict.verdict for verdict in verdicts] == [row[1] for row in run.findings[0].rows]
    assert {verdict.probability for verdict in verdicts} == {None}
    assert np.mean([v.verdict == s.label for v, s in zip(verdicts, patients.samples, strict=True)]) >= 0.85


def test_short_recordings_give_a_stated_shorter_matrix_beside_both_rivals(tmp_path):
    run = train(
        load(simulate("eeg-alpha", tmp_path, patients=8, seconds=30)), method="kohonen", outer_folds=2, jobs=1
    )
    assert len(run.features.names) <= 7 * 30
    assert any("not every recording has 50" in note for note in run.notes)
    assert list(run.findings[0].values) == ["kohonen", "threshold", "auto"]


def test_eyes_closed_against_eyes_open(real_data):
    dataset = load(real_data / "eeg" / "eegmmidb")
    index = {(s.group, s.label): alpha_report(s).region("occipital").index for s in dataset.samples}
    assert len(index) == 10
    assert all(index[person, "eyes_closed"] > index[person, "eyes_open"] for person, _ in index)
    run = train(dataset, method="kohonen", compare=False, jobs=1)
    assert run.figures.groups == 5
    assert np.trace(run.figures.confusion) >= 8


def test_white_noise_is_not_read_as_eeg_without_alpha():
    rng = np.random.default_rng(0)
    signals = {name: rng.normal(0, 20, 60 * RATE) for name in TEN_TWENTY}
    with pytest.raises(CannotJudgeError, match="white noise"):
        alpha_report(sample_of(signals))
    signals["O1"] += sine(10, 30)
    assert alpha_report(sample_of(signals)).dominant_frequency == 10
