"""The program's own icons, in the theme's colours."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from .. import resources
from .theme import colours

ICONS = Path(resources.__file__).parent / "icons"

_SCALES = (1, 2, 3)


def application_icon() -> QIcon:
    return QIcon(str(ICONS / "swarmscope.svg"))


def set_icon(
    target: QAbstractButton | QAction | QLabel, name: str, tone: str = "muted", size: int = 16
) -> None:
    """`tone` is a field of `Colours`. The icon follows later changes of theme."""
    target.setProperty("tinted", f"{name} {tone} {size}")
    tinted = _tinted(name, getattr(colours(), tone), size)
    if isinstance(target, QLabel):
        target.setPixmap(tinted.pixmap(QSize(size, size), target.devicePixelRatioF()))
    else:
        target.setIcon(tinted)


def retint(window: QWidget) -> None:
    for kind in (QAbstractButton, QAction, QLabel):
        for target in window.findChildren(kind):
            if described := target.property("tinted"):
                name, tone, size = described.split()
                set_icon(target, name, tone, int(size))


@cache
def _tinted(name: str, colour: str, size: int) -> QIcon:
    result, drawing = QIcon(), QSvgRenderer(str(ICONS / f"{name}.svg"))
    for scale in _SCALES:
        picture = QPixmap(size * scale, size * scale)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            drawing.render(painter)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(picture.rect(), QColor(colour))
        result.addPixmap(picture)
    return result
