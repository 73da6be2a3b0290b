from datetime import datetime

import numpy as np
import pytest
from made_eeg import raw_edf

from swarmscope.engine import InputError, export, inspect, load

RAMP = np.arange(400).reshape(4, 100) - 200


def read(path, **options):
    return load(path, **options).samples[0]


@pytest.mark.parametrize(
    ("unit", "scale"),
    [
        ("uV", 1),
        ("uv", 1),
        ("UV", 1),
        ("µV", 1),
        ("μV", 1),
        (b"\xb5V", 1),
        ("", 1),
        ("nV", 1e-3),
        ("mV", 1e3),
        ("V", 1e6),
    ],
)
def test_every_spelling_of_a_voltage_gives_microvolts(tmp_path, unit, scale):
    sample = read(raw_edf(tmp_path / "a.edf", [("Cz", unit, RAMP)]))
    assert sample.content.read([0])[0] == pytest.approx(RAMP.ravel() * 0.5 * scale)
    assert bool(sample.notes) == (unit == "")


def test_the_given_unit_is_used_only_where_the_file_has_none(tmp_path):
    path = raw_edf(tmp_path / "a.edf", [("Cz", "", RAMP), ("Pz", "uV", RAMP)])
    assert [each[0] for each in read(path, unit="mV").content.read([0, 1])] == [-100_000, -100]


@pytest.mark.parametrize("width", [2, 3])
def test_mixed_rates_stay_native_in_slices_off_a_record_boundary(tmp_path, width):
    slow = np.arange(40).reshape(4, 10) - 20
    signals = [("Cz", "uV", RAMP), ("Resp", "", slow), ("Pz", "uV", -RAMP)]
    recording = read(raw_edf(tmp_path / "a.edf", signals, width=width)).content
    last, breath, first = recording.read([2, 1, 0], 0.7, 2.3)
    assert first.tolist() == (RAMP.ravel()[70:230] / 2).tolist() == (-last).tolist()
    assert breath.tolist() == (slow.ravel()[7:23] / 2).tolist()
    assert [channel.role for channel in recording.channels] == ["eeg", "other", "eeg"]


def test_gaps_keep_true_times_in_signals_events_and_exports(tmp_path):
    notes = [
        b"+0.5\x14\x14",
        b"+1.5\x14\x14",
        b"+10.5\x14\x14\0+11\x152\x14Anfall \xe4\x14",
        b"+11.5\x14\x14",
    ]
    path = raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP)], notes, variant="EDF+D")
    sample = read(path)
    assert (sample.content.duration, sample.content.gaps) == (12, ((2, 10),))
    assert sample.content.start == datetime(2003, 2, 1, 10, 20, 30, 500_000)
    assert [(each.onset, each.duration, each.label) for each in sample.events] == [(10.5, 1.5, "Anfall ä")]
    values = sample.content.read([0], 1.99, 10.01)[0]
    assert (values[0], values[-1], np.isnan(values).sum()) == (-0.5, 0, 800)
    rows = list(export(path).rows)
    assert (len(rows), rows[199], rows[200]) == (400, [1.99, -0.5], [10, 0])


def test_a_slow_channel_exports_only_its_own_samples(tmp_path):
    table = export(raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP), ("Temp", "degC", [[2], [4], [6], [8]])]))
    assert table.columns == ["time_s", "Cz", "Temp"]
    assert [(row[0], row[2]) for row in table.rows if row[2] is not None] == [(0, 1), (1, 2), (2, 3), (3, 4)]


def test_odd_headers_still_read(tmp_path):
    signals = [("-", "", RAMP), ("T8-P8", "uV", RAMP), ("T8-P8", "uV", RAMP), ("EKG", "uV", RAMP)]
    sample = read(raw_edf(tmp_path / "a.edf", signals, patient=b"7 F X Ren\xe9e", date="99:99:yy", records=2))
    assert (sample.content.duration, sample.content.start) == (4, None)
    assert "longer than its header" in sample.notes[0]
    assert [(each.name, each.role) for each in sample.content.channels] == [
        ("-", "other"), ("T8-P8", "eeg"), ("T8-P8 (2)", "eeg"), ("EKG", "ecg")
    ]  # fmt: skip


def test_a_patient_is_known_only_by_a_hash(tmp_path):
    def origin(patient):
        return read(raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP)], patient=patient)).origin

    assert origin("X X X X") is origin("0 F 01-JAN-2000 No_Name") is origin("") is None
    assert origin("8 F X Roe_Jane") != origin("7 F X Doe_Jane") == origin("7 X X Doe_Jane")
    assert "doe" not in str(inspect(tmp_path / "a.edf")).lower() + origin("7 F X Doe_Jane")


def test_any_cut_gives_the_whole_records_before_it_or_a_message(tmp_path):
    whole = raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP)], [b"+0\x14\x14"] * 4).read_bytes()
    for length in range(1, len(whole), 37):
        (tmp_path / "a.edf").write_bytes(whole[:length])
        if records := max(length - 768, 0) // 320:
            sample = read(tmp_path / "a.edf")
            assert sample.content.read([0])[0].tolist() == (RAMP[:records].ravel() / 2).tolist()
            assert "cut short" in sample.notes[0]
        else:
            with pytest.raises(InputError, match=r"header|no signal"):
                read(tmp_path / "a.edf")


def test_impossible_record_times_are_refused(tmp_path):
    for last, message in ((b"+1", "overlap"), (b"+99999999999", "limit")):
        notes = [b"+0\x14\x14", b"+1\x14\x14", b"+2\x14\x14", last + b"\x14\x14"]
        with pytest.raises(InputError, match=message):
            read(raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP)], notes, variant="EDF+D"))


def test_a_file_is_not_held_open_and_its_loss_is_explained(tmp_path):
    recording = read(raw_edf(tmp_path / "a.edf", [("Cz", "uV", RAMP)])).content
    (tmp_path / "a.edf").unlink()
    with pytest.raises(InputError, match="moved"):
        recording.read([0])


def test_channels_that_bids_calls_bad_are_ignored(tmp_path):
    raw_edf(tmp_path / "sub-1_eeg.edf", [("Cz", "uV", RAMP), ("Pz", "uV", RAMP)])
    (tmp_path / "sub-1_channels.tsv").write_text("name\ttype\tstatus\nCz\tEEG\tgood\nPz\tEEG\tbad\n")
    assert [sample.ignored for sample in load(tmp_path).samples] == [("Pz",)]


def test_a_blank_unit_with_a_range_of_volts_is_volts(tmp_path):
    path = raw_edf(tmp_path / "a.edf", [("Cz", "", [[0, 20, -40, 60]])])
    path.write_bytes(path.read_bytes().replace(b"-500    500     ", b"-0.0005 0.0005  "))
    (sample,) = load(path).samples
    assert sample.content.read([0])[0] == pytest.approx([0, 10, -20, 30], abs=1e-4)
    assert "volts" in sample.notes[0]
