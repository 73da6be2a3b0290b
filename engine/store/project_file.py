"""What each table of a project holds, in either format. See docs/stored-files.md."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..data.dataset import ReadOptions
from ..evaluation.batch import Batch
from ..evaluation.comparison import Comparison
from ..evaluation.run import Run
from . import v1
from .database import VERSION, Database
from .edits import Edits, Placement
from .records import DAMAGE, pack, restore, why_unreadable
from .v1.hashes import changed_memos

SIDE_FILES = ("labels", "events")

_TYPES: dict[type, str] = {Run: "run", Comparison: "comparison", Batch: "batch"}
# Read along with the rows, since another program may upgrade the file between two statements.
_FORMAT = "(SELECT user_version FROM pragma_user_version)"


class ProjectFile(Database):
    """One of an older format is upgraded in memory as it is read, and on disk with the first change."""

    @property
    def is_old(self) -> bool:
        return self.query("PRAGMA user_version")[0][0] < VERSION

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with super().writing() as connection:
            if self.is_old:
                self._upgrade(connection)
            yield connection

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around the use of stored values: what is wrong with them becomes a message that names the project."""
        try:
            yield
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(
                f"The project {self.path.name} {why_unreadable(error) or 'is damaged'}."
            ) from None

    def state(self) -> dict[str, Any]:
        was_old, state = self.is_old, self._values("SELECT key, tree FROM state")
        return state | self._changed_memos(state) if was_old else state

    def edits(self) -> dict[str, Any]:
        return self._values("SELECT sample, tree FROM edits")

    def hashes(self) -> dict[str, str]:
        return dict(self.query("SELECT name, sha256 FROM files"))

    def sources(self) -> list[tuple[str, str, Path]]:
        """Each one's role, where it was, and where it is now: beside the project, if it is there."""
        places = []
        for role, relative, was in self.query(
            "SELECT role, relative, absolute FROM sources ORDER BY position"
        ):
            beside = Path(os.path.normpath(self.path.parent / relative))
            places.append((role, was, beside if beside.exists() or not Path(was).exists() else Path(was)))
        return places

    def records(self, of: type) -> dict[int, Any]:
        rows = self.query(
            f"SELECT id, tree, arrays, {_FORMAT} FROM records WHERE type = ? ORDER BY id", (_TYPES[of],)
        )
        with self.reading():
            records = {
                number: (restore if version >= VERSION else v1.upgrade)(_parsed(tree), arrays)
                for number, tree, arrays, version in rows
            }
            if not all(isinstance(record, of) for record in records.values()):
                raise TypeError("a record is not of its type")
        return records

    def _values(self, statement: str) -> dict[str, Any]:
        """Small values are the same in both formats."""
        with self.reading():
            return {key: restore(_parsed(tree), b"") for key, tree in self.query(statement)}

    def _changed_memos(self, state: Mapping[str, Any]) -> dict[str, Any]:
        rows = self.query("SELECT tree, arrays FROM records WHERE type = ?", (_TYPES[Run],))
        with self.reading():
            return changed_memos(state, ((_parsed(tree), arrays) for tree, arrays in rows))

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        write_state(connection, self._changed_memos(self._values("SELECT key, tree FROM state")))
        for of in _TYPES:
            for number, record in self.records(of).items():
                connection.execute(
                    "UPDATE records SET type = ?, tree = ?, arrays = ? WHERE id = ?",
                    (*record_row(record), number),
                )
        connection.execute(f"PRAGMA user_version = {VERSION}")


def record_row(record: Run | Comparison | Batch) -> tuple[str, str, bytes]:
    tree, arrays = pack(record)
    # In one call, JSON holds Python's lock for as long as 10,000 verdicts take, and the window stalls.
    return _TYPES[type(record)], "".join(json.JSONEncoder().iterencode(tree)), arrays


def write_state(connection: sqlite3.Connection, values: Mapping[str, Any]) -> None:
    rows = [(key, _text(value)) for key, value in values.items()]
    connection.executemany("REPLACE INTO state VALUES (?, ?)", rows)


def write_hashes(connection: sqlite3.Connection, hashes: Mapping[str, str]) -> None:
    connection.execute("DELETE FROM files")
    connection.executemany("INSERT INTO files VALUES (?, ?)", hashes.items())


def write_sources(
    connection: sqlite3.Connection, folder: Path, sources: Sequence[Path], options: ReadOptions
) -> None:
    places = [("data", source) for source in sources]
    places += [(role, Path(path)) for role in SIDE_FILES if (path := getattr(options, role))]
    connection.execute("DELETE FROM sources")
    for role, path in places:
        # On Windows there is no relative path to another drive.
        relative = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
        connection.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?)", (role, relative.as_posix(), str(path))
        )
    write_state(connection, {"options": options.replace(labels=None, events=None)})


def write_edits(connection: sqlite3.Connection, edits: Edits, placement: Placement) -> None:
    """All of them, together with whose they are."""
    connection.execute("DELETE FROM edits")
    connection.execute("DELETE FROM state WHERE key = 'placement'")
    update_edits(connection, edits)
    if placement.roster is not None:
        write_state(connection, {"placement": placement.to_tree()})


def update_edits(connection: sqlite3.Connection, edits: Edits) -> None:
    connection.executemany("DELETE FROM edits WHERE sample = ?", ((name,) for name in edits))
    rows = ((name, _text(dict(fields))) for name, fields in edits.items() if fields)
    connection.executemany("INSERT INTO edits VALUES (?, ?)", rows)


def _text(value: object) -> str:
    return json.dumps(pack(value)[0])


def _parsed(text: str) -> Any:
    return json.loads(text, object_hook=lambda each: each)  # the hook lets other threads run
