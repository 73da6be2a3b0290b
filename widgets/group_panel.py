"""Who was grouped with whom and why, and the choice of something else to group by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QWidget

from ..engine.reporting.groups import Source
from .controls import Chooser
from .grid import Grid
from .labels import label, paragraph, say
from .layout import column, row
from .notices import Notice

_TIP = "What says who or what was measured: a column, a folder level, the file or a part of the name."
_MEMBER_ROWS = 4
_MAX_LIST_LETTERS = 100


@dataclass(frozen=True, eq=False)
class Grouping:
    summary: str
    reasons: Sequence[str]
    unknown: int  # samples whose person is not known
    caution: str
    batches: str
    members: Mapping[str, tuple[list[str], list[str]]]  # each group's samples, and what joined them
    sources: Sequence[Source]  # that could be chosen instead


class GroupPanel(QWidget):
    source_chosen = Signal(object)  # a value of the option `group`
    members_chosen = Signal(object)  # the names of one group's samples

    def __init__(self) -> None:
        super().__init__()
        self.grouping: Grouping | None = None
        self._sources: Sequence[Source] = ()
        self._groups: list[tuple[str, tuple[list[str], list[str]]]] = []
        self.source = Chooser("Group by", 12, _TIP)
        self.source.on_choice(self.source_chosen.emit)
        self._summary, self._reasons, self.batches = (
            paragraph(),
            paragraph(role="muted"),
            paragraph(role="muted"),
        )
        self.unknown = Notice()
        self.grid, self.members = Grid("Groups", stretch=0), Grid("Samples of the group", stretch=0)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.grid.chosen.connect(lambda: self.members_chosen.emit(self._show_members()))
        for grid in (self.grid, self.members):
            grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._rest = QWidget()  # takes the room of the lists while there are none
        column(
            row(label("Group by"), (self.source, 1)),
            self._summary,
            self._reasons,
            self.batches,
            self.unknown,
            (self.grid, 1),
            self.members,
            (self._rest, 1),
            gap=6,
            on=self,
        )

    def clear(self) -> None:
        self._sources = ()
        self.show_grouping(None)

    def show_choice(self, chosen: str | None) -> None:
        """One that was made elsewhere, as on the command line, may not be among those offered."""
        items = [("Found automatically", None), ("None", "none")]
        items += [(f"{each.title}  ·  {each.holds}", each.value) for each in self._sources]
        if chosen and chosen not in [value for _, value in items]:
            items.append((chosen, chosen))
        self.source.offer(items, chosen)
        longest = max((text for text, _ in items), key=len)[:_MAX_LIST_LETTERS]
        self.source.view().setMinimumWidth(self.fontMetrics().horizontalAdvance(longest) + 50)

    def show_grouping(self, grouping: Grouping | None, problem: str = "") -> None:
        """None while it is being found."""
        self._summary.setText(grouping.summary if grouping else problem or "Looking for groups…")
        if grouping is self.grouping and grouping:
            return
        self.grouping = grouping
        self._sources = grouping.sources if grouping else self._sources
        say(self._reasons, " ".join(grouping.reasons) if grouping else "")
        say(self.batches, grouping.batches if grouping else "")
        self.unknown.tell(grouping.caution if grouping else "", "caution")
        groups = self._groups = (
            sorted(grouping.members.items(), key=lambda each: len(each[1][0]) < 2) if grouping else []
        )
        # Where one thing made them all, the sentence above has said so.
        causes = {title for _, (_, titles) in groups for title in titles}
        titles = ["Group", "Samples", "Joined by"][: 3 if len(causes) > 1 else 2]

        def cells(at: int) -> list[object]:
            name, (samples, reasons) = groups[at]
            return [name, len(samples), ", ".join(reasons)][: len(titles)]

        self.grid.show_rows(titles, len(groups), cells)
        self.grid.select_rows([0] * bool(groups))
        self._show_members()
        for part in (self.grid, self.members):
            part.setVisible(bool(groups))
        self._rest.setVisible(not groups)

    def _show_members(self) -> list[str]:
        rows = self.grid.selected_rows()
        name, (samples, _) = self._groups[rows[0]] if rows else ("", ([], []))
        self.members.show_rows([f"In group {name}"], len(samples), lambda at: samples[at : at + 1])
        self.members.fit_height(_MEMBER_ROWS)
        return samples
