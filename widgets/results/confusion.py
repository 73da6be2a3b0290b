"""The confusion counts. Each cell opens the samples that it counts."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from ...engine.pipeline.verdict import CANNOT_JUDGE
from ...engine.targets.classification import NO_ANSWER, ClassMetrics
from ..labels import plain_tip
from ..theme import blend, colours

_STRETCHED_CLASSES = 10
_NAME_WIDTH = 130


def cell_words(classes: Sequence[str], truth: int, said: int) -> str:
    """To follow a count."""
    return f"of {classes[truth]} " + ("not judged" if said == NO_ANSWER else f"called {classes[said]}")


class Confusion(QTableWidget):
    cell_chosen = Signal(int, int)  # the true class and the verdict, by number; NO_ANSWER for a refusal

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion counts")
        self.setProperty("role", "bare")
        self.setProperty("saveable", True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().setMaximumWidth(_NAME_WIDTH)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setSectionsClickable(False)
        self.clicked.connect(self._choose)
        self.activated.connect(self._choose)

    def show_counts(self, classes: Sequence[str], metrics: ClassMetrics) -> None:
        theme, size, counts, answers = colours(), len(classes), metrics.confusion, list(classes)
        if (unanswered := metrics.counts - counts.sum(axis=1)).any():
            counts, answers = np.column_stack([counts, unanswered]), [*classes, CANNOT_JUDGE]
        self.clear()
        self.setRowCount(size)
        self.setColumnCount(len(answers))
        self.setHorizontalHeaderLabels(answers)
        self.setVerticalHeaderLabels(list(classes))
        mode = QHeaderView.ResizeMode.Stretch if size <= _STRETCHED_CLASSES else QHeaderView.ResizeMode.Fixed
        for header, length in ((self.horizontalHeader(), 56), (self.verticalHeader(), 26)):
            header.setSectionResizeMode(mode)
            header.setDefaultSectionSize(length)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * (1.5 if size <= 4 else 1.1))
        for truth, said in np.argwhere(counts if size > _STRETCHED_CLASSES else counts >= 0).tolist():
            count = int(counts[truth, said])
            share = count / max(counts[truth].sum(), 1)
            item = QTableWidgetItem(f"{count:,}")
            item.setFont(font)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            tone = theme.accent if truth == said else theme.bad if said < size else theme.caution
            item.setBackground(QColor(blend(theme.surface, tone, 0.12 + 0.33 * share if count else 0)))
            item.setForeground(QColor(theme.ink if count else theme.muted))
            words = (
                f"{count:,} {cell_words(classes, truth, said if said < size else NO_ANSWER)} ({share:.0%})"
            )
            item.setToolTip(plain_tip(words))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, words)
            item.setData(Qt.ItemDataRole.UserRole, count)
            self.setItem(truth, said, item)

    def _choose(self, index: QModelIndex) -> None:
        if index.data(Qt.ItemDataRole.UserRole):
            self.cell_chosen.emit(
                index.row(), index.column() if index.column() < self.rowCount() else NO_ANSWER
            )
