"""The alpha bit matrix under the traces that it came from, second by second."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...engine.data.recording import Recording
from ...engine.eeg.alpha import AlphaReport
from ...engine.eeg.display.clock import time_text
from ..plots import Plot
from ..theme import colours, series_colour, translucent

ALPHA_COLOUR = 1
_NAME_WIDTH = 36
_TIME_LABELS = 5
_LANE_DEVIATIONS = 6  # of the largest trace


def bit_image(shares: np.ndarray, full: QColor, empty: QColor) -> pg.ImageItem:
    """Rows x columns of values from 0 to 1, each a unit square."""
    low, high = (np.array(colour.getRgb(), float) for colour in (empty, full))
    pixels = (low + np.clip(shares, 0, 1)[..., None] * (high - low)).astype(np.uint8)
    return pg.ImageItem(pixels, levels=(0, 255))


class MatrixPlot(QWidget):
    """The clean seconds lie side by side, and a line shows where some were dropped. The wheel zooms."""

    time_chosen = Signal(object)  # seconds

    def __init__(self) -> None:
        super().__init__()
        self._times = np.empty(0)
        self.traces, self.bits = Plot(), Plot()
        self.traces.set_name("Traces of the clean seconds")
        self.bits.set_name("Alpha bit matrix")
        self.traces.axis("bottom").hide()
        self.bits.box.setXLink(self.traces.box)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for plot, stretch in ((self.traces, 2), (self.bits, 1)):
            plot.box.invertY()
            plot.box.setMouseEnabled(True, False)
            plot.axis("left").setWidth(_NAME_WIDTH)
            plot.clicked.connect(self._clicked)
            layout.addWidget(plot, stretch)

    def show_report(self, report: AlphaReport, recording: Recording) -> None:
        theme, matrix = colours(), report.matrix
        rows, columns = matrix.bits.shape
        self._times = matrix.times
        alpha = series_colour(ALPHA_COLOUR)
        self.traces.reset()
        self.bits.reset()
        self.traces.add(bit_image(matrix.bits, translucent(alpha, 60), translucent(alpha, 0)))
        self.bits.add(bit_image(matrix.bits, alpha, QColor(theme.window)))
        values = report.traces.reshape(rows, -1)
        lane = float(f"{_LANE_DEVIATIONS * values.std(axis=1).max():.1g}") or 1.0
        x = np.arange(values.shape[1]) / report.traces.shape[2]
        for drawn, colour in ((values, translucent(theme.muted, 90)), (report.alpha_traces(), theme.ink)):
            self.traces.lines(x, np.arange(rows)[:, None] + 0.5 + drawn / lane, colour).setZValue(1)
        key = f"8–13 Hz over the EEG; {lane:g} µV between traces, negative up"
        self.traces.text(columns, rows, key, theme.muted, (1, 0))
        across, down = np.arange(columns + 1), np.arange(rows + 1)
        self.bits.strokes(0, down, columns, down, theme.surface)
        self.bits.strokes(across, 0, across, rows, theme.surface)
        cuts = np.flatnonzero(np.diff(matrix.times) > 1.5) + 1
        for plot in (self.traces, self.bits):
            plot.strokes(cuts, 0, cuts, rows, theme.bad, dashed=True).setZValue(2)
            plot.set_tick_names("left", matrix.electrodes, 0.5)
            plot.box.setLimits(xMin=0, xMax=columns, minXRange=2)
        self.traces.box.setRange(QRectF(0, -0.1, columns, rows + 0.7), padding=0)
        self.bits.box.setRange(QRectF(0, 0, columns, rows), padding=0)
        self.bits.set_titles("Alpha present (filled) in each clean second; dashes mark a cut", "")
        names = [(place, time_text(time, recording.start)) for place, time in enumerate(matrix.times)]
        step = max(columns // _TIME_LABELS, 1)
        self.bits.set_ticks("bottom", names[step // 2 :: step])

    def _clicked(self, x: float, _: float, double: bool) -> None:
        if double and 0 <= x < len(self._times):
            self.time_chosen.emit(float(self._times[int(x)]))
