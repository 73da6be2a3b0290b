"""What the four steps share: drawing only when they show, and hosting the views of each kind of data."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QWidget

from ...widgets.kind_view import KindView, KindViews, Work, views_for
from ...widgets.layout import GAP, column
from ..actions import Actions
from ..faults import explain
from ..jobs import Lane
from ..preferences import Preferences
from ..session.session import Session
from ..state import State

View = TypeVar("View", bound=KindView)

_USUAL_WIDTH = 1340


class Page(QWidget):
    """A change marks the page, and it is drawn once, when it next shows."""

    def __init__(self, state: State, commands: Actions) -> None:
        super().__init__()
        self.state, self.session, self.commands = state, state.session, commands
        self.faces = QStackedWidget()
        column(self.faces, margin=GAP, on=self)
        self._stale = True
        self.redraw_on(state.theme_changed)

    def draw(self) -> None:
        raise NotImplementedError

    def redraw_on(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.mark_stale)

    def mark_stale(self) -> None:
        self._stale = True
        if self.isVisible():
            self.state.runner.soon(self._draw_if_stale)

    def show_face(self, face: QWidget) -> None:
        if self.faces.indexOf(face) < 0:
            self.faces.addWidget(face)
        self.faces.setCurrentWidget(face)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_if_stale()

    def _draw_if_stale(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.draw()


class ViewHost[View: KindView](QScrollArea):
    """Holds one view of one kind of data at a time, and does the work that it asks for.

    The view fills it, and scrolls only on a screen that is too small for it.
    """

    def __init__(
        self, state: State, pick: Callable[[KindViews], type[View]], connect: Callable[[View], object]
    ) -> None:
        super().__init__()
        self._state, self._pick, self._connect, self._kind = state, pick, connect, ""
        self.view: View | None = None
        holder = QWidget()
        self._parts = column(on=holder)
        self.setWidget(holder)
        holder.setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        state.session.replaced.connect(self.discard)

    def draw(self, kind: str, fill: Callable[[View], object]) -> None:
        """Call `fill` with the kind's view. One that is not there yet is made, placed, filled and shown in turns."""

        def then(step: Callable[[], object]) -> None:
            self._state.runner.soon(step, key=self, owner=self)

        again = partial(self.draw, kind, fill)
        if self.view is None or kind != self._kind:
            self.discard()
            then(lambda: (self._make(kind), then(again)))
        elif self.view.parent() is None:
            self._parts.addWidget(self.view)
            then(again)
        else:
            fill(self.view)
            then(self.view.show)

    def discard(self) -> None:
        self._state.runner.cancel_where(lambda job: job.owner is self)
        if self.view is not None:
            self.view.blockSignals(True)
            self.view.hide()
            self.view.deleteLater()  # by Qt, and not by Python on whichever thread drops it last
            # It is in cycles with its parts, and would hold the data until a full sweep.
            forget = vars(self.view).clear
            self.view.destroyed.connect(lambda: QTimer.singleShot(0, lambda: forget()))
            self.view = None

    def viewportEvent(self, event: QEvent) -> bool:
        # Qt's own resizing would give a view with wrapped text its preferred height, not its least.
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and (holder := self.widget()):
            holder.resize(self.viewport().size().expandedTo(holder.minimumSizeHint()))
        return super().viewportEvent(event)

    def _make(self, kind: str) -> None:
        view = self.view = self._pick(views_for(kind))()
        self._kind = kind
        view.work_requested.connect(partial(do_work, self._state.session, self))
        view.export_requested.connect(self._state.export_requested)
        self._connect(view)
        view.hide()


def do_work(session: Session, owner: object, work: Work) -> None:
    def failed(error: Exception) -> None:
        (work.failed or session.failed.emit)(explain(error))

    session.runner.submit(Lane.VIEWS, work.compute, work.done, failed, key=(owner, work.key), owner=owner)


def split(preferences: Preferences, name: str, left: QWidget, right: QWidget, left_width: int) -> QSplitter:
    """Two panes, whose boundary is remembered under `name`."""
    splitter = QSplitter()
    splitter.addWidget(left)
    splitter.addWidget(right)
    splitter.setStretchFactor(int(left_width < _USUAL_WIDTH / 2), 1)  # the wider pane takes spare room
    scale = min(splitter.screen().availableGeometry().width() / _USUAL_WIDTH, 1)
    splitter.setSizes([round(scale * width) for width in (left_width, _USUAL_WIDTH - left_width)])
    splitter.restoreState(preferences.get(f"split/{name}", b""))
    splitter.setHandleWidth(GAP)
    splitter.setChildrenCollapsible(False)
    splitter.splitterMoved.connect(lambda: preferences.set(f"split/{name}", splitter.saveState()))
    return splitter
