"""Reading a recording page by page: the controls, the traces and the overview."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollBar, QVBoxLayout, QWidget

from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Sample
from ...engine.data.recording import Recording
from ...engine.eeg.display.filters import Filters
from ...engine.eeg.display.montages import Trace, montages_for, usual_montage
from ...engine.eeg.display.overview import activity
from ...engine.eeg.display.page import Line, Page, fitting_sensitivity, read_page
from ..kind_view import KindView
from ..layout import column, row
from .canvas import TraceCanvas
from .controls import LONGEST_PAGE, USUAL_PAGE, WHOLE, DisplayControls, choose
from .marks import Mark, Selection, Track
from .overview import OverviewStrip
from .page_picture import PagePicture
from .parts import tool_button
from .readout import about_point, about_selection
from .ruler import RulerDialog, pixels_per_mm

_SHORT_RECORDING = 30.0  # seconds; with few traces it is first shown whole
_FEW_TRACES = 4
_TRACK_HEIGHT = 44
_WIDEST_NAMES = 120
_WHEEL_STEP = 120


class Browser(QWidget):
    """The view that holds it does its reading, fills `keys`, and may add to `beside` and `below`."""

    page_shown = Signal()
    selection_changed = Signal()
    trace_changed = Signal()
    readout_changed = Signal(str)

    def __init__(self, view: KindView) -> None:
        super().__init__()
        self._request = view.request
        self.sample: Sample | None = None
        self.page: Page | None = None
        self.start = 0.0
        self._montages: dict[str, tuple[Trace, ...]] = {}
        self._marks: Sequence[Mark] = ()
        self._track: Track | None = None
        self._band: tuple[Filters, Collection[str]] | None = None
        self._surveyed: tuple[Recording, tuple[str, ...]] | None = None
        self._overlay: Page | None = None
        self._pixels_per_mm = pixels_per_mm(self)
        self._picked: set[str] = set()  # settings that the user chose, which outlast the recording
        self._needs_fit = self._waiting = False
        self._wheel, self._montage = 0, ""
        self.controls, self.canvas, self.overview = DisplayControls(), TraceCanvas(), OverviewStrip()
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.setAccessibleName("Channels shown")
        self.scroll_bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_bar.hide()
        self.keys: dict[str, Callable[[], object]] = {}
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.canvas)

    @property
    def recording(self) -> Recording:
        assert self.sample is not None
        return self.sample.content

    @property
    def traces(self) -> tuple[Trace, ...]:
        return self._montages.get(self.controls.montage.currentText(), ())

    @property
    def current_trace(self) -> Trace:
        return next(
            (trace for trace in self.traces if trace.name == self.canvas.current_name), self.traces[0]
        )

    @property
    def selection(self) -> Selection | None:
        return self.canvas.selection

    @property
    def length(self) -> float:
        return self.controls.page_length(self._area().width() / self._pixels_per_mm, self.recording.duration)

    def show_sample(self, sample: Sample, marks: Sequence[Mark], track: Track | None = None) -> None:
        """The place is kept while the recording stays the same."""
        before, self.sample, self._marks, self._track = self.sample, sample, marks, track
        recording = self.recording
        is_new = before is None or before.content is not recording
        self._montages = montages_for(recording, sample.ignored)
        self.overview.show_recording(recording, marks, track)
        if is_new:
            self._begin(recording)
        self._read_page()
        if track is None and self._surveyed != (recording, sample.ignored):
            self._surveyed = (recording, sample.ignored)
            self._request(
                "overview", partial(activity, recording, sample.ignored), self.overview.show_activity
            )

    def go_to(self, start: float) -> None:
        """Pages start on whole seconds, but for the shortest."""
        if self.sample is None:
            return
        unit = 1.0 if self.length > 1 else 0.5
        last = max(math.ceil((self.recording.duration - self.length) / unit - 1e-6), 0) * unit
        self.start = min(max(round(start / unit) * unit, 0.0), last)
        self._read_page()

    def reveal(self, time: float) -> None:
        """Show this time, with a little of what led up to it."""
        self.go_to(math.floor(time - self.length / 5))

    def turn(self, pages: int) -> None:
        if self.sample is not None:
            self.go_to(self.start + pages * max(math.floor(self.length), 1))

    def select(self, selection: Selection | None) -> None:
        self.canvas.selection = selection
        self.canvas.update()
        self._describe()
        self.selection_changed.emit()

    def choose_trace(self, name: str) -> None:
        names = [trace.name for trace in self.traces]
        if name == self.canvas.current_name or name not in names:
            return
        self.canvas.current_name = name
        place, bar = names.index(name), self.scroll_bar
        bar.setValue(min(max(bar.value(), place - bar.pageStep() + 1), place))
        self.canvas.update()
        self._describe()
        self.trace_changed.emit()

    def show_band(self, band: tuple[float, float] | None, names: Collection[str] = ()) -> None:
        """Draw what the traces of those names hold between two frequencies over them."""
        self._band = (Filters(band[0] or None, band[1], steep=True), names) if band else None
        self._read_page()

    def fit(self) -> None:
        if self.page is not None:
            lane, room = self._picture(self.page).lanes()[1], self._area().height()
            fitting = fitting_sensitivity(self.page, lane / self._pixels_per_mm, room / self._pixels_per_mm)
            with QSignalBlocker(self.controls):
                self.controls.sensitivity.setCurrentIndex(self.controls.sensitivity.findData(fitting))
            self.canvas.show_picture(self._picture(self.page))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        name = QKeySequence(event.key() | modifiers.value).toString()
        action = self.keys.get(name) or self.keys.get(event.text())
        if action is None or self.sample is None:
            super().keyPressEvent(event)
        elif not (event.isAutoRepeat() and self._waiting):  # a held key must not skip a page unseen
            action()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y() or event.angleDelta().x()
        steps = int(self._wheel / _WHEEL_STEP)
        self._wheel -= steps * _WHEEL_STEP
        if not steps or self.sample is None:
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            choose(self.controls.sensitivity, self.controls.sensitivity.currentIndex() - steps)
        elif self.scroll_bar.isVisible() and not event.modifiers() and event.angleDelta().y():
            self.scroll_bar.setValue(self.scroll_bar.value() - 3 * steps)
        else:
            self.go_to(self.start - steps * max(self.length // 10, 1))

    def _begin(self, recording: Recording) -> None:
        montage = self.controls.montage.currentText()
        if "montage" not in self._picked or montage not in self._montages:
            montage = usual_montage(self._montages)
        self.controls.offer(list(self._montages), montage, recording.duration <= LONGEST_PAGE)
        with QSignalBlocker(self.controls), QSignalBlocker(self.scroll_bar):
            if "page" not in self._picked:
                short = recording.duration <= _SHORT_RECORDING and len(self.traces) <= _FEW_TRACES
                self.controls.page.setCurrentText(WHOLE if short or recording.duration < 10 else USUAL_PAGE)
            self.scroll_bar.setValue(0)
        self.start, self.page, self._band = 0.0, None, None
        self._surveyed = None
        self._start_montage()
        self.canvas.show_message("")
        self.select(None)

    def _area(self) -> QRectF:
        metrics = self.canvas.text_metrics()
        names = [trace.name for trace in self.traces] + ["Probability" if self._track else "Fp1-Avg"]
        left = min(max(map(metrics.horizontalAdvance, names)) + 12, _WIDEST_NAMES)
        top, bottom = metrics.height() + 3, _TRACK_HEIGHT if self._track else 0
        return QRectF(left, top, self.canvas.width() - left, self.canvas.height() - top - bottom)

    def _read_page(self) -> None:
        if self.sample is None:
            return
        area, traces, bar = self._area(), self.traces, self.scroll_bar
        # A montage that nearly fits is squeezed in; a long list of channels scrolls with more space between.
        tight, roomy = (
            int(area.height() / (self.canvas.text_metrics().height() * share)) - 4 for share in (0.8, 1.05)
        )
        room = max(tight if len(traces) <= tight else roomy, 1)
        with QSignalBlocker(bar):
            bar.setRange(0, max(len(traces) - room, 0))
            bar.setPageStep(room)
        shown = traces[bar.value() : bar.value() + room]
        columns = round(area.width() * self.devicePixelRatioF())
        read = partial(read_page, self.recording, start=self.start, length=self.length, columns=columns)
        filters, (band, names) = self.controls.filters(), self._band or (None, ())
        overlaid = [trace for trace in shown if trace.name in names]

        def compute(_: Monitor) -> tuple[Page, Page | None]:
            return read(shown, filters), read(overlaid, band) if band and overlaid else None

        self._waiting = True
        self._request("page", compute, self._show_page, self._show_failure)
        bar.setVisible(bar.maximum() > 0)

    def _show_page(self, pages: tuple[Page, Page | None]) -> None:
        page, self._overlay = pages
        self.page, self._waiting = page, False
        self.canvas.show_picture(self._picture(page))
        if self._needs_fit:
            self._needs_fit = not self.isVisible()  # its size is not final before it is shown
            self.fit()
        self.overview.show_page(page.start, page.length)
        self.back.setEnabled(bool(page.start > 0))
        self.forward.setEnabled(bool(page.start + page.length < self.recording.duration))
        self._describe()
        self.page_shown.emit()

    def _show_failure(self, message: str) -> None:
        self.page, self._waiting = None, False
        self.canvas.show_message(message)

    def _picture(self, page: Page) -> PagePicture:
        return PagePicture(
            self.recording,
            page,
            self._area(),
            self.controls.sensitivity.currentData() / self._pixels_per_mm,
            self.controls.polarity.currentData(),
            self._marks,
            self._track,
            _TRACK_HEIGHT if self._track else 0,
            self._overlay,
        )

    def _describe(self, line: Line | None = None, time: float = 0.0) -> None:
        """The selection if there is one, else what lies under the mouse."""
        parts = []
        if self.page and self.selection:
            parts = about_selection(self.page, self.selection, self.canvas.current_name, self.recording)
        elif self.page and line:
            parts = about_point(line, time, self.recording)
        self.readout_changed.emit("  ·  ".join(parts))

    def _calibrate(self) -> None:
        dialog = RulerDialog(self)
        dialog.accepted.connect(self._measure_screen)
        dialog.open()

    def _measure_screen(self) -> None:
        self._pixels_per_mm = pixels_per_mm(self)
        self._refresh()

    def _settings_changed(self) -> None:
        if self.sample is not None and self._montage != self.controls.montage.currentText():
            self._start_montage()
        self._refresh()

    def _start_montage(self) -> None:
        self._montage = self.controls.montage.currentText()
        self._needs_fit = "sensitivity" not in self._picked
        self.canvas.current_name = self.current_trace.name

    def _refresh(self) -> None:
        self.go_to(self.start)

    def showEvent(self, event: object) -> None:
        self._measure_screen()

    def _lay_out(self) -> None:
        self.back = tool_button("Previous page", "Previous page (Page Up)", lambda: self.turn(-1))
        self.forward = tool_button("Next page", "Next page (Page Down)", lambda: self.turn(1))
        self.back.setArrowType(Qt.ArrowType.LeftArrow)
        self.forward.setArrowType(Qt.ArrowType.RightArrow)
        self.ruler = tool_button(
            "Ruler…", "Measure the screen, so that millimetres are true.", self._calibrate
        )
        self.below, self.beside = QVBoxLayout(), QVBoxLayout()
        middle = QGridLayout()
        middle.setSpacing(0)
        middle.addWidget(self.canvas, 0, 0)
        middle.addWidget(self.scroll_bar, 0, 1)
        middle.addLayout(self.below, 1, 0)
        middle.addLayout(self.beside, 0, 2, 2, 1)
        middle.setRowStretch(0, 1)
        middle.setColumnStretch(0, 1)
        top = row(self.controls, None, self.ruler, gap=4)
        top.setAlignment(self.ruler, Qt.AlignmentFlag.AlignBottom)
        column(top, (middle, 1), row(self.back, self.overview, self.forward, gap=4), gap=4, on=self)
        # Tab passes over whatever comes before the focus proxy.
        for pair in pairwise((self.canvas, *self.controls.findChildren(QComboBox), self.ruler)):
            self.setTabOrder(*pair)

    def _connect(self) -> None:
        controls, canvas = self.controls, self.canvas
        controls.changed.connect(self._settings_changed)
        for name in ("montage", "page", "sensitivity"):
            getattr(controls, name).activated.connect(lambda _, name=name: self._picked.add(name))
        self.scroll_bar.valueChanged.connect(self._refresh)
        self.overview.time_chosen.connect(lambda time: self.go_to(time - self.length / 2))
        self.overview.time_chosen.connect(lambda _: canvas.setFocus())
        for arrow in (self.back, self.forward):
            arrow.pressed.connect(canvas.setFocus)
        canvas.resized.connect(self._refresh)
        canvas.hovered.connect(self._describe)
        canvas.line_chosen.connect(lambda line: self.choose_trace(line.trace.name))
        canvas.dragged.connect(self.select)
        canvas.clicked.connect(lambda _: self.select(None))
