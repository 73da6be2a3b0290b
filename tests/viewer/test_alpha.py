import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from viewer.recordings import RATE, TEN_TWENTY, noise, sample_of, sine

from swarmscope.engine import Monitor, load, simulate, train
from swarmscope.engine.base.errors import CannotJudgeError, InputError
from swarmscope.engine.base.settings import build_settings
from swarmscope.engine.base.stored import fingerprint, pack, unpack
from swarmscope.engine.data.dataset import Dataset
from swarmscope.engine.eeg.alpha import AlphaSettings, KohonenSettings, alpha_report
from swarmscope.engine.eeg.alpha.background import find_background
from swarmscope.engine.eeg.alpha.kohonen import KohonenClassifier
from swarmscope.engine.eeg.alpha.rivals import threshold_answers
from swarmscope.engine.results.figures import HeldOut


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
    model = unpack(*pack(kohonen_run.model))
    for verdict in model.judge(load(patients_folder / "new"), 1, Monitor()):
        assert verdict.verdict == verdict.sample.split("_")[0]
    again = train(patients, method="kohonen", compare=False, jobs=2)
    assert fingerprint(again.model) == fingerprint(kohonen_run.model)


def test_a_model_refuses_a_short_recording_or_a_missing_electrode(kohonen_run):
    lacking = {name: values for name, values in resting().items() if name != "O2"}
    short, partial = kohonen_run.model.judge(
        Dataset("eeg", (sample_of(resting(seconds=30)), sample_of(lacking))), 1, Monitor()
    )
    assert (short.verdict, partial.verdict) == (None, None)
    assert "30 clean seconds, but 50" in short.reason
    assert "lacks O2" in partial.reason


def test_without_labels_units_are_named_by_their_gradient(patients):
    unlabelled = replace(patients, samples=tuple(replace(sample, label=None) for sample in patients.samples))
    run = train(unlabelled, method="kohonen", jobs=1)
    assert run.figures is None
    assert "no accuracy" in run.headline
    verdicts = unpack(*pack(run.model)).judge(unlabelled, 1, Monitor())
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


def test_the_threshold_never_sees_the_fold_that_it_judges():
    truth, folds = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    held = HeldOut(samples=(), truth=truth, predicted=truth, probabilities=truth, groups=folds, folds=folds)
    assert threshold_answers(np.array([0.1, 0.9, 0.9, 0.1]), held).tolist() == [1, 0, 1, 0]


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
