"""The one check of where an output may go, for the window, the command line and Python."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..base.errors import InputError
from ..base.settings import Value, path_keys
from ..data.inputs import LABEL_SHEET_NAME, is_among, is_in_use, is_own_table, place_of, was_read
from ..kind import all_kinds
from .database import APPLICATION_ID

Content = Literal["table", "log", "model", "other"]

_PROJECT_ENDINGS = (".swarm", ".swarm-journal", ".swarm.lock")
_REASONS = {
    "folder": "it is a folder",
    "no_folder": "its folder does not exist",
    "twice": "another output has the same name",
    "input": "it is an input",
    "project": "it is a project, or is named like one",
    "model": "it is a model",
    "model_in_use": "it is the model in use",
    "log": "it is the log of a watch, which is only ever added to",
    "companion": "it is named like a file that belongs to a recording, a scan or a table",
    "label_sheet": "it is named like a label sheet",
    "event_sheet": "it would be read as a recording's events",
}


class OutputError(InputError):
    """An output may not go there. `code` says why: see docs/command-line.md."""

    def __init__(self, path: Path, code: str) -> None:
        kept = " The file was left as it is." if path.is_file() else ""
        super().__init__(f"{path} cannot be written: {_REASONS[code]}.{kept} Choose another name.")
        self.path, self.code = path, code


@dataclass(frozen=True)
class Output:
    path: Path
    content: Content = "other"
    columns: Sequence[str] | None = None  # of a table, if they are known yet


def check_outputs(outputs: Iterable[Output], inputs: Iterable[str | Path] = ()) -> None:
    """Raise `OutputError` unless all may be written. Writing checks again, so call this to fail before the work.

    Every file that has been read is protected already. `inputs` are those still to be read, and those that must
    stay even if Swarmscope wrote them. A folder among them stands for the files in it.
    """
    inputs, places = [Path(each) for each in inputs], set()
    for output in outputs:
        place = place_of(output.path)
        if code := "twice" if place in places else _objection(output, inputs):
            raise OutputError(output.path, code)
        places.add(place)


def path_settings() -> frozenset[str]:
    """The keys of all settings that may name a file or folder."""
    all_kinds()  # which declare their settings as they are imported
    return path_keys()


def files_named_by(settings: Mapping[str, Value], sources: Sequence[Path]) -> Iterator[Path]:
    """Every place that such a setting may mean: from the working folder, within a source or beside one."""
    for key in settings.keys() & path_settings() if settings else ():
        if name := settings[key]:
            for folder in (Path(), *sources, *(source.parent for source in sources)):
                yield folder / str(name)


def _objection(output: Output, inputs: Sequence[Path]) -> str | None:
    path = output.path
    if path.is_dir():
        return "folder"
    if not path.absolute().parent.is_dir():
        return "no_folder"
    if _is_project(path) or (output.content != "other" and path.name.casefold().endswith(_PROJECT_ENDINGS)):
        return "project"
    if is_in_use(path):
        return "model_in_use"
    if output.content != "model" and _is_model(path):
        return "model"
    if output.content != "log" and _is_log(path):
        return "log"
    if is_among(path, inputs):
        return "input"
    own = output.content in ("table", "log") and is_own_table(path, output.columns)
    if not own and (was_read(path) or _is_within(path, inputs) or _is_instrument_file(path)):
        return "input"
    return _mistaken_for(output, own)


def _is_within(path: Path, folders: Sequence[Path]) -> bool:
    return path.exists() and any(is_among(parent, folders) for parent in path.resolve().parents)


def _is_instrument_file(path: Path) -> bool:
    """It is somebody's input, even if this program has not read it."""
    try:
        return path.is_file() and any(kind.recognise(path) >= 1 for kind in all_kinds())
    except InputError, OSError:
        return False


def _mistaken_for(output: Output, own: bool) -> str | None:
    """What a later reading of the folder would take the file for."""
    from ..eeg.events.beside import recordings_served
    from ..eeg.events.formats import EVENT_FILE_NAME, has_event_header, is_event_file
    from ..eeg.events.table import EVENT_COLUMNS
    from ..eeg.readers.files import is_companion_name
    from ..eeg.readers.folder import beside, files_in
    from ..vna.readers.exports import FREQUENCY_FILES, PAIR_FILES

    path, columns = output.path, tuple(output.columns or ())
    if LABEL_SHEET_NAME.fullmatch(path.name.casefold()):
        return "label_sheet"
    lists_scans = path.stem.casefold() in (*FREQUENCY_FILES, *PAIR_FILES) and any(
        Path(name).stem in FREQUENCY_FILES for name in files_in(path.parent) if not own
    )
    if lists_scans or path.suffix.casefold() == ".cls" or is_companion_name(path):
        return "companion"
    present = beside(path, path.name)
    if present and not own and is_event_file(present) and recordings_served(path):
        return "input"
    if columns == EVENT_COLUMNS:  # meant as an event sheet, but only for the recording that it came from
        served = recordings_served(path)
        return "event_sheet" if served and not any(map(was_read, served)) else None
    if EVENT_FILE_NAME.fullmatch(path.name) or (
        has_event_header(",".join(columns)) and recordings_served(path)
    ):
        return "event_sheet"
    return None


def _is_project(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(72)
    except OSError:
        return path.name.casefold().endswith(_PROJECT_ENDINGS)
    return head.startswith(b"SQLite format 3") and head[68:] == APPLICATION_ID.to_bytes(4)


def _is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            if path.suffix.casefold() == ".xlsx":
                header = str(
                    CalamineWorkbook.from_filelike(file)
                    .get_sheet_by_index(0, load_merged_cells=False)
                    .to_python(nrows=1)
                )
            else:
                header = file.readline(2**16).replace(b"\0", b"").decode("latin-1")  # its titles are ASCII
    except CalamineError, OSError:
        return False
    return {"verdict", "status", "sha256"} <= set(re.findall(r"[a-z0-9]+", header))


def _is_model(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return "model.json" in archive.namelist()
    except zipfile.BadZipFile, OSError, ValueError, NotImplementedError:
        return False
