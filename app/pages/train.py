"""The Train step: one button, the settings behind Advanced, the queue, and the search as it runs."""

from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QStackedWidget, QWidget

from ...engine.base.words import counted, listed, plural
from ...engine.data.dataset import Dataset
from ...engine.estimators.method import Method
from ...engine.kind import kind_named
from ...engine.reporting.columns import range_text
from ...engine.targets.regression import Quantity
from ...engine.workflow.comparing import DEFAULT_REPEATS
from ...engine.workflow.planning import method_named
from ...widgets.advanced import Advanced, with_method
from ...widgets.controls import ProgressBar, button
from ...widgets.dialogs import CompareDialog
from ...widgets.icons import set_icon
from ...widgets.labels import Line, label, paragraph, say
from ...widgets.layout import card, column, empty, panel, row, scrolled
from ...widgets.notices import EmptyState
from ...widgets.replay.live import LiveSearch
from ..actions import Actions
from ..jobs import Job, Lane
from ..session.requests import positive_class, suited_methods
from ..session.training import COMPARING
from ..state import State
from .page import Page, split
from .positive import PositiveChoice

_USUAL_RIVALS = ("auto", "bgsa", "random", "svm", "pls")
_MAX_QUEUE_ROWS = 4
_GETTING_READY = "Getting ready…"
_COMPILING = (
    "After it is installed, Swarmscope first compiles its fast code. That takes a quarter of a minute, once."
)
_TICKS_PER_DRAWING = 3


class QueueRow(QWidget):
    def __init__(self, job: Job, cancel: Callable[[], object]) -> None:
        super().__init__()
        self._job = job
        self.status, self.bar = Line(role="muted"), ProgressBar(f"Progress of {job.title}")
        self.cancel = button("Cancel", cancel, tip=f"Cancel {job.title}")
        row(
            (column(row(Line(job.title, "heading"), None, self.status), self.bar, gap=4), 1),
            self.cancel,
            gap=14,
            on=self,
        )

    def update_progress(self, first: bool) -> None:
        self.status.setText(self._job.status() or (_GETTING_READY if first else "Waiting"))
        self.bar.show_share((self._job.fraction or None) if first else 0)


