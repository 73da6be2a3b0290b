"""The model for sweeps. It keeps what each class looks like, and says what each antenna pair contributed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np

from ..base.errors import CannotJudgeError
from ..base.monitor import Monitor
from ..base.threads import single_blas_thread
from ..data.dataset import Dataset, ReadOptions
from ..data.rows import extract_rows
from ..data.sweep import Scan, decibels
from ..results.class_model import ClassModel
from ..pipeline.model import Card
from ..results.screening import ScreenedModel
from ..pipeline.verdict import Verdict
from .evidence import Evidence
from .features import SweepExtractor


class ScanVerdict(Verdict, tag="scan-verdict"):
    pair_evidence: dict[str, float]  # above 0 speaks for the verdict; the sizes add up to 1

    def details(self) -> dict[str, Any]:
        return {"pairs": self.pair_evidence}

    def cells(self) -> dict[str, Any]:
        ranked = sorted(self.pair_evidence, key=self.pair_evidence.__getitem__, reverse=True)
        return {"Strongest pairs": ", ".join(pair for pair in ranked[:3] if self.pair_evidence[pair] > 0)}


class SweepModel(ScreenedModel, tag="sweep-model"):
    extractor: SweepExtractor  # pyright: ignore[reportIncompatibleVariableOverride]
    means: np.ndarray  # classes x pairs x frequencies, in dB; only for showing
    spreads: np.ndarray

    @classmethod
    def around(cls, model: ClassModel, scans: Sequence[Sequence[Scan]], monitor: Monitor) -> Self:
        """`scans` are those of each class."""
        extractor = model.extractor
        assert isinstance(extractor, SweepExtractor)
        means, spreads = [], []
        for own in scans:
            count, total, squares = 0, 0.0, 0.0
            for scan in own:
                monitor.check()
                with suppress(CannotJudgeError):
                    level = decibels(extractor.values(scan))
                    count, total, squares = count + 1, total + level, squares + level**2
            means.append(total / count)
            spreads.append(np.sqrt(np.maximum(squares / count - means[-1] ** 2, 0)))
        # A new folder has no neighbours to show whether it is one scan, but the model knows what it needs.
        card = Card(read_options=ReadOptions(settings={"scans": "always" if extractor.is_scan else "never"}))
        fields = dict(model.replace(card=card))
        return cls(**fields, means=np.array(means, np.float32), spreads=np.array(spreads, np.float32))

    def summaries(self, pair: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each class's mean and standard deviation on one pair."""
        return {name: (self.means[at, pair], self.spreads[at, pair]) for at, name in enumerate(self.classes)}

    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        verdicts = super().judge(dataset, jobs, monitor)
        if not self.extractor.is_scan:
            return verdicts
        judged = [at for at, verdict in enumerate(verdicts) if verdict.verdict is not None]
        rows = extract_rows(self.extractor, [dataset.samples[at] for at in judged], jobs, Monitor())
        with single_blas_thread():
            for at, X in zip(judged, np.split(rows.X, max(len(judged), 1)), strict=False):
                monitor.check()
                evidence = Evidence(self, X, verdicts[at]).by_pair()
                shares = evidence / (np.abs(evidence).sum() or 1.0)
                by_pair = dict(zip(self.extractor.pairs, shares.tolist(), strict=True))
                verdicts[at] = ScanVerdict(**dict(verdicts[at]), pair_evidence=by_pair)
        return verdicts
