import threading
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from made_eeg import SCALP, brain, judge, sample_of, values_of, with_values

from swarmscope.engine import classify, load, load_model, save_model, simulate, train
from swarmscope.engine.base.errors import CancelledError, InputError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.data.dataset import Dataset, Event
from swarmscope.engine.eeg.epochs import prepare_epochs
from swarmscope.engine.eeg.features.extractor import EegExtractor
from swarmscope.engine.eeg.kind import KIND
from swarmscope.engine.eeg.marks import event_marks
from swarmscope.engine.eeg.settings import EegTrainSettings


def marked(seconds, seizures, seed=0, name="made", **fields):
    events = tuple(Event(onset=onset, duration=duration, label="sz") for onset, duration in seizures)
    return sample_of(brain(seconds, seed=seed, seizures=seizures), name=name, events=events, **fields)


def pieces_of(*samples):
    dataset = Dataset("eeg", samples)
    return prepare_epochs(dataset, event_marks(dataset), EegTrainSettings(), Monitor())


def start_of(piece):
    return float(piece.name.split()[-2])


@pytest.fixture(scope="module")
def run():
    people = (marked(150, [(40, 30)], seed, f"r{seed}", group=f"p{seed}") for seed in range(4))
    return train(Dataset("eeg", tuple(people)), method="svm", jobs=1)


@pytest.fixture(scope="module")
def single_channel_model():
    def short(seed):
        values = brain(10, 1, seed=seed, seizures=[(0, 10)] * (seed % 2))
        return sample_of(values, ["EEG"], name=str(seed), label=("healthy", "seizure")[seed % 2])

    return train(Dataset("eeg", tuple(map(short, range(30)))), method="svm", jobs=1).model


def test_a_second_run_measures_no_feature_again(monkeypatch):
    data = Dataset(
        "eeg", tuple(marked(100, [(40, 30)], seed, f"r{seed}", group=f"p{seed}") for seed in range(3))
    )
    first = train(data, method="svm", jobs=1)
    monkeypatch.delattr(EegExtractor, "measure_each")
    assert train(data, method="svm", jobs=1).findings[0].rows == first.findings[0].rows


def test_people_are_held_out_whole_and_their_seizures_found(run):
    people = [name.split()[0] for name in run.held_out.samples]
    assert len(set(zip(people, run.held_out.folds, strict=True))) == 4
    assert (run.classes, run.evaluation.noun) == (("background", "seizure"), "window")
    scan = run.findings[0].values
    assert (scan["event_sensitivity"], scan["false_alarms_per_24h"]) == (1, 0)
    assert scan["onset_error_seconds"] <= 2


@pytest.mark.parametrize("seizures", [[(100, 100)], [(30, 20), (110, 20), (200, 20)]])
def test_one_recording_is_held_out_in_blocks_with_gaps(seizures):
    prepared = pieces_of(marked(260, seizures))
    codes = [each.code for each in prepared.caveats]
    assert codes == ["one_patient", *["event_on_both_sides"] * (len(seizures) == 1)]
    pieces = sorted(prepared.dataset.samples, key=start_of)
    borders = [(a, b) for a, b in pairwise(pieces) if a.group != b.group]
    assert len(borders) + 1 == len({piece.group for piece in pieces}) >= 3
    assert all(start_of(b) - start_of(a) >= 2 * prepared.extractor.window - 1e-6 for a, b in borders)
    for piece in pieces:
        inside = sum(max(0, min(a + d, start_of(piece) + 4) - max(a, start_of(piece))) for a, d in seizures)
        assert inside == pytest.approx(4 * (piece.label == "seizure"))


