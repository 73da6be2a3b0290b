"""What keeps the window smooth and safe while other threads compute."""

import gc
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from ..engine.base.monitor import Monitor

_COLLECT_MS = 50
_YOUNG_OBJECTS = 2000
_UNUSED_SECONDS, _MOST_SECONDS_UNSWEPT = 20, 180
# Painting takes Python's lock hundreds of times, and each time may wait this long for a worker to yield it.
_SWITCH_SECONDS = 0.0002
# The modules whose `warm_up` compiles their loops.
_COMPILED = ("swarmscope.engine.learners.svm.scorer", "swarmscope.engine.eeg.features.extractor")


class Upkeep(QObject):
    """Collects garbage on the GUI thread only: on any other, the collector destroys Qt objects and crashes.

    Visiting every object takes a fifth of a second. So what survives one collection is frozen, which keeps the
    next one short, and everything is swept only when the program is left alone, or every few minutes.
    """

    def __init__(self, parent: QObject, is_idle: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._is_idle, self._unswept = is_idle, False
        self._swept = self._used = time.monotonic()
        self._before = gc.isenabled(), sys.getswitchinterval()
        gc.disable()
        gc.freeze()
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._timer = QTimer(self, interval=_COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def stop(self) -> None:
        """Call once no other thread is running."""
        self._timer.stop()
        collecting, interval = self._before
        sys.setswitchinterval(interval)
        gc.unfreeze()
        if collecting:
            gc.enable()

    def _collect(self) -> None:
        in_use = QGuiApplication.applicationState() == Qt.ApplicationState.ApplicationActive
        now, idle = time.monotonic(), self._is_idle()
        if in_use or not idle:
            self._used = now
        due = now - self._used > _UNUSED_SECONDS or now - self._swept > _MOST_SECONDS_UNSWEPT
        if due and self._unswept and idle:
            gc.unfreeze()
            self._swept, self._unswept = now, False
        elif gc.get_count()[0] > _YOUNG_OBJECTS:
            self._used, self._unswept = now, True
        else:
            return
        gc.collect()
        gc.freeze()


def warm_up(monitor: Monitor, is_reading: Callable[[], bool]) -> None:
    """Get ready to train. Compiling cannot be cancelled, so another process does it and fills the cache."""
    with _python("-c", "; ".join(f"import {name} as loops; loops.warm_up()" for name in _COMPILED)) as child:
        for name in ("scipy.linalg", "scipy.signal", "sklearn.svm", "numba"):
            _wait_while(is_reading, monitor)  # readers come first, and import some of the same modules
            import_module(name)
        _wait_while(lambda: child.poll() is None, monitor)
    for name in _COMPILED:
        monitor.check()
        import_module(name).warm_up()


def compile_the_rest(monitor: Monitor) -> None:
    """Fill the cache for the methods that most runs do not need."""
    with _python("-m", "swarmscope.engine.workflow.compiling") as child:
        _wait_while(lambda: child.poll() is None, monitor)


def installation() -> str:
    """Changes when the cache of compiled loops has to be filled again."""
    return f"{sys.prefix} {platform.python_version()} {version('swarmscope')} {version('numba')}"


@contextmanager
def _python(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    quiet, hidden = subprocess.DEVNULL, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    child = subprocess.Popen(
        [sys.executable, "-P", *arguments], stdin=quiet, stdout=quiet, stderr=quiet, creationflags=hidden
    )
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def _wait_while(condition: Callable[[], bool], monitor: Monitor) -> None:
    while condition() and not monitor.cancel.wait(0.05):
        pass
    monitor.check()
