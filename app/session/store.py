"""The project behind a session, with the history of its edits. Only the saving lane calls its methods."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ...engine.data.dataset import Dataset, ReadOptions
from ...engine.kind import kind_named
from ...engine.results.batch import Batch
from ...engine.results.comparison import Comparison
from ...engine.results.run import Run
from ...engine.store.project import Edits, Project
from ...engine.workflow.planning import methods

Record = Run | Comparison | Batch


@dataclass(eq=False)
class Entry:
    """A run, comparison or batch of verdicts, and how it stands."""

    record: Any
    number: int | None = None  # in the project; only `Store` writes it
    unsaved: bool = False  # saving it failed
    outdated: str | None = None  # why it no longer describes the data
    edition: int = 0  # how many earlier entries come from the same run, as rules edited by hand do

    @property
    def title(self) -> str:
        record = self.record
        made = record.given if isinstance(record, Batch) else record.provenance.started
        when = datetime.fromisoformat(made).astimezone()
        stamp = f"{when.day} {when:%b %H:%M:%S}" + f", edit {self.edition}" * bool(self.edition)
        if isinstance(record, Run):
            method = record.provenance.request.method
            return f"{next((each.title for each in methods() if each.name == method), method)}, {stamp}"
        return stamp if isinstance(record, Batch) else f"Comparison, {stamp}"


def number_editions(entries: Iterable[Entry]) -> None:
    """An edited run keeps the times of the run that it was made from, so it would share its title."""
    seen: Counter[tuple[str, float]] = Counter()
    for entry in entries:
        if isinstance(entry.record, Run):
            times = entry.record.provenance.started, entry.record.provenance.seconds
            entry.edition = seen[times]
            seen[times] += 1


@dataclass(frozen=True, eq=False)
class Contents:
    """The project at one moment, for the GUI thread to read."""

    path: Path | None = None
    unnamed: bool = True
    edited: bool = False
    sources: tuple[Path, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    dataset: Dataset | None = None
    labels: Mapping[str, int] = field(default_factory=dict)  # those that can be trained on, with their counts
    columns: tuple[str, ...] = ()  # that could give labels or groups
    removed: tuple[str, ...] = ()  # the names of samples that were read and then removed
    simulated: bool = False
    undo: str = ""  # the name of the edit that Undo would take back
    redo: str = ""

    @property
    def name(self) -> str:
        if self.path and not self.unnamed:
            return self.path.stem
        if len(self.sources) > 1:
            return f"{self.sources[0].name} and {len(self.sources) - 1:,} more"
        return self.sources[0].name if self.sources else "Verdicts" if self.path else ""


class Store:
    def __init__(self) -> None:
        self._project: Project | None = None
        self._contents = Contents()
        self._names: list[str] = []
        self._done: list[tuple[str, Edits]] = []
        self._undone: list[tuple[str, Edits]] = []

    @property
    def project(self) -> Project:
        """An unnamed one is made when there is first something to keep."""
        if self._project is None:
            self._project = Project.create()
        return self._project

    def open(self, path: Path) -> list[Entry]:
        project = self._project = Project(path)
        records = {**project.records(Run), **project.records(Comparison), **project.records(Batch)}
        return [Entry(records[number], number) for number in sorted(records)]

    def save_as(self, path: Path) -> None:
        if self._project is None:
            self._project = Project.create(path)
        else:
            self._project.save_as(path)

    def close(self) -> None:
        if self._project is not None:
            self._project.close()

    def contents(self) -> Contents:
        if (project := self._project) is None:
            return self._contents
        if (dataset := project.dataset) is not None and dataset is not self._contents.dataset:
            kept = {sample.name for sample in dataset.samples}
            self._contents = Contents(
                dataset=dataset,
                labels=kind_named(dataset.kind).labels(dataset),
                columns=tuple(dict.fromkeys(name for sample in dataset.samples for name in sample.columns)),
                removed=tuple(name for name in self._names if name not in kept),
                simulated=dataset.simulated,
            )
        undo, redo = (steps[-1][0] if steps else "" for steps in (self._done, self._undone))
        self._contents = replace(
            self._contents,
            path=project.path,
            unnamed=project.is_unnamed,
            edited=project.has_edits,
            sources=project.sources,
            options=project.options,
            undo=undo,
            redo=redo,
        )
        return self._contents

    def adopt(self, loaded: Dataset) -> None:
        before = self.project.sources
        self.project.adopt(loaded)
        self._names = [sample.name for sample in loaded.samples]
        if self.project.sources != before:  # the samples may have other names now
            self._done.clear()
            self._undone.clear()

    def edit(self, title: str, names: Iterable[str], fields: Mapping[str, Any]) -> None:
        self._done.append((title, self.project.edit(names, **fields)))
        self._undone.clear()

    def undo(self) -> None:
        self._step(self._done, self._undone)

    def redo(self) -> None:
        self._step(self._undone, self._done)

    def keep(self, entry: Entry, record: Record) -> None:
        """Save `record` as the entry's, and only then drop the one that it replaces."""
        replaced, entry.number = entry.number, self.project.add(record)
        if replaced is not None:
            self.project.remove(replaced)

    def discard(self, entry: Entry) -> None:
        if entry.number is not None:
            self.project.remove(entry.number)
            entry.number = None

    def _step(self, source: list[tuple[str, Edits]], target: list[tuple[str, Edits]]) -> None:
        if source:
            title, edits = source[-1]
            target.append((title, self.project.restore(edits)))
            source.pop()
