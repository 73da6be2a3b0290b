"""Small parts that the EEG views share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from ..layout import Part, column

_SIDE_PANEL_LETTERS = 33


def tool_button(text: str, tip: str, action: Callable[[], object] | None = None) -> QToolButton:
    """A small button that leaves the keyboard with the traces when it is clicked."""
    button = QToolButton()
    button.setText(text)
    button.setAccessibleName(text)
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action is not None:
        button.clicked.connect(lambda: action())
    return button


def side_panel(panel: QWidget, *parts: Part) -> None:
    """Fill a widget that stands to the right of the traces."""
    column(*parts, gap=4, on=panel).setContentsMargins(6, 0, 0, 0)
    panel.setFixedWidth(panel.fontMetrics().horizontalAdvance("0" * _SIDE_PANEL_LETTERS))
