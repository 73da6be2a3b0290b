"""The SQLite side of a project: its schema, transactions, lock and errors. See docs/stored-files.md."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..base.errors import InputError

APPLICATION_ID = 0x5357524D  # "SWRM"
VERSION = 2

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE sources (position INTEGER PRIMARY KEY, role TEXT NOT NULL, relative TEXT NOT NULL, absolute TEXT NOT NULL);
CREATE TABLE files (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL);
CREATE TABLE edits (sample TEXT PRIMARY KEY, tree TEXT NOT NULL);
CREATE TABLE state (key TEXT PRIMARY KEY, tree TEXT NOT NULL);
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL, tree TEXT NOT NULL, arrays BLOB NOT NULL
);
"""


class ProjectBusyError(InputError):
    """Another window has the project open."""


def create_database(path: Path) -> None:
    with _explained(path, "created"), closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")


class Database:
    """Safe to share between threads. Each write is one transaction, on disk before it returns."""

    def __init__(self, path: Path, read_only: bool) -> None:
        if not path.is_file():
            raise InputError(f"There is no project {path}.")
        self.path = path
        self._mutex = threading.RLock()
        self._writer = None if read_only else _claim(path)
        self._may_write = not read_only
        # Even a reader opens for writing where it can, since it may have to roll back after a crash.
        with _explained(path, "opened"):
            self._connection = sqlite3.connect(path, timeout=10, check_same_thread=False)
        try:
            (application,), (version,) = self.query("PRAGMA application_id") + self.query(
                "PRAGMA user_version"
            )
            if application != APPLICATION_ID:
                raise InputError(f"{path.name} is not a Swarmscope project.")
            if version > VERSION:
                raise InputError(
                    f"{path.name} was saved by a newer Swarmscope (project format {version}; this one reads up to "
                    f"{VERSION}). Update Swarmscope to open it."
                )
        except InputError:
            self.close()
            raise

    def query(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._mutex, _explained(self.path, "read"):
            return self._connection.execute(statement, parameters).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        if not self._may_write:
            raise InputError(
                f"{self.path.name} is open for reading only. Save it under another name to change it."
            )
        with self._mutex, _explained(self.path, "saved"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")  # or a read or a pragma would lie outside it
            yield self._connection

    def copy_to(self, path: Path) -> None:
        with self._mutex, _explained(path, "saved"), closing(sqlite3.connect(path)) as target:
            self._connection.backup(target)

    def close(self) -> None:
        with self._mutex:
            self._connection.close()
            if self._writer is not None:
                self._writer.close()
                self._writer = None
                with suppress(OSError):
                    _lock_path(self.path).unlink()


def refuse_if_open(path: Path) -> None:
    if (claim := _claim(path)) is not None:
        claim.close()
        with suppress(OSError):
            _lock_path(path).unlink()


def _lock_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def _claim(path: Path) -> sqlite3.Connection | None:
    """Lock a side file as SQLite does: that works on every system and ends with the process, however it ends."""
    try:
        lock = sqlite3.connect(_lock_path(path), timeout=0, isolation_level=None, check_same_thread=False)
    except sqlite3.Error:
        return None  # a read-only folder, where nobody can write
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise ProjectBusyError(f"{path.name} is open in another window. Close it there first.") from None
        return None
    return lock


@contextmanager
def _explained(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        causes = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "the disk is full or not answering",
            sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
            sqlite3.SQLITE_CANTOPEN: "its folder is missing or read-only",
            sqlite3.SQLITE_NOTADB: "it is not a Swarmscope project",
            sqlite3.SQLITE_CORRUPT: "it is damaged",
        }
        cause = causes.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
        kept = " All that was saved before is intact." if action == "saved" else ""
        raise InputError(f"The project {path.name} cannot be {action}: {cause}.{kept}") from None
