from datetime import datetime

import numpy as np
import pytest
from made_recordings import RATE, TEN_TWENTY, noise, sample_of, sine
from scipy import signal

from swarmscope.engine import Monitor
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.data.rows import Features
from swarmscope.engine.eeg.display.bands import count_by_band, count_by_electrode
from swarmscope.engine.eeg.display.clock import ticks, time_text
from swarmscope.engine.eeg.display.filters import Filters
from swarmscope.engine.eeg.display.montages import montages_for, read_traces, usual_montage
from swarmscope.engine.eeg.display.overview import activity
from swarmscope.engine.eeg.display.page import fitting_sensitivity, measure, read_page
from swarmscope.engine.eeg.display.spectra import spectrogram

UNFILTERED = Filters(None, None)


def only_page(values, filters=UNFILTERED, start=0, length=10, columns=4000, **fields):
    recording = sample_of({"EEG": values}, **fields).content
    return read_page(recording, montages_for(recording)["As recorded"], filters, start, length, columns)


def test_montages_subtract_the_right_electrodes():
    levels = {name: np.full(RATE, 2.0**place) for place, name in enumerate([*TEN_TWENTY, "A1", "A2", "ECG"])}
    recording = sample_of(levels).content
    montages = montages_for(recording, bad=("O2",))
    level = {name: values[0] for name, values in levels.items()}

    def shown(montage):
        traces = montages[montage]
        return {t.name: v[0] for t, v in zip(traces, read_traces(recording, traces, 0, 1), strict=True)}

    assert usual_montage(montages) == "Double banana"
    assert list(shown("Double banana"))[:4] == ["Fp1-F7", "F7-T7", "T7-P7", "P7-O1"]
    assert len(montages["Double banana"]) == len(montages["Transverse"]) == 19
    assert shown("Double banana")["T7-P7"] == level["T3"] - level["T5"]
    assert shown("Double banana")["ECG"] == level["ECG"]
    assert shown("Ears")["C4-A2"] == level["C4"] - level["A2"]
    assert shown("Ears")["Cz-A1A2"] == level["Cz"] - (level["A1"] + level["A2"]) / 2
    good = np.mean([level[name] for name in TEN_TWENTY if name != "O2"])
    assert shown("Average")["Cz-Avg"] == pytest.approx(level["Cz"] - good)
    assert [trace.name for trace in montages["Double banana"] if trace.bad] == ["P8-O2", "P4-O2"]


@pytest.mark.parametrize("names", [["EEG"], ["FP1-F7", "F7-T7", "T7-P7", "P7-O1"]])
def test_unnamed_and_bipolar_channels_are_only_shown_as_recorded(names):
    assert list(montages_for(sample_of(noise(names, 2)).content)) == ["As recorded"]


@pytest.mark.parametrize(
    ("filters", "hertz", "gain"),
    [
        (Filters(1, 70), 10, 0.995),
        (Filters(1, None), 1, 0.707),
        (Filters(0.1, None), 0.1, 0.707),
        (Filters(None, 35), 35, 0.707),
        (Filters(None, 15), 60, 0),
        (Filters(None, None, 50), 50, 0),
        (Filters(None, None, 50), 51, 0.707),
        (Filters(None, 100), 90, 1),
        (Filters(8, 13, steep=True), 2, 0),
    ],
)
def test_filters_have_their_stated_corners(filters, hertz, gain):
    (line,) = only_page(sine(hertz, 100), filters, start=30).lines
    assert line.values.std() * np.sqrt(2) / 100 == pytest.approx(gain, abs=0.01)


