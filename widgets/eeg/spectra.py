"""The spectrogram and the power spectrum of the chosen trace."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from ...engine.data.recording import Recording
from ...engine.eeg.display.clock import ticks, time_text
from ...engine.eeg.display.montages import Trace
from ...engine.eeg.display.spectra import Spectrogram, spectrogram
from ..controls import Chooser
from ..kind_view import KindView
from ..labels import Line
from ..layout import column, row
from ..legends import ColourBar
from ..plots import fixed_plot
from ..theme import colours
from .browser import Browser

_SPECTROGRAM_WINDOW = 1.0  # seconds
_SPECTRUM_WINDOW = 2.0
_SPECTROGRAM_TOP = 40.0  # Hz
_DECIBEL_RANGE = 40
_ALPHA_BAND = (8, 13)


class SpectraPanel(QWidget):
    """Follows the browser while it is visible."""

    def __init__(self, view: KindView, browser: Browser) -> None:
        super().__init__()
        self._request, self._browser = view.request, browser
        self._asked: dict[str, tuple] = {}
        self.title = Line()
        self.span = Chooser("Stretch of the spectrogram", 13, "The stretch that the spectrogram covers.")
        self.span.offer([("This page", False), ("Whole recording", True)])
        self.image, self.spectrum = fixed_plot("Spectrogram"), fixed_plot("Power spectrum")
        self.image.set_titles("", "Hz")
        self._colour_bar = ColourBar(self.image)
        self.spectrum.set_ticks("bottom", [(hz, f"{hz} Hz") for hz in range(0, 71, 20)])
        self.spectrum.show_readout(lambda hertz, level: f"{hertz:.1f} Hz, {level:.0f} dB")
        for plot in (self.image, self.spectrum):
            plot.setFixedHeight(130)
        plots = row((self.image, 5), (self.spectrum, 3), gap=4)
        column(row((self.title, 1), self.span), plots, gap=2, on=self).setContentsMargins(0, 4, 0, 0)
        for signal in (browser.page_shown, browser.trace_changed, browser.selection_changed):
            signal.connect(self.refresh)
        self.span.currentIndexChanged.connect(self.refresh)

    def showEvent(self, event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        browser = self._browser
        if not self.isVisible() or browser.page is None:
            return
        recording, trace, chosen = browser.recording, browser.current_trace, browser.selection
        whole = self.span.value()
        page = (browser.page.start, browser.page.start + browser.page.length)
        span = (0.0, recording.duration) if whole else page
        stretch = (chosen.start, chosen.stop) if chosen else span
        name = "the selection" if chosen else "the whole recording" if whole else "this page"
        self.title.setText(f"{trace.name}, unfiltered: spectrogram, and power spectrum of {name}")
        reach = _SPECTROGRAM_WINDOW / 2
        window = min(max((stretch[1] - stretch[0]) / 4, 1), _SPECTRUM_WINDOW)
        self._ask(
            "spectrogram",
            (recording, trace, span[0] - reach, span[1] + reach, _SPECTROGRAM_WINDOW),
            lambda found: self._show_image(found, recording, span),
        )
        self._ask(
            "spectrum",
            (recording, trace, *stretch, window),
            lambda found: self._show_spectrum(found, recording, trace),
        )

    def _ask(self, key: str, arguments: tuple, show: Callable[[Spectrogram | None], None]) -> None:
        """A whole day takes seconds, so nothing is worked out again that is already on show."""
        if self._asked.get(key) != (arguments, colours()):
            self._asked[key] = (arguments, colours())
            self._request(key, partial(spectrogram, *arguments), show, self.title.setText)

    def _show_image(self, found: Spectrogram | None, recording: Recording, span: tuple[float, float]) -> None:
        self.image.reset()
        self._colour_bar.remove()
        if found is None or not (found.power > 0).any():
            return
        levels = _decibels(found.power[:, found.hertz <= _SPECTROGRAM_TOP].T)
        top = float(np.nanpercentile(levels, 99.5))
        step = found.hertz[1]
        area = QRectF(found.start, -step / 2, found.stop - found.start, len(levels) * step)
        self._colour_bar.show_image(self.image.image(levels, area, (top - _DECIBEL_RANGE, top)), "Power (dB)")
        self.image.box.setRange(xRange=span, yRange=(0, area.bottom()), padding=0)
        times = ticks(*span, max((span[1] - span[0]) / 5, 1), recording.start)[0]
        names = [(time, time_text(time, recording.start)) for time in times]
        self.image.set_ticks("bottom", names)

    def _show_spectrum(self, found: Spectrogram | None, recording: Recording, trace: Trace) -> None:
        self.spectrum.reset()
        self.spectrum.set_titles("", f"dB ({recording.channels[trace.channel].unit or '1'}²/Hz)")
        if found is None or not (found.power > 0).any():
            return
        self.spectrum.shade(*_ALPHA_BAND, colours().muted, 30)
        self.spectrum.line(found.hertz[1:], _decibels(found.mean()[1:]), colours().accent)


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-12))
