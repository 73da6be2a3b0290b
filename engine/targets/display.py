"""What pictures of any kind of data need to know of a target. No model uses it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from ..estimators.predictors.base import Classifier
from ..estimators.regression.predictor import Regressor
from ..pipeline.model import Model
from .regression import Quantity, rounded


@dataclass(frozen=True)
class Legend:
    """How a picture tells samples apart: by class, or by the value of a quantity, cut into a few ranges."""

    names: Sequence[str] = ()  # of the classes, or of the ranges from the lowest
    name_of: Mapping[str, str] = field(default_factory=dict)  # by label
    values: Mapping[str, float] = field(default_factory=dict)  # by label, and each range's mean by its name
    title: str = ""  # of the quantity, with its unit

    @classmethod
    def of_classes(cls, labels: Sequence[str]) -> Self:
        return cls(labels, {label: label for label in labels})

    @classmethod
    def of_quantity(cls, target: Quantity, labels: Sequence[str | None]) -> Self:
        """`labels` has an entry for each sample, so that the ranges hold about as many each."""
        y = target.values(labels)
        known, y = np.array(labels, dtype=object)[np.isfinite(y)], y[np.isfinite(y)]
        if not len(y):
            return cls()
        strata, names, name_of, means = target.strata(y), [], {}, {}
        for code in range(strata.max() + 1):
            own = y[strata == code]
            # Enough digits to tell the ranges apart, however far from zero they lie.
            ends = dict.fromkeys(_short(end, np.ptp(y) / 10) for end in (own.min(), own.max()))
            names.append(f"{' to '.join(ends)} {target.unit}".strip())
            name_of |= dict.fromkeys(known[strata == code], names[-1])
            means[names[-1]] = float(own.mean())
        title = (target.column or "Value") + f" ({target.unit})" * bool(target.unit)
        return cls(list(means), name_of, means | dict(zip(known, y.tolist(), strict=True)), title)

    @cached_property
    def limits(self) -> tuple[float, float]:
        return min(self.values.values()), max(self.values.values())

    def short_name(self, name: str) -> str:
        """A range by its mean, where both ends do not fit."""
        return f"≈{_short(self.values[name], np.ptp(self.limits))}" if name in self.values else name

    @property
    def means_title(self) -> str:
        return "Range mean ± SD" if self.values else "Class mean ± SD"


def training_median(model: Model) -> np.ndarray | None:
    """Of each of the extractor's features after the model's steps, unless those make other features."""
    if isinstance(model.predictor, Classifier | Regressor) and model.derived_features is None:
        return model.predictor.fill
    return None


def _short(value: float, precision: float) -> str:
    text = rounded(value, precision)
    return text.rstrip("0").removesuffix(".") if "." in text and "e" not in text else text
