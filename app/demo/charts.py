"""The presenter's pictures of signals, results and verdicts. Their time is in seconds since they appeared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from ...engine.base.words import plural
from ...engine.evaluation.run import Run
from ...engine.tables.overview import HeatMap
from ...widgets.replay.painter import (
    CENTRE,
    RIGHT,
    Axes,
    Painter,
    Scene,
    best_grid,
    eased,
    padded,
    round_ticks,
)
from ...widgets.theme import blend, series_colour, translucent
from .previews import Panel

_SWEEP_SECONDS, _GROW_SECONDS = 2.2, 1.2
_MAX_POINTS = 1200


class Swept(Scene):
    """Drawn once, and uncovered from left to right like a chart recorder's paper."""

    covered = QRectF()

    def phase(self, at: float) -> int:
        return 0

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        if at < _SWEEP_SECONDS:
            hidden = self.covered.adjusted(self.covered.width() * eased(at / _SWEEP_SECONDS), 0, 0, 0)
            painter.qt.fillRect(hidden.adjusted(-2, -1, 2, 1).toAlignedRect(), painter.theme.surface)
            painter.qt.fillRect(
                QRectF(hidden.left() - 2, hidden.top(), 3, hidden.height()), painter.theme.accent
            )


class Traces(Swept):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel, self.title = panel, panel.title

    def note(self, at: float) -> str:
        return self._panel.note

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        panel, unit = self._panel, painter.unit
        room = max(
            (painter.width(name, 0.85) / unit + 0.6 for name in panel.names),
            default=2.8 if panel.note else 0.8,
        )
        inner = self.covered = painter.inset(area, room, 0, 0.6, 2.3)
        if panel.names:
            rows = panel.rows / panel.span - np.arange(len(panel.rows))[:, None]
            axes, up = Axes(inner, padded(panel.x, 0), (0.35 - len(rows), 0.65)), {}
        else:
            rows, axes = panel.rows, Axes(inner, padded(panel.x, 0), panel.limits or padded(panel.rows))
            up = round_ticks(*axes.up, inner.height() / (2.5 * unit)) if panel.note else {}
        painter.grid(axes, round_ticks(*axes.across, inner.width() / (3.2 * unit)), up, panel.x_title)
        for place, name in enumerate(panel.names):
            painter.text(
                painter.strip(area.left(), axes.y(-place), (room - 0.5) * unit), name, 0.85, "", RIGHT
            )
        painter.qt.setClipRect(inner)
        for start, stop in panel.marked:
            stretch = QRectF(axes.x(start), inner.top(), axes.x(stop) - axes.x(start), inner.height())
            painter.qt.fillRect(stretch, series_colour(1, 80))
        for place, values in enumerate(rows):
            x, y = _thinned(panel.x, values)
            colour = series_colour(
                place if panel.code is None else panel.code, 255 if len(rows) < 10 else 170
            )
            # A wide pen is slow on a line that turns often, so thin ones are drawn side by side.
            for shift in np.arange(0, unit / 14, 0.7) if len(rows) < 10 else (0,):
                painter.line(axes.x(x) + shift / 2, axes.y(y) + shift, colour, 0)


class Heat(Swept):
    def __init__(self, heat: HeatMap) -> None:
        super().__init__()
        self._heat, self.title = heat, f"The first {len(heat.features)} genes"

    def note(self, at: float) -> str:
        return "A row for each gene and a column for each sample; orange is high, blue is low"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        heat, inner = self._heat, painter.inset(area, 0, 0, 0, 1.8)
        self.covered, (rows, columns) = inner, heat.scores.shape
        edges = np.arange(columns) + heat.codes
        axes = Axes(inner, (0, edges[-1] + 1), (rows, 0))
        tints = [
            QColor(blend(painter.theme.surface, series_colour(int(level > 0)), abs(level) / 10))
            for level in range(-10, 11)
        ]
        levels = np.clip(np.rint(heat.scores * 4), -10, 10).astype(int) + 10
        lefts, tops = np.rint(axes.x(edges)).tolist(), np.rint(axes.y(np.arange(rows))).tolist()
        width, height = int(inner.width() / axes.across[1]) - 1, int(inner.height() / rows) - 1
        for top, own in zip(tops, levels.tolist(), strict=True):
            for left, level in zip(lefts, own, strict=True):
                painter.qt.fillRect(int(left), int(top), width, height, tints[level])
        for code, name in enumerate(heat.classes):
            left, right = axes.x(edges[heat.codes == code][[0, -1]])
            painter.text(
                painter.strip(left, inner.bottom() + painter.unit, right - left), name, 1, "", CENTRE, True
            )


