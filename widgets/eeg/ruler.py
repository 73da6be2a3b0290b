"""True millimetres: screens misreport their size, so the user can measure a bar with a ruler."""

from contextlib import suppress

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QWidget

from ...engine.base.home import home_folder
from ..dialogs import Dialog
from ..labels import label, paragraph
from ..layout import row
from ..theme import colours

BAR_PIXELS = 400

_USUAL = 96 / 25.4
_PLAUSIBLE = (2.0, 10.0)  # pixels per mm


def pixels_per_mm(widget: QWidget) -> float:
    """As measured for the widget's screen; else as the screen reports, if that is believable."""
    for value in (_screens().value(_key(widget), 0.0, float), widget.screen().physicalDotsPerInch() / 25.4):
        if isinstance(value, float) and _PLAUSIBLE[0] <= value <= _PLAUSIBLE[1]:
            return value
    return _USUAL


class RulerDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        bar, length = QFrame(), QDoubleSpinBox()
        bar.setFixedSize(BAR_PIXELS, 14)
        bar.setStyleSheet(f"background: {colours().accent}")
        length.setAccessibleName("Length of the bar")
        length.setDecimals(1)
        length.setSuffix(" mm")
        length.setRange(BAR_PIXELS / _PLAUSIBLE[1], BAR_PIXELS / _PLAUSIBLE[0])
        length.setValue(BAR_PIXELS / pixels_per_mm(parent))
        how = paragraph("Hold a ruler against this bar, so that µV/mm and mm/s are true on this screen.")
        super().__init__(parent, "Measure the screen", how, bar, row(label("The bar is"), length, None))
        self.length, self._setting = length, _key(parent)
        length.setFocus()

    def accept(self) -> None:
        _screens().setValue(self._setting, BAR_PIXELS / self.length.value())
        super().accept()


def _screens() -> QSettings:
    path = ""
    with suppress(OSError):
        path = str(home_folder("preferences") / "screens.ini")
    return QSettings(path, QSettings.Format.IniFormat)


def _key(widget: QWidget) -> str:
    screen = widget.screen()
    name = "".join(filter(str.isalnum, screen.name()))
    return f"pixels-per-mm/{name}-{screen.size().width()}x{screen.size().height()}"
