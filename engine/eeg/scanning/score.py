"""Comparing a scan's candidates with the true events."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...base.settings import Value
from ...base.stored import Stored
from ...base.words import counted
from ...data.recording import DAY
from ..description import describe_length
from ..events.meaning import Span, total_length, without

_MUCH_FLAGGED = 0.1  # of the time judged
_TELLING_SECONDS = 3600  # a rate per day from less is a guess


class EventScore(Stored, tag="eeg-event-score"):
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

    def sentence(self) -> str:
        text = (
            f"found {self.found} of {counted(self.events, 'marked event')}, with "
            f"{counted(self.false_alarms, 'false alarm')} in {describe_length(self.judged_seconds)}"
        )
        if self.judged_seconds >= _TELLING_SECONDS:
            text += f" ({self.false_alarms_per_day:.1f} per 24 h)"
        if self.wrongly_flagged_seconds > _MUCH_FLAGGED * self.judged_seconds:
            text += f", but {describe_length(self.wrongly_flagged_seconds)} of what it flagged held no event"
        if (error := self.onset_error) is None:
            return f"{text}."
        if self.found > 1:
            return f"{text}; onsets were off by a median of {error:.1f} s."
        return f"{text}; the onset was {abs(error):.1f} s {'early' if error < 0 else 'late'}."


def _first_overlaps(spans: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the first of the others to end after it starts, and whether the two overlap."""
    first = np.searchsorted(others[:, 1], spans[:, 0], side="right")
    return first, np.append(others[:, 0], np.inf)[first] < spans[:, 1]
