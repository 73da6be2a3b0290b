"""Typing a file-name pattern, with a preview of what it finds in each name."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from ...engine.vna.naming import PatternPreview
from ..controls import button
from ..grid import Grid
from ..labels import paragraph
from ..layout import column, row

_GUIDE = (
    "Write a file's name with {scan} and {pair}, or {tx} and {rx}, in place of those parts. {label} and "
    "{subject} work too, * stands for anything, and / takes in a folder."
)


class PatternPanel(QWidget):
    edited = Signal(str)
    applied = Signal(str)  # empty for no pattern

    def __init__(self) -> None:
        super().__init__()
        self.edit = QLineEdit()
        self.edit.setPlaceholderText("{scan}_{pair}")
        self.edit.setAccessibleName("File-name pattern")
        self.apply_button = button("Apply", tip="Read the files again with this pattern.")
        self.summary = paragraph()
        self.table = Grid("What the pattern finds in each file name")
        title = QLabel("File-name &pattern")
        title.setBuddy(self.edit)
        top = row(title, self.edit, self.apply_button)
        column(top, paragraph(_GUIDE, "muted"), (self.table, 1), self.summary, on=self)
        self.edit.textEdited.connect(self.edited)
        self.edit.returnPressed.connect(self.apply_button.click)
        self.apply_button.clicked.connect(self._apply)

    def show_preview(self, preview: PatternPreview) -> None:
        self.summary.setText(preview.summary)
        self.apply_button.setEnabled(preview.usable)
        self.table.show_table(preview.table)

    def _apply(self) -> None:
        self.applied.emit(self.edit.text().strip())
