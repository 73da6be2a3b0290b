"""What keeps the window smooth and safe while other threads compute."""

import gc
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from ..engine.base.monitor import Monitor

_COLLECT_MS = 200
_TURNS_PER_FULL_COLLECTION = 50
_YOUNG_OBJECTS = 2000
# Painting takes Python's lock hundreds of times, and each time may wait this long for a worker to yield it.
_SWITCH_SECONDS = 0.0002
_SCORER = f"{__name__.split('.')[0]}.engine.learners.svm.scorer"


class Upkeep(QObject):
    """Collects garbage on the GUI thread only: on any other, the collector destroys Qt objects and crashes."""

    def __init__(self, parent: QObject, is_idle: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._is_idle, self._turns = is_idle, 0
        self._before = gc.isenabled(), sys.getswitchinterval()
        gc.disable()
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._timer = QTimer(self, interval=_COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def stop(self) -> None:
        """Call once no other thread is running."""
        self._timer.stop()
        collecting, interval = self._before
        sys.setswitchinterval(interval)
        if collecting:
            gc.enable()

    def _collect(self) -> None:
        self._turns += 1
        if self._turns >= _TURNS_PER_FULL_COLLECTION and gc.get_count()[2] and self._is_idle():
            self._turns = 0
            gc.collect()
        elif gc.get_count()[0] > _YOUNG_OBJECTS:
            gc.collect(1)


def warm_up(monitor: Monitor) -> None:
    """Get the scorer ready. Compiling cannot be cancelled, so another process does it and fills the cache."""
    compiler = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {_SCORER} import warm_up; warm_up()"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        for name in ("scipy.linalg", "scipy.signal", "sklearn.svm", "numba"):
            monitor.check()
            import_module(name)
        while compiler.poll() is None and not monitor.cancel.wait(0.05):
            pass
        monitor.check()
        import_module(_SCORER).warm_up()
    finally:
        compiler.kill()
        compiler.wait()
