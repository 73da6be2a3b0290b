import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton

from swarmscope.app import faults
from swarmscope.app.window import Window
from swarmscope.widgets.results.summary import Summary

PATIENCE_MS = 120_000


class User:
    """Works one window with the mouse and the keyboard."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.clicks = 0
        self.window = Window()
        self.window.resize(1366, 700)
        self.window.show()
        self.bench = self.window.workbench
        self.session = self.bench.session
        self.settle()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until no job is left, nor any that a redrawn page starts."""
        calm = 0
        while calm < 3:
            self.qtbot.wait(1)
            calm = calm + 1 if self.bench.runner.idle else 0
            if not calm:
                self.until(lambda: self.bench.runner.idle)

    def click(self, target, within=None, settle=True):
        """A widget, or the button with this name."""
        self.qtbot.wait(1)
        if isinstance(target, str):
            buttons = (within or self.window.pages[self.window.current]).findChildren(QPushButton)
            target = next(each for each in buttons if each.isVisible() and each.accessibleName() == target)
        assert target.isVisible() and target.isEnabled()
        self.clicks += 1
        self.qtbot.mouseClick(target, Qt.MouseButton.LeftButton)
        if settle:
            self.settle()

    def click_cell(self, view, row, column=0, modifier=Qt.KeyboardModifier.NoModifier):
        centre = view.visualRect(view.model().index(row, column)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, centre)
        self.settle()

    def click_point(self, plot, x, y):
        position = plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))
        self.qtbot.mouseMove(plot.viewport(), position)
        self.qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=position)
        self.settle()

    def choose(self, chooser, text):
        """From the opened list of a combo box."""
        self.click(chooser)
        chooser.view().setCurrentIndex(chooser.model().index(chooser.findText(text), 0))
        self.qtbot.keyClick(chooser.view(), Qt.Key.Key_Enter)
        self.settle()
        assert chooser.currentText() == text

    def click_tab(self, tabs, title):
        place = next(at for at in range(tabs.count()) if tabs.tabText(at).startswith(title))
        assert tabs.isTabVisible(place)
        self.qtbot.mouseClick(
            tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(place).center()
        )
        self.settle()

    def go(self, step, settle=True):
        self.click(self.window.header.steps[step], settle=settle)

    def command(self, name, settle=True):
        self.qtbot.wait(1)
        assert self.window.commands[name].isEnabled()
        self.window.commands[name].trigger()
        if settle:
            self.settle()

    def drop(self, *paths, settle=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        for event in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window, event(QPointF(self.window.rect().center()), *rest))
        if settle:
            self.settle()

    def will_pick(self, *paths):
        """What the next file dialog answers."""
        names = [str(path) for path in paths]
        for name, answer in {
            "getExistingDirectory": names[0],
            "getOpenFileName": (names[0], ""),
            "getOpenFileNames": (names, ""),
            "getSaveFileName": (names[0], ""),
        }.items():
            self._monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer: answer)

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)

    def answer(self, text):
        dialog = self.dialog
        self.qtbot.keyClicks(dialog.focusWidget(), text)
        self.click(dialog.ok)

    @property
    def messages(self):
        return " ".join(self.window.messages.texts())

    def tiles(self):
        """The figures that the shown result leads with, by their titles."""
        summary = self.bench.results_page.findChild(Summary)
        return {each.title.text(): each.value.text() for each in summary.tiles if each.isVisible()}

    def use(self, method="svm", **settings):
        self.session.set_request(self.session.request.replace(method=method, settings=settings))

    def use_endless_method(self):
        self.use("svm", permutations=9999)

    def train(self, method="svm", **settings):
        self.use(method, **settings)
        self.command("train")
        return self.session.shown_run

    def leave(self):
        for entry in self.session.entries:
            entry.unsaved = False
        self.session.unsaved_memos.clear()
        assert self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.window = None


@pytest.fixture
def bugs(monkeypatch):
    """The unexpected errors that the window logged. A test that expects one clears the list."""
    logged, log = [], faults._log
    monkeypatch.setattr(faults, "_log", lambda error: (logged.append(error), log(error))[1])
    yield logged
    if logged:
        raise logged[0]


@pytest.fixture
def no_leaked_threads():
    """Every thread that is in Python code at the end was there at the start, Qt's own included."""
    before = set(sys._current_frames())
    yield
    leaked = set(sys._current_frames()) - before
    assert not leaked, [thread for thread in threading.enumerate() if thread.ident in leaked]


@pytest.fixture
def new_user(qtbot, monkeypatch, bugs, no_leaked_threads):
    users = []
    yield lambda: users.append(User(qtbot, monkeypatch)) or users[-1]
    for each in reversed(users):
        if each.window is not None:
            each.leave()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def cells():
    """What a table view shows, as a list for each column's title."""

    def read(view):
        model = view.model()
        return {
            model.headerData(place, Qt.Orientation.Horizontal): [
                model.index(at, place).data() for at in range(model.rowCount())
            ]
            for place in range(model.columnCount())
        }

    return read


def _write_recording(path: Path, hertz: float, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    time = np.arange(1024) / 128
    np.savetxt(
        path, 40 * np.sin(2 * np.pi * hertz * time + rng.uniform(0, 6)) + rng.normal(0, 8, 1024), "%.2f"
    )


@pytest.fixture
def recordings(tmp_path):
    """Text EEG that does not state its rate, 128 Hz. `new` beside it holds one more of each class."""
    rng = np.random.default_rng(0)
    for name, hertz in (("healthy", 10), ("seizure", 4)):
        for number in range(12):
            _write_recording(tmp_path / "eeg" / name / f"{name[0]}{number:02}.txt", hertz, rng)
        _write_recording(tmp_path / "new" / f"{name}.txt", hertz, rng)
    return tmp_path / "eeg"


@pytest.fixture
def make_table(tmp_path):
    def make(name="table.csv", labels=("a", "b"), rows=24, seed=0):
        rng = np.random.default_rng(seed)
        lines = ["sample,label,site,f1,f2,f3,f4"]
        for number in range(rows):
            code = number % len(labels)
            values = rng.normal(3 * code, 1, 4)
            cells = [
                f"{Path(name).stem}-{number}",
                labels[code],
                "xy"[number // 3 % 2],
                *map("{:.3f}".format, values),
            ]
            lines.append(",".join(cells))
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return make


@pytest.fixture
def table(make_table):
    return make_table()
