"""Joining files of one antenna pair each into scans."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..base.words import counted
from ..data.dataset import Sample
from ..data.identity import Identity, digest
from ..data.labels import natural_order
from ..io.columns import GROUP_NAMES, find_column
from .naming import pair_name, scan_in_name, split_pair, split_scan

_PAIR_COLUMNS = ("pair", "antennapair", "antennas")
_SCAN_FOLDER = re.compile(r"scan[-_ ]?\d+", re.IGNORECASE)
# Folders of unrelated sweeps also repeat their file names, but they or their files are named like this.
_NOT_A_SCAN = re.compile(r"session|batch|day|week|train|test|valid|\d{4}-\d\d-\d\d$", re.IGNORECASE)
_NOT_A_PAIR = re.compile(r"rep|trial|run|take|sample|specimen|subject|patient|scan", re.IGNORECASE)


class Place(NamedTuple):
    """Where a file belongs."""

    key: Hashable  # equal for the files of one scan
    scan: str
    pair: str


_Joined = dict[Hashable, list[tuple[Sample, Place]]]


def join_scans(samples: Sequence[Sample], mode: str) -> tuple[list[Sample], list[str]]:
    """The samples with each scan in the place of its first file, and notes on what was done."""
    waiting = [sample for sample in samples if not sample.content.pairs and mode != "never"]
    joined: dict[Sample, Sample] = {}
    notes = []
    ways: list[tuple[str, Callable[[Sample], Place | None], bool]] = [
        ("scan and pair", _from_columns, True),
        ("the pairs in their names", _from_pair_in_name, True),
        ("the scans in their names", _from_scan_in_name, mode == "always"),
        ("their folders", _from_scan_folder, True),
        ("their folders", _from_folder, mode == "always"),
    ]
    for source, place_of, trusted in ways:
        scans: _Joined = {}
        for sample in waiting:
            if place := place_of(sample):
                scans.setdefault((sample.label, _person(sample), place.key), []).append((sample, place))
        scans = {key: members for key, members in scans.items() if _is_sound(members)}
        if not trusted or (place_of is _from_columns and not _names_pairs(scans)):
            scans = _repeating(scans, strict=place_of is not _from_columns)
        for members in scans.values():
            joined |= dict.fromkeys((sample for sample, _ in members), _join(members))
        if scans:
            files = sum(map(len, scans.values()))
            notes.append(
                f"{files} files were joined into {counted(len(scans), 'scan')} by {source}."
                + " If they are separate measurements, set scans to never." * (mode == "auto")
            )
        waiting = [sample for sample in waiting if sample not in joined]
    return list(dict.fromkeys(joined.get(sample, sample) for sample in samples)), notes


def _cell(sample: Sample, names: Sequence[str]) -> str:
    column = find_column(sample.columns, names) if sample.columns else None
    return sample.columns[column] if column else ""


def _person(sample: Sample) -> str:
    return _cell(sample, [name for name in GROUP_NAMES if name != "scan"])


def _stated_pair(sample: Sample) -> str:
    antennas = _cell(sample, ("tx", "transmitter")), _cell(sample, ("rx", "receiver"))
    return _cell(sample, _PAIR_COLUMNS) or ("-".join(antennas) if all(antennas) else "")


def _names_pairs(scans: _Joined) -> bool:
    return all(_stated_pair(sample) or split_pair(sample.path.stem) for (sample, _), *_ in scans.values())


def _pair_from_name(stem: str, scan: str) -> str:
    if split := split_pair(stem):
        return split[1]
    return pair_name(
        re.sub(rf"^{re.escape(scan)}(?=[-_ .])|(?<=[-_ .]){re.escape(scan)}$", "", stem, count=1)
    )


def _from_columns(sample: Sample) -> Place | None:
    scan, pair = _cell(sample, ("scan",)), _stated_pair(sample)
    if scan:
        # Scans are often numbered afresh in each session. A name is only sure to be unique in its folder.
        from_name = scan == scan_in_name(sample.path.stem)
        key = scan, _cell(sample, ("session",)), sample.path.parent if from_name else None
        return Place(key, scan, pair_name(pair) if pair else _pair_from_name(sample.path.stem, scan))
    return Place(sample.path.parent, _person(sample), pair_name(pair)) if pair else None


def _from_pair_in_name(sample: Sample) -> Place | None:
    split = split_pair(sample.path.stem)
    return Place((sample.path.parent, split[0]), *split) if split else None


def _from_scan_in_name(sample: Sample) -> Place | None:
    split = split_scan(sample.path.stem)
    return Place((sample.path.parent, split[0]), *split) if split else None


def _from_scan_folder(sample: Sample) -> Place | None:
    return _from_folder(sample) if _SCAN_FOLDER.fullmatch(sample.path.parent.name) else None


def _from_folder(sample: Sample) -> Place:
    return Place(sample.path.parent, "", _pair_from_name(sample.path.stem, sample.path.parent.name))


def _is_sound(members: list[tuple[Sample, Place]]) -> bool:
    return len(members) > 1 and len({place.pair.casefold() for _, place in members}) == len(members)


def _repeating(scans: _Joined, strict: bool) -> _Joined:
    """Those whose pairs come again in other scans. A class folder has no such twin within its own class."""

    def pairs_of(members: list[tuple[Sample, Place]]) -> list[tuple[str | None, str]]:
        return [(sample.label if strict else None, place.pair) for sample, place in members]

    if strict:
        scans = {key: members for key, members in scans.items() if not _is_named_otherwise(*members[0])}
    counts = Counter(pair for members in scans.values() for pair in pairs_of(members))
    usual = {pair for (_, pair), count in counts.items() if count > 1}
    kept = {
        key: members
        for key, members in scans.items()
        if sum(place.pair in usual for _, place in members) >= 0.9 * len(members)
    }
    sizes = Counter(len(members) for members in kept.values())
    return kept if 2 * max(sizes.values(), default=0) > len(scans) else {}


def _is_named_otherwise(sample: Sample, place: Place) -> bool:
    return bool(
        _NOT_A_PAIR.match(place.pair) or (not place.scan and _NOT_A_SCAN.match(sample.path.parent.name))
    )


def _join(members: list[tuple[Sample, Place]]) -> Sample:
    members = sorted(members, key=lambda member: natural_order(member[1].pair))
    first, place = members[0]
    samples = [sample for sample, _ in members]
    sweeps = [replace(sweep, pair=at.pair) for sample, at in members for sweep in sample.content.sweeps]
    content = replace(first.content, sweeps=tuple(sweeps))
    folder = first.name.rpartition("/")[0]
    own_folder = not place.scan or place.scan == first.path.parent.name
    values = digest(*(sample.identity.values for sample in samples if sample.identity))
    return Sample(
        path=first.path.parent if own_folder else first.path,
        content=content,
        name=(folder or first.path.parent.name) if own_folder else Path(folder, place.scan).as_posix(),
        label=None if _SCAN_FOLDER.fullmatch(first.label or "") else first.label,
        group=first.group,
        columns={
            name: cell
            for name, cell in first.columns.items()
            if all(sample.columns.get(name) == cell for sample in samples)
        },
        files=tuple(dict.fromkeys(path for sample in samples for path in sample.files or (sample.path,))),
        simulated=any(sample.simulated for sample in samples),
        notes=tuple(dict.fromkeys(note for sample in samples for note in sample.notes)),
        identity=Identity(place.scan or first.path.parent.name, values=values, record=values),
    )
