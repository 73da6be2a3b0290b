"""The model in use, the verdicts that it gives, and the folder that it watches."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.data.dataset import ReadOptions, Sample
from ...engine.results.batch import Batch
from ...engine.results.model import Model
from ...engine.results.reviews import with_reviews
from ...engine.results.verdict import Verdict
from ...engine.store.model_file import load_model
from ...engine.workflow.classifying import Judged, classify
from ...engine.workflow.loading import with_answers
from ...engine.workflow.watching import FolderWatch
from ...widgets.kind_view import views_for
from ..faults import explain
from ..jobs import Lane
from .readings import Reading, read_again, reading_key, readings_of
from .session import Question, Session
from .store import Entry

_POLL_MS = 500
_POLLING, _WATCHED = "polling", "watched"
_NOT_KEPT = "The project keeps verdicts, not the signals that they were given on."


@dataclass(frozen=True, eq=False)
class ModelFile:
    path: Path
    model: Model


class Classifying(QObject):
    """Verdicts are added to one list until the model changes or a new list is started."""

    changed = Signal()
    model_opened = Signal()
    judged = Signal(object)  # the first of the new Verdicts

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._runner = session, session.runner
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._evidence: dict[Entry, tuple[Model, dict[tuple[str, str], Sample]]] = {}
        self._forget()
        session.replaced.connect(self._forget)

    def _forget(self) -> None:
        self.files: list[ModelFile] = []
        self.options = ReadOptions()
        self.shown = next(reversed(self.batches), None)  # the batch on the page
        self.written: set[Path] = set()  # exports, which a watched folder must not take for data
        self._chosen: Entry | ModelFile | None = None
        self._start_list()
        self.stop_watching()

    def _start_list(self) -> None:
        self._session.let_go(self._samples_read())
        self._growing: tuple[Entry, Model] | None = None
        self._evidence = {}

    def _samples_read(self) -> list[Sample]:
        return [sample for _, own in self._evidence.values() for sample in own.values()]

    @property
    def source(self) -> Entry | ModelFile | None:
        """Where the model in use comes from: the latest run, unless another was chosen."""
        runs = self._session.runs
        return self._chosen if self._chosen in (*runs, *self.files) else next(reversed(runs), None)

    @property
    def model(self) -> Model | None:
        source = self.source
        return source.record.model if isinstance(source, Entry) else source and source.model

    @property
    def batches(self) -> list[Entry]:
        return [entry for entry in self._session.entries if isinstance(entry.record, Batch)]

    @property
    def watched(self) -> Path | None:
        return self._watch[0].folder if self._watch else None

    def use(self, source: Entry | ModelFile | None) -> None:
        """None follows the latest run."""
        before, self._chosen = self.model, source
        if self.model is not before:
            self.options = ReadOptions()
            self.stop_watching()
        self.changed.emit()

    def open_model(self, path: Path, to_classify: Sequence[Path] = ()) -> None:
        def opened(model: Model) -> None:
            self.files = [*(other for other in self.files if other.path != path), ModelFile(path, model)]
            self.use(self.files[-1])
            self.model_opened.emit()
            if to_classify:
                self.classify(to_classify)

        self._runner.submit(
            Lane.FILES, lambda _: load_model(path), opened, title="Opening", key="model", owner=self._session
        )

    def show(self, batch: Entry | None) -> None:
        """None starts a new list."""
        self.shown = batch
        if batch is None:
            self._start_list()
        self.changed.emit()

    def evidence(self, verdict: Verdict) -> tuple[Sample, Model] | None:
        """What a verdict of the shown batch was given on, if that is still in memory."""
        if self.shown not in self._evidence:
            return None
        model, samples = self._evidence[self.shown]
        key = _key(verdict.path, verdict.sample)
        return (samples[key], model) if key in samples else None

    def recall(self, verdict: Verdict, done: Callable[[], object], failed: Callable[[str], object]) -> None:
        """Bring a verdict's `evidence` back by reading its file again. `failed` gets the reason, if any."""
        entry = self.shown
        reading = entry and self._session.memos.get(reading_key(entry.record, verdict.path))
        if entry is None or not reading:
            failed(_NOT_KEPT if verdict.verdict else "")
            return
        models = [*(run.record.model for run in self._session.runs), *(file.model for file in self.files)]

        def compute(monitor: Monitor) -> tuple[Model, tuple[Sample, ...]]:
            views_for(entry.record.card.kind)
            return read_again(Path(verdict.path), reading, models, monitor)

        def found(outcome: tuple[Model, tuple[Sample, ...]]) -> None:
            samples = self._evidence.setdefault(entry, (outcome[0], {}))[1]
            samples.update({_key(verdict.path, each.name): each for each in outcome[1]})
            done() if _key(verdict.path, verdict.sample) in samples else failed(_NOT_KEPT)

        self._runner.submit(
            Lane.FILES,
            compute,
            found,
            lambda error: failed(explain(error)),
            key="recall",
            owner=self._session,
        )

    def files_read(self) -> list[Path]:
        """The files behind the verdicts that are in memory, companions included."""
        return [file for sample in self._samples_read() for file in sample.files]

    def classify(self, paths: Sequence[Path], key: str | None = None) -> None:
        model, options = self.model, self.options
        if model is None:
            return

        def compute(monitor: Monitor) -> tuple[Judged, dict[str, Reading | None]]:
            views_for(model.card.kind)  # imported here, where it holds nothing up
            judged = classify(model, paths, options, monitor=monitor)
            return judged, readings_of(judged, model)

        def answer(values: dict[str, Value]) -> None:
            self.options = with_answers(self.options, {**values})
            self.classify(paths)

        def done(outcome: tuple[Judged, dict[str, Reading | None]]) -> None:
            judged, readings = outcome
            self._add(judged, model, readings)
            if judged.dataset.question and key is None:
                self._session.asked.emit(Question(judged.dataset.question, answer))

        self._runner.submit(Lane.FILES, compute, done, title="Classifying", key=key, owner=self._session)

    def watch(self, folder: Path, quiet_seconds: float = 2.0) -> None:
        """The model stays the same while a folder is watched, even if a run finishes."""
        if (model := self.model) is not None:
            self._chosen = self.source
            self._watch = FolderWatch(folder, model.card.kind, quiet_seconds), model
            self._timer.start()
            self.changed.emit()

    def stop_watching(self) -> None:
        self._watch: tuple[FolderWatch, Model] | None = None
        self._timer.stop()
        self._runner.cancel_where(lambda job: job.key == _POLLING)
        self.changed.emit()

    def _poll(self) -> None:
        if self._watch is None or self._watch[1] is not self.model:
            self.stop_watching()
        elif not any(job.key in (_POLLING, _WATCHED) for job in self._runner.jobs()):
            watch = self._watch[0]
            self._runner.submit(Lane.FILES, lambda _: watch.poll(), self._found, key=_POLLING)

    def _found(self, paths: list[Path]) -> None:
        if new := [path for path in paths if path.absolute() not in self.written]:
            self.classify(new, _WATCHED)

    def _add(self, judged: Judged, model: Model, readings: dict[str, Reading | None]) -> None:
        batch = with_reviews(judged.batch, self._session.memos)
        if self._growing and self._growing[1] is model and self._growing[0] in self._session.entries:
            entry = self._growing[0]
            verdicts = {
                _key(each.path, each.sample): each for each in (*entry.record.verdicts, *batch.verdicts)
            }
            notes = tuple(dict.fromkeys((*entry.record.notes, *batch.notes)))
            hashes = entry.record.file_hashes | batch.file_hashes
            grown = entry.record.replace(verdicts=tuple(verdicts.values()), notes=notes, file_hashes=hashes)
            self._session.keep(entry, grown)
        else:
            entry = self._session.add(batch)
            self._growing, self._evidence[entry] = (entry, model), (model, {})
        self._session.remember({reading_key(entry.record, path): each for path, each in readings.items()})
        samples = self._evidence[entry][1]
        for verdict, sample in zip(judged.verdicts, judged.samples, strict=True):
            key = _key(verdict.path, verdict.sample)
            samples.pop(key, None)
            if sample is not None:
                samples[key] = sample
        self.shown = entry
        self.changed.emit()
        if batch.verdicts:
            self.judged.emit(batch.verdicts[0])


def _key(path: str, name: str) -> tuple[str, str]:
    """A sample's name starts with more or less of its path, depending on what it was read with."""
    return path, name.rpartition(path.rpartition(os.sep)[2])[2].removeprefix(": ")
