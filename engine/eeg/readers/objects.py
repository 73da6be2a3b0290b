"""Samples of MNE's `Raw` and `Epochs` objects."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...data.dataset import ReadOptions, Sample
from ...data.identity import unique_names
from .base import Reading
from .patient import HIDDEN_NOTE
from .with_mne import epoch_readings, raw_reading

_BLOCKS = 10
_ONE_RECORDING = (
    "All epochs are of one recording. Unless they are grouped by person, the result says nothing of other "
    "people or days."
)


def recording_sample(reading: Reading, path: Path, name: str) -> Sample:
    events = reading.patient.hidden_in(reading.events)
    return Sample(
        path=path,
        content=reading.recording,
        name=name,
        label=reading.label,
        events=events,
        ignored=reading.ignored,
        origin=reading.patient.origin(),
        notes=reading.notes + (HIDDEN_NOTE,) * (events != reading.events),
    )


def mne_samples(
    objects: Sequence[Any], path: Path, options: ReadOptions
) -> tuple[list[Sample], str, list[int]]:
    """The samples, what their origins stand for, and how many each object gave."""
    names = unique_names(list(map(_file_name, objects)), "recording")
    are_raw = {not hasattr(each, "event_id") for each in objects}
    if len(are_raw) > 1:
        raise InputError("Give either Raw or Epochs objects, not both.")
    if are_raw == {True}:
        pairs = zip(objects, names, strict=True)
        samples = [recording_sample(raw_reading(raw, options), path, name) for raw, name in pairs]
        return samples, "the subject in their info", [1] * len(samples)
    parts = [epoch_readings(each, options) for each in objects]
    if not all(parts):
        raise InputError("An Epochs object holds no epochs.")
    samples = [
        recording_sample(reading, path, f"{name}: " * (len(parts) > 1) + f"epoch {number}")
        for name, part in zip(names, parts, strict=True)
        for number, reading in enumerate(part, 1)
    ]
    origins = [name for name, part in zip(names, parts, strict=True) for _ in part]
    people = [sample.origin or name for sample, name in zip(samples, origins, strict=True)]
    meaning, notes = "recording", ()
    if len(set(people)) > 1 and people != origins:
        origins, meaning = people, "the subject in their info"
    elif len(parts) == 1:  # neighbouring epochs are alike, and may overlap
        origins = [f"block {at * _BLOCKS // len(samples) + 1}" for at in range(len(samples))]
        meaning, notes = "blocks of consecutive epochs", (_ONE_RECORDING,)
    pairs = zip(samples, origins, strict=True)
    return [replace(each, origin=own, notes=notes) for each, own in pairs], meaning, list(map(len, parts))


def _file_name(data: Any) -> str:
    """It may tell whose the recording is."""
    file = next(iter(getattr(data, "filenames", ())), None) or getattr(data, "filename", None)
    return Path(file).name if file else ""
