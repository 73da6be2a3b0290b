"""The `eeg-seizure` simulator: one EDF file for each person, with its seizures in a BIDS events file."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.settings import Settings, setting
from ...data.dataset import Event
from ...data.simulated import NEW_FOLDER
from ...kind import Simulator
from ..events.meaning import SEIZURE
from ..events.table import events_table
from . import signals
from .edf_writer import write_edf

_ELECTRODES = (
    *("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz", "C4", "T8"),
    *("P7", "P3", "Pz", "P4", "P8", "O1", "O2", "FT9", "FT10", "TP9", "TP10"),
)
_BLOCK_SECONDS = 60
_SECONDS_PER_SEIZURE = 45
_LONGEST_SEIZURE = 60.0
_MAX_BYTES = 50e9
# Each artefact's wave, how often it comes in a minute, how long it lasts, where it is largest and how far it reaches.
_ARTEFACTS: tuple[tuple[signals.Wave, float, tuple[float, float], tuple[str, ...], float], ...] = (
    (signals.blink, 5.0, (0.25, 0.45), ("Fpz",), 0.45),
    (signals.muscle, 0.8, (1.0, 5.0), ("T7", "T8", "F7", "F8"), 0.4),
    (signals.chewing, 0.25, (4.0, 12.0), ("T7", "T8"), 0.6),
    (signals.movement, 0.3, (2.0, 5.0), ("O1", "O2", "Fp1", "Cz"), 0.9),
    (signals.electrode_pop, 0.3, (0.5, 1.5), _ELECTRODES[:19], 0.05),
)


class SeizureSettings(Settings):
    subjects: int = setting(6, "How many people there are, with one recording each.", low=1, high=500)
    minutes: float = setting(3.0, "The length of each recording.", low=1, high=4320, unit="min")
    seizures: int = setting(2, "How many seizures each recording holds.", low=0, high=500)
    electrodes: int = setting(19, "How many EEG channels there are, beside one of ECG.", low=19, high=23)
    sampling_rate: int = setting(256, "How many values there are each second.", low=100, high=2048, unit="Hz")
    artefacts: float = setting(1.0, "How common artefacts are, as a multiple of the usual.", low=0, high=10)


@dataclass(frozen=True)
class _Episode:
    onset: float
    duration: float
    wave: signals.Wave
    field: np.ndarray  # its size at each electrode
    seed: int  # so that every block draws the same wave


def write_seizure_set(folder: Path, settings: SeizureSettings, seed: int, monitor: Monitor) -> None:
    seconds = round(settings.minutes * 60)
    if settings.seizures * _SECONDS_PER_SEIZURE > seconds:
        raise InputError(f"{settings.seizures} seizures do not fit in {settings.minutes:g} minutes.")
    new = settings.replace(minutes=min(settings.minutes, 60), seizures=1)
    people = [(folder, settings)] * settings.subjects + [
        (folder / NEW_FOLDER, new),
        (folder / NEW_FOLDER, new.replace(seizures=0)),
    ]
    if settings.subjects * seconds * settings.sampling_rate * settings.electrodes * 2 > _MAX_BYTES:
        raise InputError(
            f"That would take more than {_MAX_BYTES / 1e9:g} GB. Ask for fewer people or minutes."
        )
    parts = monitor.split(*(own.minutes for _, own in people))
    for number, ((place, own), part) in enumerate(zip(people, parts, strict=True), 1):
        place.mkdir(exist_ok=True)
        write_person(place / f"sub-{number:02}_eeg.edf", own, np.random.default_rng([seed, number]), part)


def write_person(path: Path, settings: SeizureSettings, rng: np.random.Generator, monitor: Monitor) -> None:
    names, seconds = _ELECTRODES[: settings.electrodes], round(settings.minutes * 60)
    seizures = _seizures(rng, names, seconds, settings.seizures)
    episodes = seizures + _artefacts(rng, names, seconds, settings.artefacts)
    blocks = _blocks(rng, names, seconds, settings.sampling_rate, episodes, monitor)
    subject = path.stem.removesuffix("_eeg")
    write_edf(path, [*(f"EEG {name}" for name in names), "ECG"], settings.sampling_rate, blocks, subject)
    table = events_table(
        [Event(onset=each.onset, duration=each.duration, label=SEIZURE) for each in seizures]
    )
    with path.with_name(f"{subject}_events.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([table.columns, *table.rows])


def _seizures(rng: np.random.Generator, names: Sequence[str], seconds: int, count: int) -> list[_Episode]:
    """A person's seizures are all of one type and start in one place."""
    if rng.random() < 0.3:
        wave, field = signals.spike_and_wave, signals.scalp_field(names, "Fz", 1.2)
    else:
        wave, field = (
            signals.focal_seizure,
            signals.scalp_field(names, rng.choice(["T7", "T8", "F7", "F8", "C3", "C4"]), 0.7),
        )
    found = []
    for number in range(count):
        slot = seconds / count
        duration = round(min(_LONGEST_SEIZURE, 0.35 * slot) * rng.uniform(0.55, 1), 1)
        onset = round(slot * (number + 0.2) + rng.uniform(0, 0.7 * slot - duration), 1)
        found.append(_Episode(onset, duration, wave, field * rng.uniform(0.7, 1.3), int(rng.integers(2**63))))
    return found


