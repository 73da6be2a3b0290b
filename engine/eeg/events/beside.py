"""Giving a recording the events of the files beside it, or of the one that the user named."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...base.errors import InputError
from ...base.words import counted
from ...data.dataset import Event, Sample
from ...data.recording import DAY, Recording
from ..display.clock import clock_offset
from ..readers.bids import bids_stem
from ..readers.files import bundle_recordings, recognise_recording
from ..readers.folder import beside, files_in, folder_state
from .formats import EVENT_FILE_NAME, is_event_file, read_event_file
from .table import event_row

_OWN_ENDINGS = (
    *(
        f"{joint}{word}.{kind}"
        for word in ("events", "annotations")
        for joint in "_.-"
        for kind in ("tsv", "csv")
    ),
    ".csv_bi",
)
_SHARED_NAME = re.compile(r"(events|annotations|seizures)\.\w+|.*-summary\.txt|seizures-list.*")
_DOCUMENT = re.compile(r"(readme|licen[cs]e|labels|simulated)\b.*|.*\.(md|pdf|json|png|html|swarm.*)")
_SLEEP_EDF_PREFIX = 7  # SC4001E0-PSG.edf goes with SC4001EC-Hypnogram.edf


def with_events(sample: Sample, given: str | None) -> Sample:
    """A file that the user names replaces the ones beside the recording, not the recording's own annotations."""
    events, notes, files = list(sample.events), list(sample.notes), []
    for path in [Path(given)] if given else side_files(sample.path):
        listed = read_event_file(path)
        own = listed.events_of(sample.path)
        if own is not None:
            start = sample.content.start
            own = _from_clock(own, sample.content, path) if listed.has_clock_times else own
            shift = (listed.start - start).total_seconds() if listed.start and start else 0.0
            events += [event.replace(onset=event.onset + shift) for event in own] if shift else own
            files.append(path)
    inside, note = _within(_distinct(events), sample.content.duration)
    return replace(sample, events=inside, notes=(*notes, *note), files=(*sample.files, *files))


def _distinct(events: Sequence[Event]) -> list[Event]:
    """An exported sheet repeats the recording's own events, a little rounded."""
    first: dict[tuple[float, float, str], Event] = {}
    for event in events:
        first.setdefault(event_row(event), event)
    return list(first.values())


def _from_clock(events: list[Event], recording: Recording, path: Path) -> list[Event]:
    """Times such as 10:00:12 count from midnight or from the start, whichever puts them in the recording."""
    readings = [events]
    if began := clock_offset(recording.start):
        readings.append([event.replace(onset=(event.onset - began) % DAY) for event in events])
    fitting = [own for own in readings if all(event.onset <= recording.duration for event in own)]
    if events and len(fitting) != 1:
        doubt = "could be either" if fitting else "lie outside the recording, whether as"
        raise InputError(
            f"The times in {path.name} {doubt} times of day or times since the start. Give them in seconds."
        )
    return fitting[0]


def has_event_file(sample: Sample) -> bool:
    """A file of events that lists none for a recording still says that it has none."""
    return any(path != sample.path and is_event_file(path) for path in sample.files)


def check_given_events(samples: Sequence[Sample], given: str) -> tuple[str, ...]:
    path = Path(given)
    if "" in read_event_file(path).by_recording:
        several = f"{path.name} names no recordings, so its events were given to all {len(samples)} of them."
        return (several,) if len(samples) > 1 else ()
    if not any(path in sample.files for sample in samples):
        raise InputError(f"None of the recordings is named in the events file {path.name}.")
    return ()


def side_files(recording: Path) -> list[Path]:
    """The files of events that may speak of a recording, which is a folder when each channel is a file."""
    folder = recording if recording.is_dir() else recording.parent
    names, shared, is_alone = _event_files(folder.absolute(), folder_state(folder))
    stem = bids_stem(recording)
    own = beside(recording, *_own_names(recording)) if names else None
    # An export may have taken one of these names, and must not hide a sheet that has the other.
    twins = (beside(recording, name) for name in _twin_names(recording))
    found = (
        [own] if own else [twin for twin in twins if twin and twin != recording and is_event_file(twin)][:1]
    )
    if stem.casefold().endswith("-psg"):
        prefix = stem[:_SLEEP_EDF_PREFIX]
        found += [
            folder / name for name in names if name.startswith(prefix) and "hypnogram" in name.casefold()
        ]
    if shared:
        return found + [folder / name for name in shared if is_alone or _names_recordings(folder / name)]
    above = folder.absolute().parent
    lists = (above / name for name in _event_files(above, folder_state(above))[1])
    return found + [path for path in lists if _names_recordings(path)]


def _own_names(recording: Path) -> list[str]:
    return [stem + ending for stem in (bids_stem(recording), recording.stem) for ending in _OWN_ENDINGS]


def _twin_names(recording: Path) -> list[str]:
    return [f"{recording.stem}.csv", f"{recording.stem}.tsv"]


def recordings_served(sheet: Path) -> list[Path]:
    """The recordings beside it that would take their events from a sheet of this name."""
    name = sheet.name.casefold()
    is_shared = _SHARED_NAME.fullmatch(name) is not None
    others = (sheet.with_name(own) for key, own in files_in(sheet.parent).items() if key != name)
    return [
        path
        for path in others
        if (is_shared or name in map(str.casefold, (*_own_names(path), *_twin_names(path))))
        and _is_recording(path)
    ]


def _is_recording(path: Path) -> bool:
    try:
        return not is_event_file(path) and recognise_recording(path) >= 1
    except InputError, OSError:
        return False


def _names_recordings(path: Path) -> bool:
    """A lone events.tsv cannot say which of several recordings it means."""
    try:
        return "" not in read_event_file(path).by_recording
    except InputError:
        # A damaged seizure list must stop its recordings, or their seizures would pass for background.
        return path.name.casefold().startswith(("chb", "seizures"))


@lru_cache(maxsize=32)
def _event_files(folder: Path, state: int) -> tuple[list[str], list[str], bool]:
    """Those of a folder, the ones among them that belong to no one recording, and whether it holds only one."""
    listing = files_in(folder).values()
    names = sorted(name for name in listing if EVENT_FILE_NAME.fullmatch(name))
    shared = [name for name in names if _SHARED_NAME.fullmatch(name.casefold())]
    others = [
        folder / name
        for name in listing
        if shared and name not in names and not _DOCUMENT.fullmatch(name.casefold())
    ]
    return names, shared, len(bundle_recordings(others)) == 1


def _within(events: Sequence[Event], duration: float) -> tuple[tuple[Event, ...], list[str]]:
    kept, changed = [], 0
    for event in sorted(events, key=lambda event: event.onset):
        start, end = max(event.onset, 0.0), min(event.onset + event.duration, duration)
        if event.onset >= 0 and event.onset + event.duration <= duration + 1e-6:
            kept.append(event)
            continue
        changed += end - start < event.duration - 1 or end < start
        if end >= start:
            kept.append(event.replace(onset=start, duration=end - start))
    note = f"{counted(changed, 'event')} lay outside the recording or ran past its end; only what lies inside was kept."
    return tuple(kept), [note] if changed else []
