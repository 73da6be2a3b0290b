"""A second look at a sample as it was measured, for faults that its features would hide."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from ..base.monitor import Monitor
from ..base.stored import Stored
from ..base.threads import single_blas_thread
from ..data.dataset import Dataset, Sample
from ..data.folds import subsample
from ..data.rows import extract_rows
from .class_model import ClassModel
from .familiarity import turned_away
from .run import Run
from .verdict import Verdict

_MOST_SAMPLES = 1000
_SAMPLES_AT_ONCE = 50


class Screen(Stored):
    """What a kind of data knows of sound samples. `measured` has one entry for each sample."""

    @classmethod
    @abstractmethod
    def measure(cls, extractor: Any, samples: Sequence[Sample]) -> np.ndarray:
        """Of samples that the extractor accepts. It learns nothing."""

    @classmethod
    @abstractmethod
    def fit(cls, extractor: Any, measured: np.ndarray, groups: np.ndarray) -> Self: ...

    @abstractmethod
    def objections(self, measured: np.ndarray) -> list[str | None]:
        """For each sample, why it cannot be judged."""


class ScreenedModel(ClassModel, tag="screened-model"):
    screen: Screen | None = None

    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        verdicts = super().judge(dataset, jobs, monitor)
        if self.screen is None:
            return verdicts
        judged = [at for at, verdict in enumerate(verdicts) if verdict.verdict is not None]
        with single_blas_thread():
            for places in _pieces(judged, monitor):
                measured = self.screen.measure(self.extractor, [dataset.samples[at] for at in places])
                for at, reason in zip(places, self.screen.objections(measured), strict=True):
                    if reason:
                        kept = verdicts[at].model_dump(include={"path", "sample", "values"})
                        verdicts[at] = Verdict(**kept, reason=reason)
        return verdicts


def with_screen(
    run: Run, dataset: Dataset, fold_models: Sequence[ClassModel], kind: type[Screen], monitor: Monitor
) -> Run:
    """The run with a screened model, counting the held-out samples that each fold's own screen turns away."""
    assert isinstance(run.model, ClassModel)
    extractor, held_out = run.model.extractor, run.held_out
    labelled = [sample for sample in dataset.samples if sample.label]
    samples = list(extract_rows(extractor, labelled, 1, monitor).samples)
    labels = np.unique([sample.label or "" for sample in samples], return_inverse=True)[1]
    groups = np.unique([sample.group or sample.name for sample in samples], return_inverse=True)[1]
    groups = groups if held_out is None else held_out.groups

    def fit(places: np.ndarray) -> Screen:
        monitor.check()
        places = places[subsample(labels[places], groups[places], _MOST_SAMPLES, np.random.default_rng(0))]
        return kind.fit(extractor, measured[places], groups[places])

    with single_blas_thread():
        measured = np.concatenate([kind.measure(extractor, piece) for piece in _pieces(samples, monitor)])
        run = run.replace(model=ScreenedModel(**dict(run.model), screen=fit(np.arange(len(samples)))))
        if held_out is None:
            return run
        more = 0
        for fold, model in enumerate(fold_models):
            screen = fit(np.flatnonzero(held_out.folds != fold))
            for places in _pieces(np.flatnonzero(held_out.folds == fold).tolist(), monitor):
                reasons = screen.objections(measured[places])
                if hit := [samples[at] for at, reason in zip(places, reasons, strict=True) if reason]:
                    rows = extract_rows(extractor, hit, 1, Monitor())
                    more += int((~model.answer(rows.X, rows.sample_of).unfamiliar).sum())
    findings = [
        turned_away(round(float(each.values["share"] or 0) * len(samples)) + more, len(samples), run.noun)
        if each.key == "unfamiliar"
        else each
        for each in run.findings
    ]
    return run.replace(findings=findings)


def _pieces(items: list[Any], monitor: Monitor) -> Iterator[list[Any]]:
    for at in range(0, len(items), _SAMPLES_AT_ONCE):
        monitor.check()
        yield items[at : at + _SAMPLES_AT_ONCE]
