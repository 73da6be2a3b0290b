"""The viewer's alpha page: choose the background, and read the report on it."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QWidget,
)

from ...engine.base.settings import Value, build_settings
from ...engine.data.dataset import Sample
from ...engine.eeg.alpha import AlphaSettings, alpha_report
from ...engine.eeg.alpha.matrix import MIN_SECONDS
from ..controls import Chooser, button
from ..kind_view import KindView
from ..labels import describe, label
from ..layout import column, row
from .alpha_report import AlphaReportView
from .marks import Selection


class AlphaPanel(QWidget):
    closed = Signal(object)  # a time to go to, or None

    def __init__(self, view: KindView) -> None:
        super().__init__()
        self._request = view.request
        self._sample: Sample | None = None
        self._settings: Mapping[str, Value] = {}
        self.report = AlphaReportView()
        self.back = button(
            "Back to the traces", lambda: self.closed.emit(None), tip="Close the report (Esc)."
        )
        tip = "Training and classifying use the annotations: mark a 'background' event for them."
        self.source = Chooser("Background", 17, tip)
        self.source.offer([("From the annotations", False), ("A range", True)])
        self.start, self.stop = QDoubleSpinBox(), QDoubleSpinBox()
        for box, word in ((self.start, "from"), (self.stop, "to")):
            box.setDecimals(0)
            box.setPrefix(f"{word} ")
            box.setSuffix(" s")
            box.setKeyboardTracking(False)
            describe(box, f"Background {word}", "In seconds from the start of the recording.")
            box.valueChanged.connect(self._refresh)
        self.scope = label("For this report only, not for training.", role="muted")
        head = row(
            self.back, None, self.scope, label("Background"), self.source, self.start, self.stop, gap=6
        )
        column(head, (self.report, 1), gap=6, on=self)
        self.source.currentIndexChanged.connect(self._refresh)
        self.report.matrix.time_chosen.connect(self.closed)
        self.setFocusProxy(self.back)

    def show_sample(self, sample: Sample) -> None:
        before, self._sample = self._sample, sample
        if before is None or before.content is not sample.content:
            self.report.show_message("Measuring the alpha rhythm…")
            self._set_range(0, sample.content.duration, chosen=False)
        self._refresh()

    def show_settings(self, values: Mapping[str, Value]) -> None:
        """The training settings, so that the report shows the matrix that training will use."""
        own = {key: value for key, value in values.items() if key in AlphaSettings.model_fields}
        if own != self._settings:
            self._settings = own
            ranged = own.get("start") is not None or own.get("stop") is not None
            self.source.setItemText(0, "From the settings" if ranged else "From the annotations")
            self._refresh()

    def use_stretch(self, selection: Selection | None) -> None:
        """A selection that is long enough becomes the background."""
        if selection and selection.stop - selection.start >= MIN_SECONDS:
            self._set_range(selection.start, selection.stop, chosen=True)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_A) and not event.modifiers():
            self.closed.emit(None)
        else:
            super().keyPressEvent(event)

    def _set_range(self, start: float, stop: float, chosen: bool) -> None:
        assert self._sample is not None
        with QSignalBlocker(self.source), QSignalBlocker(self.start), QSignalBlocker(self.stop):
            self.source.setCurrentIndex(int(chosen))
            for box, value in ((self.start, start), (self.stop, stop)):
                box.setMaximum(self._sample.content.duration)
                box.setValue(value)

    def _refresh(self) -> None:
        sample, chosen = self._sample, self.source.value()
        self.start.setEnabled(chosen)
        self.stop.setEnabled(chosen)
        self.scope.setVisible(chosen)
        if sample is None or not self.isVisible():
            return
        values = dict(self._settings)
        if chosen:
            values |= {"start": self.start.value(), "stop": self.stop.value()}
        self._request(
            "alpha",
            lambda _: alpha_report(sample, build_settings(AlphaSettings, values)),
            lambda report: self.report.show_report(report, sample.content),
            self.report.show_message,
        )
