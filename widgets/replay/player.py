"""The replay of a search, with play, pause, step, a scrubber and a choice of speed."""

import math
import time
from collections.abc import Sequence

from PySide6.QtCore import QElapsedTimer, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from ..controls import Chooser, button
from ..icons import set_icon
from ..labels import label
from ..layout import column, row
from ..theme import colours
from .history import SearchHistory
from .painter import Scene
from .stage import paint_scenes, scenes_of

FRAME_MS = 16

_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_USUAL_SECONDS = 12
_SLOWEST, _SLOWEST_LIVE = 2.0, 4.0  # steps a second, at normal speed
_CATCH_UP_SECONDS = 3  # for a live replay that is a whole search behind; it slows down as it draws level
_REST_PER_WORK, _LONGEST_REST_MS = 4, 120
_NOTCHES = 20  # of the scrubber, in a step


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scenes: list[Scene] = []
        self.at = 0.0
        self.cost = 0.0  # seconds of work in the last frame
        self.setProperty("saveable", True)
        self.setAccessibleName("Replay of the search")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        unit = self.fontInfo().pixelSize() * min(max(self.height() / 560, 1.05), 1.5)
        began = time.perf_counter()
        with QPainter(self) as qt:
            qt.fillRect(self.rect(), colours().window)
            paint_scenes(qt, self.scenes, self.rect(), unit, self.at)
        self.cost = time.perf_counter() - began


class Replay(QWidget):
    """Space plays or pauses, the arrows step, Home and End jump, and + and - change the speed."""

    def __init__(self) -> None:
        super().__init__()
        self.history: SearchHistory | None = None
        self.playing = False
        self._picked = ""
        self._watch, self._timer = QElapsedTimer(), QTimer(self, interval=2 * FRAME_MS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.stage, self.counter = Stage(), label(role="muted")
        self.play = button("", self.toggle, "train", "primary", "Play or pause (Space)")
        self.back = button("", lambda: self.step(-1), "left", tip="One step back (Left)")
        self.forward = button("", lambda: self.step(1), "right", tip="One step forward (Right)")
        self.scrubber = QSlider(Qt.Orientation.Horizontal)
        self.scrubber.setAccessibleName("Place in the search")
        self.scrubber.setSingleStep(_NOTCHES)
        self.scrubber.setPageStep(5 * _NOTCHES)
        self.scrubber.valueChanged.connect(lambda notch: self.seek(notch / _NOTCHES))
        self.speed, self.chooser = Chooser("Speed", 5), Chooser("Search to replay")
        self.speed.offer([(f"{speed:g}×", speed) for speed in _SPEEDS], 1.0)
        self.chooser.on_choice(self._pick)
        self.counter.setMinimumWidth(self.fontMetrics().horizontalAdvance("Step 000 of 000"))
        controls = (
            self.play,
            self.back,
            self.forward,
            (self.scrubber, 1),
            self.counter,
            self.speed,
            self.chooser,
        )
        column((self.stage, 1), row(*controls), on=self)
        self.setFocusProxy(self.stage)

    @property
    def at(self) -> float:
        return self.stage.at

    def start(self, histories: Sequence[SearchHistory]) -> None:
        """Play another run from its beginning."""
        self._picked, self.stage.at = "", 0.0
        self.follow(histories)
        self._set_playing(True)

    def follow(self, histories: Sequence[SearchHistory]) -> None:
        """The same run with more steps. The place is kept."""
        picked = next((history for history in histories if history.name == self._picked), None)
        self.chooser.offer([(history.name, history) for history in histories], picked)
        self.chooser.setVisible(len(histories) > 1)
        self._load(self.chooser.value())

    def toggle(self) -> None:
        if self.history and not self.playing and self.at >= self.history.end:
            self._move(0)
        self._set_playing(not self.playing)

    def step(self, steps: int) -> None:
        self.seek((math.floor(self.at) if steps > 0 else math.ceil(self.at)) + steps)

    def seek(self, at: float) -> None:
        self._set_playing(False)
        self._move(at)

    def advance(self, seconds: float) -> None:
        """Play on for this long. A live replay waits at the newest step for the next."""
        if (history := self.history) is None:
            return
        rate = max(history.end / _USUAL_SECONDS, _SLOWEST)
        if history.growing:
            rate = max(min(history.end / _CATCH_UP_SECONDS, 3 * (history.end - self.at)), _SLOWEST_LIVE)
        if self.at < history.end:
            self._move(self.at + seconds * rate * self.speed.value())
        if self.at >= history.end:
            self._set_playing(self.playing and history.growing)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = Qt.Key, self.speed.count() - 1
        actions = {
            key.Key_Space: self.toggle,
            key.Key_Left: lambda: self.step(-1),
            key.Key_Right: lambda: self.step(1),
            key.Key_Home: lambda: self.seek(0),
            key.Key_End: lambda: self.seek(math.inf),
            key.Key_Plus: lambda: self.speed.setCurrentIndex(min(self.speed.currentIndex() + 1, last)),
            key.Key_Minus: lambda: self.speed.setCurrentIndex(max(self.speed.currentIndex() - 1, 0)),
        }
        actions.get(key(event.key()), event.ignore)()

    def showEvent(self, event: QShowEvent) -> None:
        self._set_playing(self.playing)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _tick(self) -> None:
        """Painting holds Python's lock, so frames are skipped when they would slow a running search."""
        rest = _REST_PER_WORK * self.stage.cost if self.history and self.history.growing else 0
        if self._watch.elapsed() >= min(1000 * rest, _LONGEST_REST_MS):
            self.advance(self._watch.restart() / 1000)

    def _pick(self, history: SearchHistory) -> None:
        self._picked, self.stage.at = history.name, 0.0
        self._load(history)
        self._set_playing(True)

    def _load(self, history: SearchHistory | None) -> None:
        self.history, self.stage.scenes = history, scenes_of(history) if history else []
        with QSignalBlocker(self.scrubber):
            self.scrubber.setMaximum(_NOTCHES * history.end if history else 0)
        self._move(self.at)
        self._set_playing(self.playing)

    def _move(self, at: float) -> None:
        end = self.history.end if self.history else 0
        self.stage.at = float(min(max(at, 0), end))
        with QSignalBlocker(self.scrubber):
            self.scrubber.setValue(round(_NOTCHES * self.at))
        self.counter.setText(f"Step {int(self.at) + 1:,} of {end + 1:,}")
        self.stage.update()

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        set_icon(self.play, "pause" if playing else "train", "surface")
        if not (playing and self.isVisible() and self.history and self.at < self.history.end):
            self._timer.stop()
        elif not self._timer.isActive():
            self._watch.start()
            self._timer.start()
