"""What BIDS says of a recording in its name, and in the channel table beside it."""

import re
from pathlib import Path

from ...base.errors import InputError
from ...io.text import read_sheet
from .folder import beside


def bids_stem(recording: Path) -> str:
    """What the names of a recording's side files start with."""
    return re.sub(r"_i?eeg$", "", recording.stem, flags=re.IGNORECASE)


def bids_columns(recording: Path) -> dict[str, str]:
    """So that the task can be the label, and participants.tsv a sheet of labels."""
    match = re.fullmatch(r"(sub-[^_]+)_(?:.*_)?task-([^_]+)_.*", recording.name)
    return {"participant_id": match[1], "task": match[2]} if match else {}


def bids_bad_channels(recording: Path) -> tuple[str, ...]:
    path = beside(recording, f"{bids_stem(recording)}_channels.tsv")
    if path is None:
        return ()
    try:
        sheet = read_sheet(path, expect=("name", "status"))
    except InputError as error:
        raise InputError(f"{path.name} cannot be read. {error}") from None
    name, status = sheet.find("name"), sheet.find("status")
    if name is None or status is None:
        return ()
    return tuple(row[name] for row in sheet.rows if row[status].casefold() == "bad")
