"""Verdicts that were given together."""

from ..base.stored import Stored
from ..pipeline.model import Card
from ..pipeline.verdict import GroupVerdict, Verdict


class Batch(Stored):
    card: Card  # of the model that gave them
    classes: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    given: str  # ISO 8601
    notes: tuple[str, ...] = ()
    file_hashes: dict[str, str] = {}  # noqa: RUF012
    versions: dict[str, str] = {}  # noqa: RUF012

    @property
    def by_group(self) -> tuple[GroupVerdict, ...]:
        own = (each.of_group for each in self.verdicts if each.of_group)
        return tuple({(each.group, each.samples, each.verdict): each for each in own}.values())
