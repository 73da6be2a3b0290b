"""Messages that float over the foot of the page, so that none interrupts the user or moves the page."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget

from .controls import button
from .layout import column
from .notices import Notice

_MAX_SHOWN = 3
_WIDTH, _MARGIN = 720, 14
_GOOD_NEWS_MS = 7000


class Messages(QWidget):
    """Good news goes away by itself. Anything else stays until it is dismissed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.notices: list[Notice] = []
        self._page, self._parts = parent, column(gap=6, on=self)
        parent.installEventFilter(self)
        self.hide()

    def texts(self) -> list[str]:
        return [notice.text.text() for notice in self.notices]

    def tell(
        self, text: str, tone: str = "info", offer: str = "", action: Callable[[], object] | None = None
    ) -> None:
        """As for `Notice.tell`."""
        older = [notice for notice in self.notices if notice.text.text() != text][1 - _MAX_SHOWN :]
        for notice in [notice for notice in self.notices if notice not in older]:
            self._dismiss(notice)
        notice = Notice()
        notice.parts.addWidget(button("", lambda: self._dismiss(notice), "close", "flat", "Dismiss"))
        notice.button.clicked.connect(lambda: self._dismiss(notice))
        self._parts.addWidget(notice)
        self.notices.append(notice)
        notice.tell(text, tone, offer, action)
        if tone == "good":
            QTimer.singleShot(_GOOD_NEWS_MS, notice, lambda: self._dismiss(notice))
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
        self._place()

    def clear(self, tone: str | None = None) -> None:
        """All, or those of one tone."""
        for notice in [notice for notice in self.notices if tone in (None, notice.property("role"))]:
            self._dismiss(notice)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _dismiss(self, notice: Notice) -> None:
        if notice in self.notices:
            self.notices.remove(notice)
            notice.hide()
            notice.deleteLater()
            self._place()

    def _place(self) -> None:
        self.setVisible(bool(self.notices))
        width = min(_WIDTH, self._page.width() - 2 * _MARGIN)
        height = sum(notice.heightForWidth(width) + self._parts.spacing() for notice in self.notices)
        self.setGeometry(
            (self._page.width() - width) // 2, self._page.height() - height - _MARGIN, width, height
        )
        self.raise_()
