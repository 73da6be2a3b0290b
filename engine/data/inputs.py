"""The files that have been read, which no output may replace, and the tables that Swarmscope wrote itself.

Whatever opens a file for the user notes it here. `store/guard.py` decides what follows from that.
"""

import gc
import json
import os
import re
import unicodedata
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base.home import home_folder

LABEL_SHEET_NAME = re.compile(r"labels(\.(csv|tsv|txt|xlsx|xlsm|xls|ods)){1,2}")
# The first titles tell numbers from features, verdicts and events. The later ones change with the settings.
_TELLING_COLUMNS = 2


@dataclass
class _Files:
    read: set[Path] = field(default_factory=set)
    held: dict[int, Path] = field(default_factory=dict)  # by the id of what was made of them
    outputs: tuple[Path, ...] = ()


_files = _Files()


@contextmanager
def command_files(outputs: Iterable[Path]) -> Iterator[None]:
    """For one command of the command line, which starts with no inputs and knows its outputs beforehand."""
    global _files
    before, _files = _files, _Files(outputs=tuple(outputs))
    try:
        yield
    finally:
        _files = before


def note_inputs(paths: Iterable[str | Path]) -> None:
    """They count for as long as the program runs, since a model or a table does not say what it was made of."""
    _files.read.update([Path(path).absolute() for path in paths])


def note_in_use(path: Path, by: object) -> None:
    """It counts for as long as that object exists."""
    _files.held[id(by)] = path.absolute()
    weakref.finalize(by, _files.held.pop, id(by), None)


def was_read(path: Path) -> bool:
    return is_among(path, _files.read.copy())


def is_in_use(path: Path) -> bool:
    if not is_among(path, _files.held.copy().values()):
        return False
    gc.collect()  # or the answer would depend on when a dropped object happens to be freed
    return is_among(path, _files.held.copy().values())


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether it is one of those that exist, through any link, or differs from one only in letter case."""
    name, status = _folded(path.name), path.stat() if path.exists() else None
    for file in files:
        with suppress(OSError):
            if status and os.path.samestat(status, file.stat()):
                return True
            if _folded(file.name) == name and file.exists() and file.parent.samefile(path.parent):
                return True
    return False


def place_of(path: Path) -> str:
    """Equal for two spellings of one file, even if it does not exist yet."""
    return _folded(os.path.realpath(path))


def _folded(name: str) -> str:
    # Readers match names in any letter case, as most disks do.
    return unicodedata.normalize("NFC", name).casefold()


@contextmanager
def noting_output(path: Path, columns: Sequence[str]) -> Iterator[None]:
    """Around the writing of a table. A plain CSV has no room for a mark, so one is kept in the program's folder."""
    earlier = _receipt(path)
    yield
    with suppress(OSError):  # without a receipt the table is only protected more
        if earlier:
            earlier.unlink(missing_ok=True)
        if receipt := _receipt(path):
            receipt.write_text(json.dumps(list(columns[:_TELLING_COLUMNS])), encoding="utf-8")


def is_own_table(path: Path, columns: Sequence[str] | None = None) -> bool:
    """Whether Swarmscope wrote it, nobody has changed it since, and it is the same sort as one with these columns."""
    try:
        titles = json.loads(receipt.read_text(encoding="utf-8")) if (receipt := _receipt(path)) else None
    except OSError, ValueError:
        return False
    return titles is not None and (columns is None or titles == list(columns[:_TELLING_COLUMNS]))


def is_earlier_output(path: Path) -> bool:
    """Whether it is a table that the running command wrote before, and will now write again."""
    named = [each for each in _files.outputs if each.name == path.name]
    return bool(named) and is_among(path, named) and is_own_table(path)


def _receipt(path: Path) -> Path | None:
    try:
        status = path.stat()
        return home_folder("outputs") / f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}"
    except OSError:
        return None
