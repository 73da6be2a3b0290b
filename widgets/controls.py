"""Buttons, choosers and the other things that a user works."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QProgressBar,
    QPushButton,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from .icons import set_icon
from .labels import describe, label, plain_tip

_TITLE_LETTERS = 21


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

    def offer_or_hide(self, items: Sequence[tuple[str, Any]], current: Any = None) -> None:
        """It is hidden if that leaves no choice."""
        self.offer(items, current)
        self.setVisible(len(items) > 1)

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
