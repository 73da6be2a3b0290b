"""Which files make one recording, and which reader each needs."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...data.dataset import ReadOptions
from ..electrodes import electrode_name, stated_role
from . import with_mne
from .arrays import read_arrays, recognise_arrays
from .base import Reading, array_reading, missing_companion
from .bci2000 import BCI2000_MARKS, read_bci2000
from .brainvision import read_brainvision
from .edf import is_edf, read_edf
from .folder import beside
from .gdf import read_gdf
from .nihon_kohden import NIHON_KOHDEN_MARKS, read_nihon_kohden
from .persyst import persyst_data, read_persyst
from .text import read_text_recording, recognise_text

Reader = Callable[[Path, ReadOptions], Reading]

_ARRAY_SUFFIXES = (".mat", ".npy")
_READERS: dict[str, Reader] = {
    **dict.fromkeys((".edf", ".bdf"), read_edf),
    **dict.fromkeys((".vhdr", ".ahdr"), read_brainvision),
    **dict.fromkeys(_ARRAY_SUFFIXES, read_arrays),
    **dict.fromkeys(with_mne.SUFFIXES, with_mne.read_with_mne),
    ".gdf": read_gdf,
    ".lay": read_persyst,
}
_TEXT_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".asc", ".dat")
_NIHON_KOHDEN_SIDES = ".21e .pnt .log .cmt .cn2 .cn3 .evt .bft .eg2 .egf .vf2 .trd"
# Each companion's possible main files.
_MAIN_SUFFIXES = {
    ".eeg": (".vhdr", ".ahdr"),
    ".vmrk": (".vhdr",),
    ".amrk": (".ahdr",),
    ".fdt": (".set",),
    ".dat": (".vhdr", ".lay"),
    ".head": (".data",),
    **dict.fromkeys(_NIHON_KOHDEN_SIDES.split(), (".eeg",)),
}
_NEVER_ALONE = (".eeg", ".vmrk", ".amrk", ".fdt", ".21e", ".pnt")
_PERSONAL_SIDES = (".pnt", ".log", ".cmt", ".head")
_EGI_MARKS = (b"\0\0\0\2", b"\0\0\0\4", b"\0\0\0\6")
# What BIDS, PhysioNet and Curry keep beside recordings.
_PAPERWORK = re.compile(
    r"(participants|.*_(channels|electrodes|scans|sessions))\.tsv|.*\.edf\.(seizures|event)|records-.*|"
    r"subject[-_]info(\.csv)?|annotators|.*\.cdt\.\w+",
    re.IGNORECASE,
)


def recognise_recording(path: Path) -> float:
    suffix = path.suffix.casefold()
    if suffix in _ARRAY_SUFFIXES:
        return recognise_arrays(path)
    if suffix in _NEVER_ALONE or main_file(path) != path or _reader(path, _head(path)):
        return 1.0
    return recognise_text(path)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def _reader(path: Path, head: bytes) -> Reader | None:
    """By the ending, or by the first bytes where the ending says little. None for text."""
    suffix = ".fif.gz" if path.name.casefold().endswith(".fif.gz") else path.suffix.casefold()
    if is_edf(head):
        return read_edf
    if suffix == ".eeg" and head.startswith(NIHON_KOHDEN_MARKS):
        return read_nihon_kohden
    if suffix == ".dat" and head.startswith(BCI2000_MARKS):
        return read_bci2000
    is_egi = path.parent.suffix.casefold() == ".mff" or (suffix == ".raw" and head[:4] in _EGI_MARKS)
    is_nicolet = suffix == ".data" and beside(path, f"{path.stem}.head")
    return with_mne.read_with_mne if is_egi or is_nicolet else _READERS.get(suffix)


def main_file(path: Path) -> Path:
    """The file that a companion belongs to, or the file itself."""
    if path.parent.suffix.casefold() == ".mff":  # EGI's format is a folder
        return beside(path, "signal1.bin") or path
    mains = _MAIN_SUFFIXES.get(path.suffix.casefold(), ())
    return (mains and beside(path, *(path.stem + suffix for suffix in mains))) or path


def is_companion_name(path: Path) -> bool:
    """Whether a file of this name, which need not exist, would be read as a part of a recording."""
    name = path.name.casefold()
    return path.suffix.casefold() in _NEVER_ALONE or name.endswith("_channels.tsv") or main_file(path) != path


def signal_beside(path: Path) -> Path | None:
    """For a small file that holds a patient's details, the recording's signal file."""
    if path.suffix.casefold() == ".lay":
        return persyst_data(path)
    main = main_file(path) if path.suffix.casefold() in _PERSONAL_SIDES else path
    return main if main != path else None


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
    if read := _reader(path, head):
        return read(path, options)
    if suffix in _NEVER_ALONE:
        main = _MAIN_SUFFIXES[suffix][0]
        raise missing_companion(path.stem + main, "data file" if main == ".eeg" else "header file")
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
