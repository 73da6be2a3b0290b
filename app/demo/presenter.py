"""The demos full screen, in a loop that needs nobody."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...engine.base.monitor import Monitor
from ...widgets.replay.painter import CENTRE, RIGHT, Painter, Scene, eased
from ...widgets.replay.player import FRAME_MS
from ...widgets.replay.stage import paint_scenes
from ...widgets.theme import blend, translucent
from ..faults import explain
from ..jobs import JobRunner, Lane
from .slides import Slide, perform
from .stories import RACE, STORIES, Story

_UNITS_ACROSS, _UNITS_UP = 66, 37
_FADE_SECONDS = 0.35
_LONGEST_FRAME = 0.25  # seconds; after the computer has slept, the show goes on from where it was
_KEYS = "Space pauses  ·  ← → step  ·  ↑ ↓ other demo  ·  Esc leaves"


class Presenter(QWidget):
    """Every story is computed once, before the first slide, so that nothing competes with the drawing."""

    round_ended = Signal()

    def __init__(
        self, runner: JobRunner, stories: Sequence[Story] = (*STORIES, RACE), pace: float = 1.0
    ) -> None:
        super().__init__()
        self.slides: list[Slide] = []
        self.place, self.seconds, self.paused = 0, 0.0, False
        self.problem = ""
        self._runner, self._pace = runner, pace
        self._scenes: list[Scene] = []
        self._last = time.perf_counter()
        self.setWindowTitle("Swarmscope")
        self.setAccessibleName("Presentation of the demos, on simulated data")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._job = runner.submit(
            Lane.FILES, lambda monitor: _prepare(stories, monitor), self._begin, self._fail
        )
        self._timer.start(6 * FRAME_MS)

    @property
    def slide(self) -> Slide:
        return self.slides[self.place]

    def show_slide(self, place: int) -> None:
        """While paused, it is shown as it ends."""
        self.place = place % len(self.slides)
        self.seconds, self._scenes = self.slide.seconds * self.paused, self.slide.scenes()
        self.setAccessibleDescription(self.slide.sentence)
        self.update()

    def advance(self, seconds: float) -> None:
        self.seconds += seconds
        if self.seconds < self.slide.seconds:
            self.update(self._moving())
            return
        self.show_slide(self.place + 1)
        if self.place == 0:
            self.round_ended.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        actions = {
            key.Key_Space: self._toggle,
            key.Key_Right: lambda: self.show_slide(self.place + 1),
            key.Key_PageDown: lambda: self.show_slide(self.place + 1),  # what a presenter's remote sends
            key.Key_Left: lambda: self.show_slide(self.place - 1),
            key.Key_PageUp: lambda: self.show_slide(self.place - 1),
            key.Key_Down: lambda: self._other_story(1),
            key.Key_Up: lambda: self._other_story(-1),
        }
        if event.key() == key.Key_Escape:
            self.close()
        elif self.slides and event.key() in actions:
            actions[key(event.key())]()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self._runner.cancel(self._job)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            painter = Painter(qt, self._unit())
            qt.fillRect(event.rect(), painter.theme.window)
            if not self.slides:
                self._draw_waiting(painter)
                return
            if event.rect().top() < self._moving().top():
                self._draw_heading(painter)
            stage, slide = self._stage(), self.slide
            paint_scenes(qt, self._scenes, stage, painter.unit, slide.moment(self.seconds), slide.even)
            if self.seconds < _FADE_SECONDS and not self.paused:
                veil = round(255 * (1 - eased(self.seconds / _FADE_SECONDS)))
                qt.fillRect(stage, translucent(painter.theme.window, veil))
            self._draw_foot(painter)

    def _begin(self, slides: list[Slide]) -> None:
        self.slides, self._last = slides, time.perf_counter()
        self.show_slide(0)
        self._timer.start(FRAME_MS)

    def _fail(self, error: Exception) -> None:
        self.problem = explain(error)

    def _tick(self) -> None:
        before, self._last = self._last, time.perf_counter()
        if not self.slides:
            self.update()
        elif not self.paused:
            self.advance(self._pace * min(self._last - before, _LONGEST_FRAME))

    def _toggle(self) -> None:
        self.paused = not self.paused
        self.update()

    def _other_story(self, by: int) -> None:
        stories = [slide.story for slide in self.slides]
        order = list(dict.fromkeys(stories))
        self.show_slide(stories.index(order[(order.index(self.slide.story) + by) % len(order)]))

    def _unit(self) -> float:
        return min(self.width() / _UNITS_ACROSS, self.height() / _UNITS_UP)

    def _stage(self) -> QRect:
        margin, top, bottom = (round(units * self._unit()) for units in (1.6, 9, 2.7))
        return self.rect().adjusted(margin, top, -margin, -bottom)

    def _moving(self) -> QRect:
        return self.rect().adjusted(0, self._stage().top(), 0, 0)

    def _draw_waiting(self, painter: Painter) -> None:
        unit, middle, width = painter.unit, self.height() / 2, self.width()
        painter.text(painter.strip(0, middle - 4 * unit, width), "Swarmscope", 3.2, align=CENTRE, bold=True)
        words = self.problem or "Simulating the data, and training on it"
        painter.paragraph(
            QRectF(width / 8, middle - 2 * unit, 0.75 * width, 4 * unit), words, 1.4, align=CENTRE
        )
        lane = QRectF(width / 3, middle + 2.5 * unit, width / 3, 0.4 * unit)
        painter.box(lane, painter.theme.line)
        painter.box(lane.adjusted(0, 0, lane.width() * (self._job.fraction - 1), 0), painter.theme.accent)
        painter.text(
            painter.strip(0, middle + 5 * unit, width), "Esc leaves", 0.9, painter.theme.muted, CENTRE
        )

    def _draw_heading(self, painter: Painter) -> None:
        unit, theme, stage, slide = painter.unit, painter.theme, QRectF(self._stage()), self.slide
        painter.text(
            painter.strip(stage.left(), 2.4 * unit, stage.width()), slide.story.title, 2.2, bold=True
        )
        painter.paragraph(QRectF(stage.left(), 4.2 * unit, stage.width(), 4.2 * unit), slide.sentence, 1.5)
        right = stage.right()
        pills = [
            (each.step, theme.accent, each is slide) for each in self.slides if each.story is slide.story
        ]
        for text, colour, lit in (("Simulated data", theme.caution, True), *reversed(pills)):
            width = painter.width(text, 1, True) + 1.4 * unit
            pill = QRectF(right - width, 1.45 * unit, width, 1.9 * unit)
            if lit:
                painter.box(pill, blend(theme.window, colour, 0.16), 0.5)
            painter.text(pill, text, 1, colour if lit else theme.muted, CENTRE, lit)
            right -= width + unit * (1.5 if colour == theme.caution else 0.2)

    def _draw_foot(self, painter: Painter) -> None:
        unit, theme, stage = painter.unit, painter.theme, QRectF(self._stage())
        line = painter.strip(stage.left(), stage.bottom() + 1.35 * unit, stage.width())
        painter.text(line, "Paused" if self.paused else "Swarmscope", 0.9, theme.ink, bold=True)
        painter.text(line, _KEYS, 0.75, theme.muted, RIGHT)
        done = (self.place + min(self.seconds / self.slide.seconds, 1)) / len(self.slides)
        painter.qt.fillRect(QRectF(0, self.height() - unit / 5, done * self.width(), unit / 5), theme.accent)


def _prepare(stories: Sequence[Story], monitor: Monitor) -> list[Slide]:
    parts = monitor.split(*[1] * len(stories))
    return [slide for story, part in zip(stories, parts, strict=True) for slide in perform(story, part)]
