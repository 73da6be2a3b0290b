"""What a model keeps of its training sweeps to show, and what each antenna pair contributed to a verdict."""

from typing import Any, Self

import numpy as np

from ..data.sweep import decibels
from ..pipeline.data import TrainingData
from ..pipeline.model import Inputs, Model, Predictions, Summary
from ..pipeline.verdict import Verdict
from .evidence import Evidence
from .features import SweepExtractor


class ScanVerdict(Verdict):
    pair_evidence: dict[str, float]  # above 0 speaks for the verdict; the sizes add up to 1

    def details(self) -> dict[str, Any]:
        return {"pairs": self.pair_evidence}

    def cells(self) -> dict[str, Any]:
        ranked = sorted(self.pair_evidence, key=self.pair_evidence.__getitem__, reverse=True)
        return {"Strongest pairs": ", ".join(pair for pair in ranked[:3] if self.pair_evidence[pair] > 0)}


class SweepSummary(Summary):
    """Each class's mean sweep and its spread. For a quantity, those of all the training sweeps."""

    means: np.ndarray  # classes x pairs x frequencies, in dB
    spreads: np.ndarray

    @classmethod
    def fit(cls, model: Model, data: TrainingData, x: np.ndarray, selected: np.ndarray) -> Self:
        extractor = model.extractor
        assert isinstance(extractor, SweepExtractor)
        codes = data.y if model.classes else np.zeros(len(data), np.intp)
        totals, squares = np.zeros((2, codes.max() + 1, len(extractor.pairs), len(extractor.frequency)))
        for sample, code in zip(data.samples, codes, strict=True):
            level = decibels(extractor.values(sample.content))
            totals[code] += level
            squares[code] += level**2
        counts = np.bincount(codes)[:, None, None]
        spreads = np.sqrt(np.maximum(squares / counts - (totals / counts) ** 2, 0))
        return cls(means=(totals / counts).astype(np.float32), spreads=spreads.astype(np.float32))

    def on_pair(self, model: Model, pair: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each class's mean and standard deviation."""
        names = model.classes or ("training sweeps",)
        return {name: (self.means[at, pair], self.spreads[at, pair]) for at, name in enumerate(names)}

    def explain(self, model: Model, inputs: Inputs, predictions: Predictions) -> list[Verdict]:
        extractor, verdicts = model.extractor, list(predictions.verdicts)
        assert isinstance(extractor, SweepExtractor)
        if not (extractor.is_scan and model.classes) or model.derived_features:
            return verdicts
        for at, x in enumerate(inputs.rows.split(inputs.x)):
            inputs.monitor.check()
            if verdicts[at].verdict is not None:
                evidence = Evidence(model, x, verdicts[at]).by_pair()
                shares = evidence / (np.abs(evidence).sum() or 1.0)
                by_pair = dict(zip(extractor.pairs, shares.tolist(), strict=True))
                verdicts[at] = ScanVerdict(**dict(verdicts[at]), pair_evidence=by_pair)
        return verdicts
