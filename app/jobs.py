"""The one runner of slow work: a thread pool whose results come back on the GUI thread, unless they are stale."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal

from ..engine.base.errors import CancelledError
from ..engine.base.monitor import Monitor, Step

_TICK_MS = 100
# The first moments of a job say little about the rest.
_ESTIMATE_AFTER_SECONDS, _ESTIMATE_AFTER_FRACTION = 1.0, 0.03


class Lane(Enum):
    """Each has threads of its own, so that no kind of work waits behind another."""

    VIEWS = auto()
    FILES = auto()
    TRAINING = auto()  # one at a time: a run uses every core
    SAVING = auto()  # one at a time and in order: all that touches the project


_THREADS = {Lane.VIEWS: 6, Lane.FILES: 4, Lane.TRAINING: 1, Lane.SAVING: 1}


@dataclass(eq=False)
class Job:
    """The worker writes the progress into it, and the window reads that on a timer."""

    lane: Lane
    title: str  # empty for work that is not shown
    key: Hashable
    owner: object
    lasting: bool
    cancelled: threading.Event = field(default_factory=threading.Event)
    started: float | None = None
    fraction: float = 0.0
    text: str = ""
    curves: dict[str, list[Step]] = field(default_factory=dict)

    def status(self) -> str:
        """What it is doing, and how long it will take. Empty before it has started."""
        return " · ".join(filter(None, (self.text, self._time_left())))

    def brief(self) -> str:
        return " · ".join(filter(None, (self.title, self._time_left())))

    def _time_left(self) -> str:
        spent = 0 if self.started is None else time.monotonic() - self.started
        if spent < _ESTIMATE_AFTER_SECONDS or self.fraction < _ESTIMATE_AFTER_FRACTION:
            return ""
        left = spent * (1 - self.fraction) / self.fraction
        return f"about {left / 60:.0f} min left" if left > 90 else f"about {max(left, 1):.0f} s left"

    def _progressed(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text or self.text

    def _stepped(self, curve: str, step: Step) -> None:
        self.curves.setdefault(curve, []).append(step)


@dataclass(frozen=True)
class _Calls:
    """These may hold widgets, so only the GUI thread may let go of them."""

    compute: Callable[[Monitor], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None


class JobRunner(QObject):
    changed = Signal()  # a job with a title came or went
    ticked = Signal()  # time to read their progress
    failed = Signal(object)  # the error of a job that has no `failed` of its own
    _woken = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = QThreadPool(self)
        self._pool.setMaxThreadCount(sum(_THREADS.values()))
        self._lock = threading.Lock()
        self._waiting: dict[Lane, deque[Job]] = {lane: deque() for lane in Lane}
        self._working = dict.fromkeys(Lane, 0)
        self._calls: dict[Job, _Calls] = {}
        self._outcomes: deque[tuple[Job, Any, Exception | None]] = deque()
        self._closed = False
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self.ticked)
        # Two hops, so that the window paints and takes input between two deliveries.
        self._rest, self._turn = (QTimer(self, singleShot=True, interval=0) for _ in range(2))
        self._rest.timeout.connect(self._turn.start)
        self._turn.timeout.connect(self._deliver)
        self._woken.connect(self._wake, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: Lane,
        compute: Callable[[Monitor], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        *,
        title: str = "",
        key: Hashable = None,
        owner: object = None,
        lasting: bool = False,
    ) -> Job:
        """A newer job with the same `key` cancels this one. A `lasting` job is finished even if the window closes."""
        job = Job(lane, title, key, owner, lasting)
        if self._closed:
            return job
        if key is not None:
            self.cancel_where(lambda other: other.key == key)
        self._calls[job] = _Calls(compute, done, failed)
        with self._lock:
            self._waiting[lane].append(job)
            if self._working[lane] < _THREADS[lane]:
                self._working[lane] += 1
                self._pool.start(partial(self._drain, lane))
        self._announce(job)
        return job

    def soon(self, action: Callable[[], object], key: Hashable = None, owner: object = None) -> None:
        """Act on the GUI thread, in a turn of its own. Of those that wait with one `key`, only the last does."""
        if not self._closed:
            job = Job(Lane.VIEWS, "", action if key is None else key, owner, False)
            self.cancel_where(lambda other: other.key == job.key)
            self._calls[job] = _Calls(lambda _: None, lambda _: action(), None)
            self._outcomes.append((job, None, None))
            self._wake()

    def jobs(self, lane: Lane | None = None) -> list[Job]:
        """Those that wait or run and have not been cancelled, oldest first."""
        return [job for job in self._calls if lane in (None, job.lane) and not job.cancelled.is_set()]

    @property
    def idle(self) -> bool:
        """Whether even cancelled work has ended."""
        return not self._calls

    def is_working(self, lane: Lane) -> bool:
        """Any thread may ask."""
        return self._working[lane] > 0

    def cancel(self, job: Job) -> None:
        """Neither of its callbacks is called after this."""
        job.cancelled.set()
        with self._lock:
            if job in self._waiting[job.lane]:
                self._waiting[job.lane].remove(job)
                del self._calls[job]
        self._announce(job)

    def cancel_where(self, chosen: Callable[[Job], bool]) -> None:
        # Newest first, so that no waiting job starts when the one before it stops.
        for job in reversed(self.jobs()):
            if chosen(job):
                self.cancel(job)

    def shut_down(self) -> None:
        """Cancel all but the lasting jobs, and wait for every thread."""
        self._closed = True
        self.cancel_where(lambda job: not job.lasting)
        self._timer.stop()
        self._pool.waitForDone()
        self._outcomes.clear()
        self._calls.clear()

    def _announce(self, job: Job) -> None:
        if job.title and not self._closed:
            self._timer.start() if any(other.title for other in self.jobs()) else self._timer.stop()
            self.changed.emit()

    def _drain(self, lane: Lane) -> None:
        while True:
            with self._lock:
                if not self._waiting[lane]:
                    self._working[lane] -= 1
                    return
                job = self._waiting[lane].popleft()
            self._outcomes.append(self._run(job))
            self._woken.emit()

    def _run(self, job: Job) -> tuple[Job, Any, Exception | None]:
        job.started = time.monotonic()
        try:
            return job, self._calls[job].compute(Monitor(job._progressed, job._stepped, job.cancelled)), None
        except Exception as error:
            return job, None, error

    def _wake(self) -> None:
        if not (self._rest.isActive() or self._turn.isActive()):
            self._rest.start()

    def _deliver(self) -> None:
        while self._outcomes and self._outcomes[0][0].cancelled.is_set():
            del self._calls[self._outcomes.popleft()[0]]
        if not self._outcomes:
            return
        job, result, error = self._outcomes.popleft()
        calls = self._calls.pop(job)
        self._wake()
        try:
            if error is None:
                if calls.done:
                    calls.done(result)
            elif not isinstance(error, CancelledError):
                (calls.failed or self.failed.emit)(error)
        finally:
            self._announce(job)
