"""Cutting a recording into windows, judging their quality, and measuring them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from ...base.errors import CannotJudgeError
from ...base.words import listed
from ...data.dataset import Sample
from ...data.recording import Recording
from ...data.rows import Extractor, Features
from ...data.thinning import spread_places
from ..events.meaning import clean_spans
from .base import Measure
from .montage import ANY_CHANNEL, Lead, find_leads
from .paper import frft_measures, measure_frft, measure_wavelet, wavelet_measures
from .quality import Quality, complaint, inspect_windows
from .reference import Reference, averaged_together, subtract_average
from .standard import TOP, measure_standard, standard_measures

FeatureSet = Literal["standard", "wavelet", "frft", "signal"]

_POOLED_FROM = 4  # channels
_VALUES_AT_ONCE = 300_000
_MAX_WINDOWS = 40  # of one whole recording, spread evenly over it
_MAX_SIGNAL_SECONDS = 20_000  # the same over all channels
_SHORTEST_SHARE = 0.5  # of a window, for features that do not depend on its length

_BAD_CHANNEL_SHARE = 1 / 3
_MIN_GOOD_SHARE = 0.25  # of a recording's windows


@dataclass(frozen=True)
class Measured:
    """A row for each window."""

    X: np.ndarray  # x features, or x channels x times in µV; NaN for a channel that is not usable there
    quality: np.ndarray  # GOOD, or the commonest fault if too many channels have one
    faults: np.ndarray  # the quality of each channel
    size: np.ndarray  # the mean absolute value of the largest channel, in µV


class EegExtractor(Extractor):
    feature_set: FeatureSet
    channels: tuple[str, ...]
    window: float  # seconds
    rate: float  # Hz, to which all but the standard features resample
    top: float  # Hz, the highest that the features look at
    keep_clipped: bool = False  # for marked events, whose largest are the likeliest to clip
    skips_marked: bool = True  # stretches that are marked as bad or as artefact
    reference: Reference = "recorded"

    def expects(self) -> str:
        any_channel = self.channels == (ANY_CHANNEL,)
        montage = "one EEG channel" if any_channel else f"EEG with {listed(self.channels, 24)}"
        return f"{montage}, at least {self.shortest:.3g} s at {2 * self.top:.4g} Hz or more"

    @property
    def shortest(self) -> float:
        return max(self.window * _SHORTEST_SHARE, 1.0) if self.feature_set == "standard" else self.window

    def features(self) -> Features:
        measures = self._measures()
        pooled = self._pools()
        columns = [
            (f"{channel} {measure.name}".strip(), channel, measure)
            for channel in self.channels
            for measure in measures
            if measure.local or not pooled
        ]
        if pooled:
            columns += [
                (f"{pool} {measure.name}", "", measure)
                for pool in ("mean", "strongest")
                for measure in measures
            ]
        return Features(
            names=tuple(name for name, _, _ in columns),
            channels=tuple(channel for _, channel, _ in columns),
            low=np.array([measure.low for _, _, measure in columns]),
            high=np.array([measure.high for _, _, measure in columns]),
            unit="Hz",
        )

    def power_columns(self) -> np.ndarray:
        """Channels x bands: the columns that hold a logarithm of power."""
        features = self.features()
        columns = [
            at
            for at, (name, channel) in enumerate(zip(features.names, features.channels, strict=True))
            if name.endswith(("power", "energy")) and channel in self.channels
        ]
        return np.array(columns, np.intp).reshape(len(self.channels), -1)

    def extract(self, sample: Sample) -> np.ndarray:
        return self.usable_windows(sample)[1]

    def usable_windows(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """The start time of each row that `extract` gives, and the rows."""
        leads, starts = self.leads(sample.content, sample.ignored), self.window_starts(sample)
        if not len(starts):
            raise CannotJudgeError(f"No stretch of {self.window:.3g} s is free of the marked artefacts.")
        measured = self.measure(sample.content, leads, starts)
        usable = measured.quality == Quality.GOOD
        recorded = (measured.quality != Quality.GAP).sum()
        enough = usable.any() and usable.sum() >= _MIN_GOOD_SHARE * recorded
        # Where only a part of a recording clips, that part may well be its seizure.
        usable |= measured.quality == Quality.CLIPPED
        if not (enough or (self.keep_clipped and usable.any())):
            raise CannotJudgeError(complaint(measured.quality))
        return starts[usable], measured.X[usable]

    def leads(self, recording: Recording, ignored: Sequence[str]) -> list[Lead]:
        """Raises `CannotJudgeError` if the montage, rate or length does not fit."""
        leads = find_leads(recording, self.channels, ignored)
        rate = min(recording.channels[lead.channel].rate for lead in leads)
        if rate < 2 * self.top * 0.995:
            raise CannotJudgeError(
                f"It was sampled at {rate:g} Hz, but at least {2 * self.top:.4g} Hz is needed."
            )
        if self.reference != "recorded" and any(
            recording.channels[each.channel].rate > rate for each in leads
        ):
            raise CannotJudgeError("Its channels differ in rate, so they cannot be given a common reference.")
        if recording.duration < self.shortest * 0.995:
            raise CannotJudgeError(
                f"It lasts {recording.duration:.3g} s, but {self.shortest:.3g} s is needed."
            )
        return leads

    def window_starts(self, sample: Sample) -> np.ndarray:
        """Windows that cover what is not marked as spoilt, overlapping a little rather than leaving much out."""
        most = min(_MAX_WINDOWS, int(_MAX_SIGNAL_SECONDS / self.window / len(self.channels)))
        duration = sample.content.duration
        spans = clean_spans(sample.events, duration) if self.skips_marked else [(0.0, duration)]
        starts = [np.empty(0)]
        for start, end in spans:
            if end - start >= min(self.window, duration):
                count, spare = (
                    min(int((end - start) / self.window + 0.75), most),
                    max(end - start - self.window, 0.0),
                )
                starts.append(start + (np.linspace(0, spare, count) if count > 1 else np.array([spare / 2])))
        every = np.concatenate(starts)
        return every[spread_places(len(every), max(most, 1))]

    def sizes(self, sample: Sample, most: int) -> list[float]:
        """In µV, of the first few windows that are sound."""
        recording, starts = sample.content, self.window_starts(sample)[:most]
        leads, seconds = self.leads(recording, sample.ignored), min(self.window, recording.duration)
        parts = [
            self._measure_near(recording, leads, starts[at : at + 1], seconds, False)
            for at in range(len(starts))
        ]
        _, quality, size = (np.concatenate(each) for each in zip(*parts, strict=True))
        return size.max(axis=1)[_window_quality(quality) == Quality.GOOD].tolist()

    def measure(self, recording: Recording, leads: Sequence[Lead], starts: np.ndarray) -> Measured:
        """The windows that begin at those ascending times."""
        return self.measure_each(recording, [leads], starts)[0]

    def measure_each(
        self, recording: Recording, montages: Sequence[Sequence[Lead]], starts: np.ndarray
    ) -> list[Measured]:
        """The same for several sets of leads, reading the file once."""
        leads = [lead for montage in montages for lead in montage]
        seconds = min(self.window, recording.duration)
        rate = max(recording.channels[lead.channel].rate for lead in leads)
        most = max(1, int(_VALUES_AT_ONCE / (len(leads) * seconds * rate)))
        parts = [
            self._measure_near(recording, leads, stretch[at : at + most], seconds)
            for stretch in np.split(starts, np.flatnonzero(np.diff(starts) > 2 * seconds) + 1)
            for at in range(0, len(stretch), most)
        ]
        values, quality, size = (np.concatenate(each) for each in zip(*parts, strict=True))
        own = (slice(at, at + len(montages[0])) for at in range(0, len(leads), len(montages[0])))
        return [self._combine(values[:, each], quality[:, each], size[:, each]) for each in own]

    def _measure_near(
        self,
        recording: Recording,
        leads: Sequence[Lead],
        starts: np.ndarray,
        seconds: float,
        with_values: bool = True,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The measures, quality and size of windows x leads."""
        shape = (len(starts), len(leads))
        values = np.empty((*shape, len(self._measures())))
        quality, size = np.empty(shape, np.int8), np.empty(shape)
        rates = np.array([recording.channels[lead.channel].rate for lead in leads])
        for rate in set(rates.tolist()):
            same = np.flatnonzero(rates == rate).tolist()
            raw = _read_windows(recording, [leads[at] for at in same], starts, seconds, rate)
            level, faults, sizes = inspect_windows(raw, rate)
            raw[faults == Quality.GAP] = 0
            # Faults are found first, since they no longer show once the channels are mixed.
            for group in averaged_together(self.reference, self.channels):
                own = np.where([lead.bad for lead in leads], Quality.MARKED_BAD, faults.reshape(shape))
                raw, level = raw.reshape(*shape, -1), level.reshape(*shape, -1)
                subtract_average(raw, own, group)
                subtract_average(level, own, group)
                raw, level = raw.reshape(own.size, -1), level.reshape(own.size, -1)
                sizes = np.abs(level).mean(axis=1)
            if with_values:
                values[:, same] = self._values(raw, level, rate).reshape(len(starts), len(same), -1)
            quality[:, same], size[:, same] = faults.reshape(len(starts), -1), sizes.reshape(len(starts), -1)
        quality[:, [lead.bad for lead in leads]] = Quality.MARKED_BAD
        values[quality > Quality.CLIPPED] = np.nan
        size[quality >= Quality.FLAT] = 0
        return values, quality, size

    def _combine(self, values: np.ndarray, quality: np.ndarray, size: np.ndarray) -> Measured:
        return Measured(self._rows(values), _window_quality(quality), quality, size.max(axis=1))

    def _values(self, raw: np.ndarray, level: np.ndarray, rate: float) -> np.ndarray:
        if self.feature_set == "standard":
            return measure_standard(level, rate, self.top)
        windows = _resampled(raw, round(self.window * self.rate))
        if self.feature_set == "signal":
            return windows
        return measure_wavelet(windows) if self.feature_set == "wavelet" else measure_frft(windows)

    def _measures(self) -> Sequence[Measure]:
        if self.feature_set == "standard":
            return standard_measures(self.top)
        if self.feature_set == "signal":
            return _instants(round(self.window * self.rate), self.rate)
        return wavelet_measures(self.rate) if self.feature_set == "wavelet" else frft_measures()

    def _pools(self) -> bool:
        return self.feature_set == "standard" and len(self.channels) >= _POOLED_FROM

    def _rows(self, values: np.ndarray) -> np.ndarray:
        """Pooling lets a model know a seizure wherever on the head it is: by the mean, and the strongest quarter."""
        if self.feature_set == "signal":
            return values
        if not self._pools():
            return values.reshape(len(values), -1)
        local = values[..., [measure.local for measure in self._measures()]].reshape(len(values), -1)
        good = ~np.isnan(values[..., 0])
        names = [measure.name for measure in self._measures()]
        steepness = values[..., names.index("power")] / 2 + values[..., names.index("line length")]
        strength = np.where(good, steepness, -np.inf)
        rank = np.argsort(np.argsort(-strength, axis=1), axis=1)
        weights = np.stack([good, good & (rank < len(self.channels) // 4)], axis=1).astype(float)
        with np.errstate(invalid="ignore"):
            pooled = weights @ np.where(good[..., None], values, 0) / weights.sum(axis=2, keepdims=True)
        return np.hstack([local, pooled.reshape(len(values), -1)])


@lru_cache(maxsize=4)
def _instants(count: int, rate: float) -> list[Measure]:
    return [Measure(f"{1000 * at / rate:.6g} ms", np.nan, np.nan, True) for at in range(count)]


def _window_quality(quality: np.ndarray) -> np.ndarray:
    counts = (quality[..., None] == np.arange(1, len(Quality))).sum(axis=1)
    spoilt = counts.sum(axis=1) > _BAD_CHANNEL_SHARE * quality.shape[1]
    return np.where(spoilt, counts.argmax(axis=1) + 1, Quality.GOOD).astype(np.int8)


def _read_windows(
    recording: Recording, leads: Sequence[Lead], starts: np.ndarray, seconds: float, rate: float
) -> np.ndarray:
    """A row for each window and lead, the leads of one window together."""
    needed = sorted({at for lead in leads for at in (lead.channel, lead.minus) if at is not None})
    signals = dict(zip(needed, recording.read(needed, starts[0], starts[-1] + seconds), strict=True))
    length = max(round(seconds * rate), 2)
    block = np.array([signals[lead.channel] for lead in leads], np.float64)
    for row, lead in zip(block, leads, strict=True):
        if lead.minus is not None:
            row -= signals[lead.minus]
    if (lacking := length - block.shape[1]) > 0:  # by rounding
        block = np.pad(block, ((0, 0), (0, lacking)), "edge")
    firsts = np.minimum(np.round((starts - starts[0]) * rate).astype(int), block.shape[1] - length)
    return np.concatenate([block[:, first : first + length] for first in firsts])


def _resampled(windows: np.ndarray, length: int) -> np.ndarray:
    """By the cosine transform, which unlike the Fourier transform does not join a window's two ends."""
    if windows.shape[1] == length:
        return windows
    from scipy import fft

    return np.asarray(fft.idct(fft.dct(windows, norm="forward"), n=length, norm="forward"))


def warm_up() -> None:
    """Compile or load the loops, which takes seconds the first time and cannot be cancelled."""
    window = np.sin(np.arange(256.0))[None]
    measure_standard(inspect_windows(window, 128.0)[0], 128.0, TOP)
    measure_wavelet(window)
