"""True millimetres: screens misreport their size, so the user can measure a bar with a ruler."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QLabel, QWidget

from ..theme import colours

_BAR_PIXELS = 400
_USUAL = 96 / 25.4
_PLAUSIBLE = (2.0, 10.0)  # pixels per mm


def pixels_per_mm(widget: QWidget) -> float:
    """As measured for the widget's screen; else as the screen reports, if that is believable."""
    for value in (QSettings().value(_key(widget), 0.0, float), widget.screen().physicalDotsPerInch() / 25.4):
        if isinstance(value, float) and _PLAUSIBLE[0] <= value <= _PLAUSIBLE[1]:
            return value
    return _USUAL


class RulerDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Calibrate the screen")
        self._setting = _key(parent)
        bar = QWidget()
        bar.setFixedSize(_BAR_PIXELS, 14)
        bar.setAutoFillBackground(True)
        palette = bar.palette()
        palette.setColor(QPalette.ColorRole.Window, QColor(colours().accent))
        bar.setPalette(palette)
        self.length = QDoubleSpinBox()
        self.length.setDecimals(1)
        self.length.setSuffix(" mm")
        self.length.setRange(_BAR_PIXELS / _PLAUSIBLE[1], _BAR_PIXELS / _PLAUSIBLE[0])
        self.length.setValue(_BAR_PIXELS / pixels_per_mm(parent))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        help_text = QLabel("Hold a ruler against this bar, so that µV/mm and mm/s are true on this screen.")
        help_text.setWordWrap(True)
        layout = QFormLayout(self)
        layout.addRow(help_text)
        layout.addRow(bar)
        layout.addRow("&Length of the bar", self.length)
        layout.addRow(buttons)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accept(self) -> None:
        QSettings().setValue(self._setting, _BAR_PIXELS / self.length.value())
        super().accept()


def _key(widget: QWidget) -> str:
    screen = widget.screen()
    name = "".join(filter(str.isalnum, screen.name()))
    return f"pixels-per-mm/{name}-{screen.size().width()}x{screen.size().height()}"
