import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from swarmscope.app import faults
from swarmscope.app.demo import tour
from swarmscope.app.window import Window


@pytest.fixture
def window(qtbot, monkeypatch):
    """With no pauses for reading. An error that the window would only log fails the test."""
    logged = []
    monkeypatch.setattr(faults, "_log", logged.append)
    monkeypatch.setattr(tour, "TRAIN_AFTER_MS", 0)
    monkeypatch.setattr(tour, "RESULTS_AFTER_MS", 0)
    window = Window()
    window.resize(1366, 700)
    window.show()
    yield window
    assert window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if logged:
        raise logged[0]
