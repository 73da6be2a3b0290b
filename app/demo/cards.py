"""The demos on the start page. They need only Qt, so they show before the engine is imported."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from ...widgets.controls import button
from ...widgets.labels import label
from ...widgets.layout import column, row
from ...widgets.theme import blend, colours
from .sketches import HEIGHT, SKETCHES, WIDTH
from .stories import STORIES, Story

_MARGIN = 11


class Card(QAbstractButton):
    def __init__(self, story: Story) -> None:
        super().__init__()
        self.story = story
        self.setText(story.title)
        self.setAccessibleName(f"{story.title} demo")
        self.setAccessibleDescription(f"{story.teaser} Simulated data.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(WIDTH, self.heightForWidth(WIDTH))

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        room, metrics = QRect(0, 0, width - 2 * _MARGIN, 0), self.fontMetrics()
        teaser = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.story.teaser).height()
        return HEIGHT + 3 * _MARGIN + metrics.lineSpacing() + 3 + teaser

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, lit = colours(), self.underMouse() or self.hasFocus()
        inner = self.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        words = QRect(inner.left(), inner.top() + HEIGHT + _MARGIN, inner.width(), inner.height() - HEIGHT)
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.accent if lit else theme.line), 1))
            painter.setBrush(QColor(blend(theme.surface, theme.accent, 0.06 * lit + 0.1 * self.isDown())))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            painter.setPen(QColor(theme.muted))
            below = words.adjusted(0, self.fontMetrics().lineSpacing() + 3, 0, 0)
            painter.drawText(below, Qt.TextFlag.TextWordWrap, self.story.teaser)
            painter.setPen(QColor(theme.ink))
            painter.setFont(bold)
            painter.drawText(words, 0, self.story.title)
            scale = min(inner.width() / WIDTH, 1)
            painter.translate(self.width() / 2 - scale * WIDTH / 2, _MARGIN + (1 - scale) * HEIGHT / 2)
            painter.scale(scale, scale)
            SKETCHES[self.story.key](painter)


class Cards(QWidget):
    chosen = Signal(object)  # Story
    presenting_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cards = {story.key: Card(story) for story in STORIES}
        for card in self.cards.values():
            card.clicked.connect(lambda _=False, story=card.story: self.chosen.emit(story))
        tip = "Play all the demos full screen, in a loop."
        self.present = button("Present full screen", self.presenting_asked.emit, "train", "flat", tip)
        heading = row(label("Or try a demo", "heading"), label("Simulated data", "badge"), None, self.present)
        column(heading, row(*((card, 1) for card in self.cards.values()), gap=10), on=self)
