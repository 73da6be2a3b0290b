import numpy as np
import pytest
from made_eeg import brain, values_of
from scipy.io import savemat

from swarmscope.engine import InputError, NeedsAnswerError, load
from swarmscope.engine.eeg.electrodes import channel_roles, electrode_name, position

VALUES = np.round(brain(4, 3, 250), 2)


def read(path, **options):
    (sample,) = load(path, **options).samples
    return sample


def write_rows(path, header, *columns, separator=","):
    rows = (separator.join(map(str, row)) for row in zip(*columns, strict=True))
    path.write_text("\n".join([*([header] if header else []), *rows]) + "\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("label", "electrode"),
    [
        ("EEG Fp1-REF", "Fp1"), ("Fp1.", "Fp1"), ("EEG FP1-LE", "Fp1"), ("T3", "T7"), ("EEG T6-Ref", "P8"),
        ("FP1-F7", "Fp1-F7"), ("T8-P8-1", "T8-P8"), ("C3:M2", "C3"), ("EEG.AF3", "AF3"), ("RAW_TP9", "TP9"),
        ("Fcz.", "FCz"), ("EEG A2-A1", "A2-A1"), ("ECG", None), ("EEG 001", None), ("CQ.AF3", None),
    ],
)  # fmt: skip
def test_names_match_across_vendors(label, electrode):
    assert electrode_name(label) == electrode


def test_electrodes_lie_where_their_names_say():
    assert position("Cz") == (0, 0)
    assert position("T7")[0] < position("C3")[0] < 0 < position("C4")[0] == -position("C3")[0]
    assert position("Fp1")[1] > position("Fp1-F7")[1] > position("F7")[1] > 0 > position("O1")[1]


def test_unknown_names_are_eeg_only_on_a_grid():
    assert channel_roles(["Fp1", "Cz", "X1", "EKG1", "LOC", "Photic"]) == [
        "eeg",
        "eeg",
        "other",
        "ecg",
        "eog",
        "marker",
    ]
    assert channel_roles(["LA1", "LA2", "LH1", "C3", "ECG"]) == ["eeg"] * 4 + ["ecg"]


def test_bare_numbers_ask_for_the_rate(tmp_path):
    path = write_rows(tmp_path / "a.txt", "", VALUES[0])
    with pytest.raises(NeedsAnswerError) as error:
        load(path)
    assert error.value.option == "rate"
    assert values_of(read(path, rate=250)).tolist() == VALUES[:1].tolist()


@pytest.mark.parametrize("length", [1000, 998])
def test_a_channel_wrapped_into_lines_is_one_channel(tmp_path, length):
    lines = (" ".join(map(str, VALUES[0, at : min(at + 5, length)])) for at in range(0, length, 5))
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert values_of(read(tmp_path / "a.txt", rate=250, kind="eeg")).tolist() == VALUES[:1, :length].tolist()


@pytest.mark.parametrize("table", [VALUES, VALUES.T])
def test_channels_may_be_columns_or_rows(tmp_path, table):
    path = write_rows(tmp_path / "a.txt", "", *table, separator="\t")
    assert values_of(read(path, rate=250, kind="eeg")).tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", np.arange(1000) / 250),
        ("Time (ms)", np.arange(1000) * 4),
        ("timestamps", 1.6e9 + np.arange(1000) // 2 * 0.008 + np.arange(1000) % 2 * 0.001),
        ("TimeStamp", np.datetime64("2020-01-01T23:59:58") + np.arange(1000) * np.timedelta64(4, "ms")),
    ],
)
def test_a_time_column_gives_the_rate_and_is_no_channel(tmp_path, name, times):
    sample = read(write_rows(tmp_path / "a.csv", f"{name},TP9,AF7 (mV),Right AUX", times, *VALUES), rate=100)
    assert [(each.name, each.rate, each.role) for each in sample.content.channels] == [
        ("TP9", 250, "eeg"), ("AF7", 250, "eeg"), ("Right AUX", 250, "other")
    ]  # fmt: skip
    assert values_of(sample) == pytest.approx(VALUES * [[1], [1000], [1]])


