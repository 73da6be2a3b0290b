"""Measured mixtures of known composition, to check rules on or to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...base.monitor import Monitor
from ...pipeline.data import TrainingData
from .mixtures import Mixtures
from .predictor import BATCH, RulePredictor


@dataclass(frozen=True, eq=False)
class Measured:
    """As their files hold them, on the model's axis."""

    X: np.ndarray
    amounts: np.ndarray
    exposures: np.ndarray  # 0 where unknown

    @classmethod
    def of(cls, data: TrainingData) -> Self:
        return cls(data.rows.X, data.y, np.array([sample.content.exposure or 0.0 for sample in data.samples]))

    def part(self, rows: np.ndarray) -> Measured:
        return Measured(self.X[rows], self.amounts[rows], self.exposures[rows])

    def read_by(self, predictor: RulePredictor, monitor: Monitor) -> Mixtures:
        parts = []
        for at in range(0, len(self.X), BATCH):
            monitor.check()
            scan = predictor.scan(self.X[at : at + BATCH], self.exposures[at : at + BATCH].tolist())
            parts.append((scan.spectra.astype(np.float32), scan.misfits, scan.amounts))
        spectra, misfits, fitted = map(np.concatenate, zip(*parts, strict=True))
        return Mixtures(spectra=spectra, amounts=self.amounts, misfits=misfits, fitted=fitted)
