"""The model in use, the verdicts that it gives, and the folder that it watches."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.base.errors import InputError
from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.base.stored import fingerprint
from ...engine.data.dataset import ReadOptions, Sample
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.reviews import with_reviews
from ...engine.evaluation.run import Run
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.store.model_file import load_model
from ...engine.store.records import stored_hash
from ...engine.targets.classification import Classes
from ...engine.workflow.classifying import Judged, classify
from ...engine.workflow.loading import with_answers
from ...engine.workflow.watching import Arrival
from ...widgets.kind_view import views_for
from ..faults import explain
from ..jobs import Lane
from .readings import Reading, read_again, reading_key, readings_of
from .scoring import evaluation_of, repeats, scores
from .session import Question, Session
from .store import Entry
from .verdict_list import GREW, REPLACED, joined, set_aside, verdict_key
from .watching import News, Watching

_IN_USE = "classifying/in use"
_PREVALENCE = "prevalence"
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
    scored = Signal(object)  # the Entry of an evaluation

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._runner = session, session.runner
        self.watching = Watching(session, lambda path: path in self.written)
        self.watching.changed.connect(self.changed)
        self.watching.arrived.connect(self._add_news)
        self._evidence: dict[Entry, tuple[Model, dict[tuple[str, str], Sample]]] = {}
        self._forget()
        session.replaced.connect(self._forget)
        session.replaced.connect(self._restore)
        session.records_changed.connect(self._follow_model)

    def _forget(self) -> None:
        self.files: list[ModelFile] = []
        self.options = ReadOptions()
        self._prevalence_of: Model | None = None
        self.shown = next(reversed(self.batches), None)  # the batch on the page
        self.written: set[Path] = set()  # exports, which a watched folder must not take for data
        self._chosen: Entry | ModelFile | None = None
        self._start_list()
        self.stop_watching()

    def _restore(self) -> None:
        """Bring back the model that the project last used, which may be in a file of its own."""
        if not (memo := self._session.memos.get(_IN_USE)):
            return

        def find(_: Monitor) -> Entry | ModelFile | None:
            if memo["file"]:
                file = ModelFile(Path(memo["file"]), load_model(memo["file"]))
                return file if stored_hash(file.model) == memo["model"] else None
            return next((run for run in runs if stored_hash(run.record.model) == memo["model"]), None)

        def found(source: Entry | ModelFile | None) -> None:
            if isinstance(source, ModelFile):
                self.files = [source]
            elif memo["file"]:
                self._session.failed.emit(
                    f"{memo['file']} is no longer the model that this project used. Open it again to use it."
                )
            if source:
                self._chosen, self.options = source, memo["options"]
                self._prevalence_of = self.model
            self.changed.emit()

        runs = self._session.runs
        if memo["model"]:
            self._runner.submit(Lane.FILES, find, found, title="Opening", key="model", owner=self._session)

    def _remember_model(self) -> None:
        source, model = self.source, self.model
        memo: dict[str, Any] = {
            "model": stored_hash(model)
            if source is self._chosen and model
            else "",  # empty: the latest run's
            "file": str(source.path.absolute()) if isinstance(source, ModelFile) else "",
            "options": self.options,
        }
        if memo != self._session.memos.get(_IN_USE):
            self._session.remember({_IN_USE: memo})

    def _start_list(self) -> None:
        self._session.let_go(self._samples_read())
        self._growing: tuple[Entry, Model] | None = None
        self._evidence = {}
        self._given: dict[
            tuple[Path, ...], bool
        ] = {}  # what went into the growing list, and if it was scored
        self.not_scored = ""  # why the latest files gave no evaluation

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
    def models(self) -> list[Model]:
        """All that verdicts in the project may have come from."""
        runs = self._session.runs_and_evaluations
        return [*(run.record.model for run in runs), *(file.model for file in self.files)]

    @property
    def evaluation(self) -> Entry | None:
        """The latest of the verdicts on the page."""
        shown, latest_first = self.shown, reversed(self._session.evaluations)
        return next((each for each in latest_first if shown and scores(each.record, shown.record)), None)

    @property
    def prevalence(self) -> float | None:
        """Of the class to detect, if the user has given one for this model."""
        value = self.options.settings.get(_PREVALENCE)
        return value if isinstance(value, float) else None

    @property
    def prevalence_target(self) -> Classes | None:
        """The model's target, if its probabilities can be stated at a prevalence."""
        if (model := self.model) is not None and isinstance(model.target, Classes):
            with suppress(InputError):
                model.target.at_prevalence(0.5)
                return model.target
        return None

    @property
    def watched(self) -> Path | None:
        return plan.folder if (plan := self.watching.plan) else None

    def use(self, source: Entry | ModelFile | None) -> None:
        """None follows the latest run."""
        before, self._chosen = self.model, source
        if self.model is not before:
            self.options = ReadOptions()
            self.stop_watching()
        if self._session.contents.path:  # opening a model is no reason to start a project
            self._remember_model()
        self.changed.emit()

    def open_model(self, path: Path, to_classify: Sequence[Path] = ()) -> None:
        def opened(model: Model) -> None:
            self.files = [*(other for other in self.files if other.path != path), ModelFile(path, model)]
            self.use(self.files[-1])
            self.model_opened.emit()
            if to_classify:
                self.classify(to_classify, score=True)

        self._runner.submit(
            Lane.FILES, lambda _: load_model(path), opened, title="Opening", key="model", owner=self._session
        )

    def show(self, batch: Entry | None) -> None:
        """None starts a new list."""
        self.shown, self.not_scored = batch, ""
        if batch is None:
            self._start_list()
        self.changed.emit()

    def evidence(self, verdict: Verdict) -> tuple[Sample, Model] | None:
        """What a verdict of the shown batch was given on, if that is still in memory."""
        if self.shown not in self._evidence:
            return None
        model, samples = self._evidence[self.shown]
        key = verdict_key(verdict.path, verdict.sample)
        return (samples[key], model) if key in samples else None

    def recall(self, verdict: Verdict, done: Callable[[], object], failed: Callable[[str], object]) -> None:
        """Bring a verdict's `evidence` back by reading its file again. `failed` gets the reason, if any."""
        if {GREW, REPLACED} & set(verdict.warnings):
            failed("The file has changed since this verdict was given.")
            return
        entry = self.shown
        reading = entry and self._session.memos.get(reading_key(entry.record, verdict.path))
        if entry is None or not reading:
            failed(_NOT_KEPT if verdict.verdict else "")
            return
        models = self.models

        def compute(monitor: Monitor) -> tuple[Model, tuple[Sample, ...]]:
            views_for(entry.record.card.kind)
            return read_again(Path(verdict.path), reading, models, monitor)

        def found(outcome: tuple[Model, tuple[Sample, ...]]) -> None:
            samples = self._evidence.setdefault(entry, (outcome[0], {}))[1]
            samples.update({verdict_key(verdict.path, each.name): each for each in outcome[1]})
            done() if verdict_key(verdict.path, verdict.sample) in samples else failed(_NOT_KEPT)

        self._runner.submit(
            Lane.FILES,
            compute,
            found,
            lambda error: failed(explain(error)),
            key="recall",
            owner=self._session,
        )

    def classify(self, paths: Sequence[Path], score: bool = False) -> None:
        """With `score`, files that have labels also test the model."""
        model, options, prevalence = self.model, self.options, self.prevalence
        if model is None:
            return

        def compute(monitor: Monitor) -> tuple[Judged, dict[str, Reading | None]]:
            views_for(model.card.kind)  # imported here, where it holds nothing up
            judged = classify(model, paths, options, monitor=monitor)
            return judged, readings_of(judged, model)

        def answer(values: dict[str, Value]) -> None:
            self.read_with(with_answers(self.options, {**values}))
            self.classify(paths, score)

        def done(outcome: tuple[Judged, dict[str, Reading | None]]) -> None:
            if prevalence != self.prevalence and model is self.model:  # a list holds one prevalence
                self.classify(paths, score)
                return
            judged, readings = outcome
            self._remember_model()
            self.not_scored = ""
            self._add(judged.batch, judged.samples, model, readings)
            self._given[tuple(paths)] = score
            if judged.dataset.question:
                self._session.asked.emit(Question(judged.dataset.question, answer))
            elif score and judged.dataset.samples:
                self._score(model, judged)

        self._runner.submit(Lane.FILES, compute, done, title="Classifying", owner=self._session)

    def read_with(self, options: ReadOptions) -> None:
        """The prevalence stays as it is."""
        self._set_options(options, self.prevalence)

    def set_prevalence(self, prevalence: float | None) -> None:
        """The files on the page are classified again into a new list, so that no list mixes two prevalences."""
        shown, model = self.shown, self.model
        if prevalence == self.prevalence or model is None:
            return
        again: dict[tuple[Path, ...], bool] = {}
        if shown and self._given and self._growing and self._growing[0] is shown:
            again = self._given
        elif shown:
            again = {tuple(dict.fromkeys(Path(each.path) for each in shown.record.verdicts)): False}
        self._prevalence_of = model
        self._set_options(self.options, prevalence)
        self._start_list()
        if shown and fingerprint(shown.record.card) == fingerprint(model.card):
            for paths, score in again.items():
                self.classify(paths, score)
        self.changed.emit()

    def watch(self, folder: Path, quiet_seconds: float = 2.0) -> None:
        """The model stays the same while a folder is watched, even if a run finishes."""
        if (source := self.source) and (model := self.model) is not None:
            self._chosen = source
            self._remember_model()
            name = source.title if isinstance(source, Entry) else source.path.name
            self.watching.start(folder, model, name, self.options, quiet_seconds)

    def resume_watching(self, quiet_seconds: float = 2.0) -> None:
        """The list on the page is continued, if it is this model's."""
        if (folder := self.watching.interrupted) and (model := self.model) is not None:
            if self.shown and fingerprint(self.shown.record.card) == fingerprint(model.card):
                self._growing = self.shown, model
                self._evidence.setdefault(self.shown, (model, {}))
            self.watch(folder, quiet_seconds)

    def stop_watching(self) -> None:
        """The project still offers to resume it."""
        self.watching.interrupt()

    def _follow_model(self) -> None:
        """A later run may have another class to detect, or none."""
        if self.prevalence and self.model is not self._prevalence_of:
            self._set_options(self.options, None)

    def _set_options(self, options: ReadOptions, prevalence: float | None) -> None:
        settings = {key: value for key, value in options.settings.items() if key != _PREVALENCE}
        options = options.replace(settings=settings | ({_PREVALENCE: prevalence} if prevalence else {}))
        if options != self.options:
            self.options = options
            self.watching.change(options=options)
            self._remember_model()

    def _score(self, model: Model, judged: Judged) -> None:
        session = self._session

        def done(outcome: Run | str) -> None:
            if isinstance(outcome, str):
                self.not_scored = outcome
            elif entry := next((each for each in session.evaluations if repeats(outcome, each.record)), None):
                session.keep(entry, outcome)
                self.scored.emit(entry)
            else:
                self.scored.emit(session.add(outcome))
            self.changed.emit()

        self._runner.submit(
            Lane.FILES,
            partial(evaluation_of, model, judged, self.prevalence),
            done,
            title="Scoring",
            owner=session,
        )

    def _add_news(self, news: News) -> None:
        if (plan := self.watching.plan) and plan.model is not self.model:  # its run was deleted
            self.stop_watching()
        if news.logged:  # the window may have closed between logging a verdict and listing it
            known = {each.path for entry in self.batches for each in entry.record.verdicts}
            if lost := tuple(each for each in news.logged.verdicts if each.path not in known):
                self._add(news.logged.replace(verdicts=lost), [None] * len(lost), news.model, {})
        if batches := [arrival.judged.batch for arrival in news.arrivals]:
            samples = [sample for arrival in news.arrivals for sample in arrival.judged.samples]
            self._add(joined(batches), samples, news.model, news.readings, news.arrivals)

    def _add(
        self,
        batch: Batch,
        samples: Sequence[Sample | None],
        model: Model,
        readings: dict[str, Reading | None],
        arrivals: Sequence[Arrival] = (),
    ) -> None:
        batch = with_reviews(batch, self._session.memos)
        entry = self._growing[0] if self._growing and self._growing[1] is model else None
        if entry and entry in self._session.entries:
            earlier = entry.record.replace(verdicts=set_aside(entry.record.verdicts, arrivals))
            self._session.keep(entry, joined([earlier, batch]))
        else:
            entry = self._session.add(batch)
            self._growing, self._evidence[entry] = (entry, model), (model, {})
            self._given = {}
        self._session.remember({reading_key(entry.record, path): each for path, each in readings.items()})
        own = self._evidence[entry][1]
        for verdict, sample in zip(batch.verdicts, samples, strict=True):
            key = verdict_key(verdict.path, verdict.sample)
            own.pop(key, None)
            if sample is not None:
                own[key] = sample
        self.shown = entry
        self.changed.emit()
        if batch.verdicts:
            first = verdict_key(batch.verdicts[0].path, batch.verdicts[0].sample)
            self.judged.emit(next(v for v in entry.record.verdicts if verdict_key(v.path, v.sample) == first))