def test_annotations_do_not_take_over_from_labels():
    rest = (Event(onset=0, duration=19, label="T0"),)
    samples = tuple(sample_of(brain(20), events=rest, label=label) for label in ("open", "closed"))
    assert KIND.labels(Dataset("eeg", samples)) == {"closed": 1, "open": 1}
    assert KIND.labels(Dataset("eeg", tuple(replace(sample, label=None) for sample in samples))) == {}
    other = Event(onset=2, duration=5, label="impedance")
    sample = marked(60, [(20, 10)])
    assert KIND.labels(Dataset("eeg", (replace(sample, events=(*sample.events, other)),))) == {
        "background": 2,
        "seizure": 1,
    }


def test_a_scan_gives_the_same_events_after_saving_and_with_any_threads(run, tmp_path):
    sample = marked(1500, [(100, 25), (1400, 40)], seed=9)
    (verdict,) = judge(run.model, sample)
    assert verdict.verdict == "seizure"
    assert np.ravel([(each.onset, each.duration) for each in verdict.candidates]) == pytest.approx(
        [100, 25, 1400, 40], abs=4
    )
    assert (verdict.score.found, verdict.score.false_alarms, verdict.judged_seconds) == (2, 0, 1500)
    save_model(run.model, tmp_path / "model")
    (again,) = load_model(tmp_path / "model").predict([sample], jobs=2).verdicts
    assert again.as_dict() == verdict.as_dict()


def test_a_scan_never_reassures_falsely(run):
    values = brain(400, seed=9)
    (quiet,) = judge(run.model, sample_of(values.copy()))
    assert (quiet.verdict, quiet.probability) == ("nothing flagged", None)
    assert "6.7 min judged" in quiet.warnings[0]
    assert "no seizure" not in str(quiet.as_dict()).lower()
    values[:, 128 * 50 : 128 * 80] = 0
    values[:, 128 * 100 : 128 * 130] = np.nan
    values[0, 128 * 200 : 128 * 210] = values[0, 128 * 200 : 128 * 210].clip(-10, 10)
    values[:, 128 * 300 : 128 * 320] += 400 * np.sin(2 * np.pi * 33 * np.arange(128 * 20) / 128)
    (verdict,) = judge(run.model, sample_of(values, gaps=((100, 130),)))
    assert verdict.judged_seconds + verdict.skipped_seconds == pytest.approx(400)
    assert [each.reason for each in verdict.skipped][:2] == ["flat", "not recorded"]
    assert verdict.skipped_seconds >= 60
    shown = [*verdict.review, *verdict.candidates]
    assert all(any(each.onset <= at <= each.onset + each.duration for each in shown) for at in (205, 310))


@pytest.mark.parametrize(
    "spoil", [lambda x: x * 50, lambda x: x * 0, lambda x: np.random.default_rng(0).normal(0, 20, x.shape)]
)
def test_neither_model_judges_what_is_not_its_eeg(run, single_channel_model, spoil):
    for model, sample in (
        (run.model, sample_of(brain(60))),
        (single_channel_model, sample_of(brain(10, 1, seed=99), ["EEG"])),
    ):
        good, bad = judge(model, sample, with_values(sample, spoil(values_of(sample))))
        assert good.verdict
        assert (bad.verdict, bool(bad.reason)) == (None, True)


def test_a_montage_that_does_not_fit_is_refused(run):
    (verdict,) = judge(run.model, sample_of(brain(60, 4), SCALP[:4]))
    assert (verdict.verdict, "lacks O1, O2" in verdict.reason) == (None, True)


def test_a_single_channel_model_meets_many_channels_only_when_asked(single_channel_model):
    values = brain(120, seed=50)
    values[3] = brain(120, 1, seed=51, seizures=[(60, 20)])[0]
    sample = sample_of(values)
    assert "set 'channel'" in judge(single_channel_model, sample)[0].reason
    (found,) = judge(single_channel_model, sample, channel="each")[0].candidates
    assert (found.channel, found.onset) == ("C4", pytest.approx(60, abs=3))
    assert judge(single_channel_model, sample, channel="c4")[0].verdict == "seizure"
    assert judge(single_channel_model, sample, channel="O1")[0].verdict == "nothing flagged"


