"""The small parts that every page is made of. None shows a user's text as rich text."""

import html
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

from .icons import set_icon

# A widget or layout, one with its share of the spare room, or None for empty room that stretches.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Box = TypeVar("Box", bound=QBoxLayout)

GAP = 10

_TITLE_LETTERS = 21
_TONES = {
    "info": ("info", "accent"),
    "good": ("classify", "good"),
    "caution": ("warning", "caution"),
    "problem": ("warning", "bad"),
}


def row(*parts: Part, gap: int = 8, margin: int = 0, on: QWidget | None = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin, on)


def column(*parts: Part, gap: int = 8, margin: int = 0, on: QWidget | None = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin, on)


def _filled(layout: Box, parts: Sequence[Part], gap: int, margin: int, on: QWidget | None) -> Box:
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


def add_field(form: QFormLayout, title: str, field: QWidget, tip: str = "") -> None:
    """A row of a form. Titles have one width, so that the fields of neighbouring forms line up."""
    name = label(title)
    name.setWordWrap(True)
    name.setFixedWidth(name.fontMetrics().averageCharWidth() * _TITLE_LETTERS)
    name.setMinimumHeight(field.sizeHint().height())
    name.setBuddy(field)
    name.setToolTip(plain_tip(tip))
    describe(field, title, tip)
    form.setVerticalSpacing(5)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.addRow(name, field)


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


def button(
    text: str, clicked: Callable[[], object] | None = None, icon: str = "", role: str = "", tip: str = ""
) -> QPushButton:
    """One with no text is named by its tip."""
    result = QPushButton(f" {text}" if icon and text else text)
    result.setProperty("role", role)
    result.setAutoDefault(False)
    result.setToolTip(plain_tip(tip))
    result.setAccessibleName(text.replace("&", "").removesuffix("…") or tip)
    if icon:
        set_icon(result, icon, "surface" if role in ("primary", "large") else "muted")
    if clicked is not None:
        result.clicked.connect(lambda: clicked())
    return result


def toggle_button(text: str, tip: str) -> QPushButton:
    result = button(text, tip=tip)
    result.setCheckable(True)
    return result


def tick_box(text: str, tip: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(plain_tip(tip))
    return box


def name_box(name: str, tip: str = "") -> QComboBox:
    """Offers names, and takes a new one exactly as it is typed."""
    box = QComboBox()
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setCompleter(None)  # pyright: ignore[reportArgumentType]
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(7)
    describe(box, name, tip)
    return box


class Chooser(QComboBox):
    """Holds Python values by identity, and does not grow with its longest text."""

    def __init__(self, name: str, letters: int = 12, tip: str = "") -> None:
        super().__init__()
        self._values: list[Any] = []
        describe(self, name, tip or name)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def offer(self, items: Sequence[tuple[str, Any]], current: Any = None) -> None:
        """Silently. Without `current` among them, the first is chosen."""
        self._values = [value for _, value in items]
        texts = [text for text, _ in items]
        with QSignalBlocker(self):
            if texts != [self.itemText(at) for at in range(self.count())]:
                self.clear()
                self.addItems(texts)
            self.setCurrentIndex(self._values.index(current) if current in self._values else 0)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def on_choice(self, chosen: Callable[[Any], object]) -> None:
        self.currentIndexChanged.connect(lambda: chosen(self.value()))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(whole, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: Any) -> None:
        """Scrolling past a form must not change it."""
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class ProgressBar(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTextVisible(False)
        self.setAccessibleName(name)

    def show_share(self, share: float | None) -> None:
        """With None it only shows that work goes on."""
        self.setMaximum(0 if share is None else 1000)
        self.setValue(round(1000 * (share or 0)))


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
