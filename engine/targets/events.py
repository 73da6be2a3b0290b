"""Scoring timed events: a scan's candidates against the true ones."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..base.settings import Value
from ..base.stored import Stored
from ..data.recording import DAY
from ..data.spans import Span, total_length, without


class EventScore(Stored):
    """An event is found if a candidate overlaps it, and a candidate that overlaps none is a false alarm."""

    events: int
    false_alarms: int
    onset_errors: tuple[float, ...]  # of the events found, in seconds; above 0 is late
    judged_seconds: float
    wrongly_flagged_seconds: float  # which shows up a scan that finds everything by flagging everything

    @classmethod
    def of(cls, candidates: Sequence[Span], truth: Sequence[Span], judged_seconds: float) -> Self:
        """Both lists are in order, and the spans of each are separate."""
        proposed, true = np.reshape(candidates, (-1, 2)), np.reshape(truth, (-1, 2))
        first, hit = _first_overlaps(true, proposed)
        return cls(
            events=len(true),
            false_alarms=int((~_first_overlaps(proposed, true)[1]).sum()),
            onset_errors=tuple(np.round(proposed[first[hit], 0] - true[hit, 0], 3).tolist()),
            judged_seconds=judged_seconds,
            wrongly_flagged_seconds=total_length(without(candidates, truth)),
        )

    @classmethod
    def total(cls, scores: Sequence[Self]) -> Self:
        sums = {
            name: sum(getattr(each, name) for each in scores)
            for name in cls.model_fields
            if name != "onset_errors"
        }
        return cls(**sums, onset_errors=tuple(error for each in scores for error in each.onset_errors))

    @property
    def found(self) -> int:
        return len(self.onset_errors)

    @property
    def false_alarms_per_day(self) -> float | None:
        return self.false_alarms * DAY / self.judged_seconds if self.judged_seconds else None

    @property
    def onset_error(self) -> float | None:
        """The one error, with its sign, or the median size of several."""
        errors = self.onset_errors
        return None if not errors else errors[0] if len(errors) == 1 else float(np.median(np.abs(errors)))

    def values(self) -> dict[str, Value]:
        return {
            "true_events": self.events,
            "events_found": self.found,
            "event_sensitivity": self.found / self.events if self.events else None,
            "false_alarms": self.false_alarms,
            "false_alarms_per_24h": self.false_alarms_per_day,
            "onset_error_seconds": self.onset_error,
            "wrongly_flagged_seconds": self.wrongly_flagged_seconds,
            "hours_judged": self.judged_seconds / 3600,
        }


class ScanMetrics(Stored):
    """Of scanning whole recordings, each stretch with a model that never saw it."""

    recordings: dict[str, EventScore]
    unscanned: int = 0  # recordings left out to save time

    @property
    def total(self) -> EventScore:
        return EventScore.total(list(self.recordings.values()))


def _first_overlaps(spans: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the first of the others to end after it starts, and whether the two overlap."""
    first = np.searchsorted(others[:, 1], spans[:, 0], side="right")
    return first, np.append(others[:, 0], np.inf)[first] < spans[:, 1]
