"""Words on the screen. None shows a user's text as rich text."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QWidget,
)


def set_role(widget: QWidget, role: str) -> None:
    """Change which of the theme's rules apply to a widget that may already be showing."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and shows `text` as it is."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def describe(widget: QWidget, name: str, tip: str) -> None:
    """Its name for screen readers, and the sentence that explains it to everyone."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(plain_tip(tip))


def no_mnemonic(text: str) -> str:
    """For a user's text on a button, tab or menu."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "") -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    return result


def paragraph(text: str = "", role: str = "", centred: bool = False) -> QLabel:
    """Wraps, can be copied, and never widens the window."""
    result = label(text, role)
    result.setWordWrap(True)
    result.setMinimumWidth(1)
    result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if centred:
        result.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return result


def say(target: QLabel, text: str) -> None:
    """Set the text of a label that takes no room while it has none."""
    target.setText(text)
    target.setVisible(bool(text))


class Line(QLabel):
    """One line, shortened to fit. The tooltip has all of it."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment()), text)
