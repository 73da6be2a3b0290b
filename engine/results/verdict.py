"""A model's answer for one sample."""

from typing import Any

import numpy as np

from ..base.stored import Stored

CANNOT_JUDGE = "cannot judge"


class Verdict(Stored, tag="verdict"):
    """A model whose answer is more than a class, such as amounts or timed events, returns a subclass."""

    path: str
    sample: str
    verdict: str | None = None  # None: cannot judge
    probability: float | None = None
    reason: str | None = None  # why it cannot be judged
    probabilities: dict[str, float] = {}  # noqa: RUF012
    warnings: tuple[str, ...] = ()
    evidence: np.ndarray | None = None  # for each of the model's key features: above 0 speaks for the verdict
    values: np.ndarray | None = None  # those features' values in this sample
    row_probabilities: np.ndarray | None = None  # rows x classes, for a sample of several windows or pairs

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
        return self.model_dump(include=plain) | self.details()
