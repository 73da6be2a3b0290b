"""Which of some components a sample holds, and how much of each."""

from abc import abstractmethod
from collections.abc import Iterable
from statistics import fmean
from typing import Any, ClassVar, Self

import numpy as np

from ..base.stored import Stored
from ..pipeline.metrics import ShareMetrics
from ..pipeline.model import Inputs, Predictions, Target
from ..pipeline.verdict import Verdict
from .intervals import balanced_interval, share_interval

UNSTATED = -1.0  # the amount of a component that a mixture says nothing about


class Component(Stored):
    name: str
    present: bool  # by its rule
    amount: float  # as a fraction of the pure reference
    proportion: float
    value: float  # of its rule
    threshold: float  # that the value had to reach in this spectrum
    disagree: bool  # the rule and the fit


class MixtureVerdict(Verdict):
    components: tuple[Component, ...] = ()
    gain: float | None = None  # its strength against the references, which the amounts are corrected for
    shift: float | None = None  # cm⁻¹ off the references' calibration
    something_else: float | None = None  # where the residual's tallest band is, if it is a telling one

    def details(self) -> dict[str, Any]:
        return {
            "components": {each.name: each.model_dump(exclude={"name"}) for each in self.components},
            "gain": self.gain,
            "shift": self.shift,
            "something_else": self.something_else is not None,
        }

    def brief_cells(self) -> dict[str, Any]:
        return {each.name: f"{each.amount:.3f}" for each in self.components if each.present or each.disagree}

    def cells(self) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for each in self.components:
            cells |= {
                each.name: "present" if each.present else "absent",
                f"{each.name} amount": round(each.amount, 4),
            }
        return cells | ({"something else": "no" if self.something_else is None else "yes"} if cells else {})


class MixturePredictor(Stored):
    @abstractmethod
    def verdicts(self, inputs: Inputs) -> list[MixtureVerdict]:
        """One for each sample, with a reason where it cannot be unmixed."""


class Counts(Stored):
    """Of present-or-absent decisions."""

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    refused_present: int = 0  # no decision was made, which counts as not right
    refused_absent: int = 0

    @classmethod
    def of(cls, truth: np.ndarray, said: np.ndarray, refused: np.ndarray | None = None) -> Self:
        refused = np.zeros(len(truth), bool) if refused is None else refused
        yes, no = said & ~refused, ~said & ~refused
        cells = (truth & yes, truth & no, ~truth & yes, ~truth & no, truth & refused, ~truth & refused)
        return cls(**{name: int(cell.sum()) for name, cell in zip(cls.model_fields, cells, strict=True)})

    @classmethod
    def pooled(cls, counts: Iterable[Self]) -> Self:
        counts = list(counts)
        return cls(**{name: sum(getattr(each, name) for each in counts) for name in cls.model_fields})

    @property
    def cells(self) -> tuple[int, ...]:
        return self.true_positives, self.false_negatives, self.false_positives, self.true_negatives

    @property
    def right(self) -> int:
        return self.true_positives + self.true_negatives

    @property
    def total(self) -> int:
        return sum(self.cells) + self.refused_present + self.refused_absent

    @property
    def balanced_accuracy(self) -> float:
        present = self.true_positives + self.false_negatives + self.refused_present
        sides = (self.true_positives, present), (self.true_negatives, self.total - present)
        return fmean(right / count for right, count in sides if count)

    @property
    def confusion(self) -> list[list[int]]:
        """The rows are the truth: absent, then present."""
        return [[self.true_negatives, self.false_positives], [self.false_negatives, self.true_positives]]


class MixtureMetrics(ShareMetrics):
    """Of one decision for each component that a mixture's composition states."""

    counts: tuple[Counts, ...]  # of each component
    amount_errors: tuple[float | None, ...]  # the root mean square, where the amounts are known

    @property
    def beats_chance(self) -> bool:
        return self.balanced_accuracy.low > 0.5


class Mixture(Target):
    """The truth is each component's amount: NaN for present in an unknown amount, or UNSTATED.

    The outputs are 1 or 0 for each component's presence, and then its amount.
    """

    name: ClassVar[str] = "mixture"

    @property
    def width(self) -> int:
        return 2 * len(self.classes)

    def pool(self, predictor: Stored, inputs: Inputs) -> Predictions:
        assert isinstance(predictor, MixturePredictor)
        verdicts = predictor.verdicts(inputs)
        outputs = np.full((len(verdicts), self.width), np.nan)
        for row, verdict in zip(outputs, verdicts, strict=True):
            if parts := verdict.components:
                row[:] = [part.present for part in parts] + [part.amount for part in parts]
        return Predictions(outputs, list(verdicts))

    def refusal(self, **fields: Any) -> Verdict:
        return MixtureVerdict(**fields)

    def decide(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, : len(self.classes)]

    def score(self, truth: np.ndarray, outputs: np.ndarray, groups: np.ndarray) -> MixtureMetrics:
        said, amounts = np.hsplit(outputs, 2)
        stated, present, refused = truth != UNSTATED, ~(truth <= 0), np.isnan(outputs[:, 0])
        hits, group = said == present, np.broadcast_to(groups[:, None], truth.shape)
        errors = [(amounts - truth)[own & ~refused, at] for at, own in enumerate(stated.T)]
        return MixtureMetrics(
            groups=len(np.unique(groups)),
            accuracy=share_interval(hits[stated], group[stated]),
            balanced_accuracy=balanced_interval(hits[stated], present[stated], group[stated]),
            counts=tuple(
                Counts.of(present[own, at], said[own, at] == 1, refused[own])
                for at, own in enumerate(stated.T)
            ),
            amount_errors=tuple(
                float(np.sqrt(np.mean(own**2))) if len(own) and np.isfinite(own).all() else None
                for own in errors
            ),
        )

    def measures(self, metrics: MixtureMetrics) -> dict[str, float]:
        return {"accuracy": metrics.figure, "balanced_accuracy": metrics.merit}

    def counts(self, y: np.ndarray) -> tuple[int, ...]:
        """Of pure samples."""
        return tuple((y[_is_pure(y)] == 1).sum(axis=0).tolist())

    def credit(self, truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        stated, present = truth != UNSTATED, ~(truth <= 0)
        weights = sum(side / max(side.sum(), 1) for side in (stated & present, stated & ~present))
        return ((self.decide(outputs) == present) * weights).sum(axis=1)

    def strata(self, y: np.ndarray) -> np.ndarray:
        """Each pure component is one, and all mixtures are another."""
        return np.unique(np.where(_is_pure(y), (y == 1).argmax(axis=1), -1), return_inverse=True)[1]

    def can_learn(self, y: np.ndarray) -> bool:
        return len(y) >= len(self.classes) and bool((~(y <= 0)).any(axis=0).all())


def _is_pure(y: np.ndarray) -> np.ndarray:
    return ((y == 1).sum(axis=1) == 1) & ((y == 0).sum(axis=1) == y.shape[1] - 1)
