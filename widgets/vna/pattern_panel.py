"""Typing a file-name pattern, with a preview of what it finds in each name."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...engine.vna.naming import PatternPreview
from .parts import plain_label


class PatternPanel(QWidget):
    edited = Signal(str)
    applied = Signal(str)  # empty for no pattern

    def __init__(self) -> None:
        super().__init__()
        self.edit = QLineEdit()
        self.edit.setPlaceholderText("{scan}_{pair}")
        self.apply_button = QPushButton("Apply")
        self.summary = plain_label(wrap=True)
        self.table = QTableWidget()
        self.table.setAccessibleName("What the pattern finds in each file name")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        title = QLabel("File-name &pattern")
        title.setBuddy(self.edit)
        guide = plain_label(wrap=True)
        guide.setText(
            "Write a file's name with {scan} and {pair}, or {tx} and {rx}, in place of those parts. {label} and "
            "{subject} work too, * stands for anything, and / takes in a folder."
        )
        row = QHBoxLayout()
        for widget in (title, self.edit, self.apply_button):
            row.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row)
        for widget in (guide, self.table, self.summary):
            layout.addWidget(widget)
        self.edit.textEdited.connect(self.edited)
        self.edit.returnPressed.connect(self.apply_button.click)
        self.apply_button.clicked.connect(self._apply)

    def show_preview(self, preview: PatternPreview) -> None:
        self.summary.setText(preview.summary)
        self.apply_button.setEnabled(preview.usable)
        self.table.setColumnCount(1 + len(preview.fields))
        self.table.setHorizontalHeaderLabels(["File", *preview.fields])
        self.table.setRowCount(len(preview.rows))
        for row, (path, cells) in enumerate(preview.rows):
            self._fill(row, path, cells or ["no match"] * len(preview.fields))

    def _fill(self, row: int, path: Path, cells: Sequence[str]) -> None:
        for column, text in enumerate([f"{path.parent.name}/{path.name}", *cells]):
            self.table.setItem(row, column, QTableWidgetItem(text))

    def _apply(self) -> None:
        self.applied.emit(self.edit.text().strip())
