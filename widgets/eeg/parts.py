"""Small parts that the EEG views share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QToolButton

from ..plots import Plot


def plain_label(text: str = "", wrap: bool = True) -> QLabel:
    """It never reads its text as markup, and never forces its window wider."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setMinimumWidth(1)
    return label


def tool_button(text: str, tip: str, action: Callable[[], object] | None = None) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setAccessibleName(text)
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action is not None:
        button.clicked.connect(lambda: action())
    return button


def fixed_plot(name: str) -> Plot:
    """One that cannot be dragged or zoomed."""
    plot = Plot()
    plot.box.setMouseEnabled(False, False)
    plot.chart.hideButtons()
    plot.setAccessibleName(name)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return plot