class Answers(Swept):
    """A dot for each held-out answer that was right, and a cross for each that was wrong."""

    title = "Held-out answers"

    def __init__(self, run: Run) -> None:
        super().__init__()
        assert run.held_out
        self._held, self._classes, self._noun = run.held_out, run.classes, plural(run.evaluation.noun)

    def note(self, at: float) -> str:
        return "A cross is a wrong answer"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        held, unit, self.covered = self._held, painter.unit, area
        height = area.height() / len(self._classes)
        room = QRectF(0, 0, area.width(), height - 2.4 * unit)
        side = min(best_grid(int(np.bincount(held.truth).max()), room)[1], 4.2 * unit)
        columns = max(int(area.width() / side + 1e-6), 1)
        for code, name in enumerate(self._classes):
            right, top = held.predicted[held.truth == code] == code, area.top() + code * height
            words = f"{name.capitalize()}: {right.sum()} of {len(right)} {self._noun}"
            painter.text(painter.strip(area.left(), top + 0.8 * unit, area.width()), words, 1.1)
            for place, is_right in enumerate(right.tolist()):
                x = area.left() + (place % columns + 0.5) * side
                y = top + 1.9 * unit + (place // columns + 0.5) * side
                if is_right:
                    painter.dot(x, y, 0.38 * side / unit, series_colour(code))
                else:
                    painter.cross(x, y, 0.26 * side / unit, painter.theme.ink)


class Units(Scene):
    """A Kohonen map, with a dot for each recording in the unit that is most like it."""

    title = "The finished map"

    def __init__(self, hits: np.ndarray, classes: Sequence[str]) -> None:
        super().__init__()
        self._hits, self._classes = hits, classes

    def phase(self, at: float) -> int:
        return 0

    def note(self, at: float) -> str:
        return "A dot is a patient"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        inner, count, unit = painter.inset(area, 0, 0, 0, 1.8), round(len(self._hits) ** 0.5), painter.unit
        width, height = inner.width() / count, inner.height() / count
        for number, hits in enumerate(self._hits):
            cell = QRectF(
                inner.left() + number % count * width, inner.top() + number // count * height, width, height
            )
            painter.box(painter.inset(cell, 0.15, 0.15, 0.15, 0.15), translucent(painter.theme.line, 90), 0.5)
            cell = painter.inset(cell, 0.5, 0.5, 0.5, 0.5)
            columns, side = best_grid(int(self._hits.sum(axis=1).max()), cell)
            for place, code in enumerate(np.repeat(np.arange(len(hits)), hits).tolist()):
                x, y = (
                    cell.left() + (place % columns + 0.5) * side,
                    cell.top() + (place // columns + 0.5) * side,
                )
                painter.dot(x, y, 0.38 * side / unit, series_colour(code))
        each = area.width() / len(self._classes)
        for code, name in enumerate(self._classes):
            words = painter.strip(area.left() + code * each, inner.bottom() + unit, each)
            painter.text(words, name, 1, series_colour(code), CENTRE, True)


@dataclass(frozen=True)
class Bar:
    name: str
    share: float
    text: str
    code: int | None = 0  # its colour; None is grey


class Bars(Scene):
    """Shares from 0 to 1, perhaps under an answer in large type."""

    def __init__(self, title: str, bars: Sequence[Bar], answer: str = "", remark: str = "") -> None:
        super().__init__()
        self.title, self._bars, self._answer, self._remark = title, bars, answer, remark

    def phase(self, at: float) -> int:
        return 0

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        unit = painter.unit
        above, below = 5.2 * bool(self._answer), 2.8 * bool(self._remark)
        painter.paragraph(
            QRectF(area.left(), area.top(), area.width(), above * unit), self._answer, 4, bold=True
        )
        foot = QRectF(area.left(), area.bottom() - below * unit, area.width(), below * unit)
        painter.paragraph(foot, self._remark, 0.95, painter.theme.muted)
        inner = painter.inset(area, 0, above, 0, below)
        pitch = min(inner.height() / max(len(self._bars), 1), 4.6 * unit)
        size, self._lanes = min(pitch / (2.5 * unit), 1.3), []
        for place, bar in enumerate(self._bars):
            middle = inner.center().y() + (place - (len(self._bars) - 1) / 2) * pitch
            words = painter.strip(inner.left(), middle - 0.5 * size * unit, inner.width())
            painter.text(words, bar.text, size, align=RIGHT, bold=True)
            painter.text(
                words.adjusted(0, 0, -painter.width(bar.text, size, True) - unit / 2, 0), bar.name, size
            )
            self._lanes.append(
                QRectF(inner.left(), middle + 0.3 * size * unit, inner.width(), 0.6 * size * unit)
            )
            painter.box(self._lanes[-1], translucent(painter.theme.line, 130))

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        for bar, lane in zip(self._bars, self._lanes, strict=True):
            grown = lane.adjusted(0, 0, lane.width() * (bar.share * eased(at / _GROW_SECONDS) - 1), 0)
            painter.box(grown, painter.theme.muted if bar.code is None else series_colour(bar.code))


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each stretch, so that spikes stay."""
    if (each := 2 * len(x) // _MAX_POINTS) < 3:
        return x, y
    stretches = y[: len(y) // each * each].reshape(-1, each)
    extremes = np.column_stack([stretches.min(axis=1), stretches.max(axis=1)]).ravel()
    return np.linspace(x[0], x[-1], len(extremes)), extremes
