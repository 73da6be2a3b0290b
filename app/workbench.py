"""Puts the session, the job runner and the pages together in the window."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer

from ..widgets.labels import no_mnemonic
from .actions import Actions
from .demo.tour import Tour
from .exports import Exports
from .faults import explain
from .frame import Frame
from .help import bind_help
from .jobs import Job, Lane
from .leaving import may_leave
from .opening import Opening
from .pages.classify import ClassifyPage
from .pages.data import DataPage
from .pages.page import Page
from .pages.results import ResultsPage
from .pages.train import TrainPage
from .session.store import Contents, Entry
from .state import State
from .warming import compile_the_rest, installation, warm_up

P = TypeVar("P", bound=Page)


class Workbench(QObject):
    """It ties the state, the frame and the pages together, and none of them knows it."""

    def __init__(self, window: Frame) -> None:
        super().__init__(window)
        self.window = window
        self._remembered: tuple[Path | None, str] = None, ""
        self._refresh = QTimer(self, singleShot=True, interval=0)
        self._refresh.timeout.connect(self._refresh_now)

        state = self.state = State(window.preferences, self)
        self.runner, self.session, self.sources = state.runner, state.session, state.sources
        self.training, self.classifying = state.training, state.classifying
        self.opening = Opening(window, state)
        self.exports = Exports(window, state, lambda: self.data_page.samples.selected())

    def build(self) -> Iterator[None]:
        """Make the pages, with a turn for the window after each."""
        self.data_page = yield from self._add_page("data", DataPage)
        self.train_page = yield from self._add_page("train", TrainPage)
        self.results_page = yield from self._add_page("results", ResultsPage)
        self.classify_page = yield from self._add_page("classify", ClassifyPage)
        self.tour = Tour(self.window, self.state, self.data_page, self.results_page)
        bind_help(self.window)
        self._connect()
        self._connect_pages()
        self._refresh_now()
        self._previous_hook, sys.excepthook = sys.excepthook, lambda _, error, __: self._unexpected(error)

    def begin(self, paths: Sequence[Path]) -> None:
        """Open what the program was started with, and get ready to train meanwhile."""
        self.opening.open(paths)
        is_reading = partial(self.runner.is_working, Lane.FILES)
        self.runner.submit(Lane.TRAINING, lambda monitor: warm_up(monitor, is_reading), self._compile_once)

    def refresh_soon(self) -> None:
        """Bring the commands and the header up to date, once for all the changes of this moment."""
        self._refresh.start()

    def may_leave(self, go_on: Callable[[], object]) -> bool:
        return may_leave(self.window, self.session, go_on)

    def shut_down(self) -> None:
        """Stop all work, finish saving, and close the project."""
        self.sources.stop()
        self.classifying.stop_watching()
        self.session.release(self.session.store)
        self.runner.shut_down()
        self._remember(self.session.store.contents())
        self.tour.shut_down()
        sys.excepthook = self._previous_hook

    def _add_page(self, name: str, make: Callable[[State, Actions], P]) -> Generator[None, None, P]:
        yield
        page = make(self.state, self.window.commands)
        yield
        self.window.add_page(name, page)
        return page

    def _compile_once(self, _: None) -> None:
        preferences, current = self.window.preferences, installation()
        if preferences.get("compiled") != current:
            self.runner.submit(Lane.VIEWS, compile_the_rest, lambda _: preferences.set("compiled", current))

    def _connect(self) -> None:
        session, window, tell = self.session, self.window, self.window.messages.tell
        for signal in (
            session.contents_changed,
            session.records_changed,
            self.sources.changed,
            self.classifying.changed,
            self.runner.changed,
            self.state.selection_changed,
            window.page_changed,
        ):
            signal.connect(self.refresh_soon)
        self.runner.changed.connect(self.sources.changed)
        self.runner.ticked.connect(self._show_work)
        self.runner.failed.connect(session.fail)
        session.failed.connect(lambda text: tell(text, "problem"))
        session.not_saved.connect(
            lambda text: tell(text, "problem", "Save elsewhere…", self.exports.save_project)
        )
        session.undone.connect(partial(self._tell_step, "Undone"))
        session.redone.connect(partial(self._tell_step, "Redone"))
        session.replaced.connect(window.messages.clear)
        self.sources.noticed.connect(tell)
        session.noticed.connect(tell)
        self.training.started.connect(lambda: window.messages.clear("problem"))
        self.classifying.scored.connect(self._show_scored)
        self.state.reviewing.added.connect(
            lambda name: tell(f"{name} is in the training data. Train again to learn from it.", "good")
        )
        self.sources.opened.connect(self._show_opened)
        self.sources.project_gone.connect(self._forget_project)
        self.training.finished.connect(self._show_finished)
        self.training.failed.connect(lambda text: tell(text, "problem"))
        self.classifying.model_opened.connect(lambda: window.go("classify"))
        window.activated.connect(self.sources.check)
        window.header.cancel_clicked.connect(self._cancel_foremost)
        window.commands.bind(undo=session.undo, redo=session.redo, close_project=self._close_project)

    def _connect_pages(self) -> None:
        state, window = self.state, self.window
        window.theme_changed.connect(state.theme_changed)
        state.page_requested.connect(window.go)
        state.told.connect(window.messages.tell)
        state.export_requested.connect(self.exports.table)
        state.samples_requested.connect(self.data_page.show_only)
        state.labels_requested.connect(self.data_page.show_labels)
        state.groups_requested.connect(self.data_page.show_groups)
        state.verdicts_requested.connect(self.classify_page.show_only)
        self.data_page.method_chosen.connect(self.train_page.start)

    def _tell_step(self, verb: str, title: str) -> None:
        """The edit may be on another page or in another file, so it is always named."""
        self.window.messages.clear("good")
        self.window.messages.tell(f"{verb}: {title}.", "good")

    def _refresh_now(self) -> None:
        window, contents = self.window, self.session.contents
        self.state.has_selection = window.current == "data" and self.data_page.samples.has_selection()
        window.commands.refresh(self.state)
        for name, title in (("undo", contents.undo), ("redo", contents.redo)):
            window.commands[name].setText(
                f"&{name.capitalize()} {no_mnemonic(title[:1].lower() + title[1:])}".strip()
            )
        window.setWindowTitle(" – ".join(filter(None, (contents.name, "Swarmscope"))))
        window.header.project.setText(contents.name)
        window.header.simulated.setVisible(contents.simulated)
        window.start_page.show_reading(self.sources.busy)
        self._remember(contents)
        self._show_work()

    def _remember(self, contents: Contents) -> None:
        if contents.path and self.tour.owns(contents.path):
            return
        if contents.path and (contents.path, contents.name) != self._remembered:
            self._remembered = contents.path, contents.name
            self.window.preferences.remember(contents.path, contents.name, contents.unnamed)

    def _forget_project(self, path: Path) -> None:
        self.window.preferences.forget(path)
        self.window.start_page.show_recent()

    def _foremost(self) -> Job | None:
        """The job that the header shows. The Train page shows its own."""
        jobs = self.runner.jobs(Lane.FILES) + ([] if self.window.current == "train" else self.training.queue)
        return next((job for job in jobs if job.title), None)

    def _show_work(self) -> None:
        job = self._foremost()
        self.window.header.show_work(job.brief() if job else "", job.fraction if job else 0)

    def _cancel_foremost(self) -> None:
        if job := self._foremost():
            self.runner.cancel(job)

    def _show_opened(self) -> None:
        only_verdicts = self.classifying.batches and not self.session.contents.sources
        self.window.go("classify" if only_verdicts else "data")

    def _show_finished(self, entry: Entry) -> None:
        """Go to the result, unless the user is busy with something else."""

        def show() -> None:
            self.session.show(entry)
            self.window.go("results")

        if self.window.current != "results" or self.session.shown is None:
            self.session.show(entry)
        if (
            self.window.current == "train"
            and not self.training.queue
            and not self.train_page.is_being_edited()
        ):
            show()
        elif self.window.current != "results" or self.session.shown is not entry:
            self.window.messages.tell(f"{entry.title}: {entry.record.headline}", "good", "Show", show)

    def _show_scored(self, entry: Entry) -> None:
        """The Classify page announces it. It takes the place of no other result."""
        if self.session.shown is None:
            self.session.show(entry)

    def _close_project(self) -> None:
        if self.may_leave(self._close_project):
            self.session.start_afresh()
            self.window.go("start")

    def _unexpected(self, error: BaseException) -> None:
        self.window.messages.tell(explain(error), "problem")
