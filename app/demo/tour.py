"""One demo, played through the real pipeline and the real pages, with a sentence on each."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer

from ...engine.base.home import home_folder
from ...engine.evaluation.run import Run
from ...engine.store.project import PROJECT_SUFFIX
from ...engine.workflow.planning import method_named
from ...engine.workflow.sources import NEW_FOLDER
from ...engine.workflow.training import train
from ...widgets.controls import button
from ...widgets.dialogs import ChoiceDialog
from ...widgets.layout import GAP
from ...widgets.notices import Notice
from ..frame import Frame
from ..jobs import Lane
from ..leaving import may_leave
from ..pages.data import DataPage
from ..pages.result_tabs import ReplayTab
from ..pages.results import ResultsPage
from ..session.store import Store
from ..state import State
from .files import demo_folder, request_of
from .narration import about_data, about_result, about_search, about_verdict
from .presenter import Presenter
from .stories import Story

# The results come this long after the click, unless training takes longer: time to read and to watch.
TRAIN_AFTER_MS, RESULTS_AFTER_MS = 3200, 7200

_DRAWN_AFTER_MS = 50
_JOB = "demo"


class Tour(QObject):
    """A demo has a throwaway project. It turns the pages by itself until the user turns one."""

    def __init__(self, window: Frame, state: State, data_page: DataPage, results_page: ResultsPage) -> None:
        super().__init__(window)
        self._window, self._state, self._session = window, state, state.session
        self._data_page, self._results_page = data_page, results_page
        self.story: Story | None = None
        self._store: Store | None = None
        self._scratch: TemporaryDirectory[str] | None = None
        self._folder, self._data = Path(), ""
        self._before: Path | None = None  # the user's own project
        self._run: Run | None = None
        self._page = ""  # that the tour turned to; empty once the user has taken over
        self._next: Callable[[], object] | None = None
        self._clock, self._timer = QElapsedTimer(), QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)
        self.guide = Notice()
        self.guide.text.setProperty("role", "heading")
        self.leave = button("End the demo", self.end, tip="Go back to where you were. Nothing is kept.")
        self.guide.parts.addWidget(self.leave)
        self._window.banner.addWidget(self.guide)
        self._session.replaced.connect(self._forget)
        self._session.contents_changed.connect(self._keep_own_work)
        self._window.page_changed.connect(self._page_changed)
        self._state.classifying.changed.connect(self._tell)
        self._session.records_changed.connect(self._tell)

    def owns(self, project: Path) -> bool:
        return self._scratch is not None and project.is_relative_to(self._scratch.name)

    def start(self, story: Story) -> None:
        if not may_leave(self._window, self._session, lambda: self.start(story)):
            return
        if self.story is None and (self._state.training.queue or self._state.classifying.watched):
            text = "A demo closes your project until it ends. That stops its training and any watched folder."
            choices = {"Stop it and start the demo": lambda: self._simulate(story)}
            ChoiceDialog(self._window, "Your project is still at work", text, choices).open()
        else:
            self._simulate(story)

    def present(self) -> None:
        presenter = Presenter(self._state.runner)
        presenter.setParent(self._window, Qt.WindowType.Window)
        presenter.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        presenter.showFullScreen()
        presenter.activateWindow()

    def end(self) -> None:
        before = self._before
        self._session.start_afresh()
        self._window.go("start")
        if before:
            self._state.sources.open_project(before)

    def shut_down(self) -> None:
        """Call once the project is closed."""
        self._timer.stop()
        if self._scratch:
            self._scratch.cleanup()

    def _simulate(self, story: Story) -> None:
        self._clock.start()
        self._state.runner.submit(
            Lane.FILES,
            lambda monitor: demo_folder(story, monitor),
            lambda folder: self._open(story, folder),
            title="Simulating",
            key=_JOB,
            owner=self._session,
        )

    def _open(self, story: Story, folder: Path) -> None:
        session = self._session
        before = self._before if self.story else session.contents.path
        store, old = Store(), self._scratch
        self._scratch = TemporaryDirectory(prefix="swarmscope-demo-", ignore_cleanup_errors=True)
        project = Path(self._scratch.name, f"{story.title} (demo){PROJECT_SUFFIX}")
        session.start_afresh(store)
        if old:
            self._state.runner.submit(Lane.SAVING, lambda _: old.cleanup(), lasting=True)
        self.story, self._store, self._folder, self._before = story, store, folder, before
        session.save(
            lambda own: own.save_as(project), lambda _: self._state.sources.open([folder], then=self._opened)
        )

    def _opened(self) -> None:
        if self.story and (dataset := self._session.dataset):
            self._data, self._page = about_data(self.story, dataset), "data"
            self._session.set_request(request_of(self.story))
            self._later(self._train, TRAIN_AFTER_MS)
            QTimer.singleShot(_DRAWN_AFTER_MS, self, self._point_at_signal)

    def _point_at_signal(self) -> None:
        """Show what the sentence speaks of: all the spectra together, or a seizure at its height."""
        page, dataset = self._data_page, self._session.dataset
        if self._page != "data" or dataset is None:
            return
        if dataset.kind == "raman":
            page.samples.grid.selectAll()
        elif events := dataset.samples[0].events:
            from ...widgets.eeg.data_view import EegDataView

            if isinstance(page.host.view, EegDataView):
                page.host.view.browser.reveal(events[0].onset + events[0].duration / 2)

    def _train(self) -> None:
        dataset, request = self._session.dataset, self._session.request
        assert dataset is not None
        self._state.runner.submit(
            Lane.TRAINING,
            lambda monitor: train(dataset, request, monitor=monitor),
            self._trained,
            title=method_named(request.method, dataset.kind).title,
            owner=self._session,
        )
        self._turn_to("train")

    def _trained(self, run: Run) -> None:
        self._run = run if self.story and run.provenance.request == request_of(self.story) else None
        self._later(lambda: self._show(run), RESULTS_AFTER_MS)

    def _show(self, run: Run) -> None:
        if self._page:
            self._turn_to("results")
        self._state.training.accept(run)
        if self._page:
            self._window.messages.clear("good")
            if run.figures and not run.figures.beats_chance:  # the replay sets the score against the accuracy
                self._results_page.open_tab(ReplayTab)
        self._state.classifying.classify([self._folder / NEW_FOLDER])
        self._tell()

    def _later(self, action: Callable[[], object], after_ms: int) -> None:
        self._next = action
        self._timer.start(max(after_ms - self._clock.elapsed(), 0) if self._page else 0)
        self._tell()

    def _go_on(self) -> None:
        self._timer.stop()
        action, self._next = self._next, None
        if action:
            action()

    def _turn_to(self, page: str) -> None:
        if self._page:
            self._page = page
            self._window.go(page)

    def _page_changed(self) -> None:
        if self._page and self._window.current != self._page:
            self._page = ""
            if self._next:
                self._timer.start(0)
        self._tell()

    def _tell(self) -> None:
        page = self._window.current
        text = self._sentence(self.story, page) if self.story and self._data and page != "start" else ""
        offer = "See it judge new files" * (page == "results" and self._state.classifying.shown is not None)
        self.guide.tell(text, "info", offer, lambda: self._window.go("classify"))
        self._window.banner.setContentsMargins(*((GAP, GAP, GAP, 0) if text else (0, 0, 0, 0)))

    def _sentence(self, story: Story, page: str) -> str:
        """What the user trains or classifies on their own is not narrated."""
        run, batch = self._run, self._state.classifying.shown
        if page == "data":
            return self._data
        if page == "train" and self._session.request == request_of(story):
            return about_search(story, run)
        if page == "results" and run and self._session.shown_run is run:
            return about_result(story, run)
        if page == "classify" and run and batch and self._state.classifying.model is run.model:
            first = batch.record.verdicts[0]
            if Path(first.path).is_relative_to(self._folder):
                return about_verdict(first, run)
        return (
            "This is a demo on simulated data. Nothing in it is kept unless you save the project elsewhere."
        )

    def _keep_own_work(self) -> None:
        """Once the user saves the project or adds their own files, it is theirs and no longer a demo."""
        contents = self._session.contents
        if self.story is None or contents.path is None or not contents.sources:
            return
        if not self.owns(contents.path):
            self._drop_story()
        elif contents.sources != (self._folder,):
            self._drop_story()
            self._session.save_as(home_folder("unnamed") / f"{contents.path.parent.name}{PROJECT_SUFFIX}")

    def _forget(self) -> None:
        if self._session.store is not self._store:
            self._drop_story()

    def _drop_story(self) -> None:
        self._timer.stop()
        self.story = self._store = self._run = self._next = self._before = None
        self._data = self._page = ""
        self._tell()
