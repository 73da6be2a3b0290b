"""What keeps the window smooth and safe while other threads compute."""

import gc
import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_COLLECT_MS = 25
_YOUNG_OBJECTS, _OBJECTS_BETWEEN_SWEEPS, _TOO_MANY_TO_VISIT = 2000, 15_000, 40_000
_SWEEP_SECONDS = 0.012
_UNATTENDED_SECONDS = 60
# Painting takes Python's lock hundreds of times, and each time may wait this long for a worker to yield it.
_SWITCH_SECONDS = 0.0002


class Upkeep(QObject):
    """Collects garbage on the GUI thread only: on any other, the collector destroys Qt objects and crashes.

    Visiting every object takes a fifth of a second. So once a sweep grows slow, as it does after imports and
    large data, its survivors are frozen and later sweeps pass them by. They are still freed when dropped,
    unless they are in a cycle; those are looked for while the user is in another program.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._unswept, self._frozen, self._attended = 0, False, time.monotonic()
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
        if QGuiApplication.applicationState() == Qt.ApplicationState.ApplicationActive:
            self._attended = time.monotonic()
        if (young := gc.get_count()[0]) > _YOUNG_OBJECTS:
            self._unswept, self._attended = self._unswept + young, time.monotonic()
            if young > _TOO_MANY_TO_VISIT:
                self._freeze()
            elif self._unswept > _OBJECTS_BETWEEN_SWEEPS:
                self._sweep()
            else:
                gc.collect(1)
        elif self._frozen and time.monotonic() - self._attended > _UNATTENDED_SECONDS:
            gc.unfreeze()
            self._sweep()
            self._frozen = False

    def _sweep(self) -> None:
        began, self._unswept = time.perf_counter(), 0
        gc.collect()
        if time.perf_counter() - began > _SWEEP_SECONDS:
            self._freeze()

    def _freeze(self) -> None:
        gc.freeze()
        self._unswept, self._frozen = 0, True