def _artefacts(rng: np.random.Generator, names: Sequence[str], seconds: int, share: float) -> list[_Episode]:
    found = []
    for wave, per_minute, lengths, centres, reach in _ARTEFACTS:
        fields = [signals.scalp_field(names, centre, reach) for centre in centres]
        for onset in rng.uniform(0, seconds, rng.poisson(per_minute * share * seconds / 60)).tolist():
            field = fields[rng.integers(len(fields))]
            found.append(_Episode(onset, rng.uniform(*lengths), wave, field, int(rng.integers(2**63))))
    return found


def _blocks(
    rng: np.random.Generator,
    names: Sequence[str],
    seconds: int,
    rate: int,
    episodes: list[_Episode],
    monitor: Monitor,
) -> Iterator[np.ndarray]:
    gain, slope, alpha_hertz, pulse = (
        rng.uniform(10, 16),
        rng.uniform(1.5, 1.9),
        rng.uniform(8.5, 11.5),
        rng.uniform(1, 1.4),
    )
    mixing = np.array([signals.scalp_field(names, name, 0.4) for name in names])
    mixing = (gain * mixing / np.linalg.norm(mixing, axis=1, keepdims=True)).astype(np.float32)
    alpha_field = (rng.uniform(10, 22) * signals.scalp_field(names, "Oz", 0.8)).astype(np.float32)
    onsets = np.array([each.onset for each in episodes])
    angle = np.linspace(0, np.pi / 2, rate, dtype=np.float32)
    tail = None
    for first in range(0, seconds, _BLOCK_SECONDS):
        monitor.progress(first / seconds, "Simulating EEG")
        length = min(_BLOCK_SECONDS, seconds - first) * rate
        block = mixing @ signals.pink_noise(rng, (len(names), length + rate), rate, slope)
        block += np.outer(
            alpha_field * rng.uniform(0.4, 1.2), signals.rhythm(rng, length + rate, rate, alpha_hertz, 0.8)
        )
        if tail is not None:  # the spare second of the block before fades into this one
            block[:, :rate] = block[:, :rate] * np.sin(angle) + tail * np.cos(angle)
        block, tail = block[:, :length], block[:, length:]
        for index in np.flatnonzero((onsets > first - _LONGEST_SEIZURE) & (onsets < first + _BLOCK_SECONDS)):
            each = episodes[index]
            at, count = round((each.onset - first) * rate), round(each.duration * rate)
            if at + count > 0:
                wave = each.wave(np.random.default_rng(each.seed), np.arange(count) / rate)
                target = block[:, max(at, 0) : at + count]
                target += np.outer(each.field, wave[max(-at, 0) :][: target.shape[1]])
        yield np.vstack([block, signals.heartbeat(first + np.arange(length) / rate, pulse)], dtype=np.float32)


SEIZURE_SIMULATOR = Simulator(
    "eeg-seizure",
    "Scalp EEG of several people, with marked seizures among blinks, muscle, chewing and movement.",
    SeizureSettings,
    write_seizure_set,
)
