"""Finding the plots on a page, and turning one into the bytes of a picture file."""

from PySide6.QtCore import QBuffer, QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QWidget

from .plots import Plot
from .theme import colours

_PNG_SCALE = 2


def is_picture(widget: QWidget) -> bool:
    return isinstance(widget, Plot) or bool(widget.property("saveable"))


def pictures_in(page: QWidget) -> list[QWidget]:
    return [child for child in page.findChildren(QWidget) if child.isVisible() and is_picture(child)]


def picture_around(widget: QWidget | None) -> QWidget | None:
    while widget is not None and not is_picture(widget):
        widget = widget.parentWidget()
    return widget


def picture_bytes(widget: QWidget, svg: bool) -> bytes:
    """SVG, or else a PNG at twice the size on screen."""
    buffer = QBuffer()
    if svg:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(widget.logicalDpiX())
        drawing.setSize(widget.size())
        drawing.setViewBox(widget.rect())
        _paint(widget, drawing)
    else:
        image = QImage(widget.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _paint(widget, image)
        image.save(buffer, "PNG")  # pyright: ignore[reportCallIssue, reportArgumentType]
    return bytes(buffer.data().data())


def _paint(widget: QWidget, target: QImage | QSvgGenerator) -> None:
    with QPainter(target) as painter:
        painter.fillRect(widget.rect(), QColor(colours().surface))
        if isinstance(widget, Plot):
            QGraphicsView.render(widget, painter, QRectF(widget.rect()), widget.viewport().rect())
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
