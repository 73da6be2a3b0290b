"""The search score as it climbs, and the order of methods in a race."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from ..theme import series_colour, translucent
from .easel import RIGHT, Axes, Easel, Scene, eased, padded, round_ticks
from .film import SEARCH_SCORE, Film, Track

_MOST_POINTS = 150


class Scores(Scene):
    """The best score of each track. A lone track also shows its mean, thinly."""

    @staticmethod
    def suits(film: Film) -> bool:
        return True

    def __init__(self, film: Film) -> None:
        super().__init__()
        self._film, self._measure = film, film.first_step.measure
        self.title = self._measure.capitalize()
        self._lone = len(film.tracks) == 1 and not film.racing
        self._levels = film.levels if self._measure == SEARCH_SCORE else {}
        values = [*(track.best for track in film.tracks), list(self._levels.values())]
        values += [film.tracks[0].mean] * self._lone
        self._up = padded(np.concatenate(values), 0.12, 0.02)

    def note(self, at: float) -> str:
        return "Not an accuracy" if self._measure == SEARCH_SCORE else "Lower is better"

    def draw_still(self, easel: Easel, area: QRectF, at: float) -> None:
        film, unit, theme = self._film, easel.unit, easel.theme
        axes = Axes(easel.inset(area, 2.6, 0, 3.4 if self._lone else 1, 2.3), (0, film.clock[-1]), self._up)
        self._axes, inner = axes, axes.area
        easel.grid(
            axes,
            round_ticks(*axes.across, inner.width() / (5 * unit)),
            round_ticks(*axes.up, inner.height() / (2.1 * unit)),
            "Candidates tried" if self._measure == SEARCH_SCORE else "Passes through the data",
        )
        for name, level in self._levels.items():
            easel.line((inner.left(), inner.right()), [axes.y(level)] * 2, theme.bad, 0.14, dashed=True)
            words = easel.strip(inner.left(), axes.y(level) - 0.8 * unit, inner.width())
            easel.text(words, f"{name} {level:.0%}", 0.9, theme.bad, RIGHT, bold=True)
        now = film.tried(int(at))
        for code, track in enumerate(film.tracks):
            for first, stop in pairwise([*track.stages, len(track.steps)]):
                if self._lone and len(track.stages) > 1:
                    left = axes.x(track.tried[first])
                    words = easel.strip(
                        left, inner.bottom() - 0.6 * unit, axes.x(track.tried[stop - 1]) - left
                    )
                    easel.text(words, track.stages[first], 0.8, theme.muted)
                self._draw_stretch(easel, code, track, track.tried[first], min(now, track.tried[stop - 1]))

    def draw_moving(self, easel: Easel, area: QRectF, at: float) -> None:
        film, axes = self._film, self._axes
        for code, track in enumerate(film.tracks):
            now = min(film.tried(at), track.tried[-1])
            if now < track.tried[0]:
                continue
            if int(at) + 1 not in track.stages:
                self._draw_stretch(easel, code, track, max(film.tried(int(at)), track.tried[0]), now)
            x, y = axes.x(now), axes.y(track.best_after(now))
            easel.dot(x, y, 0.65, series_colour(code, 60))
            easel.dot(x, y, 0.32, series_colour(code))
            if self._lone:
                words = easel.strip(x + 0.8 * easel.unit, y, 4 * easel.unit)
                easel.text(words, f"{track.steps[track.between(at)[0]].best:.2f}", bold=True)
                below = axes.y(np.interp(now, track.tried, track.mean)) - y
                if abs(below) > easel.unit:
                    easel.text(words.translated(0, below), "mean", 0.8, easel.theme.muted)

    def _draw_stretch(self, easel: Easel, code: int, track: Track, start: float, stop: float) -> None:
        if stop <= start:
            return
        inside = track.tried[(track.tried > start) & (track.tried < stop)]
        tried = np.array([start, *inside[:: len(inside) // _MOST_POINTS + 1], stop])
        lines = [(track.mean, translucent(easel.theme.muted, 170), 0.08)] * self._lone
        for values, colour, width in (*lines, (track.best, series_colour(code), 0.2)):
            easel.line(
                self._axes.x(tried), self._axes.y(np.interp(tried, track.tried, values)), colour, width
            )


class Standings(Scene):
    """The methods in order of search score. At the finish, each shows how it did on held-out data."""

    title = "Race"

    @staticmethod
    def suits(film: Film) -> bool:
        return film.racing

    def __init__(self, film: Film) -> None:
        super().__init__()
        self._film = film
        self._range = padded(np.concatenate([track.best for track in film.tracks]), 0.05, 0.02)

    def phase(self, at: float) -> bool:
        return at >= self._film.end and bool(self._film.tracks[0].outcome)

    def note(self, at: float) -> str:
        return "Balanced accuracy decides" if self.phase(at) else "By search score"

    def draw_moving(self, easel: Easel, area: QRectF, at: float) -> None:
        film, unit = self._film, easel.unit
        places = self._places(int(at))
        places = places + eased(at % 1) * (self._places(int(at) + 1) - places)
        pitch = min(area.height() / len(places), 5 * unit)
        size = min(pitch / (2.6 * unit), 1.1)
        for code, (track, place) in enumerate(zip(film.tracks, places.tolist(), strict=True)):
            middle = area.center().y() + (place - (len(places) - 1) / 2) * pitch
            best, words = track.best_after(film.tried(at)), easel.strip(area.left(), 0, area.width())
            words.translate(0, middle - 0.65 * size * unit)
            easel.text(words, track.name, size, bold=True)
            said = f"{best:.3f} · {track.outcome}" if self.phase(at) else f"{best:.3f}"
            easel.text(words, said, size, easel.theme.ink if self.phase(at) else easel.theme.muted, RIGHT)
            lane = QRectF(area.left(), middle + 0.45 * size * unit, area.width(), 0.2 * size * unit)
            easel.box(lane, translucent(easel.theme.line, 140), 0.1)
            lane.setRight(Axes(area, self._range, (0, 1)).x(best))
            easel.box(lane, series_colour(code), 0.1)
            easel.dot(lane.right(), lane.center().y(), 0.42 * size, series_colour(code))

    def _places(self, frame: int) -> np.ndarray:
        scores = [-track.best_after(self._film.tried(frame)) for track in self._film.tracks]
        return np.argsort(np.argsort(scores, kind="stable")).astype(float)