def test_reviewed_candidates_train_again(run):
    sample = sample_of(brain(20_000, seed=3, seizures=[(100, 30), (9001, 30)]))
    short = replace(sample, content=sample.content.cropped(0, 200))
    (accepted,) = judge(run.model, short)[0].candidates
    events = (
        Event(onset=accepted.onset, duration=accepted.duration, label=accepted.label),
        Event(onset=9001, duration=accepted.duration, label="rejected"),
    )
    pieces = pieces_of(replace(sample, events=events)).dataset.samples
    assert {piece.label for piece in pieces if 102 < start_of(piece) < 124} == {"seizure"}
    assert [piece.label for piece in pieces if 9001 <= start_of(piece) < 9029] == ["background"] * 7


def test_a_scan_can_be_cancelled_part_way(run):
    cancel, reports = threading.Event(), []

    def report(fraction, text):
        reports.append(fraction)
        if fraction > 0:
            cancel.set()

    with pytest.raises(CancelledError):
        run.model.predict([sample_of(brain(6000))], monitor=Monitor(report, cancel=cancel))
    assert max(reports) < 0.5


def test_the_simulated_set_trains_by_person_and_its_new_seizure_is_found(tmp_path):
    folder = simulate("eeg-seizure", tmp_path / "set", subjects=4, minutes=2, sampling_rate=128)
    dataset = load(folder)
    assert (len({sample.group for sample in dataset.samples}), dataset.simulated) == (4, True)
    (folder / "SIMULATED.txt").unlink()
    ill, well = classify(train(dataset, method="svm", jobs=1).model, folder / "new").verdicts
    assert (ill.score.found, ill.score.false_alarms, well.score.events) == (1, 0, 0)
    assert load(folder / "new").simulated


def test_quiet_channels_do_not_hide_a_strange_one(single_channel_model):
    values = brain(120, seed=50)
    values[1, 128 * 40 : 128 * 80] = 0.1 * values[1, 128 * 40 : 128 * 80] + 35 * np.sin(
        np.arange(128 * 40) * 1.6
    )
    (verdict,) = judge(single_channel_model, sample_of(values), channel="each")
    assert any(
        each.onset < 60 < each.onset + each.duration for each in (*verdict.review, *verdict.candidates)
    )


def test_the_marked_events_choose_neither_the_window_nor_the_smoothing(run):
    brief = [(20 + 25 * at, 2) for at in range(5)]
    people = tuple(marked(150, brief, seed, f"r{seed}", group=f"p{seed}") for seed in range(3))
    other = train(Dataset("eeg", people), method="svm", jobs=1)
    assert other.model.extractor == run.model.extractor
    assert (other.model.target.rules.smoothing, other.model.target.rules.merge_gap) == (
        3,
        run.model.target.rules.merge_gap,
    )
    assert other.findings[0].values["event_sensitivity"] == 1
    windows = [start_of(each) for each in pieces_of(*people).dataset.samples if each.label == "seizure"]
    assert windows == [onset - 1 for onset, _ in brief] * 3


def test_refusals_for_gain_are_counted_among_the_held_out():
    def person(seed):
        values = brain(4, 1, seed=seed) + 30 * np.sin(np.arange(512) * (0.1 + seed / 20))
        return sample_of(values * (0.3 if seed == 5 else 1), ["EEG"], name=str(seed), label="ab"[seed % 2])

    samples = tuple(map(person, range(30)))
    (finding,) = (f for f in train(Dataset("eeg", samples), method="svm").findings if f.key == "unfamiliar")
    assert len(finding.rows) == 1
    assert finding.values["share"] == pytest.approx(1 / 30)


