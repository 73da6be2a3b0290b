"""The samples with their labels and groups, to filter, sort and select."""

from collections.abc import Collection, Hashable, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QWidget

from ..engine.data.dataset import Sample
from .controls import Chooser
from .grid import Grid
from .labels import label
from .layout import column, row
from .notices import Notice
from .theme import series_colour

_MAX_PIECES = 1000


class SampleList(QWidget):
    """`tools` is the row under the list, for buttons."""

    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._all: Sequence[Sample] = ()
        self._only: set[str] | None = None
        self._piece = ""
        self._groups: Mapping[str, str | None] = {}
        self._codes: dict[str, int] = {}
        self._order: tuple[int, bool] | None = None
        self.listed: list[Sample] = []
        self.filter = QLineEdit(placeholderText="Filter by name, label or group", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the samples")
        self.filter.textChanged.connect(self._refilter)
        self.narrowed, self.pieces = Notice(), Chooser("Which part to show")
        self.pieces.on_choice(self._go_to_piece)
        self.pieces.hide()
        self.grid = Grid("Samples", stretch=0)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.horizontalHeader().setSectionsClickable(True)
        self.grid.horizontalHeader().sectionPressed.disconnect()
        self.grid.horizontalHeader().sectionClicked.connect(self._sort)
        self.grid.chosen.connect(self._selection_changed)
        self._count = label(role="muted")
        self.tools = row((self._count, 1), gap=4)
        column(self.filter, self.narrowed, self.pieces, (self.grid, 1), self.tools, gap=6, on=self)

    def show_samples(self, samples: Sequence[Sample], labels: Sequence[str]) -> None:
        """Silently. What was selected stays so; `labels` are in the order of their colours."""
        self._all, self._codes = samples, {name: code for code, name in enumerate(labels)}
        # The groups that were found before stand in until they have been found again.
        self._groups = {each.name: each.group or self._groups.get(each.name) for each in samples}
        self._list()

    def show_groups(self, groups: Mapping[str, str | None]) -> None:
        """Each sample's group as training will see it, by the sample's name."""
        if groups != self._groups:
            before, self._groups = self.selected(), groups
            self._list()
            if self.selected() != before:
                self.selection_changed.emit()

    def group_of(self, sample: Sample) -> str | None:
        return self._groups.get(sample.name)

    def select(self, names: Collection[str]) -> None:
        """Whatever hides any of them is lifted."""
        wanted = set(names)
        if not wanted <= {sample.name for sample in self.listed}:
            self.narrow(None)
        self.grid.select_rows(at for at, sample in enumerate(self.listed) if sample.name in wanted)
        self._selection_changed()

    def narrow(self, names: Sequence[str] | None, why: str = "") -> None:
        """List only the samples with these names, or all again. A piece's name starts with its sample's."""
        known = {sample.name for sample in self._all}
        wholes = {name: _whole(name, known) for name in names or ()}
        self._only = None if names is None else set(wholes.values())
        pieces = [
            (name, (whole, name[len(whole) :].strip())) for name, whole in wholes.items() if name != whole
        ]
        self.pieces.offer(pieces[:_MAX_PIECES])
        self.pieces.setVisible(bool(pieces))
        self.narrowed.tell(why, "info", "Show all", lambda: self.narrow(None))
        self.filter.clear()
        self._refilter()
        if pieces:
            self._go_to_piece(pieces[0][1])

    def take_piece(self) -> str:
        """The piece of the selected sample that was just chosen, once."""
        piece, self._piece = self._piece, ""
        return piece

    def has_selection(self) -> bool:
        return self.grid.selectionModel().hasSelection()

    def selected(self) -> list[Sample]:
        return [self.listed[at] for at in self.grid.selected_rows()]

    def _go_to_piece(self, place: tuple[str, str]) -> None:
        whole, self._piece = place
        self.grid.select_rows(at for at, sample in enumerate(self.listed) if sample.name == whole)
        self._selection_changed()

    def _refilter(self) -> None:
        self._list()
        self.selection_changed.emit()

    def _sort(self, place: int) -> None:
        """Up, then down, then as the files were read."""
        self._order = {(place, False): (place, True), (place, True): None}.get(
            self._order or (-1, False), (place, False)
        )
        self._list()

    def _list(self) -> None:
        rows = self.grid.selected_rows()
        before = self.listed
        chosen = {_key(before[at]) for at in rows}
        listed = self.listed = self._matching()
        titles = ["Sample", "Label", "Group"][: 3 if any(self._groups.values()) else 2]
        if self._order and self._order[0] < len(titles):
            place, downwards = self._order
            listed.sort(key=lambda sample: (self._cells(sample)[place] or "").casefold(), reverse=downwards)
            titles[place] += " ↓" if downwards else " ↑"
        self.grid.show_rows(titles, len(listed), lambda at: self._cells(listed[at]), self._dot)
        kept = [at for at, sample in enumerate(listed) if _key(sample) in chosen]
        if len(kept) > len(rows):  # equal rows
            names = {before[at].name for at in rows}
            kept = [at for at in kept if listed[at].name in names]
        self.grid.select_rows(kept or [min(rows[0] if rows else 0, len(listed) - 1)] * bool(listed))
        self._count_selection()

    def _matching(self) -> list[Sample]:
        samples = self._all
        if self._only is not None:
            samples = [sample for sample in samples if sample.name in self._only]
        for word in self.filter.text().casefold().split():
            samples = [s for s in samples if word in " ".join(filter(None, self._cells(s))).casefold()]
        return list(samples)

    def _cells(self, sample: Sample) -> tuple[str | None, ...]:
        return sample.name, sample.label, self.group_of(sample)

    def _dot(self, at: int, place: int) -> QColor | None:
        code = self._codes.get(self.listed[at].label or "") if place == 1 else None
        return None if code is None else series_colour(code)

    def _selection_changed(self) -> None:
        self._count_selection()
        self.selection_changed.emit()

    def _count_selection(self) -> None:
        chosen = len(self.grid.selected_rows())
        self._count.setText(f"{chosen:,} of {len(self.listed):,}" if self.listed else "No match")


def _key(sample: Sample) -> Hashable:
    """A name such as "row 4" is another sample's once the table has been sorted."""
    return sample.path, sample.identity or sample.name


def _whole(name: str, known: set[str]) -> str:
    """The sample that a name stands for. A piece adds to its sample's name after a space."""
    cuts = (name, *(name[:end] for end in range(len(name) - 1, 0, -1) if name[end] == " "))
    return next((cut for cut in cuts if cut in known), name)
