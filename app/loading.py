"""Importing the engine and the pages while the start page goes on answering."""

import threading
import time
from collections.abc import Iterator
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets

_TURN_SECONDS = 0.01


def import_pages() -> Iterator[None]:
    """Yields whenever the window should have a turn. Garbage must be collected on this thread only."""
    # PySide makes a class when it is first named, and pyqtgraph names them all. Two threads must not make one.
    began = time.monotonic()
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)
            if time.monotonic() - began > _TURN_SECONDS:
                yield
                began = time.monotonic()
    importing = threading.Thread(target=_import)
    importing.start()
    try:
        while importing.is_alive():
            yield
            importing.join(_TURN_SECONDS)
    finally:
        importing.join()


def _import() -> None:
    import_module(".workbench", __package__)
    import_module(
        "..engine.kind", __package__
    ).all_kinds()  # before any worker's imports could race with these
