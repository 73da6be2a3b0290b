"""The window's watch of a folder. The engine does the work, and the project remembers how to resume it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.base.home import home_folder
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import ReadOptions
from ...engine.evaluation.batch import Batch
from ...engine.pipeline.model import Model
from ...engine.workflow.watching import Arrival, Problem, Watch
from ...widgets.kind_view import views_for
from ..jobs import Lane
from .readings import Reading, readings_of
from .session import Session

_POLL_MS = 500
_INTERRUPTED, _LOG = "watch/folder", "watch/log/"


@dataclass(frozen=True, eq=False)
class Plan:
    folder: Path
    log: Path
    model: Model
    model_name: str
    options: ReadOptions
    quiet_seconds: float
    stopped: threading.Event = field(default_factory=threading.Event, init=False)


class News(NamedTuple):
    model: Model
    arrivals: list[Arrival]
    readings: dict[str, Reading | None]
    logged: Batch | None  # at the start: what the log already holds
    problems: list[Problem]
    backlog: int


class _Worker:
    """Used from the job pool. It has one watch at a time, so that two never write to one log."""

    def __init__(self, ignore: Callable[[Path], bool]) -> None:
        self._lock, self._ignore = threading.Lock(), ignore
        self._open: tuple[Plan, Watch] | None = None

    def poll(self, plan: Plan, monitor: Monitor) -> News | None:
        with self._lock:
            self._close_stopped()
            if plan.stopped.is_set():
                return None
            logged = None
            if self._open is None:
                views_for(plan.model.card.kind)  # imported here, where it holds nothing up
                watch = Watch(
                    plan.model,
                    plan.folder,
                    plan.options,
                    log=plan.log,
                    model_name=plan.model_name,
                    quiet_seconds=plan.quiet_seconds,
                    ignore=self._ignore,
                )
                self._open, logged = (plan, watch), watch.batch()
            watch = self._open[1]
            arrivals, readings = watch.poll(monitor), {}
            for arrival in arrivals:
                readings |= readings_of(arrival.judged, plan.model)
            return News(plan.model, arrivals, readings, logged, watch.problems, watch.backlog)

    def close(self) -> None:
        with self._lock:
            self._close_stopped()

    def _close_stopped(self) -> None:
        if self._open and self._open[0].stopped.is_set():
            watch, self._open = self._open[1], None
            watch.close()


class Watching(QObject):
    changed = Signal()
    arrived = Signal(object)  # News

    def __init__(self, session: Session, ignore: Callable[[Path], bool]) -> None:
        super().__init__(session)
        self._session, self._runner, self._worker = session, session.runner, _Worker(ignore)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.plan: Plan | None = None
        self.problems: list[Problem] = []
        self.backlog = 0

    @property
    def interrupted(self) -> Path | None:
        """The folder of a watch that ended without the user stopping it."""
        folder = self._session.memos.get(_INTERRUPTED)
        return Path(folder) if folder and self.plan is None else None

    def start(
        self, folder: Path, model: Model, model_name: str, options: ReadOptions, quiet_seconds: float
    ) -> None:
        """A folder keeps its log for as long as the project lasts."""
        folder = folder.resolve()
        log = self._session.memos.get(f"{_LOG}{folder}")
        log = log or home_folder("watch logs") / f"{folder.name} {datetime.now():%Y-%m-%d %H%M%S}.csv"
        self._follow(Plan(folder, Path(log), model, model_name, options, quiet_seconds))

    def change(self, **changes: Path | ReadOptions) -> None:
        """Go on with another `log` or other `options`."""
        if self.plan:
            self._follow(replace(self.plan, **changes))

    def interrupt(self) -> None:
        """A poll in hand is still delivered, since its verdicts are in the log."""
        if self.plan:
            self.plan.stopped.set()
            self._runner.submit(Lane.FILES, lambda _: self._worker.close(), lasting=True)
        self.plan, self.problems, self.backlog = None, [], 0
        self._timer.stop()
        self.changed.emit()

    def stop(self) -> None:
        self._session.remember({_INTERRUPTED: None})
        self.interrupt()

    def _follow(self, plan: Plan) -> None:
        self.interrupt()
        self.plan = plan
        self._timer.start()
        self._poll()
        self.changed.emit()

    def _poll(self) -> None:
        if (plan := self.plan) is None or any(job.key is plan for job in self._runner.jobs()):
            return

        def done(news: News | None) -> None:
            if news is None:
                return
            self.arrived.emit(news)
            if plan is self.plan:
                if news.logged:  # so the folder and the log have been accepted
                    self._session.remember(
                        {_INTERRUPTED: str(plan.folder), f"{_LOG}{plan.folder}": str(plan.log)}
                    )
                if (news.problems, news.backlog) != (self.problems, self.backlog):
                    self.problems, self.backlog = news.problems, news.backlog
                    self.changed.emit()
                if news.backlog:
                    self._poll()

        def failed(error: Exception) -> None:
            if plan is self.plan:
                self.interrupt()
            self._session.fail(error)

        self._runner.submit(
            Lane.FILES,
            lambda monitor: self._worker.poll(plan, monitor),
            done,
            failed,
            key=plan,
            owner=self._session,
        )