class TrainPage(Page):
    def __init__(self, state: State, commands: Actions) -> None:
        super().__init__(state, commands)
        self.rows: dict[Job, QueueRow] = {}
        self._watched: Job | None = None
        self._ticks = self._steps_drawn = 0
        self._build()
        self.commands.bind(train=self.start, compare=self._ask_rivals, cancel=state.training.cancel_all)
        self.redraw_on(self.session.data_changed, self.session.request_changed, state.runner.changed)
        state.runner.ticked.connect(self._tick)
        state.runner.changed.connect(self._follow_queue)
        self.session.replaced.connect(self._forget)

    def draw(self) -> None:
        dataset = self.session.dataset
        self.show_face(self._loaded if dataset else self._empty)
        if dataset:
            self._draw_task(dataset)
            offered = suited_methods(self.session.contents, self.session.request)
            self._draw_own_methods([each for each in offered if each.kind])
            self.positive.draw()
            if self.advanced_button.isChecked():
                self.advanced.show_request(
                    dataset.kind,
                    self.session.request,
                    self.session.target,
                    offered,
                    self.session.contents.marked,
                )
        self._draw_queue()
        self._steps_drawn = -1
        self._draw_curves()

    def is_being_edited(self) -> bool:
        """Whether the user is typing a setting, and must not be taken to another page."""
        field = QApplication.focusWidget()
        return isinstance(field, QLineEdit) and field.isModified()

    def start(self, method: str | None = None) -> None:
        """By default with the method that is chosen under Advanced."""
        if self._settings_are_sound():
            self.state.training.train(
                with_method(self.session.request, self.session.kind, method) if method else None
            )
            self.state.go("train")

    def _method_button(self, method: Method) -> QPushButton:
        start = button(method.title, lambda: self.start(method.name), tip=method.summary)
        start.setEnabled(self.train.isEnabled())
        self.commands["train"].enabledChanged.connect(start.setEnabled)
        return start

    def _build(self) -> None:
        go = button("Go to Data", lambda: self.state.go("data"), role="primary")
        self._empty = EmptyState(
            "train", "Nothing to train on yet", "Open a folder of labelled signals first.", go
        )
        self.task, self.changes = paragraph(), paragraph(role="muted")
        self.positive = PositiveChoice(self.session)
        self.train = self.commands.button("train", role="large")
        self.advanced = Advanced()
        self.advanced.request_changed.connect(self.session.set_request)
        self._settings, self._room = scrolled(self.advanced), QWidget()
        self.advanced_button = button(
            "Advanced", icon="right", role="flat", tip="Choose the method and its settings."
        )
        self.advanced_button.setCheckable(True)
        self.advanced_button.toggled.connect(self._show_advanced)
        self.advanced_button.setChecked(self.state.preferences.get("advanced") == "open")
        self._show_advanced(self.advanced_button.isChecked())
        more = row(self.advanced_button, None, self.commands.button("compare", role="flat"))
        self._own_methods, self._own_shown = column(), []
        left = card(
            self.task,
            self.positive,
            self.train,
            self.changes,
            self._own_methods,
            more,
            (self._settings, 1),
            (self._room, 1),
            gap=10,
        )

        self._waiting = EmptyState("compare", "", "")
        self.search = LiveSearch()
        self._live = QStackedWidget()
        self._waiting_card = card(self._waiting)
        self._live.addWidget(self._waiting_card)
        self._live.addWidget(self.search)
        self._queue, self._more = column(gap=10), label(role="muted")
        self._queue_card = card(self._queue, self._more)
        self._loaded = split(
            self.state.preferences, "train", left, panel(self._queue_card, (self._live, 1), gap=10), 400
        )

    def _show_advanced(self, shown: bool) -> None:
        self.state.preferences.set("advanced", "open" if shown else "closed")
        set_icon(self.advanced_button, "down" if shown else "right")
        self._settings.setVisible(shown)
        self._room.setVisible(not shown)
        self.mark_stale()

    def _draw_task(self, dataset: Dataset) -> None:
        request = self.session.request
        self.task.setText(self._task(plural(kind_named(dataset.kind).noun)))
        changed = [method_named(request.method, dataset.kind).title] * (request.method != "auto")
        count = len(request.settings.keys() - {"predict"})
        say(self.changes, " · ".join(changed + [f"{counted(count, 'setting')} changed"] * bool(count)))

    def _task(self, samples: str) -> str:
        request, contents = self.session.request, self.session.contents
        tested = f"The model is then tested on {samples} it has not seen."
        if contents.values and self.session.target == Quantity.name:
            quantity = contents.values.quantity
            return f"Learn to predict {quantity.title}, a number from {range_text(quantity)}. {tested}"
        classes = request.classes or {name: (name,) for name in contents.labels}
        if len(classes) < 2:
            return (
                "Training needs two classes or a number to predict. Give the samples their labels under Data."
            )
        sizes = [
            f"{name} ({sum(contents.labels.get(each, 0) for each in own):,})" for name, own in classes.items()
        ]
        unsettled = " With no class to detect, the results give each class's recall."
        return f"Learn to tell apart {listed(sizes, 8)}. {tested}" + unsettled * (
            not positive_class(contents, request)
        )

    def _draw_queue(self) -> None:
        queue = self.state.training.queue
        for job in [job for job in self.rows if job not in queue]:
            gone = self.rows.pop(job)
            gone.hide()
            gone.deleteLater()
        for job in queue[:_MAX_QUEUE_ROWS]:
            if job not in self.rows:
                self.rows[job] = QueueRow(job, lambda job=job: self.state.runner.cancel(job))
                self._queue.addWidget(self.rows[job])
            self.rows[job].update_progress(job is queue[0])
        say(self._more, f"and {len(queue) - len(self.rows)} more" * (len(queue) > len(self.rows)))
        self._queue_card.setVisible(bool(queue))

    def _follow_queue(self) -> None:
        """Also while the page is hidden, so that it shows the last run's search afterwards."""
        self._watched = next(iter(self.state.training.queue), self._watched)

    def _draw_own_methods(self, own: list[Method]) -> None:
        """A kind's own methods do another job than Train does, so they are not left under Advanced."""
        if own != self._own_shown:
            self._own_shown = own
            empty(self._own_methods)
            for method in own:
                start = self._method_button(method)
                self._own_methods.addWidget(panel(start, paragraph(method.summary, "muted"), gap=4))

    def _tick(self) -> None:
        if self.isVisible():
            for place, each in enumerate(self.rows.values()):
                each.update_progress(place == 0)
            self._ticks += 1
            if self._ticks % _TICKS_PER_DRAWING == 0:
                self._draw_curves()

    def _draw_curves(self) -> None:
        job = self._watched
        curves = dict(job.curves) if job and not job.cancelled.is_set() else {}
        steps = sum(map(len, curves.values()))
        if steps and steps == self._steps_drawn:
            return
        self._steps_drawn = steps
        if job and steps:
            self.search.show_curves(job, curves, job.title.startswith(COMPARING), self.session.dataset)
            self._live.setCurrentWidget(self.search)
            return
        self._live.setCurrentWidget(self._waiting_card)
        if self.rows and not all(each.title for each in self.state.runner.jobs(Lane.TRAINING)[:1]):
            self._waiting.tell(_GETTING_READY, _COMPILING)
        elif self.rows:
            self._waiting.tell("Working…", "If the method searches, its progress is drawn here.")
        elif len(self.session.contents.labels) < 2:
            self._waiting.tell("The samples need labels", "Give them at least two different ones under Data.")
        else:
            self._waiting.tell("Ready when you are", "Press Train. The usual settings suit most data.")

    def _forget(self) -> None:
        self._watched = None

    def _settings_are_sound(self) -> bool:
        return not self.advanced.isVisible() or self.advanced.commit()

    def _ask_rivals(self) -> None:
        def compare(names: list[str], repeats: int) -> None:
            self.state.training.compare(names, repeats)
            self.state.go("train")

        if self._settings_are_sound():
            offered = suited_methods(self.session.contents, self.session.request)
            chosen = method_named(self.session.request.method, self.session.kind)
            alike = [each for each in offered if each.estimators.keys() & chosen.estimators.keys()]
            ticked = [
                each.name
                for each in alike
                if each is chosen or each.name in _USUAL_RIVALS or (chosen.kind and each.kind)
            ]
            CompareDialog(self, offered, ticked, DEFAULT_REPEATS, compare).open()
