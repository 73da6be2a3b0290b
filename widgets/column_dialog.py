"""Choosing the column to predict, among a few or among thousands."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from ..engine.reporting.columns import Column
from .dialogs import Dialog
from .grid import Grid
from .labels import paragraph

_AUTOMATIC = Column("Automatic", "the folders, or a column named like a label", False)


class ColumnDialog(Dialog):
    """The answer is None to leave the labels to the files."""

    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[Column],
        current: str,
        answer: Callable[[Column | None], object],
    ) -> None:
        self._columns, self._listed = [_AUTOMATIC, *columns], []
        self.filter = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.filter.setAccessibleName("Find a column")
        self.grid = Grid("Columns", stretch=1)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.grid.setMinimumHeight(260)
        text = paragraph(
            "A measured number is predicted as a quantity, and anything else as classes.", "muted"
        )
        super().__init__(
            parent, "Which column should be predicted?", text, self.filter, self.grid, accept="Predict it"
        )
        self.filter.textChanged.connect(self._list)
        self.grid.chosen.connect(self._follow_selection)
        self.grid.doubleClicked.connect(self.accept)
        self.accepted.connect(lambda: answer(self._chosen()))
        self._list()
        self.grid.select_rows(at for at, each in enumerate(columns, 1) if each.name == current)
        self._follow_selection()
        self.filter.setFocus()

    def _list(self) -> None:
        """The shortest match is selected, so that a whole name and Enter choose that column."""
        word = self.filter.text().strip().casefold()
        listed = self._listed = [each for each in self._columns if word in each.name.casefold()]
        self.grid.show_rows(("Column", "Holds"), len(listed), lambda at: listed[at][:2])
        if word and listed:
            self.grid.select_rows([min(range(len(listed)), key=lambda at: len(listed[at].name))])
        self._follow_selection()

    def _follow_selection(self) -> None:
        self.ok.setEnabled(bool(self.grid.selected_rows()))

    def _chosen(self) -> Column | None:
        chosen = self._listed[self.grid.selected_rows()[0]]
        return None if chosen is _AUTOMATIC else chosen
