"""The alpha bit matrix: for each electrode and clean second of the background, whether alpha is present."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ...base.errors import CannotJudgeError
from ...base.words import listed
from ...data.dataset import Sample
from ...data.recording import Recording
from ..display.spectra import periodograms
from ..features.quality import Quality, complaint
from .background import Background, find_background
from .settings import AlphaSettings

ALPHA_BAND = (8.0, 13.0)
# How far outside the band a peak may lie, in Hz: about the error of a frequency read from one noisy second.
# With no margin, a rhythm of just 8 or 13 Hz would be missed in half of its seconds.
PEAK_MARGIN = 0.15
MIN_SECONDS = 10

_SLOWEST_RATE = 64.0
# The 1/f background is the straight line, on logarithmic axes, through the middles of these two bands.
_FLANKS = ((2.0, 5.0), (15.0, 28.0))
_SEARCHED = (2, 12)  # times the seconds wanted: first the shorter search, then if need be the longer

# Artefacts are judged outside the alpha band, so that a burst of alpha is never taken for one.
_SLOW_BAND, _FAST_BAND = (1.0, 4.0), (25.0, 45.0)
_OUTLIER_RATIO = 8.0  # times the channel's median power
_SLOW_SIZE, _FAST_SIZE, _HUGE_SIZE = 25.0, 5.0, 200.0  # µV, root mean square
_STILL_SHARE = 0.5
_WHITE_RATIO = 1.5
_STRAY_BITS = 0.05


@dataclass(frozen=True, eq=False)
class AlphaMatrix:
    electrodes: tuple[str, ...]
    missing: tuple[str, ...]  # asked for, but absent, flat or marked bad; they have no row
    times: np.ndarray  # at which each column's second begins
    bits: np.ndarray  # electrodes x columns
    dropped: np.ndarray  # the times of the seconds passed over as artefacts
    background: Background


@dataclass(frozen=True, eq=False)
class Seconds:
    """The spectra of one-second pieces."""

    hertz: np.ndarray
    power: np.ndarray  # channels x seconds x frequencies, in µV²/Hz

    def band(self, low: float, high: float) -> np.ndarray:
        """The power between two frequencies, both included, in µV²."""
        return self.power[..., self.within(low, high)].sum(axis=-1) * self.hertz[1]

    def within(self, low: float, high: float) -> np.ndarray:
        # At a rate such as 173.61 Hz the bins lie just off the whole hertz.
        slack = 0.2 * self.hertz[1]
        return (self.hertz >= low - slack) & (self.hertz <= high + slack)

    def background(self) -> np.ndarray:
        """Channels x frequencies: the power that each channel would have with no rhythm."""
        level = np.log(np.maximum(self.power.mean(axis=1), np.finfo(float).tiny))
        place = np.log(np.maximum(self.hertz, self.hertz[1]))
        (x0, y0), (x1, y1) = (
            (place[flank].mean(), level[:, flank].mean(axis=1, keepdims=True))
            for flank in (self.within(*band) for band in _FLANKS)
        )
        return np.exp(y0 + (y1 - y0) * (place - x0) / (x1 - x0))

    def is_white(self) -> bool:
        """EEG is several times stronger in the lower flank than in the upper, at some electrode at least."""
        low, high = (self.power[..., self.within(*band)].mean(axis=(1, 2)) for band in _FLANKS)
        return bool((low < _WHITE_RATIO * high).all())

    def peak_frequencies(self) -> np.ndarray:
        """For each value of `power`, the frequency of the peak on whose slope it lies."""
        size = np.sqrt(self.power)
        padded = np.pad(size, ((0, 0), (0, 0), (1, 1)))
        below, above = padded[..., :-2], padded[..., 2:]
        uphill = np.where(np.maximum(below, above) > size, np.where(above > below, 1, -1), 0)
        top = np.arange(len(self.hertz)) + uphill
        while not np.array_equal(higher := np.take_along_axis(top, top, axis=-1), top):
            top = higher
        # Exact for a sine under the Hann taper; after Grandke (1983), doi:10.1109/TIM.1983.4315077.
        offset = 2 * (above - below) / np.maximum(below + 2 * size + above, np.finfo(float).tiny)
        return np.take_along_axis(self.hertz + offset * self.hertz[1], top, axis=-1)

    def alpha_power(self, peak_margin: float) -> np.ndarray:
        """Channels x seconds, in µV².

        One second spreads a rhythm over 2 Hz on each side. So power that belongs to a peak outside the band
        counts only up to the background.
        """
        low, high = ALPHA_BAND
        peaks = self.peak_frequencies()
        leaked = (peaks < low - peak_margin) | (peaks > high + peak_margin)
        own = np.where(leaked, np.minimum(self.power, self.background()[:, None]), self.power)
        return Seconds(self.hertz, own).band(low, high)

    def alpha_present(self, ratio: float, peak_margin: float) -> np.ndarray:
        expected = self.background()[:, self.within(*ALPHA_BAND)].sum(axis=1, keepdims=True) * self.hertz[1]
        return self.alpha_power(peak_margin) > ratio * expected


def alpha_matrix(sample: Sample, settings: AlphaSettings, peak_margin: float) -> AlphaMatrix:
    """It has fewer rows or columns than were asked for when the recording lacks them; nothing is padded."""
    background = find_background(sample, settings)
    key = ("alpha", settings.electrode_names, settings.seconds, settings.alpha_ratio, peak_margin, background)
    return sample.cached(key, lambda: _build(sample, settings, peak_margin, background))


def usable_electrodes(sample: Sample) -> dict[str, int]:
    """The channel of each single scalp electrode that is not marked bad."""
    recording: Recording = sample.content
    found: dict[str, int] = {}
    for index in recording.eeg_channels():
        channel = recording.channels[index]
        if channel.electrode and "-" not in channel.electrode and channel.name not in sample.ignored:
            found.setdefault(channel.electrode, index)
    return found


def read_seconds(recording: Recording, channels: Sequence[int], times: np.ndarray) -> np.ndarray:
    """Channels x seconds x samples, for channels of one rate."""
    rate = recording.channels[channels[0]].rate
    size = round(rate)
    pieces = []
    for run in np.split(times, np.flatnonzero(np.diff(times) > 5) + 1):
        values = np.array(recording.read(channels, run[0], run[-1] + 1 + 2 / rate), dtype=float)
        firsts = np.minimum(np.round((run - run[0]) * rate).astype(np.intp), values.shape[1] - size)
        pieces.append(values[:, firsts[:, None] + np.arange(size)])
    return np.concatenate(pieces, axis=1)


def still_seconds(pieces: np.ndarray) -> np.ndarray:
    """Channels x seconds: flat, padded or held at the amplifier's limit for much of the second."""
    return (np.diff(pieces) == 0).mean(axis=-1) > _STILL_SHARE


