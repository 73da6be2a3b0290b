"""A project: sources, edits, settings, runs and verdicts, each saved as it is made."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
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
from ..evaluation.reviews import with_reviews
from ..evaluation.run import Request, Run
from .database import create_database, refuse_if_open
from .edits import Edits, Placement, SampleName, Unplaced
from .files import replacing
from .guard import Output, check_outputs
from .project_file import (
    SIDE_FILES,
    ProjectFile,
    record_row,
    update_edits,
    write_edits,
    write_hashes,
    write_sources,
    write_state,
)

PROJECT_SUFFIX = ".swarm"
EDITABLE = ("label", "group", "events", "ignored", "removed")

Record = TypeVar("Record", Run, Comparison, Batch)


class Project:
    """A failed save raises `InputError` and changes nothing, on disk or in this object."""

    def __init__(self, path: str | Path, read_only: bool = False) -> None:
        """Open a project. Only one window at a time may open it for writing: see `ProjectBusyError`."""
        self._database = ProjectFile(Path(path).absolute(), read_only)
        self._loaded: Dataset | None = None
        self.dataset: Dataset | None = None  # what `adopt` was given, with the edits applied
        self._unsaved_hashes: dict[str, str] | None = None
        try:
            with self._database.reading():
                self._read()
        except InputError:
            self.close()
            raise

    def _read(self) -> None:
        state, places = self._database.state(), self._database.sources()
        self._edits: dict[str, Mapping[str, Any]] = {
            name: dict(fields) for name, fields in self._database.edits().items()
        }
        if any(fields.keys() - EDITABLE for fields in self._edits.values()):
            raise ValueError("an edit of something that cannot be edited")
        placement = Placement.from_tree(state.pop("placement")) if "placement" in state else Placement()
        self.sources = tuple(place for role, _, place in places if role == "data")
        self._placement = placement.moved({old.replace("\\", "/"): new.as_posix() for _, old, new in places})
        self._placement_saved = self._placement is placement
        side_files = {role: str(place) for role, _, place in places if role in SIDE_FILES}
        self.options: ReadOptions = ReadOptions.model_validate(state.pop("options", {})).replace(**side_files)
        self.request: Request = Request.model_validate(state.pop("request", {}))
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
        check_outputs([Output(path)], self._inputs())
        with replacing(path) as draft:
            old.copy_to(draft)
            copy = ProjectFile(draft, read_only=False)
            try:
                with copy.writing() as connection:
                    self._write_all(connection, path.parent)
            finally:
                copy.close()
        self._database, self._unsaved_hashes = ProjectFile(path, read_only=False), None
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
        return [path for path in self._inputs() if not path.exists()]

    def relink(self, old: Path, new: Path) -> None:
        """Say where a source, or a folder above it, has gone."""

        def moved(path: Path) -> Path:
            return new.absolute() / path.relative_to(old) if path.is_relative_to(old) else path

        side_files = {
            role: str(moved(Path(path))) for role in SIDE_FILES if (path := getattr(self.options, role))
        }
        sources, options = tuple(map(moved, self.sources)), self.options.replace(**side_files)
        placement = self._placement.moved({old.as_posix(): new.absolute().as_posix()})
        with self._writing() as connection:
            write_sources(connection, self.path.parent, sources, options)
            write_edits(connection, self._edits, placement)
        self.sources, self.options, self._placement = sources, options, placement

    def adopt(self, loaded: Dataset) -> Dataset:
        """Take freshly loaded data as the project's, and return it with the edits applied."""
        sources = tuple(source.absolute() for source in loaded.sources)
        side_files = {
            role: str(Path(path).absolute()) for role in SIDE_FILES if (path := getattr(loaded.options, role))
        }
        options = loaded.options.replace(**side_files)
        before = self._placement
        if before.roster is None and self._edits:
            before = replace(before, hashes=self._last_hashes())
        edits, placement = before.follow(self._edits, loaded)
        saved = self._placement_saved and (edits, placement) == (self._edits, self._placement)
        needed = (sources, options) != (self.sources, self.options)
        # Reading alone must not upgrade a project, since its own version could no longer open it.
        if needed or (not saved and self.has_edits and not self._database.is_old):
            try:
                with self._writing() as connection:
                    write_sources(connection, self.path.parent, sources, options)
                    write_edits(connection, edits, placement if self.has_edits else Placement())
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
        changes, unplaced, before = self._placement.in_current_names(edits)
        roster = self._placement.roster
        before |= {SampleName.within(name, roster): self._edits.get(name, {}) for name in changes}
        result = {name: fields for name, fields in {**self._edits, **changes}.items() if fields}
        placement = replace(self._placement, unplaced=unplaced)
        with self._writing() as connection:
            if self._placement_saved and unplaced == self.unplaced:
                update_edits(connection, changes)
            else:
                write_sources(connection, self.path.parent, self.sources, self.options)
                write_edits(connection, result, placement)
        self._edits, self._placement, self._placement_saved = result, placement, True
        if self._loaded:
            self._apply_edits()
        return before

    def set_request(self, request: Request) -> None:
        """Remember the classes, method and settings that are chosen now."""
        with self._writing() as connection:
            write_state(connection, {"request": request})
        self.request = request

    def remember(self, memos: Mapping[str, Any]) -> None:
        """Keep small values without arrays, such as the answers to a scan, under keys like "topic/which"."""
        with self._writing() as connection:
            write_state(connection, memos)
        self.memos = {**self.memos, **memos}

    def note_hashes(self, hashes: Mapping[str, str]) -> list[str]:
        """Remember the source files' hashes; returns the files that have changed since the last time."""
        known = self._database.hashes() if self._unsaved_hashes is None else self._unsaved_hashes
        if self._database.is_old:
            self._unsaved_hashes = dict(hashes)
        elif known != hashes:
            with self._writing() as connection:
                write_hashes(connection, hashes)
        return [name for name, digest in hashes.items() if known.get(name, digest) != digest]

    def add(self, record: Run | Comparison | Batch) -> int:
        """Keep a run with its model, a comparison or a batch of verdicts. Returns its number."""
        values = record_row(record)
        with self._writing() as connection:
            return connection.execute("INSERT INTO records VALUES (NULL, ?, ?, ?)", values).lastrowid or 0

    def remove(self, number: int) -> None:
        with self._writing() as connection:
            connection.execute("DELETE FROM records WHERE id = ?", (number,))

    def records(self, of: type[Record]) -> dict[int, Record]:
        """All runs, comparisons or batches by number, oldest first. Verdicts come with their reviews."""
        records = self._database.records(of)
        with self._database.reading():
            return {
                number: with_reviews(each, self.memos) if of is Batch else each  # pyright: ignore[reportReturnType]
                for number, each in records.items()
            }

    def _inputs(self) -> list[Path]:
        side_files = filter(None, (getattr(self.options, role) for role in SIDE_FILES))
        return [*self.sources, *map(Path, side_files)]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """The change that upgrades a project also saves what reading it has found out."""
        was_old = self._database.is_old
        with self._database.writing() as connection:
            if was_old:
                self._write_all(connection, self.path.parent)
            yield connection
        self._unsaved_hashes = None

    def _write_all(self, connection: sqlite3.Connection, folder: Path) -> None:
        write_sources(connection, folder, self.sources, self.options)
        write_edits(connection, self._edits, self._placement)
        if self._unsaved_hashes is not None:
            write_hashes(connection, self._unsaved_hashes)

    def _last_hashes(self) -> tuple[str, ...]:
        """Of the files as the project last saw them. Only the window notes them, so a run may have to say."""
        hashes = self._database.hashes()
        if not hashes and (runs := self.records(Run)):
            hashes = runs[max(runs)].provenance.file_hashes
        return tuple(filter(None, hashes.values()))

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
