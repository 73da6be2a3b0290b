import numpy as np
import pytest
from made_eeg import raw_edf

from swarmscope.engine import InputError, load
from swarmscope.engine.data.dataset import Event
from swarmscope.engine.data.spans import without
from swarmscope.engine.eeg.events.meaning import is_seizure, seizure_spans
from swarmscope.engine.eeg.events.table import events_table
from swarmscope.engine.targets.events import EventScore


def recording(path):
    return raw_edf(path, [("Cz", "uV", np.zeros((100, 4)))])


def events(source, **options):
    return {
        sample.path.stem: [(each.onset, each.duration, each.label) for each in sample.events]
        for sample in load(source, **options).samples
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sub-1_events.tsv", "onset\tduration\ttrial_type\n10.5\t20\tseizure\n"),
        ("events.csv", "Seizures of March\n\nStart (s);End (s);Label\n10,5;30,5;seizure\n"),
        ("seizures.csv", "onset_ms,duration_ms\n10500,20000\n"),
        ("sub-1_eeg.csv", "# version = 1\nchannel,start_time,stop_time,label\nTERM,10.5,30.5,seizure\n"),
    ],
)
def test_a_side_file_gives_events_and_is_not_itself_listed(tmp_path, name, text):
    path = recording(tmp_path / "sub-1_eeg.edf")
    (tmp_path / name).write_text(text)
    assert events(tmp_path) == events(path) == {"sub-1_eeg": [(10.5, 20, "seizure")]}
    assert not load(tmp_path).unreadable


def test_a_file_of_events_that_no_recording_takes_up_is_reported(tmp_path):
    for name in "ab":
        recording(tmp_path / f"{name}.edf")
    (tmp_path / "events.tsv").write_text("onset\tduration\n1\t2\n")
    dataset = load(tmp_path)
    assert [sample.events for sample in dataset.samples] == [(), ()]
    assert "no signal, only 1 event" in dataset.unreadable[0].reason


def test_a_given_sheet_names_its_recordings(tmp_path):
    for name in "ab":
        recording(tmp_path / "data" / f"{name}.edf")
    sheet = tmp_path / "marks.csv"
    sheet.write_text("File,Onset,Duration,Type\ndata\\A.EDF,90,30,spike\nb,200,5,late\n")
    assert events(tmp_path / "data", events=sheet) == {"a": [(90, 10, "spike")], "b": []}
    assert "past its end" in load(tmp_path / "data", events=sheet).notes[0]
    sheet.write_text("File,Onset,Duration\nc.edf,1,2\n")
    with pytest.raises(InputError, match="None of the recordings is named"):
        load(tmp_path / "data", events=sheet)


def test_a_chb_summary_and_a_siena_list_that_passes_midnight(tmp_path):
    for name in ("chb01_01", "chb01_02", "PN06-1"):
        recording(tmp_path / f"{name}.edf")
    summary = "File Name: chb01_01.edf\nFile End Time: 27:09:34\n\n"
    summary += "File Name: chb01_02.edf\nSeizure 1 Start Time: 5 seconds\n"
    (tmp_path / "chb01-summary.txt").write_text(summary + "Seizure 1 End Time:  25 seconds\n")
    (tmp_path / "Seizures-list-PN06.txt").write_text(
        "File name: PNO6-1.edf\nRegistration start time: 23.59.30\n"
        "Seizure start time: 00.00.10\nSeizure end time: 00:00.40\n"
    )
    assert events(tmp_path) == {
        "chb01_01": [],
        "chb01_02": [(5, 20, "seizure")],
        "PN06-1": [(40, 30, "seizure")],
    }
    (tmp_path / "chb01-summary.txt").write_text(summary)
    with pytest.raises(InputError, match="no end time"):
        load(tmp_path)


def test_exported_events_read_back(tmp_path):
    table = events_table(
        [Event(onset=9, duration=1.5, label="sharp\twave"), Event(onset=2, duration=0, label="a")]
    )
    recording(tmp_path / "a.edf")
    (tmp_path / "a_events.tsv").write_text(
        "\n".join("\t".join(map(str, row)) for row in [table.columns, *table.rows])
    )
    assert events(tmp_path) == {"a": [(2, 0, "a"), (9, 1.5, "sharp wave")]}


def test_which_labels_mean_a_seizure():
    assert all(map(is_seizure, ["Seizure", "sz_foc_ia_nm", "seiz", "ictal", "gnsz", "seizure1,2"]))
    assert not any(
        map(is_seizure, ["non-seizure", "no_seizure", "interictal", "pre-ictal", "seizure free", "T0"])
    )
    notes = [
        Event(onset=at, duration=0, label=text)
        for at, text in ((5, "sz onset #1"), (7, "jerk"), (9, "offset"), (20, "offset"))
    ]
    assert seizure_spans(notes) == [(5, 9)]


def test_holes_are_cut_from_spans():
    assert without([(0, 10), (20, 30)], [(-1, 2), (4, 5), (8, 22)]) == [(2, 4), (5, 8), (22, 30)]


def test_a_scan_is_scored_by_overlap():
    score = EventScore.of([(8, 12), (14, 15), (50, 60)], [(10, 20), (60, 70)], 43200)
    assert (score.found, score.events, score.onset_errors) == (1, 2, (-2,))
    assert (score.false_alarms_per_day, score.wrongly_flagged_seconds) == (2, 12)


def test_a_seizure_without_an_onset_is_not_dropped_silently(tmp_path):
    recording(tmp_path / "a.edf")
    (tmp_path / "a_events.csv").write_text("onset,duration,label\n1,2,spike\nn/a,20,seizure\n")
    with pytest.raises(InputError, match="Line 3: the event has no onset"):
        load(tmp_path)


@pytest.mark.parametrize("times", ["0:00:10.5,0:00:30.5", "10:20:40.5,10:21:00.5"])
def test_clock_times_count_from_the_start_or_from_midnight(tmp_path, times):
    path = recording(tmp_path / "a.edf")
    (tmp_path / "a_events.csv").write_text(f"start,end,label\n{times},seizure\n")
    assert events(path) == {"a": [(10.5, 20, "seizure")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end\n5:00:00,5:00:20\n", "outside the recording"),
        ("onset,duration (frames)\n1,50\n", "frames"),
    ],
)
def test_times_that_cannot_be_understood_are_refused(tmp_path, text, message):
    (tmp_path / "a_events.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load(recording(tmp_path / "a.edf"))


def test_bids_tasks_and_participants_can_be_the_labels(tmp_path):
    for person in "12":
        for task in ("open", "closed"):
            recording(tmp_path / f"sub-{person}" / "eeg" / f"sub-{person}_task-{task}_eeg.edf")
    sheet = tmp_path / "participants.tsv"
    sheet.write_text("participant_id\tGroup\nsub-1\till\nsub-2\twell\n")
    assert load(tmp_path, label="task").label_counts() == {"closed": 2, "open": 2}
    samples = load(tmp_path, labels=sheet, label="Group").samples
    assert {(each.group, each.label) for each in samples} == {("sub-1", "ill"), ("sub-2", "well")}
