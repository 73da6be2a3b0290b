"""Opening projects, and reading their sources: for the first time, again, or with more of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.base.errors import InputError, NeedsAnswerError
from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.base.words import listed
from ...engine.data.dataset import Dataset, ReadOptions
from ...engine.evaluation.run import Request, Run
from ...engine.workflow.loading import kind_of_sources, load, with_answers
from ...engine.workflow.provenance import file_hashes
from ...widgets.kind_view import views_for
from ..jobs import Lane
from .session import Question, Session
from .store import Contents, Entry, Store

Then = Callable[[], object] | None

_READING = "reading"
_MANY_FILES, _FIRST_DRAWING_SECONDS = 200, 0.4


@dataclass(frozen=True)
class Unread:
    """Sources of which nothing could be read, and the way to try them again with other options."""

    reason: str
    kind: str
    sources: tuple[Path, ...]
    options: ReadOptions
    retry: Callable[[ReadOptions], object]


class Sources(QObject):
    opened = Signal()  # new data or a project has arrived
    changed = Signal()  # `busy`, `missing` or `stale` has changed
    unread = Signal(object)  # Unread
    noticed = Signal(str)
    project_gone = Signal(object)  # the Path of a project that is no longer there

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._runner = session, session.runner
        self._opening: Store | None = None
        self._adopting = False
        self.missing: list[Path] = []  # sources that have moved
        self.stale: list[str] = []  # files that have changed since they were read
        session.replaced.connect(self._forget)
        session.choices_restored.connect(lambda choices: self.choose(**choices))

    @property
    def busy(self) -> bool:
        reading = any(job.key == _READING for job in self._runner.jobs())
        return reading or self._adopting or self._opening is not None

    def open(self, paths: Sequence[Path], options: ReadOptions | None = None, then: Then = None) -> None:
        """Start an unnamed project. The one that is open stays so until these have been read."""
        self._read(tuple(map(Path.absolute, paths)), options or ReadOptions(), then, fresh=True, ask=True)

    def add(self, paths: Sequence[Path], then: Then = None) -> None:
        contents, dataset = self._session.contents, self._session.dataset
        options = contents.options.replace(kind=dataset.kind) if dataset else contents.options
        read = {sample.path for sample in dataset.samples} if dataset else set()
        folders = {
            folder for parent in {path.parent for path in read} for folder in (parent, *parent.parents)
        }
        inside = {folder for folder in folders if any(map(folder.is_relative_to, contents.sources))}
        new = [path for path in map(Path.absolute, paths) if path not in read and path not in inside]
        self._read((*contents.sources, *new), options, then, ask=True)

    def remove(self, source: Path) -> None:
        contents = self._session.contents
        self._read(tuple(other for other in contents.sources if other != source), contents.options)

    def read_again(self, options: ReadOptions | None = None, then: Then = None) -> None:
        contents = self._session.contents
        self._read(contents.sources, options or contents.options, then)

    def choose(self, then: Then = None, **choices: str | None) -> None:
        """Take the `label`, `target` or `group` from elsewhere. Undo takes it back."""
        self.read_again(self._session.contents.options.replace(**choices), then)

    def ask(self, error: NeedsAnswerError, then: Then = None) -> None:
        """Ask for what the open data lacks, and read it again with the answer."""
        store = self._session.store

        def answer(values: dict[str, Value]) -> None:
            if store is self._session.store:
                self.read_again(with_answers(self._session.contents.options, {**values}), then)

        self._session.asked.emit(Question(error, answer))

    def open_project(self, path: Path) -> None:
        if path.absolute() == self._session.contents.path:
            self.opened.emit()
            return
        self.stop()
        store = self._opening = Store()

        def read(_: Monitor) -> tuple[list[Entry], Contents, Request]:
            entries = store.open(path)
            for kind in {entry.record.model.card.kind for entry in entries if isinstance(entry.record, Run)}:
                views_for(kind)
            return entries, store.contents(), store.project.request

        def done(outcome: tuple[list[Entry], Contents, Request]) -> None:
            if self._opening is store:
                self._opening = None
                entries, contents, request = outcome
                self._session.start_afresh(store, contents, request, entries, store.project.memos)
                self.find_and_read()
                self.opened.emit()

        def failed(error: Exception) -> None:
            if self._opening is store:
                self.stop()
                self._session.fail(error)
                if not path.exists():
                    self.project_gone.emit(path)

        self._runner.submit(Lane.SAVING, read, done, failed)
        self.changed.emit()

    def find_and_read(self) -> None:
        """Read the project's sources, unless some have moved."""

        def found(missing: list[Path]) -> None:
            self.missing, self._adopting = missing, False
            if not missing and self._session.contents.sources:
                self.read_again()
            self.changed.emit()

        self._adopting = True
        self._session.save(lambda store: store.project.missing(), found, self._not_adopted)

    def relink(self, old: Path, new: Path) -> None:
        """Say where a source has gone. Others that lay beside it are looked for beside its new place."""

        def move(store: Store) -> None:
            store.project.relink(old, new)
            for other in store.project.missing():
                if other.is_relative_to(old.parent):
                    beside = new.parent / other.relative_to(old.parent)
                    if beside.exists():
                        store.project.relink(other, beside)

        self._session.save(move, lambda _: self.find_and_read())

    def check(self) -> None:
        """Notice files that have changed since they were read."""
        dataset = self._session.dataset

        def compare(hashes: dict[str, str]) -> None:
            stale = [name for name, digest in hashes.items() if not digest]
            if stale != self.stale and not self.busy:
                self.stale = stale
                self._session.check_results()
                self.changed.emit()

        if dataset is not None and not self.busy and not self._runner.jobs(Lane.FILES):
            self._hash(dataset, compare)

    def stop(self) -> None:
        """Give up whatever is being opened."""
        self._runner.cancel_where(lambda job: job.key == _READING)
        if self._opening is not None:
            self._session.release(self._opening)
            self._opening = None
        self.changed.emit()

    def _forget(self) -> None:
        self.missing, self.stale, self._adopting = [], [], False
        self.stop()

    def _read(
        self,
        sources: tuple[Path, ...],
        options: ReadOptions,
        then: Then = None,
        fresh: bool = False,
        ask: bool = False,
    ) -> None:
        """With `ask`, a question that only some files raise is asked too."""
        session, store = self._session, self._session.store

        def read(monitor: Monitor) -> Dataset | Unread:
            try:
                loaded = load(sources, options, monitor=monitor)
            except NeedsAnswerError:
                raise
            except InputError as error:
                return Unread(str(error), kind_of_sources(sources, options).name, sources, options, retry)
            views_for(loaded.kind)  # imported here, where it holds nothing up
            return loaded

        def retry(other: ReadOptions) -> None:
            if fresh or store is session.store:
                self._read(sources, other, then, fresh, ask)

        def failed(error: Exception) -> None:
            if isinstance(error, NeedsAnswerError):
                session.asked.emit(Question(error, lambda values: retry(with_answers(options, {**values}))))
            else:
                session.fail(error)

        def done(loaded: Dataset | Unread) -> None:
            self.unread.emit(loaded) if isinstance(loaded, Unread) else self._adopt(loaded, then, fresh, ask)

        self.stop()
        self._runner.submit(Lane.FILES, read, done, failed, title="Reading", key=_READING, owner=session)

    def _adopt(self, loaded: Dataset, then: Then, fresh: bool, ask: bool) -> None:
        session = self._session
        # A project that was named before it had any data is kept for this data.
        if fresh and (session.contents.sources or session.contents.unnamed or session.entries):
            session.start_afresh()

        def adopt(store: Store) -> list[str]:
            """Returns the samples whose edits have just lost their place."""
            before = {(each.name, each.sample) for each in store.project.unplaced}
            store.adopt(loaded)
            return [each.name for each in store.project.unplaced if (each.name, each.sample) not in before]

        def adopted(unplaced: list[str]) -> None:
            self.missing, self.stale, self._adopting = [], [], False
            self.changed.emit()
            if fresh:
                self.opened.emit()
            if unplaced:
                self.noticed.emit(
                    f"The edits of {listed(unplaced, 3)} are kept but not applied: the files no longer show "
                    "which sample was meant."
                )
            self._hash(loaded, self._note_hashes)
            if ask and loaded.question:
                self.ask(loaded.question)
            if then:
                then()

        self._adopting = True
        session.save(adopt, adopted, self._not_adopted)

    def _not_adopted(self) -> None:
        self._adopting = False
        self.changed.emit()

    def _hash(self, dataset: Dataset, done: Callable[[dict[str, str]], Any]) -> None:
        def compute(monitor: Monitor) -> dict[str, str]:
            if len(dataset.stamps) > _MANY_FILES:
                monitor.cancel.wait(_FIRST_DRAWING_SECONDS)  # or it would fight the page for Python's lock
            return file_hashes(dataset, monitor)

        self._runner.submit(Lane.FILES, compute, done, key="hashes", owner=self._session)

    def _note_hashes(self, hashes: dict[str, str]) -> None:
        def report(changed: list[str]) -> None:
            if changed:
                self.noticed.emit(
                    f"Changed since the project last read them: {listed(changed, 3)}. "
                    "Results that rest on them are marked."
                )

        self._session.save(lambda store: store.project.note_hashes(hashes), report)
