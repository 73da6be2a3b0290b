"""What a scan answers with."""

from typing import Any

import numpy as np

from ...base.stored import Stored
from ...base.words import counted
from ...results.verdict import Verdict
from ..description import describe_length
from .score import EventScore

NEEDS_REVIEW = "needs review"
NOTHING_FLAGGED = "nothing flagged"


class Candidate(Stored, tag="eeg-candidate"):
    """An event that the model proposes, for a person to accept or reject."""

    onset: float
    duration: float
    label: str
    probability: float  # at its peak
    channel: str = ""  # the likeliest, when each channel was scanned on its own


class Stretch(Stored, tag="eeg-stretch"):
    onset: float
    duration: float
    reason: str


class ScanVerdict(Verdict, tag="eeg-scan-verdict"):
    """`verdict` is the candidates' class, else NEEDS_REVIEW or NOTHING_FLAGGED. It never clears a recording."""

    event_class: str
    times: np.ndarray  # the middle of each window, in seconds
    trace: np.ndarray  # the smoothed probability of an event there; NaN where skipped
    window: float
    threshold: float
    candidates: tuple[Candidate, ...] = ()
    review: tuple[Stretch, ...] = ()  # for a person to look at, whatever the model made of them
    skipped: tuple[Stretch, ...] = ()
    judged_seconds: float = 0.0
    skipped_seconds: float = 0.0
    score: EventScore | None = None  # where the true events are known

    def summary(self) -> str:
        return (
            f"{counted(len(self.candidates), 'candidate event')} and {counted(len(self.review), 'stretch')} to "
            f"review; {describe_length(self.judged_seconds)} judged, {describe_length(self.skipped_seconds)} skipped."
        )

    def details(self) -> dict[str, Any]:
        return {
            "summary": self.summary(),
            "events": [each.model_dump() for each in self.candidates],
            "review": [each.model_dump() for each in self.review],
            "skipped": [each.model_dump() for each in self.skipped],
            "hours_judged": self.judged_seconds / 3600,
            "hours_skipped": self.skipped_seconds / 3600,
            "threshold": self.threshold,
        } | (self.score.values() if self.score else {})

    def cells(self) -> dict[str, Any]:
        def times(stretches: tuple[Candidate, ...] | tuple[Stretch, ...]) -> str:
            return "; ".join(f"{each.onset:.0f}-{each.onset + each.duration:.0f}" for each in stretches)

        cells = {
            "Candidates (s)": times(self.candidates),
            "To review (s)": times(self.review),
            "Hours judged": round(self.judged_seconds / 3600, 3),
            "Hours skipped": round(self.skipped_seconds / 3600, 3),
        }
        if self.score:
            cells["Marked events found"] = f"{self.score.found} of {self.score.events}"
            cells["False alarms"] = self.score.false_alarms
        return cells
