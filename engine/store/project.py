"""A project: sources, edits, settings, runs and verdicts, each saved as it is made."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from ..base.errors import InputError
from ..base.home import home_folder
from ..data.dataset import Dataset, ReadOptions
from ..data.labels import uniform_labels
from ..evaluation.batch import Batch
from ..evaluation.comparison import Comparison
from ..evaluation.run import Request, Run
from .database import Database, create_database, refuse_if_open
from .edits import Edits, Fields, Placement, SampleName, Unplaced
from .files import replacing
from .records import DAMAGE, pack, restore

PROJECT_SUFFIX = ".swarm"
EDITABLE = ("label", "group", "events", "ignored", "removed")

Record = TypeVar("Record", Run, Comparison, Batch)

_SIDE_FILES = ("labels", "events")


class Project:
    """A failed save raises `InputError` and changes nothing, on disk or in this object."""

    def __init__(self, path: str | Path, read_only: bool = False) -> None:
        """Open a project. Only one window at a time may open it for writing: see `ProjectBusyError`."""
        self._database = Database(Path(path).absolute(), read_only)
        self._loaded: Dataset | None = None
        self.dataset: Dataset | None = None  # what `adopt` was given, with the edits applied
        try:
            state = {
                key: self._restore(tree) for key, tree in self._database.query("SELECT key, tree FROM state")
            }
            self._edits: dict[str, Mapping[str, Any]] = {
                name: self._restore(tree) for name, tree in self._database.query("SELECT * FROM edits")
            }
            listed = self._database.query("SELECT role, relative, absolute FROM sources ORDER BY position")
            placement = self._placement_from(state.pop("placement", None))
        except InputError:
            self.close()
            raise
        places = [(role, self._locate(relative, absolute)) for role, relative, absolute in listed]
        self.sources = tuple(place for role, place in places if role == "data")
        moves = {
            old.replace("\\", "/"): new.as_posix() for (*_, old), (_, new) in zip(listed, places, strict=True)
        }
        self._placement = placement.moved(moves)
        self._placement_saved = self._placement is placement
        side_files = {role: str(place) for role, place in places if role in _SIDE_FILES}
        self.options: ReadOptions = state.pop("options", ReadOptions()).replace(**side_files)
        self.request: Request = state.pop("request", Request())
        self.memos: dict[str, Any] = state  # see `remember`

    @classmethod
    def create(cls, path: str | Path | None = None) -> Self:
        """Without a path it is unnamed, and lives in the program's own folder until `save_as`."""
        if path is None:
            name = f"{datetime.now():%Y-%m-%d %H.%M} {secrets.token_hex(2)}{PROJECT_SUFFIX}"
            path = home_folder("unnamed") / name
        if Path(path).exists():
            raise InputError(f"{path} already exists.")
        with replacing(path) as draft:
            create_database(draft)
        return cls(path)

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def is_unnamed(self) -> bool:
        return self.path.parent == home_folder("unnamed").absolute()

    @property
    def has_edits(self) -> bool:
        return bool(self._edits or self.unplaced)

    @property
    def unplaced(self) -> tuple[Unplaced, ...]:
        """The edits whose samples were not recognised when the files were last read."""
        return self._placement.unplaced

    def save_as(self, path: str | Path) -> None:
        """Go on under a new name. An unnamed project is moved; a named one stays behind as it was."""
        path, old, was_unnamed = Path(path).absolute(), self._database, self.is_unnamed
        if path == self.path:
            return
        refuse_if_open(path)
        with replacing(path) as draft:
            old.copy_to(draft)
            copy = Database(draft, read_only=False)
            try:
                with copy.writing() as connection:
                    _write_sources(connection, path.parent, self.sources, self.options)
                    _write_edits(connection, self._edits, self._placement)
            finally:
                copy.close()
        self._database = Database(path, read_only=False)
        old.close()
        if was_unnamed:
            old.path.unlink(missing_ok=True)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def missing(self) -> list[Path]:
        """The sources and side files that are not where they were."""
        side_files = filter(None, (getattr(self.options, role) for role in _SIDE_FILES))
        return [path for path in (*self.sources, *map(Path, side_files)) if not path.exists()]

    def relink(self, old: Path, new: Path) -> None:
        """Say where a source, or a folder above it, has gone."""

        def moved(path: Path) -> Path:
            return new.absolute() / path.relative_to(old) if path.is_relative_to(old) else path

        side_files = {
            role: str(moved(Path(path))) for role in _SIDE_FILES if (path := getattr(self.options, role))
        }
        sources, options = tuple(map(moved, self.sources)), self.options.replace(**side_files)
        placement = self._placement.moved({old.as_posix(): new.absolute().as_posix()})
        with self._database.writing() as connection:
            _write_sources(connection, self.path.parent, sources, options)
            _write_edits(connection, self._edits, placement)
        self.sources, self.options, self._placement = sources, options, placement

    def adopt(self, loaded: Dataset) -> Dataset:
        """Take freshly loaded data as the project's, and return it with the edits applied."""
        sources = tuple(source.absolute() for source in loaded.sources)
        side_files = {
            role: str(Path(path).absolute())
            for role in _SIDE_FILES
            if (path := getattr(loaded.options, role))
        }
        options = loaded.options.replace(**side_files)
        before = self._placement
        if before.roster is None and self._edits:
            before = replace(before, hashes=self._last_hashes())
        edits, placement = before.follow(self._edits, loaded)
        saved = self._placement_saved and (edits, placement) == (self._edits, self._placement)
        needed = (sources, options) != (self.sources, self.options)
        if needed or (not saved and self.has_edits):
            try:
                with self._database.writing() as connection:
                    _write_sources(connection, self.path.parent, sources, options)
                    _write_edits(connection, edits, placement if self.has_edits else Placement())
                saved = self.has_edits
            except InputError:
                # What is on disk still says whose the edits are, so a read-only project opens without this.
                if needed:
                    raise
        if placement.roster == self._placement.roster:
            placement = replace(placement, roster=self._placement.roster)
        self.sources, self.options, self._loaded = sources, options, loaded
        self._edits, self._placement, self._placement_saved = edits, placement, saved
        return self._apply_edits()

    def edit(self, names: Iterable[str], **fields: Any) -> Edits:
        """Set some of EDITABLE on these samples and update `dataset`. Returns what `restore` needs to undo it."""
        if unknown := set(fields) - set(EDITABLE):
            raise InputError(f"{unknown.pop()} cannot be edited: it should be one of {', '.join(EDITABLE)}.")
        for key in {"label", "group"} & set(fields):
            known = (
                dict.fromkeys(getattr(sample, key) for sample in self.dataset.samples) if self.dataset else ()
            )
            fields[key] = uniform_labels([*known, fields[key]])[-1]
        return self.restore({str(name): {**self._edits.get(name, {}), **fields} for name in names})

    def restore(self, edits: Edits) -> Edits:
        """Put these samples' edits as given. Returns what they were, so that undo and redo are the same step."""
        changes, unplaced, before = self._in_current_names(edits)
        roster = self._placement.roster
        before |= {SampleName.within(name, roster): self._edits.get(name, {}) for name in changes}
        result = {name: fields for name, fields in {**self._edits, **changes}.items() if fields}
        placement = replace(self._placement, unplaced=unplaced)
        with self._database.writing() as connection:
            if self._placement_saved and unplaced == self.unplaced:
                _update_edits(connection, changes)
            else:
                _write_sources(connection, self.path.parent, self.sources, self.options)
                _write_edits(connection, result, placement)
        self._edits, self._placement, self._placement_saved = result, placement, True
        if self._loaded:
            self._apply_edits()
        return before

    def set_request(self, request: Request) -> None:
        """Remember the classes, method and settings that are chosen now."""
        with self._database.writing() as connection:
            connection.execute("REPLACE INTO state VALUES ('request', ?)", (_text(request),))
        self.request = request

    def remember(self, memos: Mapping[str, Any]) -> None:
        """Keep small values without arrays, such as the answers to a scan, under keys like "topic/which"."""
        rows = [(key, _text(value)) for key, value in memos.items()]
        with self._database.writing() as connection:
            connection.executemany("REPLACE INTO state VALUES (?, ?)", rows)
        self.memos = {**self.memos, **memos}

    def note_hashes(self, hashes: Mapping[str, str]) -> list[str]:
        """Remember the source files' hashes; returns the files that have changed since the last time."""
        known = dict(self._database.query("SELECT name, sha256 FROM files"))
        if known != hashes:
            with self._database.writing() as connection:
                connection.execute("DELETE FROM files")
                connection.executemany("INSERT INTO files VALUES (?, ?)", hashes.items())
        return [name for name, digest in hashes.items() if known.get(name, digest) != digest]

    def add(self, record: Run | Comparison | Batch) -> int:
        """Keep a run with its model, a comparison or a batch of verdicts. Returns its number."""
        tree, arrays = pack(record)
        # In one call, JSON holds Python's lock for as long as 10,000 verdicts take, and the window stalls.
        values = (_type_name(type(record)), "".join(json.JSONEncoder().iterencode(tree)), arrays)
        with self._database.writing() as connection:
            return connection.execute("INSERT INTO records VALUES (NULL, ?, ?, ?)", values).lastrowid or 0

    def remove(self, number: int) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM records WHERE id = ?", (number,))

    def records(self, of: type[Record]) -> dict[int, Record]:
        """All runs, comparisons or batches by number, oldest first."""
        rows = self._database.query(
            "SELECT id, tree, arrays FROM records WHERE type = ? ORDER BY id", (_type_name(of),)
        )
        return {number: self._restore(tree, arrays) for number, tree, arrays in rows}

    def _in_current_names(
        self, edits: Edits
    ) -> tuple[dict[str, Fields], tuple[Unplaced, ...], dict[str, Fields]]:
        """For edits that may be from an earlier reading: those that have a sample now, by its name; the
        unplaced edits with the others put in; and what those others were."""
        roster, changes, before = self._placement.roster, {}, {}
        unplaced = {(each.name, each.sample): each for each in self.unplaced}
        earlier: dict[int, tuple[dict[str, str], dict[str, Any]]] = {}
        for key, fields in edits.items():
            name, old = (key.name, key.roster) if isinstance(key, SampleName) else (key, None)
            if old is None or roster is None or old is roster:
                changes[name] = fields
                continue
            if id(old) not in earlier:
                earlier[id(old)] = old.renames(roster), dict(zip(old.names, old.samples, strict=True))
            renames, located = earlier[id(old)]
            if name in renames:
                changes[renames[name]] = fields
            else:
                sample = located.get(name)
                was = unplaced.get((name, sample))
                before[SampleName.within(name, old, gone=True)] = was.fields if was else {}
                unplaced[name, sample] = Unplaced(name, fields, sample)
        return changes, tuple(each for each in unplaced.values() if each.fields), before

    def _last_hashes(self) -> tuple[str, ...]:
        """Of the files as the project last saw them. Only the window notes them, so a run may have to say."""
        hashes = dict(self._database.query("SELECT name, sha256 FROM files"))
        if not hashes and (runs := self.records(Run)):
            hashes = runs[max(runs)].provenance.file_hashes
        return tuple(filter(None, hashes.values()))

    def _placement_from(self, tree: Mapping[str, Any] | None) -> Placement:
        try:
            return Placement() if tree is None else Placement.from_tree(tree)
        except DAMAGE:
            raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError(f"The project {self.path.name} is damaged, or was saved by a newer Swarmscope.")

    def _restore(self, tree: str, arrays: bytes = b"") -> Any:
        try:
            return restore(
                json.loads(tree, object_hook=lambda each: each), arrays
            )  # the hook lets other threads run
        except DAMAGE:
            raise self._damaged() from None

    def _locate(self, relative: str, absolute: str) -> Path:
        """Beside the project if it is there, since the two are usually moved together."""
        beside = Path(os.path.normpath(self.path.parent / relative))
        return beside if beside.exists() or not Path(absolute).exists() else Path(absolute)

    def _apply_edits(self) -> Dataset:
        assert self._loaded
        samples = []
        for sample in self._loaded.samples:
            fields = dict(self._edits.get(sample.name, ()))
            if not fields.pop("removed", False):
                samples.append(replace(sample, **fields) if fields else sample)
        grouping = self._loaded.grouping
        if grouping and any("group" in fields for fields in self._edits.values()):
            grouping += " and by hand"
        notes = (*self._placement.notes(), *self._loaded.notes)
        self.dataset = replace(self._loaded, samples=tuple(samples), grouping=grouping, notes=notes)
        return self.dataset


