"""Keeping, dropping and merging labels into classes, and saying where labels and groups come from."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFormLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ..engine.data.dataset import ReadOptions
from ..engine.data.labels import positive_class, uniform_labels
from ..engine.evaluation.run import Request
from .controls import Chooser, add_field, button
from .dialogs import NameDialog
from .grid import dot
from .labels import paragraph, plain_tip
from .layout import column, row
from .theme import series_colour

Classes = dict[str, tuple[str, ...]]

# More labels than this are names or measurements, not classes.
_MOST_LABELS = 300
_HINT = "Untick a label to leave it out. Labels with the same class are learned as one."


class ClassEditor(QWidget):
    classes_changed = Signal(object, object)  # Classes, and the positive class or None
    column_chosen = Signal(str, object)  # "label" or "group", and a column's name or None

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
        self.reset = button(
            "Reset", lambda: self.classes_changed.emit({}, None), tip="Make each label a class."
        )
        self.positive = Chooser("The class to detect")
        self.positive.on_choice(lambda _: self._edited())
        self.columns = {"label": Chooser("Labels from"), "group": Chooser("Groups from")}
        self._form = QFormLayout()
        tip = "The positive class: sensitivity is the share of it that is found."
        add_field(self._form, "Class to detect", self.positive, tip)
        for key, chooser in self.columns.items():
            chooser.on_choice(lambda name, key=key: self.column_chosen.emit(key, name))
            add_field(
                self._form, chooser.accessibleName(), chooser, ReadOptions.model_fields[key].description or ""
            )
        self._hint = paragraph(role="muted")
        column(self._hint, (self.table, 1), row(self.merge, self.reset, None), self._form, on=self)

    def show_classes(self, counts: Mapping[str, int], request: Request) -> None:
        labels = self._labels = list(counts) if len(counts) <= _MOST_LABELS else []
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
        classes = list(request.classes or labels)
        usual = positive_class(classes, None)
        automatic = f"Automatic ({usual})" if usual else "Each in turn"
        self.positive.offer([(automatic, None), *((name, name) for name in classes)], request.positive)
        self.reset.setEnabled(bool(request.classes))

    def show_columns(self, columns: Sequence[str], options: ReadOptions) -> None:
        named = [(name, name) for name in columns]
        self.columns["label"].offer([("Automatic", None), *named], options.label)
        self.columns["group"].offer([("Automatic", None), ("No groups", "none"), *named], options.group)
        self._form.setRowVisible(self.columns["label"], bool(columns))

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
        positive = self.positive.value() if self.positive.value() in classes else None
        untouched = classes == {label: (label,) for label in self._labels}
        self.classes_changed.emit({} if untouched else classes, positive)
