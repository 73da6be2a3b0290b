"""Rules growing on the spectra of their components."""

import numpy as np
from PySide6.QtCore import QRectF

from ...engine.base.errors import InputError
from ...engine.data.spectrum import SHIFT
from ...engine.data.thinning import stride
from ...engine.raman.rules.formula import parse_rule
from ..theme import series_colour, translucent
from .history import SearchHistory
from .painter import RIGHT, Axes, Painter, Scene, eased, padded, round_ticks

Band = tuple[float, float, bool]  # its shifts, and whether it is added


class Rules(Scene):
    """Added bands rise over the spectrum in its colour. Subtracted ones are grey and shorter."""

    title = "Rules"

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        return any(track.name in history.spectra for track in history.tracks)

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._history = history
        self._rows = [
            (code, track) for code, track in enumerate(history.tracks) if track.name in history.spectra
        ]
        self._read: dict[str, set[Band]] = {}

    def phase(self, at: float) -> int:
        return 0

    def note(self, at: float) -> str:
        return "Coloured bands are added, grey ones subtracted"

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        spectra, inner = self._history.spectra, painter.inset(area, 0.6, 0, 0.6, 2.3)
        across = padded(np.concatenate([spectra[track.name][0] for _, track in self._rows]), 0)
        ticks = round_ticks(*across, inner.width() / (5 * painter.unit))
        painter.grid(Axes(inner, across, (0, 1)), ticks, {}, f"Raman shift ({SHIFT})")
        height, self._axes = inner.height() / len(self._rows), []
        for place, (code, track) in enumerate(self._rows):
            shifts, values = spectra[track.name]
            known, every = np.isfinite(values), stride(len(values), 1500)
            own = QRectF(inner.left(), inner.top() + place * height, inner.width(), height)
            axes = Axes(painter.inset(own, 0, 1.25, 0, 0.5), across, padded(values, 0))
            self._axes.append(axes)
            painter.line(
                axes.x(shifts[known][::every]), axes.y(values[known][::every]), series_colour(code), 0.11
            )

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        for (code, track), axes in zip(self._rows, self._axes, strict=True):
            before, after, share = track.between(at)
            was, will = (self._bands(track.name, track.steps[own].text) for own in (before, after))
            for band in was | will:
                grown = (band in was) + eased(share) * ((band in will) - (band in was))
                self._draw_band(painter, axes, band, grown, code)
            words = painter.strip(axes.area.left(), axes.area.top() - 0.65 * painter.unit, axes.area.width())
            painter.text(words, track.name, 0.9, series_colour(code), bold=True)
            words.setLeft(words.left() + painter.width(track.name, 0.9, True) + painter.unit)
            painter.text(words, track.steps[before].text, 0.8, painter.theme.muted, RIGHT)

    def _draw_band(self, painter: Painter, axes: Axes, band: Band, grown: float, code: int) -> None:
        low, high, added = band
        width, floor = max(axes.x(high) - axes.x(low), 0.2 * painter.unit), axes.area.bottom()
        height = grown * axes.area.height() * (1 if added else 0.55)
        tint = series_colour(code, 95) if added else translucent(painter.theme.muted, 85)
        painter.qt.fillRect(QRectF(axes.x((low + high) / 2) - width / 2, floor - height, width, height), tint)

    def _bands(self, component: str, text: str) -> set[Band]:
        if text not in self._read:
            try:
                terms = parse_rule(component, text, self._history.spectra[component][0])[0].terms
            except InputError:  # a young rule may cancel itself out
                terms = ()
            self._read[text] = {(term.low, term.high, term.weight > 0) for term in terms}
        return self._read[text]
