"""The search score as it climbs, and the order of methods in a race."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from ..theme import series_colour, translucent
from .history import SEARCH_SCORE, SearchHistory, Track
from .painter import RIGHT, Axes, Painter, Scene, eased, padded, round_ticks

_MAX_POINTS = 150


class Scores(Scene):
    """The best score of each track. A lone track also shows its mean, thinly."""

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        return True

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._history, self._measure = history, history.first_step.measure
        self.title = self._measure.capitalize()
        self._lone = len(history.tracks) == 1 and not history.racing
        self._levels = history.levels if self._measure == SEARCH_SCORE else {}
        values = [*(track.best for track in history.tracks), list(self._levels.values())]
        values += [history.tracks[0].mean] * self._lone
        self._up = padded(np.concatenate(values), 0.12, 0.02)

    def note(self, at: float) -> str:
        return "Not an accuracy" if self._measure == SEARCH_SCORE else "Lower is better"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        history, unit, theme = self._history, painter.unit, painter.theme
        axes = Axes(
            painter.inset(area, 2.6, 0, 3.4 if self._lone else 1, 2.3), (0, history.clock[-1]), self._up
        )
        self._axes, inner = axes, axes.area
        painter.grid(
            axes,
            round_ticks(*axes.across, inner.width() / (5 * unit)),
            round_ticks(*axes.up, inner.height() / (2.1 * unit)),
            "Candidates tried" if self._measure == SEARCH_SCORE else "Passes through the data",
        )
        for name, level in self._levels.items():
            painter.line((inner.left(), inner.right()), [axes.y(level)] * 2, theme.bad, 0.14, dashed=True)
            words = painter.strip(inner.left(), axes.y(level) - 0.8 * unit, inner.width())
            painter.text(words, f"{name} {level:.0%}", 0.9, theme.bad, RIGHT, bold=True)
        now = history.tried(int(at))
        for code, track in enumerate(history.tracks):
            for first, stop in pairwise([*track.stages, len(track.steps)]):
                if self._lone and len(track.stages) > 1:
                    left = axes.x(track.tried[first])
                    words = painter.strip(
                        left, inner.bottom() - 0.6 * unit, axes.x(track.tried[stop - 1]) - left
                    )
                    painter.text(words, track.stages[first], 0.8, theme.muted)
                self._draw_stretch(painter, code, track, track.tried[first], min(now, track.tried[stop - 1]))

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        history, axes = self._history, self._axes
        for code, track in enumerate(history.tracks):
            now = min(history.tried(at), track.tried[-1])
            if now < track.tried[0]:
                continue
            if int(at) + 1 not in track.stages:
                self._draw_stretch(painter, code, track, max(history.tried(int(at)), track.tried[0]), now)
            x, y = axes.x(now), axes.y(track.best_after(now))
            painter.dot(x, y, 0.65, series_colour(code, 60))
            painter.dot(x, y, 0.32, series_colour(code))
            if self._lone:
                words = painter.strip(x + 0.8 * painter.unit, y, 4 * painter.unit)
                painter.text(words, f"{track.steps[track.between(at)[0]].best:.2f}", bold=True)
                below = axes.y(np.interp(now, track.tried, track.mean)) - y
                if abs(below) > painter.unit:
                    painter.text(words.translated(0, below), "mean", 0.8, painter.theme.muted)

    def _draw_stretch(self, painter: Painter, code: int, track: Track, start: float, stop: float) -> None:
        if stop <= start:
            return
        inside = track.tried[(track.tried > start) & (track.tried < stop)]
        tried = np.array([start, *inside[:: len(inside) // _MAX_POINTS + 1], stop])
        lines = [(track.mean, translucent(painter.theme.muted, 170), 0.08)] * self._lone
        for values, colour, width in (*lines, (track.best, series_colour(code), 0.2)):
            painter.line(
                self._axes.x(tried), self._axes.y(np.interp(tried, track.tried, values)), colour, width
            )


class Standings(Scene):
    """The methods in order of search score. At the finish, each shows how it did on held-out data."""

    title = "Race"

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        return history.racing

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._history = history
        self._range = padded(np.concatenate([track.best for track in history.tracks]), 0.05, 0.02)

    def phase(self, at: float) -> bool:
        return at >= self._history.end and bool(self._history.tracks[0].outcome)

    def note(self, at: float) -> str:
        return "Held-out data decides" if self.phase(at) else "By search score"

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        history, unit = self._history, painter.unit
        places = self._places(int(at))
        places = places + eased(at % 1) * (self._places(int(at) + 1) - places)
        pitch = min(area.height() / len(places), 5 * unit)
        size = min(pitch / (2.6 * unit), 1.1)
        for code, (track, place) in enumerate(zip(history.tracks, places.tolist(), strict=True)):
            middle = area.center().y() + (place - (len(places) - 1) / 2) * pitch
            best, words = track.best_after(history.tried(at)), painter.strip(area.left(), 0, area.width())
            words.translate(0, middle - 0.65 * size * unit)
            painter.text(words, track.name, size, bold=True)
            said = f"{best:.3f} · {track.outcome}" if self.phase(at) else f"{best:.3f}"
            painter.text(
                words, said, size, painter.theme.ink if self.phase(at) else painter.theme.muted, RIGHT
            )
            lane = QRectF(area.left(), middle + 0.45 * size * unit, area.width(), 0.2 * size * unit)
            painter.box(lane, translucent(painter.theme.line, 140), 0.1)
            lane.setRight(Axes(area, self._range, (0, 1)).x(best))
            painter.box(lane, series_colour(code), 0.1)
            painter.dot(lane.right(), lane.center().y(), 0.42 * size, series_colour(code))

    def _places(self, frame: int) -> np.ndarray:
        scores = [-track.best_after(self._history.tried(frame)) for track in self._history.tracks]
        return np.argsort(np.argsort(scores, kind="stable")).astype(float)
