"""The features of the best candidate, switching on and off."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from ...engine.data.thinning import thinned
from ..theme import blend, series_colour
from .history import SearchHistory
from .painter import Painter, Scene, best_grid, eased

_MAX_CELLS, _MAX_ROUNDED = 900, 300
_LARGEST_CELL = 2.6


class Bits(Scene):
    """One cell for each feature that the best candidate ever held. Planted features have a ring."""

    title = "Features"

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        steps = history.tracks[0].steps
        if len(history.tracks) > 1 or history.first_step.text or history.first_step.chosen is None:
            return False
        if history.features and (steps[-1].size or 0) < history.features:
            return True
        return any(not np.array_equal(_held(step.chosen), history.first_step.chosen) for step in steps)

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._history, self._track = history, history.tracks[0]
        held = np.concatenate(
            [np.array(history.planted, np.int32), *(_held(s.chosen) for s in self._track.steps)]
        )
        cells, first_seen = np.unique(held, return_index=True)
        if not (history.growing or history.planted):  # so that the cells span all of a long spectrum
            cells, first_seen = thinned(cells, _MAX_CELLS), thinned(first_seen, _MAX_CELLS)
        cells = cells[np.argsort(first_seen)][:_MAX_CELLS]
        # While the search runs, new cells go at the end so that the others stay in place.
        self._cells = cells if history.growing else np.sort(cells)
        self._planted = np.isin(self._cells, history.planted)

    def note(self, at: float) -> str:
        history, chosen = self._history, _held(self._track.steps[self._track.between(at)[0]].chosen)
        stage = [name for first, name in self._track.stages.items() if first <= at][-1]
        kept = f"{stage}: " * bool(stage) + f"{len(chosen):,}"
        if history.planted:
            found = np.isin(history.planted, chosen).sum()
            return f"{kept} kept, {found} of {len(history.planted)} planted (ringed)"
        return f"{kept}{f' of {history.features:,}' if history.features else ''} kept"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        columns, side = best_grid(len(self._cells), area)
        side = min(side, _LARGEST_CELL * painter.unit)
        left = area.center().x() - side * columns / 2
        top = area.center().y() - side * -(-len(self._cells) // columns) / 2
        self._boxes = [
            QRectF(left + side * (cell % columns), top + side * (cell // columns), 0.84 * side, 0.84 * side)
            for cell in range(len(self._cells))
        ]
        self._off, self._on = QColor(blend(painter.theme.surface, painter.theme.line, 0.55)), series_colour(0)
        steps = self._track.between(at)[:2]
        self._was, self._will = (np.isin(self._cells, _held(self._track.steps[own].chosen)) for own in steps)
        for cell in np.flatnonzero(self._was == self._will).tolist():
            self._draw_cell(painter, cell, float(self._was[cell]))

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        share = eased(self._track.between(at)[2])
        for cell in np.flatnonzero(self._was != self._will).tolist():
            self._draw_cell(painter, cell, share if self._will[cell] else 1 - share)

    def _draw_cell(self, painter: Painter, cell: int, lit: float) -> None:
        box = self._boxes[cell]
        side = box.width() / painter.unit
        on = series_colour(1) if self._planted[cell] else self._on
        colour = self._off if lit == 0 else on if lit == 1 else QColor(blend(self._off, on, lit))
        if len(self._boxes) > _MAX_ROUNDED:
            painter.qt.fillRect(box, colour)
        else:
            painter.box(box, colour, side / 5)
        if self._planted[cell]:
            painter.ring(box.center().x(), box.center().y(), side / 4, painter.theme.ink, side / 9)


def _held(chosen: np.ndarray | None) -> np.ndarray:
    return np.empty(0, np.int32) if chosen is None else chosen