def test_a_jump_in_time_is_a_gap(tmp_path):
    times = np.arange(1000) / 250 + 3 * (np.arange(1000) >= 500)
    recording = read(write_rows(tmp_path / "a.csv", "time,Fz,Cz,Pz", times, *VALUES)).content
    assert (recording.duration, recording.gaps) == (7, ((2, 5),))
    assert recording.read([0], 5)[0].tolist() == VALUES[0, 500:].tolist()


def test_headset_exports_keep_only_their_electrodes_as_eeg(tmp_path):
    count, zeros = np.arange(1000), np.zeros(1000)
    emotiv = (
        "title:a, headset type:EPOC, sampling rate:eeg_250;mot_64\n"
        "EEG.Counter,EEG.AF3,EEG.F7,EEG.T7,CQ.AF3,POW.AF3.Alpha"
    )
    muse = "Delta_TP9,RAW_TP9,RAW_AF7,RAW_AF8,Gyro_X,Battery"
    for header, rate in ((emotiv, 100), (muse, 250)):
        recording = read(
            write_rows(tmp_path / "a.csv", header, count, *VALUES, zeros, zeros), rate=rate
        ).content
        assert np.array(recording.read(recording.eeg_channels())).tolist() == VALUES.tolist()
        assert recording.duration == 4
    old = "%OpenBCI Raw EEG Data\n%Sample Rate = 250.0 Hz"
    recording = read(
        write_rows(tmp_path / "b.txt", old, count, *VALUES, VALUES[0], zeros, zeros, zeros)
    ).content
    assert np.array(recording.read(recording.eeg_channels())).tolist() == [
        *VALUES.tolist(),
        VALUES[0].tolist(),
    ]


def test_mind_monitors_notices_are_passed_over(tmp_path):
    times = np.datetime64("2020-01-01T10:00") + np.arange(1000) * np.timedelta64(4, "ms")
    path = write_rows(tmp_path / "a.csv", "TimeStamp,RAW_TP9,RAW_AF7,RAW_AF8,Elements", times, *VALUES)
    lines = path.read_text().split("\n")
    for at in (500, 1):
        lines.insert(at, f"{times[at - 1]},,,,/muse/elements/blink")
    path.write_text("\n".join(lines))
    assert (values_of(read(path)).tolist(), read(path).content.duration) == (VALUES.tolist(), 4)


def test_an_emotiv_marker_is_one_event(tmp_path):
    marks = [["" if at != 500 else code for at in range(1000)] for code in (1, 1, 22)]
    header = "EEG.AF3,EEG.F7,EEG.T7,MarkerIndex,MarkerType,MarkerValueInt"
    sample = read(write_rows(tmp_path / "a.csv", header, *VALUES, *marks), rate=250)
    assert [(each.onset, each.label) for each in sample.events] == [(2, "Marker 22")]


def test_values_in_volts_are_not_taken_for_microvolts(tmp_path):
    sample = read(write_rows(tmp_path / "a.csv", "Fz,Cz,Pz", *VALUES / 1e6), rate=250)
    assert values_of(sample) == pytest.approx(VALUES)
    assert "volts" in sample.notes[0]


def test_a_class_column_becomes_events(tmp_path):
    states = ["open"] * 250 + ["closed"] * 750
    sample = read(write_rows(tmp_path / "a.csv", "Fz,Cz,Pz,class", *VALUES, states), rate=250)
    assert [(each.onset, each.duration, each.label) for each in sample.events] == [
        (0, 1, "open"),
        (1, 3, "closed"),
    ]


def test_files_named_like_electrodes_are_one_recording_but_numbered_files_are_not(tmp_path):
    for folder, names in (("one", ("c3", "c4", "cz")), ("three", ("F1.txt", "F2.txt", "F3.txt"))):
        (tmp_path / folder).mkdir()
        for name, values in zip(names, VALUES, strict=True):
            write_rows(tmp_path / folder / name, "", values)
    assert values_of(read(tmp_path / "one", rate=250)).tolist() == VALUES.tolist()
    assert len(load(tmp_path / "three", rate=250).samples) == 3
    write_rows(tmp_path / "one" / "cz", "", VALUES[0, :500])
    with pytest.raises(InputError, match="differ in length"):
        load(tmp_path / "one", rate=250)