def test_a_page_equals_the_whole_recording_through_an_rc_filter():
    values = noise(["EEG"])["EEG"] + 60_000 + np.linspace(0, 500, 60 * RATE)
    b, a = signal.bilinear([1, 0], [1, 2 * np.pi * 0.5], RATE)
    expected = signal.lfilter(b, a, values - np.median(values[: RATE // 5]))
    for start in (0, 20, 50):
        (line,) = only_page(values, Filters(0.5, None), start).lines
        assert line.values == pytest.approx(expected[start * RATE :][: len(line.values)], abs=0.4)


def test_a_glitch_does_not_ring_before_it_happens():
    values = np.zeros(60 * RATE)
    values[5 * RATE] = 700_000
    (line,) = only_page(values, Filters()).lines
    assert np.abs(line.between(0, 4.7)).max() < 1


def test_a_gap_stays_empty_and_spoils_nothing_around_it():
    (line,) = only_page(sine(10, 50) + 5000, Filters(), gaps=((3, 5),)).lines
    assert np.flatnonzero(np.isnan(line.values)).tolist() == list(range(3 * RATE, 5 * RATE))
    assert np.nanmax(np.abs(line.values)) < 60


def test_thinning_keeps_a_one_sample_spike_in_its_place():
    values = np.zeros(60 * RATE)
    values[[4321, 9001]] = 300, -200
    (line,) = only_page(values, length=60, columns=500).lines
    assert len(line.points) <= 1002
    assert (line.points.max(), line.points.min()) == (300, -200)
    assert line.times[line.points.argmax()] == pytest.approx(4321 / RATE, abs=60 / 500)


def test_a_page_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="shorter page"):
        only_page(np.zeros(100), length=300, rate=100_000)


def test_the_cursor_measures_size_and_frequency():
    found = measure(only_page(sine(7.3, 40)).lines[0], 2, 3.5)
    assert (found.seconds, found.peak_to_peak, found.frequency) == pytest.approx((1.5, 80, 7.3), abs=0.1)


@pytest.mark.parametrize(("size", "expected"), [(20, 7), (0, 7), (1000, 200), (0.5, 1)])
def test_sensitivity_is_the_usual_one_unless_that_is_unreadable(size, expected):
    assert fitting_sensitivity(only_page(sine(5, size)), lane=10, room=100) == expected


def test_the_power_spectrum_is_welchs():
    signals = noise(["EEG"], 1500)
    recording = sample_of(signals).content
    found = spectrogram(recording, montages_for(recording)["As recorded"][0], 0, 1500, 2, Monitor())
    hertz, power = signal.welch(signals["EEG"], RATE, nperseg=2 * RATE)
    assert found.mean()[1:] == pytest.approx(power[hertz <= 70][1:], rel=0.02)


def test_the_spectrogram_and_the_overview_show_a_short_burst_where_it_is():
    signals = noise(["EEG"], 3600)
    signals["EEG"][2000 * RATE : 2002 * RATE] += sine(20, 100, 2)
    recording = sample_of(signals, gaps=((900, 1800),)).content
    found = spectrogram(recording, montages_for(recording)["As recorded"][0], 0, 3600, 1, Monitor())
    column, row = np.unravel_index(np.nanargmax(found.power), found.power.shape)
    assert found.hertz[row] == 20
    assert np.linspace(found.start, found.stop, len(found.power) + 1)[column] == pytest.approx(2000, abs=7)
    sizes = activity(recording, (), Monitor())
    assert np.nanargmax(sizes) / len(sizes) * 3600 == pytest.approx(2000, abs=3)
    assert np.isnan(sizes).mean() == pytest.approx(0.25, abs=0.01)


def test_times_follow_the_clock_past_midnight():
    start = datetime(2020, 1, 1, 23, 59, 58, 500_000)
    assert time_text(0.25, start, 2) == "23:59:58.75"
    assert time_text(2, start) == "00:00:00 +1 d"
    assert (time_text(200, None), time_text(3725, None)) == ("3:20", "1:02:05")
    assert ticks(0, 3, 1, start) == ([0.5, 1.5, 2.5], 1)


def test_features_are_counted_by_band_and_electrode():
    low, high = np.array([[0.5, 4], [8, 13], [10, 11], [0.5, 45], [np.nan, np.nan], [43, 87]]).T
    features = Features(names=tuple("abcdef"), channels=("O1", "O1", "", "F3", "Cz", "x"), low=low, high=high)
    assert count_by_band(features, range(6)) == [1, 0, 2, 0, 1]
    assert count_by_electrode(features, range(6), most=3) == {"Cz": 0, "F3": 1, "O1": 2}