def _build(
    sample: Sample, settings: AlphaSettings, peak_margin: float, background: Background
) -> AlphaMatrix:
    recording: Recording = sample.content
    channels, rate = _find_channels(sample, settings.electrode_names)
    found: AlphaMatrix | None = None
    clean_count, is_white = 0, False
    for factor in _SEARCHED:
        starts = (start + np.arange(int(stop - start + 1e-6)) for start, stop in background.stretches)
        times = np.fromiter(islice(chain.from_iterable(starts), factor * settings.seconds), float)
        if len(times) < MIN_SECONDS:
            raise CannotJudgeError(
                f"The background ({background.source}) lasts {len(times)} s, but alpha typing needs at least "
                f"{MIN_SECONDS} clean seconds."
            )
        pieces = read_seconds(recording, list(channels.values()), times)
        still = still_seconds(pieces)
        alive = still.mean(axis=1) < _STILL_SHARE
        if not alive.any():
            raise CannotJudgeError(f"The signal is flat at {listed(list(channels))}.")
        names = tuple(name for name, is_alive in zip(channels, alive, strict=True) if is_alive)
        seconds = Seconds(*periodograms(pieces[alive], rate))
        spoilt = still[alive].any(axis=0) | _artefacts(seconds)
        kept = np.flatnonzero(~spoilt)[: settings.seconds]
        clean_count = len(kept)
        if clean_count >= MIN_SECONDS:
            passed = slice(kept[-1] if clean_count == settings.seconds else None)
            clean = Seconds(seconds.hertz, seconds.power[:, kept])
            # A rhythm beside the band is no alpha, but it too shows that this is not noise.
            is_white = (
                clean.is_white() and clean.alpha_present(settings.alpha_ratio, np.inf).mean() < _STRAY_BITS
            )
            found = AlphaMatrix(
                electrodes=names,
                missing=tuple(name for name in settings.electrode_names if name not in names),
                times=times[kept],
                bits=clean.alpha_present(settings.alpha_ratio, peak_margin),
                dropped=times[passed][spoilt[passed]],
                background=background,
            )
        if clean_count == settings.seconds or len(times) < factor * settings.seconds:
            break
    if found is None:
        raise CannotJudgeError(
            f"Only {clean_count} s of the background is free of artefacts, but alpha typing needs at least "
            f"{MIN_SECONDS} s. Mark a faulty electrode bad, choose another range, or check the unit."
        )
    if is_white:
        raise CannotJudgeError(complaint(np.array([Quality.NOISE])))
    return found


def _find_channels(sample: Sample, wanted: Sequence[str]) -> tuple[dict[str, int], float]:
    recording: Recording = sample.content
    usable = usable_electrodes(sample)
    rates = {name: recording.channels[usable[name]].rate for name in wanted if name in usable}
    if not rates:
        eeg = [recording.channels[index] for index in recording.eeg_channels()]
        bipolar = not usable and any("-" in (channel.electrode or "") for channel in eeg)
        has = "only bipolar pairs" if bipolar else listed(list(usable)) if usable else "no named electrode"
        raise CannotJudgeError(
            f"Alpha typing needs the electrodes {listed(wanted)}, each against a common reference, "
            f"but this recording has {has}."
        )
    rate = max(rates.values())
    if rate < _SLOWEST_RATE:
        raise CannotJudgeError(f"It was sampled at {rate:g} Hz, but alpha typing needs {_SLOWEST_RATE:g} Hz.")
    return {name: usable[name] for name, own in rates.items() if own == rate}, rate


def _artefacts(seconds: Seconds) -> np.ndarray:
    """The seconds with a missing value, a blink, a movement or a burst of muscle on any channel."""
    whole = np.isfinite(seconds.power[..., 0]).all(axis=0)
    spoilt = np.array(~whole)
    if whole.any():
        for band, size in ((_SLOW_BAND, _SLOW_SIZE), (_FAST_BAND, _FAST_SIZE)):
            power = seconds.band(*band)
            usual = np.median(power[:, whole], axis=1, keepdims=True)
            spoilt |= (power > np.clip(_OUTLIER_RATIO * usual, size**2, _HUGE_SIZE**2)).any(axis=0)
    return spoilt