@pytest.mark.parametrize(("channels", "swing"), [(1, 0), (6, 0), (6, 1)])
def test_a_stretch_held_at_the_amplifiers_limit_is_shown_whole(run, channels, swing):
    values = brain(200, seed=9)
    values[:channels, 128 * 80 : 128 * 110] = 3000 * np.cos(swing * 2.5 * np.arange(128 * 30) / 128)
    (verdict,) = judge(run.model, sample_of(values.clip(-200, 200)))
    shown = [*verdict.review, *verdict.candidates]
    assert verdict.verdict != "nothing flagged"
    assert all(any(0 <= at - each.onset <= each.duration for each in shown) for at in range(82, 109))


def test_a_scan_names_the_channels_that_it_could_not_judge(run):
    values = brain(60, seed=9)
    values[2] = 0
    (verdict,) = judge(run.model, sample_of(values))
    assert (verdict.verdict, "not judged: C3." in verdict.warnings[0]) == ("nothing flagged", True)


def test_an_average_does_not_hide_a_seizure(single_channel_model):
    longer, usual = (sample_of(brain(n, 1, seed=70, seizures=[(n - 4, 4)]), ["EEG"]) for n in (18, 10))
    assert judge(single_channel_model, longer)[0].verdict == "seizure"
    (verdict,) = judge(single_channel_model, usual)
    assert verdict.verdict == "seizure" or "looks like a seizure" in verdict.warnings[0]


def test_touching_events_keep_their_own_classes_and_spelling():
    def person(seed):
        values, events = brain(125, seed=seed), []
        for at, (label, hertz) in enumerate([("Rest", 0), ("Left", 6), ("Right", 20), ("Rest", 0)] * 3):
            values[:, 1280 * at : 1280 * (at + 1)] += 40 * np.sin(2 * np.pi * hertz * np.arange(1280) / 128)
            events.append(Event(onset=10 * at, duration=10, label=label))
        return sample_of(values, name=str(seed), group=str(seed), events=tuple(events))

    run = train(Dataset("eeg", tuple(map(person, range(3)))), method="svm", jobs=1)
    assert run.classes == ("Left", "Rest", "Right")  # the last 5 s are no class
    (verdict,) = judge(run.model, person(7))
    assert [each.label for each in verdict.candidates] == ["Left", "Right"] * 3
    assert (verdict.score.found, verdict.score.events, verdict.score.false_alarms) == (6, 6, 0)


def test_recordings_that_nothing_speaks_of_are_named_as_background():
    prepared = pieces_of(marked(100, [(20, 30)]), marked(100, [], name="forgotten"))
    assert any(note.endswith("count as background: forgotten.") for note in prepared.notes)


def test_short_epochs_among_longer_ones_are_kept():
    samples = (
        sample_of(brain(1 if seed < 6 else 5, 1, seed=seed), ["EEG"], name=str(seed), label="ab"[seed % 2])
        for seed in range(20)
    )
    assert not train(Dataset("eeg", tuple(samples)), method="svm", jobs=1).excluded


def test_folders_that_only_tell_which_recordings_hold_a_seizure_give_way_to_the_marks():
    def labels(*seizures):
        ill = tuple(marked(60, own, label="Seizure") for own in seizures)
        return set(KIND.labels(Dataset("eeg", (*ill, marked(60, [], label="normal")))))

    assert labels([(20, 10)], [(5, 10)]) == {"background", "seizure"}
    assert labels([(20, 10)], []) == labels([(0, 60)]) == {"normal", "Seizure"}


def test_touching_events_that_no_window_fits_are_refused_with_the_remedy():
    events = tuple(Event(onset=at, duration=1, label="ab"[at % 2]) for at in range(60))
    dataset = Dataset(
        "eeg", tuple(sample_of(brain(60, seed=n), events=events, group=str(n)) for n in range(2))
    )
    with pytest.raises(InputError, match="shorter 'window'"):
        train(dataset, method="svm")
    assert train(dataset, method="svm", window=1).class_counts == (60, 60)
