"""Which files make one recording, and which reader each needs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...data.dataset import ReadOptions
from ..electrodes import electrode_name, stated_role
from . import with_mne
from .arrays import read_arrays, recognise_arrays
from .base import Reading, array_reading, missing_companion
from .edf import is_edf, read_edf
from .folder import beside
from .persyst import read_persyst
from .text import read_text_recording, recognise_text

_EDF_SUFFIXES = (".edf", ".bdf")
_ARRAY_SUFFIXES = (".mat", ".npy")
_TEXT_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".asc", ".dat")
_NIHON_KOHDEN_SIDES = (
    ".21e",
    ".pnt",
    ".log",
    ".cmt",
    ".cn2",
    ".cn3",
    ".evt",
    ".bft",
    ".eg2",
    ".egf",
    ".vf2",
    ".trd",
)
# Each companion's possible main files.
_MAIN_SUFFIXES = {
    ".eeg": (".vhdr", ".ahdr"),
    ".vmrk": (".vhdr",),
    ".amrk": (".ahdr",),
    ".fdt": (".set",),
    ".dat": (".vhdr", ".lay"),
    ".head": (".data",),
    **dict.fromkeys(_NIHON_KOHDEN_SIDES, (".eeg",)),
}
_NEVER_ALONE = (".vmrk", ".amrk", ".fdt", ".21e", ".pnt")
# What BIDS, PhysioNet and Curry keep beside recordings.
_PAPERWORK = re.compile(
    r"(participants|.*_(channels|electrodes|scans|sessions))\.tsv|.*\.edf\.(seizures|event)|records-.*|"
    r"subject[-_]info(\.csv)?|annotators|.*\.cdt\.\w+",
    re.IGNORECASE,
)
_NIHON_KOHDEN_MARKS = (b"EEG-", b"QI-", b"DAE-")


def recognise_recording(path: Path) -> float:
    name, suffix = path.name.casefold(), path.suffix.casefold()
    if name.endswith((*_EDF_SUFFIXES, *with_mne.SUFFIXES, *_NEVER_ALONE, ".lay")) or main_file(path) != path:
        return 1.0
    if suffix in _ARRAY_SUFFIXES:
        return recognise_arrays(path)
    head = _head(path)
    return 1.0 if is_edf(head) or _has_mne_header(path, head) else recognise_text(path)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def _has_mne_header(path: Path, head: bytes) -> bool:
    """BCI2000, EGI's simple binary and Nicolet, whose endings say little."""
    suffix = path.suffix.casefold()
    return (
        (suffix == ".dat" and head.startswith((b"BCI2000V", b"HeaderLen")))
        or (suffix == ".raw" and head[:3] == bytes(3) and head[3:4] in (b"\2", b"\4", b"\6"))
        or (suffix == ".data" and beside(path, f"{path.stem}.head") is not None)
    )


def main_file(path: Path) -> Path:
    """The file that a companion belongs to, or the file itself."""
    if path.parent.suffix.casefold() == ".mff":  # EGI's format is a folder
        return beside(path, "signal1.bin") or path
    mains = _MAIN_SUFFIXES.get(path.suffix.casefold(), ())
    return (mains and beside(path, *(path.stem + suffix for suffix in mains))) or path


def bundle_recordings(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    paths = [path for path in paths if not _PAPERWORK.fullmatch(path.name)] or paths
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[path.parent].append(path)
    whole_folders = {folder: own[0] for folder, own in by_folder.items() if _are_channel_files(own)}
    bundles: dict[Path, dict[Path, None]] = {}
    for path in paths:
        main = whole_folders.get(path.parent) or main_file(path)
        bundles.setdefault(main, {main: None})[path] = None
    return [tuple(files) for files in bundles.values()]


def recording_path(files: Sequence[Path]) -> Path:
    """The main file, or the folder when each channel is a file."""
    return files[0].parent if _are_channel_files(files) else files[0]


def _are_channel_files(paths: Sequence[Path]) -> bool:
    """Files named c3, c4 and cz are channels; files named F1, F2 and F3 are numbered recordings."""
    if len(paths) < 2 or not all(
        path.suffix.casefold() in _TEXT_SUFFIXES and stated_role(path.stem) for path in paths
    ):
        return False
    electrodes = [path.stem.casefold() for path in paths if electrode_name(path.stem)]
    if 2 * len(electrodes) <= len(paths) or len(set(electrodes)) < len(electrodes):
        return False
    return not all(_counts_on(name, electrodes) for name in electrodes)


def _counts_on(name: str, others: Sequence[str]) -> bool:
    """Whether it is a letter and a running number."""
    match = re.fullmatch(r"([a-z]?0?)(\d+)", name)
    return match is not None and (match[2] == "1" or f"{match[1]}{int(match[2]) - 1}" in others)


def read_recording(files: Sequence[Path], options: ReadOptions) -> Reading:
    path = files[0]
    suffix, head = path.suffix.casefold(), _head(path)
    if _are_channel_files(files):
        return _read_channel_files(files, options)
    if suffix in _EDF_SUFFIXES or is_edf(head):
        return read_edf(path, options)
    if suffix == ".lay":
        return read_persyst(path, options)
    if suffix in _ARRAY_SUFFIXES:
        return read_arrays(path, options)
    if path.parent.suffix.casefold() == ".mff":
        return with_mne.read_with_mne(path.parent, options)
    is_orphan = suffix in _NEVER_ALONE or (suffix == ".eeg" and not head.startswith(_NIHON_KOHDEN_MARKS))
    if is_orphan:
        main = _MAIN_SUFFIXES[suffix][0]
        raise missing_companion(path.stem + main, "data file" if main == ".eeg" else "header file")
    if path.name.casefold().endswith(with_mne.SUFFIXES) or _has_mne_header(path, head):
        return with_mne.read_with_mne(path, options)
    if suffix == ".dat" and b"\0\0" in head:
        raise missing_companion(f"{path.stem}.lay or {path.stem}.vhdr", "header file")
    return read_text_recording(path, options)


def _read_channel_files(files: Sequence[Path], options: ReadOptions) -> Reading:
    parts = []
    for path in files:
        try:
            parts.append(read_text_recording(path, options))
        except NeedsAnswerError:
            raise
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
    first = parts[0].recording
    for path, part in zip(files, parts, strict=True):
        own = part.recording
        if len(own.channels) > 1:
            raise InputError(f"{path.name} is named like one channel, but holds {len(own.channels)}.")
        if (own.duration, own.channels[0].rate) != (first.duration, first.channels[0].rate):
            raise InputError(
                f"Its channels differ in length or rate: {files[0].name} lasts {first.duration:g} s and "
                f"{path.name} {own.duration:g} s."
            )
    values = np.array([part.recording.read([0])[0] for part in parts])
    names = [path.stem for path in files]
    reading = array_reading(values, first.channels[0].rate, names, ["uV"] * len(files), options)
    return replace(reading, notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)))
