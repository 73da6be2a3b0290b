"""What the window says in a page: a notice, or what to do where there is nothing yet."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QSizePolicy,
    QWidget,
)

from .controls import button
from .icons import set_icon
from .labels import paragraph, set_role
from .layout import column, row

_TONES = {
    "info": ("info", "accent"),
    "good": ("classify", "good"),
    "caution": ("warning", "caution"),
    "problem": ("warning", "bad"),
}


class Notice(QFrame):
    """A sentence on a tinted ground, perhaps with a button. It takes no room while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._action: Callable[[], object] | None = None
        self._icon, self.text = QLabel(), paragraph()
        self.button = button("", self._act)
        self.parts = row(self._icon, (self.text, 1), self.button, on=self)
        self.parts.setContentsMargins(10, 6, 8, 6)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def tell(
        self, text: str, tone: str = "info", offer: str = "", action: Callable[[], object] | None = None
    ) -> None:
        """`tone` is info, good, caution or problem; `offer` is the text of the button that calls `action`."""
        self._action = action
        self.text.setText(text)
        self.setAccessibleName(text)
        self.button.setText(offer)
        self.button.setAccessibleName(offer)
        self.button.setVisible(bool(offer))
        set_icon(self._icon, *_TONES[tone], size=18)
        set_role(self, tone)
        self.setVisible(bool(text))

    def _act(self) -> None:
        if self._action:
            self._action()


class EmptyState(QFrame):
    """Says what to do next, where there is nothing to show yet."""

    def __init__(self, icon: str, title: str, text: str, *buttons: QWidget, role: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        picture = QLabel()
        picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_icon(picture, icon, "accent", 40)
        self.title, self.text = paragraph(title, "title", True), paragraph(text, "muted", True)
        self.text.setContentsMargins(0, 0, 0, 6)
        column(None, picture, self.title, self.text, row(None, *buttons, None), None, margin=20, on=self)

    def tell(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)
