"""Keeping, dropping and merging labels into classes."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ..engine.data.labels import uniform_labels
from ..engine.evaluation.run import Request
from .controls import button
from .dialogs import NameDialog
from .grid import dot
from .labels import paragraph, plain_tip
from .layout import column, row
from .theme import series_colour

Classes = dict[str, tuple[str, ...]]

# More labels than this are names or measurements, not classes.
MAX_LABELS = 300
_HINT = "Untick a label to leave it out. Labels with the same class are learned as one."


class ClassEditor(QWidget):
    classes_changed = Signal(object)  # Classes

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[str] = []
        self.table = QTableWidget(0, 3)
        self.table.setAccessibleName("Labels and their classes")
        self.table.setHorizontalHeaderLabels(["Label", "Count", "Class"])
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemChanged.connect(self._edited)
        self.table.itemSelectionChanged.connect(lambda: self.merge.setEnabled(bool(self._selected())))
        self.merge = button("Merge or rename…", self._ask_name, tip="Put the selected labels in one class.")
        self.merge.setEnabled(False)
        self.reset = button("Reset", lambda: self.classes_changed.emit({}), tip="Make each label a class.")
        self._hint = paragraph(role="muted")
        column(self._hint, (self.table, 1), row(self.merge, self.reset, None), on=self)

    def show_classes(self, counts: Mapping[str, int], request: Request) -> None:
        labels = self._labels = list(counts) if len(counts) <= MAX_LABELS else []
        class_of = {label: name for name, members in request.classes.items() for label in members}
        cause = (
            f"There are {len(counts):,} different labels: too many for classes."
            if counts
            else "No labels yet."
        )
        self._hint.setText(
            _HINT if labels else f"{cause} Select samples and set their label, or choose a column."
        )
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(labels))
            for at, label in enumerate(labels):
                kept = label in class_of or not class_of
                name, count, target = (self._cell(at, place) for place in range(3))
                name.setText(label)
                name.setToolTip(plain_tip(label))
                name.setIcon(dot(series_colour(at)))
                name.setCheckState(Qt.CheckState.Checked if kept else Qt.CheckState.Unchecked)
                count.setText(f"{counts[label]:,}")
                target.setText(class_of.get(label, label) if kept else "")
        self.reset.setEnabled(bool(request.classes))

    def _cell(self, at: int, place: int) -> QTableWidgetItem:
        if (item := self.table.item(at, place)) is None:
            item = QTableWidgetItem()
            if place < 2:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            self.table.setItem(at, place, item)
        return item

    def _selected(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())

    def _ask_name(self) -> None:
        labels = [self._labels[at] for at in self._selected()]

        def merge(name: str) -> None:
            with QSignalBlocker(self.table):
                for at in (at for at, label in enumerate(self._labels) if label in labels):
                    self._cell(at, 0).setCheckState(Qt.CheckState.Checked)
                    self._cell(at, 2).setText(name)
            self._edited()

        text = "The selected labels are learned as one class with this name."
        NameDialog(self, "Name the class", text, list(self._classes()), " + ".join(labels), merge).open()

    def _classes(self) -> Classes:
        kept = [
            at for at in range(len(self._labels)) if self._cell(at, 0).checkState() == Qt.CheckState.Checked
        ]
        names = uniform_labels(self._cell(at, 2).text().strip() or self._labels[at] for at in kept)
        classes: Classes = {}
        for at, name in zip(kept, names, strict=True):
            name = name or self._cell(at, 2).text()
            classes[name] = (*classes.get(name, ()), self._labels[at])
        return classes

    def _edited(self) -> None:
        """With nothing ticked, everything is kept again."""
        classes = self._classes()
        untouched = classes == {label: (label,) for label in self._labels}
        self.classes_changed.emit({} if untouched else classes)
