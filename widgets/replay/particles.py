"""Candidates moving over the plane of C and gamma, over the places that have been tried."""

import math
from collections import Counter

import numpy as np
from PySide6.QtCore import QRectF

from ...engine.base.monitor import Step
from ...engine.data.thinning import thinned
from ..theme import series_colour, translucent
from .history import SearchHistory
from .painter import CENTRE, Axes, Painter, Scene, eased, padded

_MAX_PARTICLES, _MAX_VISITS = 120, 500
_TAIL = 0.22  # of a step


class Particles(Scene):
    title = "Particles"

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        steps = history.tracks[0].steps
        return len(history.tracks) == 1 and any(map(_spread_out, steps))

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._track = history.tracks[0]
        seen = [
            np.column_stack([step.positions, step.scores, np.full(len(step.scores), at)])
            for at, step in enumerate(self._track.steps)
            if step.positions is not None and step.scores is not None
        ]
        visits = np.concatenate(seen)
        self._ranges = padded(visits[:, 0], least=1), padded(visits[:, 1], 0.08, least=1)
        visits = thinned(visits, _MAX_VISITS)
        visits[:, 2] = np.sort(visits[:, 2]).searchsorted(visits[:, 2], "right") / len(visits)
        self._visits = visits  # C, gamma, the share of scores that it matches or beats, and its step

    def note(self, at: float) -> str:
        return "Larger spots scored higher"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        axes = self._axes = Axes(painter.inset(area, 4.2, 0, 0.3, 2.3), *self._ranges)
        up = _decades(*axes.up, axes.area.height() / (2 * painter.unit))
        painter.grid(axes, _decades(*axes.across, axes.area.width() / (4 * painter.unit)), up, "C")
        painter.qt.save()
        painter.qt.rotate(-90)
        side = painter.strip(-axes.area.bottom(), area.left() + 0.3 * painter.unit, axes.area.height())
        painter.text(side, "Gamma", 0.85, painter.theme.muted, CENTRE)
        painter.qt.restore()
        tint = painter.theme.muted if self._track.steps[0].swarm_of is not None else series_colour(0)
        for c, gamma, rank, _ in self._visits[self._visits[:, 3] <= at].tolist():
            painter.dot(
                axes.x(c), axes.y(gamma), 0.12 + 0.6 * rank**3, translucent(tint, round(35 + 35 * rank))
            )
        before, after, _ = self._track.between(at)
        self._moves = _moves(self._track.steps[before], self._track.steps[after])

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        share, axes, size = self._track.between(at)[2], self._axes, 0.36 if len(self._moves) < 40 else 0.27
        head, tail = eased(share), eased(share - _TAIL * (1 - share**4))
        for start, stop, swarm in self._moves:
            # One that is born swells where it appears, and one that is removed shrinks where it was.
            life = head if start is None else 1 - head if stop is None else 1
            start, stop = start or stop, stop or start
            assert start and stop
            xs = [axes.x(start[0] + part * (stop[0] - start[0])) for part in (tail, head)]
            ys = [axes.y(start[1] + part * (stop[1] - start[1])) for part in (tail, head)]
            if abs(xs[1] - xs[0]) + abs(ys[1] - ys[0]) > size * painter.unit:
                painter.line(xs, ys, series_colour(swarm, 70), size * 0.6)
            painter.dot(xs[1], ys[1], size * life, series_colour(swarm))


Place = list[float] | None


def _spread_out(step: Step) -> bool:
    return step.positions is not None and step.scores is not None and np.ptp(step.positions[:, 0]) > 0


def _places(step: Step) -> dict[tuple[int, int], list[float]]:
    """Each particle by its swarm and its number within that."""
    if step.positions is None:
        return {}
    swarms = [1] * len(step.positions) if step.swarm_of is None else step.swarm_of.tolist()
    most, counts, places = _MAX_PARTICLES // (step.swarms or 1), Counter[int](), {}
    for swarm, place in zip(swarms, step.positions.tolist(), strict=True):
        counts[swarm] += 1
        if counts[swarm] <= most:
            places[swarm, counts[swarm]] = place
    return places


def _moves(before: Step, after: Step) -> list[tuple[Place, Place, int]]:
    starts, stops = _places(before), _places(after)
    return [(starts.get(key), stops.get(key), key[0]) for key in starts | stops]


def _decades(low: float, high: float, most: float) -> dict[float, str]:
    powers = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / max(most, 1)))
    return {power: f"{10.0**power:g}" for power in powers}
