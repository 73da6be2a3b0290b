"""Verdicts that were given together."""

from ..base.stored import Stored
from ..pipeline.model import Card
from ..pipeline.verdict import Verdict


class Batch(Stored):
    card: Card  # of the model that gave them
    classes: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    given: str  # ISO 8601
    notes: tuple[str, ...] = ()
    file_hashes: dict[str, str] = {}  # noqa: RUF012
    versions: dict[str, str] = {}  # noqa: RUF012