def test_matlab_arrays(tmp_path):
    labels = np.array(["Fz", "Cz", "ECG"], object)
    savemat(
        tmp_path / "a.mat",
        {"EEG": {"data": VALUES.T, "srate": 250, "labels": labels, "times": np.arange(1000)}},
    )
    sample = read(tmp_path / "a.mat")
    assert values_of(sample).tolist() == VALUES.tolist()
    assert (sample.content.duration, sample.content.eeg_channels()) == (4, [0, 1])
    savemat(tmp_path / "b.mat", {"raw": VALUES, "clean": -VALUES, "fs": 250})
    with pytest.raises(InputError, match="raw, clean"):
        read(tmp_path / "b.mat")
    assert values_of(read(tmp_path / "b.mat", variable="clean")).tolist() == (-VALUES).tolist()


def write_brainvision(folder, orientation="MULTIPLEXED"):
    (folder / "new.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\nDataFile=old.eeg\n"
        f"MarkerFile=old.vmrk\nDataFormat=BINARY\nDataOrientation={orientation}\nNumberOfChannels=3\n"
        "SamplingInterval=4000\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n[Channel Infos]\n"
        "Ch1=Fz,,1,µV\nCh2=Cz,,1,µV\nCh3=ECG,,1,µV\n",
        encoding="utf-8",
    )
    (folder / "new.eeg").write_bytes(
        (VALUES.T if orientation == "MULTIPLEXED" else VALUES).astype("<f4").tobytes()
    )


def test_renamed_brainvision_files_read_and_a_missing_one_is_named(tmp_path):
    write_brainvision(tmp_path)
    for source in (tmp_path, tmp_path / "new.eeg"):
        sample = read(source)
        assert values_of(sample) == pytest.approx(VALUES, abs=1e-4)
        assert (sample.content.eeg_channels(), ".vmrk" in sample.notes[0]) == ([0, 1], True)
    (tmp_path / "new.eeg").rename(tmp_path / "other.eeg")
    with pytest.raises(InputError, match=r"data file new\.eeg is missing"):
        load(tmp_path / "new.vhdr")
    with pytest.raises(InputError, match=r"header file other\.vhdr is missing"):
        load(tmp_path / "other.eeg")


def test_vectorised_data_that_is_cut_short_is_refused(tmp_path):
    write_brainvision(tmp_path, "VECTORIZED")
    (tmp_path / "new.eeg").write_bytes((tmp_path / "new.eeg").read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path)


def test_a_renamed_eeglab_pair_reads_and_a_short_or_missing_half_is_named(tmp_path):
    places = np.array([("Fz",), ("Cz",), ("Pz",)], [("labels", object)])
    fields = {"data": "old.fdt", "nbchan": 3, "pnts": 1000, "trials": 1, "srate": 250.0, "xmin": 0.0}
    savemat(
        tmp_path / "new.set", {"EEG": fields | {"chanlocs": places, "event": np.array([])}}, appendmat=False
    )
    data = VALUES.T.astype("<f4").tobytes()
    (tmp_path / "new.fdt").write_bytes(data)
    assert values_of(read(tmp_path)) == pytest.approx(VALUES, abs=1e-4)
    (tmp_path / "new.fdt").write_bytes(data[:6000])
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path)
    (tmp_path / "new.fdt").unlink()
    with pytest.raises(InputError, match=r"new\.fdt is missing"):
        load(tmp_path)


def test_persyst_with_a_blank_birth_date(tmp_path):
    digits = np.round(VALUES * 4).astype("<i2")
    (tmp_path / "a.dat").write_bytes(digits.T.tobytes())
    (tmp_path / "a.lay").write_text(
        "[FileInfo]\nFile=C:\\eeg\\A.DAT\nFileType=Interleaved\nSamplingRate=250\nCalibration=0.25\nWaveformCount=3\n"
        "DataType=0\n[Patient]\nBirthDate=\nTestDate=\n[ChannelMap]\nFz-Ref=1\nCz-Ref=2\nEKG=3\n"
        "[Comments]\n1.5,2,0,1,seizure, left\n"
    )
    sample = read(tmp_path)
    assert values_of(sample).tolist() == (digits / 4).tolist()
    assert [(each.onset, each.duration, each.label) for each in sample.events] == [(1.5, 2, "seizure, left")]


