"""Scoring events: each stretch of the marked recordings is scanned by a model that never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import build_settings
from ...base.stored import fingerprint
from ...data.dataset import ReadOptions, Sample
from ...evaluation.record import HeldOut
from ...pipeline.model import Model
from ...targets.events import ScanMetrics
from ..blocks import Blocks
from ..features.extractor import EegExtractor
from ..marks import Marks
from ..settings import EegReadSettings
from ..target import Events
from .candidates import read_trace
from .scanner import trace_recording

_MAX_HOURS = 48
_MAX_VALUES_KEPT = 20_000_000  # of the scanned windows' features, for the next run


@dataclass(frozen=True, eq=False)
class HeldOutScan:
    recordings: Sequence[Sample]
    marks: Sequence[Marks]
    blocks: Blocks
    group_of: Mapping[str, str]  # by an epoch's name
    options: ReadOptions

    def __call__(
        self, held: HeldOut, models: Sequence[Model], jobs: int, monitor: Monitor
    ) -> ScanMetrics | None:
        """`models[k]` never saw the epochs of fold k."""
        target, extractor = models[0].target, models[0].extractor
        assert isinstance(target, Events) and isinstance(extractor, EegExtractor)
        if (rules := target.rules) is None:
            return None
        fold_of = {
            self.group_of[name]: int(fold) for name, fold in zip(held.samples, held.folds, strict=True)
        }
        threshold = build_settings(EegReadSettings, self.options.settings).threshold
        chosen = self._to_scan(rules.labels)
        seconds = [self.recordings[index].content.duration for index in chosen]
        keep = 2 * sum(seconds) / extractor.window * len(extractor.features().names) <= _MAX_VALUES_KEPT
        scores = {}
        for index, part in zip(chosen, monitor.split(*seconds), strict=True):
            sample, cuts = self.recordings[index], self.blocks.cuts[index]
            # No model saw a block that gave no windows.
            folds = np.array([fold_of.get(group, 0) for group in self.blocks.groups[index]])
            trace = trace_recording(
                sample.content,
                extractor,
                [extractor.leads(sample.content, sample.ignored)],
                models,
                lambda times, folds=folds, cuts=cuts: folds[np.searchsorted(cuts, times)],
                rules,
                jobs,
                part,
                sample.cached(("scan", fingerprint(extractor)), dict) if keep else None,
            )
            scores[sample.name] = read_trace(trace, sample, rules, threshold, scored=True).score
        return ScanMetrics(recordings=scores, unscanned=len(self.recordings) - len(chosen))

    def _to_scan(self, labels: Sequence[str]) -> list[int]:
        """All of a usual data set. Of a huge one, the people take turns, each offering those with events first."""
        indexes = sorted(range(len(self.recordings)), key=lambda at: self.marks[at].keys().isdisjoint(labels))
        taken: dict[str | None, int] = {}
        turns = {}
        for index in indexes:
            person = self.recordings[index].group
            turns[index] = taken[person] = taken.get(person, -1) + 1
        indexes.sort(key=turns.__getitem__)
        hours = np.cumsum([self.recordings[index].content.duration / 3600 for index in indexes])
        return sorted(indexes[: np.searchsorted(hours, _MAX_HOURS) + 1])
