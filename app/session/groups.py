"""The groups that training will use. They are found again in the background whenever the data changes."""

from contextlib import suppress
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from ...engine.base.errors import InputError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset
from ...engine.data.names import Names, is_name_source
from ...engine.reporting import groups as words
from ...engine.reporting.columns import columns_of
from ...engine.reporting.groups import Source
from ...engine.workflow.grouping import group_members, source_choices, unidentified, with_found_groups
from ...widgets.group_panel import Grouping
from ..faults import explain
from ..jobs import Lane
from .session import Session

_MANY_SAMPLES, _FIRST_DRAWING_SECONDS = 1000, 0.4


@dataclass(frozen=True, eq=False)
class Found:
    grouping: Grouping
    group_of: dict[str, str | None]  # by the sample's name
    title: str  # to follow "grouped by"
    labels_from: str  # in words, if it is a folder level or a part of the name


class Groups(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.found: Found | None = None  # None until the data as it is now has been searched
        self.problem = ""
        session.data_changed.connect(self._find)

    def joining(self, group: str) -> list[str]:
        """The samples to give this group by hand so that others can join it: a found one exists only as found."""
        dataset, found = self._session.dataset, self.found
        if not (dataset and found) or any(sample.group == group for sample in dataset.samples):
            return []
        return found.grouping.members.get(group, ([], []))[0]

    def _find(self) -> None:
        self.found, self.problem = None, ""
        if (dataset := self._session.dataset) is None:
            return

        def done(found: Found | None, problem: str = "") -> None:
            self.found, self.problem = found, problem
            self.changed.emit()

        marked = self._session.contents.marked
        self._session.runner.submit(
            Lane.VIEWS,
            lambda monitor: _search(dataset, marked, monitor),
            done,
            lambda error: done(None, explain(error)),
            key="groups",
            owner=self._session,
        )


def label_sources(dataset: Dataset) -> list[Source]:
    """Slow on much data."""
    plain = _without_made_column(dataset)
    return words.label_sources(columns_of(plain), source_choices(plain))


def _search(dataset: Dataset, marked: bool, monitor: Monitor) -> Found:
    if len(dataset.samples) > _MANY_SAMPLES:
        monitor.cancel.wait(_FIRST_DRAWING_SECONDS)  # or it would fight the page for Python's lock
    found = with_found_groups(dataset, 1, monitor)
    plain = _without_made_column(dataset)
    choices = source_choices(plain)
    unknown = unidentified(found)
    grouping = Grouping(
        summary=words.groups_sentence(found),
        reasons=[*words.group_reasons(found), *[words.MARKED] * marked],
        unknown=unknown,
        caution=words.unknown_sentence(found, unknown),
        batches=words.batches_sentence(found),
        members=group_members(found),
        sources=[Source.of(each) for each in choices if each.source != dataset.label_column],
    )
    labels_from = ""
    if plain is not dataset:
        with suppress(InputError):  # a real column may have such a title
            labels_from = Names(plain.samples).choose(dataset.label_column, "label").title
    return Found(grouping, {each.name: each.group for each in found.samples}, found.grouping, labels_from)


def _without_made_column(dataset: Dataset) -> Dataset:
    """Labels from a part of the name become a column titled like "name:1", which would hide that part's words."""
    made = dataset.label_column
    if not (":" in made and is_name_source(made) and made == dataset.options.label):
        return dataset
    samples = (
        replace(each, columns={title: cell for title, cell in each.columns.items() if title != made})
        for each in dataset.samples
    )
    return replace(dataset, samples=tuple(samples))
