"""The first samples of a table as they were understood, with each column's role."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from ...engine.data.dataset import Dataset
from ...engine.tables.matrix import Matrix
from ...engine.tables.roles import TEXT
from ..theme import colours, translucent

_SAMPLES = 30
_COLUMNS_AT_EACH_END = 20


def shown_columns(matrix: Matrix) -> list[str]:
    """Labels and identifiers stand at either end of a wide table, so the middle is left out."""
    ends = [
        *matrix.features[:_COLUMNS_AT_EACH_END],
        *matrix.features[_COLUMNS_AT_EACH_END:][-_COLUMNS_AT_EACH_END:],
    ]
    return [*list(matrix.text)[: 2 * _COLUMNS_AT_EACH_END], *ends]


class Preview(QTableWidget):
    """Its first row gives the roles, with a tick box wherever a column could be a feature."""

    feature_toggled = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.setAccessibleName("The table as it was understood")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setMaximumSectionSize(200)
        self.verticalHeader().setMaximumWidth(200)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().lineSpacing() + 8)
        self.itemChanged.connect(self._toggled)

    def show_dataset(self, dataset: Dataset) -> None:
        matrix: Matrix = dataset.samples[0].content.matrix
        samples = [sample for sample in dataset.samples[:_SAMPLES] if sample.content.matrix is matrix]
        self._names = shown_columns(matrix)
        places = dict(zip(self._names, matrix.positions(self._names).tolist(), strict=True))
        with QSignalBlocker(self):
            self.setColumnCount(len(self._names))
            self.setRowCount(1 + len(samples))
            self.setHorizontalHeaderLabels(self._names)
            self.setVerticalHeaderLabels(["Read as", *(sample.name for sample in samples)])
            for column, name in enumerate(self._names):
                self.setItem(0, column, _role_item(matrix, name))
                for row, sample in enumerate(samples, 1):
                    first: int = sample.content.rows[0]
                    if name in matrix.text:
                        item = QTableWidgetItem(matrix.text[name][first])
                    else:
                        value = matrix.values[first, places[name]]
                        item = QTableWidgetItem(f"{value:.6g}" if value == value else "missing")
                        item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    if name in matrix.reading.left_out:
                        item.setForeground(QColor(colours().muted))
                    self.setItem(row, column, item)
        self.resizeColumnsToContents()

    def _toggled(self, item: QTableWidgetItem) -> None:
        self.feature_toggled.emit(self._names[item.column()], item.checkState() == Qt.CheckState.Checked)


def _role_item(matrix: Matrix, name: str) -> QTableWidgetItem:
    reading = matrix.reading
    roles = {reading.sample_column: "Name", reading.group_column: "Group", reading.label_column: "Class"}
    why = reading.left_out.get(name)
    item = QTableWidgetItem(roles.get(name) or (f"Left out: {why}" if why else "Feature"))
    item.setBackground(translucent(colours().accent, 70 if name in roles else 0 if why else 25))
    if name not in roles and why != TEXT:
        item.setCheckState(Qt.CheckState.Unchecked if why else Qt.CheckState.Checked)
    return item