@pytest.mark.parametrize(
    ("title", "rate"), [("Sample 12", 100), ("Heart rate: 72", 100), ("# Fs = 0,25 kHz", 250)]
)
def test_only_a_stated_sampling_rate_is_taken_for_one(tmp_path, title, rate):
    path = write_rows(tmp_path / "a.csv", f"{title}\nFz,Cz,Pz", *VALUES)
    assert read(path, rate=100).content.channels[0].rate == rate


def test_numpy_arrays_read_but_pickles_do_not(tmp_path):
    np.save(tmp_path / "a.npy", VALUES.T)
    assert values_of(read(tmp_path / "a.npy", rate=250)).tolist() == VALUES.tolist()
    np.save(tmp_path / "a.npy", VALUES.astype(object))
    with pytest.raises(InputError, match="not an array of numbers"):
        read(tmp_path / "a.npy", rate=250)


@pytest.mark.parametrize(
    ("header", "time", "scale"),
    [
        ("Aika;Fp1, mV;Cz, mV;O1, mV", "{:.3f}".format, 1e-3),
        (";Fp1 mV;Cz mV;O1\uff08mV\uff09", "{:.3f}".format, 1e-3),
        ("Время;Fp1 (мкВ);Cz / мкВ;O1, мкВ", "{:.3f}".format, 1),
        ("time;Fp1;Cz;O1", lambda seconds: round(seconds * 1000), 1),
        ("'Elapsed time';'Fp1';'Cz';'O1'\n'hh:mm:ss.mmm';'mV';'mV';'mV'", "'0:{:06.3f}'".format, 1e-3),
    ],
)
def test_time_columns_and_units_however_they_are_written(tmp_path, header, time, scale):
    times = map(time, np.arange(VALUES.shape[1]) / 250)
    sample = read(write_rows(tmp_path / "a.csv", header, times, *VALUES * scale, separator=";"), kind="eeg")
    assert [(each.electrode, each.rate) for each in sample.content.channels] == [
        (name, 250) for name in ("Fp1", "Cz", "O1")
    ]
    assert values_of(sample) == pytest.approx(VALUES)


def test_a_count_of_rows_is_no_channel(tmp_path):
    sample = read(
        write_rows(tmp_path / "a.csv", "Nr,left,right", range(1000), *VALUES[:2]), kind="eeg", rate=250
    )
    assert values_of(sample).tolist() == VALUES[:2].tolist()


@pytest.mark.parametrize("in_array", [True, False])
def test_an_arrays_times_and_unit_are_used(tmp_path, in_array):
    times, values = np.arange(1000) / 250, VALUES / 1000
    arrays = {"eeg": np.vstack([times, values]).T} if in_array else {"eeg": values, "t": times}
    savemat(tmp_path / "a.mat", arrays | {"unit": "mV"})
    sample = read(tmp_path / "a.mat")
    assert sample.content.channels[0].rate == 250
    assert values_of(sample) == pytest.approx(VALUES)


def test_brainvision_units_in_any_spelling(tmp_path):
    (VALUES / [[1], [1], [1000]]).T.astype("<f4").tofile(tmp_path / "a.eeg")
    (tmp_path / "a.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\nDataFile=a.eeg\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=3\nSamplingInterval=4000\n"
        "[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        "[Channel Infos]\nCh1=Fp1,,1,uv\nCh2=Cz,,1,\N{GREEK SMALL LETTER MU}V\nCh3=O1,,1,mv\n",
        encoding="utf-8",
    )
    sample = read(tmp_path / "a.vhdr")
    assert sample.content.eeg_channels() == [0, 1, 2]
    assert values_of(sample) == pytest.approx(VALUES, abs=1e-4)


def test_an_electrode_that_holds_only_words_is_named(tmp_path):
    path = write_rows(tmp_path / "a.csv", "Fp1,O1,Cz", *VALUES[:2], ["loose"] * VALUES.shape[1])
    assert "The column 'Cz' holds text, and is passed over." in read(path, rate=250).notes
