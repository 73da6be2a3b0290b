"""The project behind a session, with the history of its edits. Only the saving lane calls its methods."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ...engine.base.words import listed
from ...engine.data.dataset import Dataset, Event, ReadOptions, Sample
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Request, Run
from ...engine.io.columns import fold_value
from ...engine.kind import kind_named
from ...engine.reporting.columns import LabelValues, label_values
from ...engine.store.project import Edits, Project
from ...engine.targets.classification import Classes
from ...engine.workflow.planning import label_target, methods

Record = Run | Comparison | Batch
Choices = Mapping[str, str | None]  # the read options that say where labels and groups come from


@dataclass(eq=False)
class Entry:
    """A run, evaluation, comparison or batch of verdicts, and how it stands."""

    record: Any
    number: int | None = None  # in the project; only `Store` writes it
    unsaved: bool = False  # saving it failed
    outdated: str | None = None  # why it no longer describes the data
    edition: int = 0  # how many earlier entries come from the same run, as rules edited by hand do

    @property
    def is_evaluation(self) -> bool:
        """Whether it scores a model on outside data, and so has no model of its own."""
        return isinstance(self.record, Run) and self.record.evaluation.design == "outside"

    @property
    def subject(self) -> str:
        """The names of a result's sources."""
        return listed([Path(source).name for source in self.record.provenance.sources], 2)

    @property
    def title(self) -> str:
        record = self.record
        made = record.given if isinstance(record, Batch) else record.provenance.started
        when = datetime.fromisoformat(made).astimezone()
        stamp = f"{when.day} {when:%b %H:%M:%S}" + f", edit {self.edition}" * bool(self.edition)
        if self.is_evaluation:
            return f"Evaluation on {self.subject}, {stamp}"
        if isinstance(record, Run):
            method, target = record.provenance.request.method, record.model.target
            title = next((each.title for each in methods() if each.name == method), method)
            return ", ".join(filter(None, (title, "" if target.classes else target.column, stamp)))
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
    marked: bool = False  # those labels are of marked events, not of whole samples
    values: LabelValues | None = None  # if the labels are numbers
    usual_target: str = Classes.name  # what they are taken for unless the user says otherwise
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


@dataclass(frozen=True)
class Step:
    """One edit of any sort, as what would take it back."""

    title: str
    edits: Edits = field(default_factory=dict)  # to restore
    # Those to restore, and those that they replace. The session writes them.
    memos: tuple[Mapping[str, Any], Mapping[str, Any]] = ({}, {})
    data: tuple[Dataset | None, Dataset | None] | None = None  # as read before and after it added a source
    choices: tuple[Choices, Choices] | None = None  # like `memos`; the files are read again with them


class Store:
    def __init__(self) -> None:
        self._project: Project | None = None
        self._contents = Contents()
        self.loaded: Dataset | None = None  # as read: without edits, and with those removed
        self._choices: Choices | None = None  # where the history stands
        self._done: list[Step] = []
        self._undone: list[Step] = []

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
            labels = kind_named(dataset.kind).labels(dataset)
            self._contents = Contents(
                dataset=dataset,
                labels=labels,
                marked=labels != dataset.label_counts(),
                values=label_values(dataset),
                usual_target=label_target(dataset, Request()),
                removed=tuple(each.name for each in self._samples() if each.name not in kept),
                simulated=dataset.simulated,
            )
        undo, redo = (steps[-1].title if steps else "" for steps in (self._done, self._undone))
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
        """The steps stay: the project finds their samples even if those have other names now."""
        before = self._choices
        self._adopt(loaded)
        if before and (now := self._choices) and before != now:
            what = "groups" if before["group"] != now["group"] else "labels"
            self.push(Step(f"Choose the {what}", choices=(before, now)))
        if any(step.data for step in self._undone):  # Redo would bring an older reading back
            self._undone.clear()

    def samples_from(self, path: Path) -> list[Sample]:
        """Those of one file, with their edits; a removed one as it was read."""
        path, dataset = path.absolute(), self.project.dataset
        edited = {sample.name: sample for sample in dataset.samples} if dataset else {}
        return [edited.get(each.name, each) for each in self._samples() if each.path.absolute() == path]

    def edit(self, title: str, names: Iterable[str], fields: Mapping[str, Any]) -> None:
        self.push(Step(title, self.project.edit(names, **fields)))

    def include(self, step: Step, name: str, events: tuple[Event, ...], loaded: Dataset | None) -> None:
        """Train on this sample with these events. `loaded` is the data as it was before its file was added."""
        mislabelled = self._labelled_by_folder(loaded)
        fields = {"label": None} if name in mislabelled else {}
        edits = dict(self.project.edit([name], events=events, removed=False, **fields))
        if others := [other for other in mislabelled if other != name]:
            edits |= self.project.edit(others, label=None)
        self.push(replace(step, edits=edits, data=None if loaded is self.loaded else (loaded, self.loaded)))

    def push(self, step: Step) -> None:
        self._done.append(step)
        self._undone.clear()

    def undo(self) -> Step | None:
        if not self._done:
            return None
        step = self._done[-1]
        if step.data and (step.data[0] is None or step.data[1] is not self.loaded):
            # There is no reading to go back to. Left in without its events, it would be taught as background.
            name, fields = next(iter(step.edits.items()))
            step = replace(step, edits={name: {"label": None, **fields, "removed": True}}, data=None)
        self._undone.append(self._restore(step))
        if step.data:
            self._adopt(step.data[0])
        return self._done.pop()

    def redo(self) -> Step | None:
        if not self._undone:
            return None
        if data := self._undone[-1].data:
            self._adopt(data[1])
        self._done.append(self._restore(self._undone[-1]))
        return self._undone.pop()

    def keep(self, entry: Entry, record: Record) -> None:
        """Save `record` as the entry's, and only then drop the one that it replaces."""
        replaced, entry.number = entry.number, self.project.add(record)
        if replaced is not None:
            self.project.remove(replaced)

    def discard(self, entry: Entry) -> None:
        if entry.number is not None:
            self.project.remove(entry.number)
            entry.number = None

    def _samples(self) -> tuple[Sample, ...]:
        return self.loaded.samples if self.loaded else ()

    def _labelled_by_folder(self, before: Dataset | None) -> list[str]:
        """Loose files from several folders are read as labelled by them, which adding one does not mean."""
        labelled = {each.path.absolute() for each in before.samples if each.label} if before else set()
        loose, dataset = set(self.project.sources) - labelled, self.project.dataset
        if before is self.loaded or dataset is None:
            return []
        return [
            each.name
            for each in dataset.samples
            if (path := each.path.absolute()) in loose
            and fold_value(each.label or "") == fold_value(path.parent.name)
        ]

    def _adopt(self, loaded: Dataset | None) -> None:
        assert loaded is not None
        self.project.adopt(loaded)
        self.loaded = loaded
        self._choices = loaded.options.model_dump(include={"label", "target", "group"})

    def _restore(self, step: Step) -> Step:
        """Gives the step that would take this one back."""
        edits = self.project.restore(step.edits) if step.edits else {}
        if choices := step.choices:
            self._choices, choices = choices[0], (choices[1], choices[0])
        return replace(step, edits=edits, memos=(step.memos[1], step.memos[0]), choices=choices)
