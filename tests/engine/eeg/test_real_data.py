from dataclasses import replace

import numpy as np
import pytest
from made_eeg import judge, sample_of, values_of, with_values
from scipy import signal

from swarmscope.engine import classify, load, train
from swarmscope.engine.eeg.events.formats import read_event_file
from swarmscope.engine.eeg.events.meaning import seizure_spans

# Channels, the first one's rate, recorded samples and first values, and how many channels are EEG.
FORMATS = {
    "edf/edfPlusD.edf": (11, 200, 2200, [99.992], 10),
    "edf/chtypes_edf.edf": (42, 200, 1000, [97.266, 84.473], 29),
    "edf/subsecond_starttime.edf": (3, 512, 2560, [6.247, 6.779], 3),
    "edf/duplicate_channel_labels.edf": (3, 250, 2500, [44.6, 44.8], 3),
    "edf/chb01_01_sample.edf": (23, 256, 512, [8.010, 71.306], 23),
    "edf/short_psg.edf": (7, 100, 30000, [5.017, -2.579], 2),
    "edf/test_uneven_samp.edf": (2, 100, 11000, [0, 937_500], 2),
    "edf/test_edf_stim_channel.edf": (25, 128, 1228, [175940.656], 19),
    "edf/test_utf8_annotations.edf": (11, 200, 2000, [99.992], 10),
    "edf/test_bdf_stim_channel.bdf": (4, 500, 5000, [9081.949, 9104.744], 3),
    "nihon-kohden/MB0400FU.EEG": (25, 200, 5800, [-193.16, -297.07], 21),
    "nihon-kohden/MB0400FU.EDF": (25, 200, 5800, [-193.16, -297.07], 21),
    "persyst/*.lay": (83, 200, 847, [214.453, 196.094], 23),
    "brainvision/test.vhdr": (32, 1000, 7900, [-23.5, -23.5, -24.0], 26),
    "brainvision/test_old*.vhdr": (29, 250, 251, [5.22, 5.10], 25),
    "fif/test_bin_raw.fif": (33, 1000, 7900, [-23.5, -23.5, -24.0], 32),
    "eeglab/test_raw_2021.set": (3, 128, 1281, [-15.091, -2.314], 3),
    "csv/OpenBCI_*.txt": (20, 250, 2500, [61379.36, 60973.46], 8),
    "csv/eeg-eye-state.csv": (14, 128, 14980, [4329.23], 14),
}


@pytest.fixture(scope="module")
def eeg(real_data):
    return real_data / "eeg"


@pytest.fixture(scope="module")
def formats(eeg):
    return load(eeg / "formats", rate=128)


def named(dataset, pattern):
    (sample,) = (sample for sample in dataset.samples if sample.path.match(pattern))
    return sample


@pytest.mark.parametrize("pattern", FORMATS)
def test_every_format_reads_with_its_known_values(formats, pattern):
    channels, rate, length, first, electrodes = FORMATS[pattern]
    recording = named(formats, pattern).content
    values = recording.read([0])[0]
    assert (len(recording.channels), len(recording.eeg_channels())) == (channels, electrodes)
    assert (recording.channels[0].rate, np.isfinite(values).sum()) == (rate, length)
    assert values[: len(first)] == pytest.approx(first, abs=0.006)
    np.testing.assert_array_equal(recording.read([0], 41 / rate, 233 / rate)[0], values[41:233])


def test_the_formats_events_and_gaps(formats):
    def events(pattern):
        return {each.label: each.onset for each in named(formats, pattern).events}

    (hypnogram,) = formats.unreadable
    assert "no signal, only 154 annotations" in hypnogram.reason
    assert named(formats, "edfPlusD.edf").content.gaps == ((1, 2), (3, 4), (10, 12), (13, 15), (16, 19))
    assert events("subsecond*")["XLSpike"] == pytest.approx(1.951, abs=0.001)
    assert events("test_utf8*")["仰卧"] == 2
    assert events("*.EDF")["A1+A2 OFF"] == events("*.EEG")["A1+A2 OFF"] == 1.14
    assert len(named(formats, "*.lay").events) == 5
    closed = [each.duration for each in named(formats, "*eye-state.csv").events if each.label == "1"]
    assert sum(closed) * 128 == 6723


@pytest.mark.parametrize(
    ("pattern", "files", "rows", "seizures", "first"),
    [
        ("chb01*", 42, 7, 442, (2996, 3036)),
        ("chb06*", 18, 10, 153, (1724, 1738)),
        ("Seizures-list*", 5, 5, 3925, (1143, 1213)),
        ("sub-001*", 1, 3, 72, (57975, 58047)),
        ("sub-pt13*", 1, 7, 9.2, (68.08, 77.28)),
    ],
)
def test_every_annotation_file_reads(eeg, pattern, files, rows, seizures, first):
    lists = read_event_file(next((eeg / "annotations").glob(pattern))).by_recording.values()
    spans = [span for events in lists for span in seizure_spans(events)]
    assert (len(lists), sum(map(len, lists)), spans[0]) == (files, rows, first)
    assert sum(end - start for start, end in spans) == pytest.approx(seizures)


def test_eegmat_splits_by_subject_and_its_model_takes_500_hz(eeg):
    dataset = load(eeg / "eegmat")
    run = train(dataset)
    assert (run.figures.groups, run.figures.confusion.sum()) == (27, 54)
    assert run.figures.accuracy.value >= 0.74
    for sample in dataset.samples[:6]:
        names = [f"{each.electrode}-REF" if each.electrode else each.name for each in sample.content.channels]
        faster = sample_of(signal.resample(values_of(sample), 20_000, axis=1)[::-1], names[::-1], 500)
        slow, fast = judge(run.model, sample, faster)
        assert fast.probabilities == pytest.approx(slow.probabilities, abs=0.03)


def test_the_michigan_seizure_is_found_from_blocks_held_out_in_time(eeg):
    dataset = load(eeg / "michigan-seizure", rate=100)
    values = values_of(dataset.samples[0])
    assert (values.shape, values[0, :2].tolist()) == ((8, 32678), [-2.551564, -6.551564])
    run = train(dataset)
    scan = run.findings[0].values
    assert (scan["events_found"], scan["false_alarms"]) == (1, 0)
    assert 0 <= scan["onset_error_seconds"] < 25  # its amplitude rises 20 s after the marked onset
    assert "this patient only" in run.headline
    assert len(classify(run.model, eeg / "michigan-seizure").verdicts[0].candidates) == 1


def test_eegmmidb_trains_on_its_labels_not_its_annotations(eeg):
    run = train(load(eeg / "eegmmidb"), method="svm")
    assert (run.classes, run.figures.groups) == (("eyes_closed", "eyes_open"), 5)


@pytest.mark.parametrize("features", ["standard", "wavelet"])
def test_a_bonn_model_refuses_nonsense_but_hardly_any_new_recording(eeg, features):
    dataset = load([eeg / "bonn" / "Z", eeg / "bonn" / "S"], rate=173.61)
    new = dataset.samples[::2]
    model = train(replace(dataset, samples=dataset.samples[1::2]), method="svm", features=features).model
    assert sum(verdict.verdict is None for verdict in judge(model, *new)) <= 3
    rng = np.random.default_rng(0)
    for spoil in (
        lambda x: 50 * x,
        lambda x: rng.normal(0, x.std(), x.shape),
        lambda x: (20 * x).clip(-99, 99),
    ):
        spoilt = [with_values(sample, spoil(values_of(sample))) for sample in new]
        assert {verdict.verdict for verdict in judge(model, *spoilt)} == {None}
