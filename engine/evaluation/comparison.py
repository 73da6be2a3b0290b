"""Several methods on the same folds, over repeated seeds."""

import numpy as np

from ..base.monitor import Curve
from ..base.stored import Stored
from ..pipeline.model import Target
from ..targets.classification import Classes
from .run import Provenance


class Contender(Stored):
    method: str
    values: dict[str, tuple[float, ...]]  # each measure that it has, for each seed
    curves: tuple[Curve, ...]  # of the final model of the first seed
    p_value: float | None = None  # of its difference from the leader; None for the leader

    def mean(self, measure: str) -> float:
        return float(np.mean(self.values[measure]))

    def deviation(self, measure: str) -> float:
        values = self.values[measure]
        return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0

    @property
    def within_noise(self) -> bool:
        return self.p_value is not None and self.p_value >= 0.05


class Comparison(Stored):
    target: Target
    seeds: tuple[int, ...]
    contenders: tuple[Contender, ...]
    provenance: Provenance
    notes: tuple[str, ...] = ()
    headline: str = ""
    validation: str = ""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def positive(self) -> str | None:
        """With none, sensitivity and specificity are means over the classes."""
        return self.target.positive if isinstance(self.target, Classes) else None

    @property
    def leader(self) -> Contender:
        return next(each for each in self.contenders if each.p_value is None)