def _type_name(of: type) -> str:
    return {Run: "run", Comparison: "comparison", Batch: "batch"}[of]


def _text(value: object) -> str:
    return json.dumps(pack(value)[0])


def _write_sources(
    connection: sqlite3.Connection, folder: Path, sources: Sequence[Path], options: ReadOptions
) -> None:
    places = [("data", source) for source in sources]
    places += [(role, Path(path)) for role in _SIDE_FILES if (path := getattr(options, role))]
    connection.execute("DELETE FROM sources")
    for role, path in places:
        # On Windows there is no relative path to another drive.
        relative = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
        connection.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?)", (role, relative.as_posix(), str(path))
        )
    connection.execute(
        "REPLACE INTO state VALUES ('options', ?)", (_text(options.replace(labels=None, events=None)),)
    )


def _write_edits(connection: sqlite3.Connection, edits: Edits, placement: Placement) -> None:
    """All of them, together with whose they are."""
    connection.execute("DELETE FROM edits")
    connection.execute("DELETE FROM state WHERE key = 'placement'")
    _update_edits(connection, edits)
    if placement.roster is not None:
        connection.execute("INSERT INTO state VALUES ('placement', ?)", (_text(placement.to_tree()),))


def _update_edits(connection: sqlite3.Connection, edits: Edits) -> None:
    connection.executemany("DELETE FROM edits WHERE sample = ?", ((name,) for name in edits))
    rows = ((name, _text(dict(fields))) for name, fields in edits.items() if fields)
    connection.executemany("INSERT INTO edits VALUES (?, ?)", rows)
