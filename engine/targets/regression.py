"""One number for each sample, with its 95% prediction interval."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ..base.monitor import Monitor
from ..base.stored import Stored
from ..data.quantities import parse_quantity
from ..estimators.predictors.base import pool_rows
from ..estimators.regression.predictor import Regressor
from ..pipeline.data import TrainingData
from ..pipeline.metrics import Metrics
from ..pipeline.model import Inputs, Predictions, Target
from ..pipeline.verdict import Verdict
from .intervals import error_bounds

_STRATA = 5
_MIN_TRAINING_SAMPLES = 3


class QuantityVerdict(Verdict):
    """`verdict` is the value as text, with its unit."""

    value: float | None = None
    interval: tuple[float, float] | None = None  # None if the model had too few groups to tell its error
    outside_range: bool = False  # of the training values

    def details(self) -> dict[str, Any]:
        return {"value": self.value, "interval": self.interval, "outside_range": self.outside_range}

    def cells(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        outside = None if self.value is None else "yes" if self.outside_range else "no"
        return {"value": self.value, "95% from": low, "95% to": high, "outside calibrated range": outside}

    def brief_cells(self) -> dict[str, Any]:
        if self.interval is None:
            return {}
        low, high = self.interval
        return {"95% interval": " to ".join(rounded(end, (high - low) / 2) for end in self.interval)}


class QuantityMetrics(Metrics):
    """Of the samples that got an answer, in the quantity's unit. All are NaN if none did."""

    count: int
    rmse: float
    rmse_interval: tuple[float, float]  # 95%, for new groups
    r2: float
    r2_interval: tuple[float, float]
    bias: float  # the mean of predicted less reference
    coverage: float  # the share of references within their 95% prediction intervals
    spread: float  # the RMSE of always answering with the mean reference

    @property
    def figure(self) -> float:
        return self.rmse

    @property
    def error(self) -> float:
        return self.rmse

    @property
    def merit(self) -> float:
        return self.r2

    @property
    def merit_high(self) -> float:
        return self.r2_interval[1]

    @property
    def beats_chance(self) -> bool:
        return self.r2_interval[0] > 0


class Quantity(Target):
    """The truth is a number, and the outputs are the value and both ends of its interval."""

    name: ClassVar[str] = "quantity"
    unit: str = ""  # that the labels carry, as in "5 mM"
    low: float = -math.inf  # the calibrated range
    high: float = math.inf

    @property
    def width(self) -> int:
        return 3

    @property
    def title(self) -> str:
        return self.column or "the value"

    def values(self, labels: Sequence[str | None]) -> np.ndarray:
        """Each label's number; NaN if it is none, or in another unit. A bare number is in the model's."""
        parsed = {label: parse_quantity(label or "") for label in set(labels)}
        value = {
            label: own[0] for label, own in parsed.items() if own and own[1] in ("", self.unit or own[1])
        }
        return np.array([value.get(label, np.nan) for label in labels], dtype=float)

    def text(self, value: float, error: float = math.nan) -> str:
        """With its unit, and no more digits than an error of this size leaves meaning."""
        return f"{rounded(value, error)} {self.unit}".strip()

    def error_text(self, error: float) -> str:
        """To three digits, with the unit."""
        return self.text(error, error / 10)

    def fit(self, data: TrainingData, monitor: Monitor) -> Self:
        return self.replace(low=float(data.y.min()), high=float(data.y.max()))

    def pool(self, predictor: Stored, inputs: Inputs) -> Predictions:
        assert isinstance(predictor, Regressor)
        values = pool_rows(predictor.predict(inputs.x)[:, None], inputs.rows.sample_of)[0][:, 0]
        outputs = np.column_stack([values, predictor.interval(values)])
        outside = (
            f"This lies outside the calibrated range, {rounded(self.low)} to {self.text(self.high)}, "
            "so its interval may be too narrow."
        )
        verdicts: list[Verdict] = [
            QuantityVerdict(
                path=str(sample.path),
                sample=sample.name,
                verdict=self.text(value, (high - low) / 2),
                value=value,
                interval=(low, high) if math.isfinite(high - low) else None,
                outside_range=not self.low <= value <= self.high,
                warnings=() if self.low <= value <= self.high else (outside,),
            )
            for sample, (value, low, high) in zip(inputs.rows.samples, outputs.tolist(), strict=True)
        ]
        return Predictions(outputs, verdicts)

    def refusal(self, **fields: Any) -> Verdict:
        return QuantityVerdict(**fields)

    def decide(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, 0]

    def score(self, truth: np.ndarray, outputs: np.ndarray, groups: np.ndarray) -> QuantityMetrics:
        answered = ~np.isnan(outputs[:, 0])
        truth, (values, low, high) = truth[answered], outputs[answered].T
        errors, bounded = values - truth, np.isfinite(high - low)
        centred = truth - _mean(truth)
        rmse, spread = math.sqrt(_mean(errors**2)), math.sqrt(_mean(centred**2))
        rmse_interval, r2_interval = _intervals(errors, truth, groups[answered])
        return QuantityMetrics(
            groups=len(np.unique(groups)),
            count=len(truth),
            rmse=rmse,
            rmse_interval=rmse_interval,
            r2=1 - (rmse / spread) ** 2 if spread > 0 else math.nan,
            r2_interval=r2_interval,
            bias=_mean(errors),
            coverage=_mean(((low <= truth) & (truth <= high))[bounded]),
            spread=spread,
        )

    def measures(self, metrics: QuantityMetrics) -> dict[str, float]:
        return metrics.model_dump(include={"rmse", "r2", "bias", "coverage"})

    def credit(self, truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return -((np.where(np.isnan(outputs[:, 0]), truth.mean(), outputs[:, 0]) - truth) ** 2) / truth.var()

    def strata(self, y: np.ndarray) -> np.ndarray:
        """Fifths by value, so that every fold spans the range."""
        edges = np.quantile(y, np.arange(1, _STRATA) / _STRATA)
        return np.unique(np.searchsorted(edges, y), return_inverse=True)[1]

    def can_learn(self, y: np.ndarray) -> bool:
        return len(y) >= _MIN_TRAINING_SAMPLES and bool(np.ptp(y) > 0)


def rounded(value: float, error: float = math.nan) -> str:
    """To the second significant digit of its error (JCGM 100:2008, 7.2.6), or else to four digits."""
    size, digits = (error, 2) if error > 0 else (abs(value), 4)
    if not (math.isfinite(value) and 0 < size < math.inf):
        return f"{value:g}"
    decimals = digits - 1 - math.floor(math.log10(size))
    if not -6 < decimals < 10:
        return f"{value:.4g}"
    text = f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}"
    return text if error > 0 or "." not in text else text.rstrip("0").removesuffix(".")


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan


def _intervals(errors: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> list[tuple[float, float]]:
    """Of the RMSE and of R²."""
    if len(errors) < 2:
        return [(math.nan, math.nan)] * 2
    return [(float(low), float(high)) for low, high in error_bounds(errors, truth, groups)]
