"""The open project: its data, the request as it is set now, and its records. Every change is saved at once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, SignalInstance

from ...engine.base.errors import NeedsAnswerError
from ...engine.base.settings import Value
from ...engine.base.words import joined
from ...engine.data.dataset import Dataset
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.reviews import with_reviews
from ...engine.evaluation.run import Request, Run
from ...engine.workflow.provenance import outdated
from ...widgets.wording import in_window_words
from ..faults import explain
from ..jobs import JobRunner, Lane
from .requests import following_data, suited, target_name
from .store import Contents, Entry, Record, Step, Store, number_editions


@dataclass(frozen=True)
class Question:
    error: NeedsAnswerError
    answer: Callable[[dict[str, Value]], object]


class Session(QObject):
    replaced = Signal()  # another project, or none, is open
    contents_changed = Signal()
    data_changed = Signal()
    request_changed = Signal()
    records_changed = Signal()
    asked = Signal(object)  # Question
    failed = Signal(str)
    noticed = Signal(str)
    not_saved = Signal(str)
    undone = Signal(str)  # the title of the edit
    redone = Signal(str)
    choices_restored = Signal(object)  # the Choices that Undo or Redo has come to

    def __init__(self, runner: JobRunner) -> None:
        super().__init__(runner)
        self.runner = runner
        self.store = Store()
        self.contents = Contents()
        self.request = Request()
        self.entries: list[Entry] = []  # oldest first
        self.memos: dict[str, Any] = {}  # the project's, with those that are still to be saved
        self.unsaved_memos: set[str] = set()
        self.shown: Entry | None = None  # the run or comparison on the Results page

    @property
    def dataset(self) -> Dataset | None:
        return self.contents.dataset

    @property
    def kind(self) -> str:
        """Of the open data; empty with none."""
        return self.dataset.kind if self.dataset else ""

    @property
    def results(self) -> list[Entry]:
        return [entry for entry in self.entries if not isinstance(entry.record, Batch)]

    @property
    def target(self) -> str:
        """The name of what Train would predict."""
        return target_name(self.contents, self.request)

    @property
    def runs_and_evaluations(self) -> list[Entry]:
        return [entry for entry in self.entries if isinstance(entry.record, Run)]

    @property
    def runs(self) -> list[Entry]:
        """Those that trained a model."""
        return [entry for entry in self.runs_and_evaluations if not entry.is_evaluation]

    @property
    def evaluations(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_evaluation]

    @property
    def shown_run(self) -> Run | None:
        return self.shown.record if self.shown and isinstance(self.shown.record, Run) else None

    def start_afresh(
        self,
        store: Store | None = None,
        contents: Contents | None = None,
        request: Request | None = None,
        entries: Iterable[Entry] = (),
        memos: Mapping[str, Any] | None = None,
    ) -> None:
        """Close the project, cancel all work on it, and go on with another or with none."""
        self.runner.cancel_where(lambda job: job.owner is self)
        self.release(self.store)
        verdicts = (each for entry in self.entries for each in getattr(entry.record, "verdicts", ()))
        self.let_go([*verdicts, *(self.dataset.samples if self.dataset else ())])
        self.store, self.contents = store or Store(), contents or Contents()
        self.request, self.entries = request or Request(), list(entries)
        self.memos, self.unsaved_memos = dict(memos or {}), set()
        self._show_reviews(self.memos)
        number_editions(self.entries)
        self.shown = self._latest_result()
        for signal in (self.replaced, self.contents_changed, self.data_changed, self.request_changed):
            signal.emit()
        self.records_changed.emit()

    def release(self, store: Store) -> None:
        self.runner.submit(Lane.SAVING, lambda _: store.close(), lasting=True)

    def let_go(self, parts: list[Any]) -> None:
        """Hold these until the old project is closed, then free them one by one: all at once would be a stall."""

        def free(_: object) -> None:
            while parts:
                parts.pop()

        if parts:
            self.runner.submit(Lane.SAVING, lambda _: None, lambda _: self.runner.submit(Lane.VIEWS, free))

    def save(
        self,
        change: Callable[[Store], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[], object] | None = None,
    ) -> None:
        """Make a change to the project after all those before it. The callbacks are dropped if it is closed."""
        store = self.store

        def saved(outcome: tuple[Any, Contents]) -> None:
            if store is self.store:
                self._show_contents(outcome[1])
                if done:
                    done(outcome[0])

        def refused(error: Exception) -> None:
            self.not_saved.emit(explain(error))
            if failed and store is self.store:
                failed()

        self.runner.submit(
            Lane.SAVING, lambda _: (change(store), store.contents()), saved, refused, lasting=True
        )

    def once_saved(self, action: Callable[[], object]) -> None:
        """Act when the changes made so far are in `dataset`."""
        self.save(lambda _: None, lambda _: action()) if self.runner.jobs(Lane.SAVING) else action()

    def fail(self, error: Exception) -> None:
        self.failed.emit(explain(error))

    def save_as(self, path: Path, done: Callable[[], object] | None = None) -> None:
        def moved(_: None) -> None:
            for entry in self.entries:
                if entry.unsaved:
                    self.keep(entry, entry.record)
            self.set_request(self.request)
            self.remember({})
            if done:
                done()

        self.save(lambda store: store.save_as(path), moved)

    def edit(self, title: str, names: Iterable[str], **fields: Any) -> None:
        """Set the label, group, events, ignored parts or removal of some samples, as one step for Undo."""
        names = list(names)
        self.save(lambda store: store.edit(title, names, fields), failed=self.data_changed.emit)

    def edit_memos(self, title: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
        """Change memos, such as the answers to a scan, as one step for Undo. It shows before it is saved."""
        self.save(lambda store: store.push(Step(title, memos=(before, after))))
        self._change_memos(after)

    def undo(self) -> None:
        self.save(Store.undo, lambda step: self._stepped(step, self.undone))

    def redo(self) -> None:
        self.save(Store.redo, lambda step: self._stepped(step, self.redone))

    def set_request(self, request: Request) -> None:
        self.request = request
        self.request_changed.emit()
        self.save(lambda store: store.project.set_request(request))

    def set_task(self, request: Request) -> None:
        """For a change of what is to be predicted: the settings that no longer apply go."""
        self._set_suited(suited(request, self.contents))

    def remember(self, memos: Mapping[str, Any]) -> None:
        """Any that could not be saved before are tried again with these."""
        self.memos.update(memos)
        due = {key: self.memos[key] for key in (*self.unsaved_memos, *memos)}
        self.unsaved_memos.clear()
        self.save(lambda store: store.project.remember(due), failed=lambda: self.unsaved_memos.update(due))

    def add(self, record: Record) -> Entry:
        entry = Entry(record)
        self.entries.append(entry)
        number_editions(self.entries)
        self.keep(entry, record)
        return entry

    def keep(self, entry: Entry, record: Record) -> None:
        """Give an entry this record. It stays on screen even if it cannot be saved."""

        def mark(unsaved: bool) -> None:
            if entry.unsaved != unsaved:
                entry.unsaved = unsaved
                self.records_changed.emit()

        entry.record = record
        self.save(lambda store: store.keep(entry, record), lambda _: mark(False), lambda: mark(True))
        self.records_changed.emit()

    def discard(self, entry: Entry) -> None:
        def gone(_: None) -> None:
            self.entries = [other for other in self.entries if other is not entry]
            if self.shown is entry:
                self.shown = self._latest_result()
            self.records_changed.emit()

        self.runner.cancel_where(lambda job: job.key is entry)
        self.save(lambda store: store.discard(entry), gone)

    def show(self, entry: Entry) -> None:
        if entry is not self.shown and entry in self.entries:
            self.shown = entry
            self.records_changed.emit()

    def check_results(self) -> None:
        """Mark the results that no longer describe the data. An evaluation rests on other files."""
        dataset, entries = self.dataset, [entry for entry in self.results if not entry.is_evaluation]
        if dataset is None or not entries:
            return
        records = [entry.record for entry in entries]

        def mark(reasons: list[str | None]) -> None:
            if reasons != [entry.outdated for entry in entries]:
                for entry, reason in zip(entries, reasons, strict=True):
                    entry.outdated = reason
                self.records_changed.emit()

        self.runner.submit(
            Lane.FILES, lambda monitor: outdated(records, dataset, monitor), mark, key="outdated", owner=self
        )

    def _latest_result(self) -> Entry | None:
        """The project's own results come before evaluations."""
        return max(reversed(self.results), key=lambda entry: not entry.is_evaluation, default=None)

    def _stepped(self, step: Step | None, signal: SignalInstance) -> None:
        if step is not None:
            if memos := step.memos[0]:
                self._change_memos(memos)
            if step.choices:
                self.choices_restored.emit(step.choices[0])
            signal.emit(step.title)

    def _change_memos(self, memos: Mapping[str, Any]) -> None:
        self.remember(memos)
        self._show_reviews(memos)
        self.records_changed.emit()

    def _show_reviews(self, memos: Mapping[str, Any]) -> None:
        """The memos are what is saved: writing a whole list again for each answer would be slow."""
        for entry in self.entries:
            if isinstance(entry.record, Batch):
                entry.record = with_reviews(entry.record, memos)

    def _set_suited(self, request: Request) -> None:
        lost = [key for key in self.request.settings if key not in (*request.settings, "predict")]
        parts = ["the method"] * (request.method != self.request.method)
        parts += [f"the setting {key}" for key in lost]
        if request != self.request:
            self.set_request(request)
        if parts:
            self.noticed.emit(
                in_window_words(f"Back to the default, to suit what is predicted now: {joined(parts)}.")
            )

    def _show_contents(self, contents: Contents) -> None:
        before, self.contents = self.contents, contents
        if contents.dataset is not before.dataset:
            self._set_suited(following_data(self.request, before, contents))
            self.data_changed.emit()
            self.check_results()
        self.contents_changed.emit()
