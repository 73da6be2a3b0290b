"""A model's answer for one sample."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ..base.stored import Stored

CANNOT_JUDGE = "cannot judge"
REVIEWED, PARTLY_REVIEWED = "reviewed", "partly reviewed"


class GroupVerdict(Stored):
    """One answer for all samples of a person or specimen, from the mean of those that were judged."""

    group: str
    verdict: str | None  # None if none was judged
    probability: float | None = None
    samples: int
    judged: int


class Verdict(Stored):
    """A model whose answer is more than a class, such as amounts or timed events, returns a subclass.

    After a review, `verdict` and `probability` are the reviewed result, and `unreviewed()` gives the model's.
    """

    other_outcomes: ClassVar[tuple[str, ...]] = ()  # what `verdict` may be besides a class

    path: str
    sample: str
    verdict: str | None = None  # None: cannot judge
    probability: float | None = None
    reason: str | None = None  # why it cannot be judged
    probabilities: dict[str, float] = {}  # noqa: RUF012
    warnings: tuple[str, ...] = ()
    truth: str | float | None = None  # its own label, where it has one that the model knows
    evidence: np.ndarray | None = None  # for each of the model's key features: above 0 speaks for the verdict
    values: np.ndarray | None = None  # those features' values in this sample
    row_probabilities: np.ndarray | None = None  # rows x classes, for a sample of several windows or pairs
    of_group: GroupVerdict | None = None

    @property
    def review_state(self) -> str | None:
        """REVIEWED, PARTLY_REVIEWED, or None if the verdict is the model's alone."""
        return None

    def unreviewed(self) -> Self:
        """The verdict as the model gave it."""
        return self

    def review_key(self) -> str:
        """Names what is reviewed, wherever the file lies. Empty if there is nothing to review."""
        return ""

    def saved_answers(self) -> tuple[dict[str, Any], ...]:
        """The review as plain values."""
        return ()

    def with_saved_answers(self, answers: Iterable[Mapping[str, Any]]) -> Self:
        return self

    def details(self) -> dict[str, Any]:
        """What a subclass adds to the JSON form."""
        return {}

    def cells(self) -> dict[str, Any]:
        """What a subclass adds to the verdict's row in a table, by column title."""
        return {}

    def brief_cells(self) -> dict[str, Any]:
        """The same for one line of text, where fewer may do."""
        return self.cells()

    def as_dict(self) -> dict[str, Any]:
        plain = {"path", "sample", "verdict", "probability", "reason", "probabilities", "warnings"}
        values = self.model_dump(include=plain)
        if self.truth is not None:
            values["truth"] = self.truth
        if self.of_group:
            values["group"] = self.of_group.model_dump()
        if self.review_state:
            model = self.unreviewed()
            values["review_state"] = self.review_state
            values |= {"model_verdict": model.verdict, "model_probability": model.probability}
        return values | self.details()
