"""The row of display settings that a reader must always be able to see."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QSizePolicy, QWidget

from ...engine.eeg.display.filters import Filters
from ...engine.eeg.display.page import SENSITIVITIES, USUAL_SENSITIVITY
from .painting import small_font

USUAL_PAGE = "10 s"
LONGEST_PAGE = 300.0
WHOLE = "Whole"

_PAGE_SECONDS = (1, 2, 5, 10, 15, 20, 30, 60, 120, 300)
_PAPER_SPEEDS = (15, 30, 60)


class DisplayControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(1)
        self._count = 0
        self.montage = self._add("Montage", "Which electrodes are compared (M).", {"Double banana": None})
        self.sensitivity = self._add(
            "Sensitivity",
            "The microvolts in a millimetre of height (Up and Down; F fits the page).",
            {f"{step} µV/mm": step for step in SENSITIVITIES},
            f"{USUAL_SENSITIVITY} µV/mm",
        )
        self.page = self._add(
            "Page",
            "The time on one page, or the paper speed (+ and −).",
            {f"{seconds} s": (seconds, None) for seconds in _PAGE_SECONDS}
            | {f"{speed} mm/s": (None, speed) for speed in _PAPER_SPEEDS},
            USUAL_PAGE,
        )
        self.polarity = self._add(
            "Polarity", "Which way a negative voltage points.", {"Negative up": True, "Positive up": False}
        )
        unchanged = "It changes the display only, never the analysis."
        self.low = self._add(
            "Low filter", f"Weakens slower waves. {unchanged}", _hertz((0.1, 0.3, 0.5, 1, 1.6, 3, 5)), "1 Hz"
        )
        self.high = self._add(
            "High filter", f"Weakens faster waves. {unchanged}", _hertz((15, 30, 35, 50, 70, 100)), "70 Hz"
        )
        self.notch = self._add("Notch", f"Removes mains hum (N). {unchanged}", _hertz((50, 60)))

    def filters(self) -> Filters:
        return Filters(self.low.currentData(), self.high.currentData(), self.notch.currentData())

    def page_length(self, millimetres: float, duration: float) -> float:
        """In seconds, on a page of this width."""
        if self.page.currentText() == WHOLE:
            return duration
        seconds, speed = self.page.currentData()
        return seconds or millimetres / speed

    def offer(self, montages: Sequence[str], montage: str, whole: bool) -> None:
        """The choices for a new recording; `whole` if all of it can go on one page."""
        with QSignalBlocker(self):
            self.montage.clear()
            self.montage.addItems(montages)
            self.montage.setCurrentText(montage)
            place = self.page.findText(WHOLE)
            if whole and place < 0:
                self.page.addItem(WHOLE)
            elif not whole and place >= 0:
                if self.page.currentIndex() == place:
                    self.page.setCurrentText(USUAL_PAGE)
                self.page.removeItem(place)

    def step_page(self, by: int, now: float) -> None:
        """To the next longer or shorter page than `now` seconds."""
        further = [seconds for seconds in _PAGE_SECONDS[::by] if (seconds - now) * by > 0]
        if further:
            choose(self.page, _PAGE_SECONDS.index(further[0]))

    def _add(self, title: str, tip: str, choices: Mapping[str, Any], usual: str = "") -> QComboBox:
        box = QComboBox()
        for text, value in choices.items():
            box.addItem(text, value)
        box.setCurrentText(usual)
        box.setMaxVisibleItems(len(SENSITIVITIES))
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or Page Down would change the setting just picked
        box.setToolTip(tip)
        box.setAccessibleName(title)
        box.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.currentIndexChanged.connect(self.changed)
        label = QLabel(title)
        label.setFont(small_font(self))
        label.setProperty("role", "muted")
        label.setBuddy(box)
        self._grid.addWidget(label, 0, self._count)
        self._grid.addWidget(box, 1, self._count)
        self._count += 1
        return box


def choose(box: QComboBox, index: int) -> None:
    """As if the user had picked it."""
    box.setCurrentIndex(min(max(index, 0), box.count() - 1))
    box.activated.emit(box.currentIndex())


def _hertz(frequencies: Sequence[float]) -> dict[str, float | None]:
    return {"Off": None} | {f"{hertz:g} Hz": hertz for hertz in frequencies}
