"""Choosing what to predict: a folder level, a part of the name, or a column among a few or among thousands."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from ..engine.reporting.groups import Source
from .dialogs import Dialog
from .grid import Grid
from .labels import paragraph

_AUTOMATIC = Source("", "Automatic", "the folders, or a column named like a label")


class ColumnDialog(Dialog):
    """The answer is None to leave the labels to the files."""

    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[Source],
        current: str,
        answer: Callable[[Source | None], object],
    ) -> None:
        self._columns, self._listed = [_AUTOMATIC, *columns], []
        self.filter = QLineEdit(
            placeholderText="Find a column, a folder level or a part of the name", clearButtonEnabled=True
        )
        self.filter.setAccessibleName("Find a column")
        self.grid = Grid("Columns", stretch=1)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.grid.setMinimumHeight(260)
        text = paragraph(
            "A measured number is predicted as a quantity, and anything else as classes.", "muted"
        )
        super().__init__(
            parent, "What should be predicted?", text, self.filter, self.grid, accept="Predict it"
        )
        self.filter.textChanged.connect(self._list)
        self.grid.chosen.connect(self._follow_selection)
        self.grid.doubleClicked.connect(self.accept)
        self.accepted.connect(lambda: answer(self._chosen()))
        self._list()
        self.grid.select_rows(at for at, each in enumerate(columns, 1) if each.value == current)
        self._follow_selection()
        self.filter.setFocus()

    def _list(self) -> None:
        """The shortest match is selected, so that a whole name and Enter choose that column."""
        word = self.filter.text().strip().casefold()
        listed = self._listed = [each for each in self._columns if word in each.title.casefold()]
        self.grid.show_rows(("Labels from", "Holds"), len(listed), lambda at: listed[at][1:3])
        if word and listed:
            self.grid.select_rows([min(range(len(listed)), key=lambda at: len(listed[at].title))])
        self._follow_selection()

    def _follow_selection(self) -> None:
        self.ok.setEnabled(bool(self.grid.selected_rows()))

    def _chosen(self) -> Source | None:
        chosen = self._listed[self.grid.selected_rows()[0]]
        return None if chosen is _AUTOMATIC else chosen
