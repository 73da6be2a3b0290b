"""Rows, columns and cards, written as nested calls."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

# A widget or layout, one with its share of the spare room, or None for empty room that stretches.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Box = TypeVar("Box", bound=QBoxLayout)

GAP = 10


def row(*parts: Part, gap: int = 8, margin: int = 0, on: QWidget | None = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin, on)


def column(*parts: Part, gap: int = 8, margin: int = 0, on: QWidget | None = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin, on)


def _filled[Box: QBoxLayout](
    layout: Box, parts: Sequence[Part], gap: int, margin: int, on: QWidget | None
) -> Box:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    if on is not None:
        on.setLayout(layout)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)
    return layout


def panel(*parts: Part, role: str = "", gap: int = 8, margin: int = 0) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    column(*parts, gap=gap, margin=margin, on=frame)
    return frame


def card(*parts: Part, gap: int = 6) -> QFrame:
    return panel(*parts, role="card", gap=gap, margin=12)


def scrolled(*parts: Part, gap: int = GAP) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(*parts, role="scrolled", gap=gap))
    return area


def empty(layout: QLayout) -> None:
    """Delete the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
