"""What a scan answers with."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ...base.stored import Stored, fingerprint
from ...base.words import counted
from ...pipeline.verdict import PARTLY_REVIEWED, REVIEWED, Verdict
from ...targets.events import EventScore
from ..description import describe_length

NEEDS_REVIEW = "needs review"
NOTHING_FLAGGED = "nothing flagged"
NONE_CONFIRMED = "no event confirmed"  # a person rejected all that was flagged

_CANDIDATES = "Candidates (s)"
_TELLING_VALUES = 10  # a trace with this many different values comes from one recording only


class Candidate(Stored):
    """An event that the model proposes, for a person to accept or reject."""

    onset: float
    duration: float
    label: str
    probability: float  # at its peak
    channel: str = ""  # the likeliest, when each channel was scanned on its own


class Stretch(Stored):
    onset: float
    duration: float
    reason: str


class ReviewItem(Stored):
    """A stretch for a person to accept or reject."""

    onset: float
    duration: float
    title: str  # a candidate's class, or why a stretch was sent to review
    probability: float | None = None  # None for what the model did not propose
    channel: str = ""
    accepted: bool | None = None

    @property
    def end(self) -> float:
        return self.onset + self.duration


class Review(Stored):
    """A person's answers, and the model's result that they replace."""

    items: tuple[ReviewItem, ...]
    model_verdict: str | None
    model_probability: float | None


class ScanVerdict(Verdict):
    """`verdict` is the events' class, or one of `other_outcomes`. It never clears a recording.

    `candidates`, `review` and `score` are always the model's own.
    """

    other_outcomes: ClassVar[tuple[str, ...]] = (NEEDS_REVIEW, NOTHING_FLAGGED, NONE_CONFIRMED)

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
    reviewed: Review | None = None

    @property
    def items(self) -> tuple[ReviewItem, ...]:
        """The candidates, the stretches sent to review and the events added by hand, in time order."""
        return self.reviewed.items if self.reviewed else self._proposed()

    @property
    def review_state(self) -> str | None:
        if self.reviewed is None:
            return None
        return PARTLY_REVIEWED if self._with_answer(None) else REVIEWED

    def label_of(self, item: ReviewItem) -> str:
        """The class that an item has if it is accepted."""
        return self.event_class if item.probability is None else item.title

    def unreviewed(self) -> Self:
        if (own := self.reviewed) is None:
            return self
        return self._with_result(own.model_verdict, own.model_probability, None)

    def with_items(self, items: Iterable[ReviewItem]) -> Self:
        """The verdict that follows from these answers. A person's answer has no probability."""
        model, items = self.unreviewed(), _in_time_order(items)
        if not items or items == self._proposed():
            return model
        unanswered = [item for item in items if item.accepted is None]
        standing = [item for item in unanswered if item.probability is not None]
        probability = None
        if accepted := [item for item in items if item.accepted]:
            verdict = self.label_of(max(accepted, key=lambda item: item.probability or 0))
        elif standing:
            strongest = max(standing, key=lambda item: item.probability or 0)
            verdict, probability = strongest.title, strongest.probability
        elif model.verdict is None:
            verdict = None  # rejecting a stretch says nothing about the rest, which was never judged
        else:
            verdict = NEEDS_REVIEW if unanswered else NONE_CONFIRMED
        review = Review(items=items, model_verdict=model.verdict, model_probability=model.probability)
        return self._with_result(verdict, probability, review)

    def review_key(self) -> str:
        """The same whenever this model scans this recording, even from another folder. Projects store it."""
        telling = len(np.unique(self.trace)) >= _TELLING_VALUES
        stretches = [(each.onset, each.duration) for each in (*self.candidates, *self.review)]
        return fingerprint([self.event_class, self.trace, stretches, "" if telling else self.path])

    def saved_answers(self) -> tuple[dict[str, Any], ...]:
        return tuple(item.model_dump() for item in self.reviewed.items) if self.reviewed else ()

    def with_saved_answers(self, answers: Iterable[Mapping[str, Any]]) -> Self:
        return self.with_items(ReviewItem(**each) for each in answers)

    def summary(self) -> str:
        if self.reviewed:
            accepted, rejected, unanswered = (len(self._with_answer(each)) for each in (True, False, None))
            found = f"{accepted} accepted, {rejected} rejected and {unanswered} unanswered"
        else:
            doubtful = counted(len(self.review), "stretch")
            found = f"{counted(len(self.candidates), 'candidate event')} and {doubtful} to review"
        judged, skipped = describe_length(self.judged_seconds), describe_length(self.skipped_seconds)
        return f"{found}; {judged} judged, {skipped} skipped."

    def details(self) -> dict[str, Any]:
        details = {
            "summary": self.summary(),
            "events": [each.model_dump() for each in self.candidates],
            "review": [each.model_dump() for each in self.review],
            "skipped": [each.model_dump() for each in self.skipped],
            "hours_judged": self.judged_seconds / 3600,
            "hours_skipped": self.skipped_seconds / 3600,
            "threshold": self.threshold,
        } | (self.score.values() if self.score else {})
        if not self.reviewed:
            return details

        def event(item: ReviewItem) -> dict[str, Any]:
            return item.model_dump(exclude={"title"}) | {"label": self.label_of(item)}

        doubtful = [item for item in self._with_answer(None) if item.probability is None]
        return details | {
            "events": [
                event(item) for item in self.items if item.accepted is not False and item not in doubtful
            ],
            "review": [
                {"onset": each.onset, "duration": each.duration, "reason": each.title} for each in doubtful
            ],
            "rejected": [event(item) for item in self._with_answer(False)],
            "model_events": details["events"],
        }

    def cells(self) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        if self.reviewed:
            cells["Accepted (s)"] = _times(self._with_answer(True))
            cells["Rejected (s)"] = _times(self._with_answer(False))
        cells |= {
            _CANDIDATES: _times(self.candidates),
            "To review (s)": _times(self._with_answer(None) if self.reviewed else self.review),
            "Hours judged": round(self.judged_seconds / 3600, 3),
            "Hours skipped": round(self.skipped_seconds / 3600, 3),
        }
        if self.score:
            cells["Marked events found"] = f"{self.score.found} of {self.score.events}"
            cells["False alarms"] = self.score.false_alarms
        return cells

    def brief_cells(self) -> dict[str, Any]:
        """After a review, the model's candidates would only repeat the answers."""
        return {
            title: value for title, value in self.cells().items() if not self.reviewed or title != _CANDIDATES
        }

    def _with_result(self, verdict: str | None, probability: float | None, reviewed: Review | None) -> Self:
        changed = self.replace(verdict=verdict, probability=probability, reviewed=reviewed)
        # A scan's warning quotes its summary, and would go on asking for a review that is done.
        old, new = self.summary(), changed.summary()
        return changed.replace(warnings=tuple(each.replace(old, new) for each in self.warnings))

    def _proposed(self) -> tuple[ReviewItem, ...]:
        candidates = [
            ReviewItem(title=each.label, **each.model_dump(exclude={"label"})) for each in self.candidates
        ]
        doubtful = [
            ReviewItem(onset=each.onset, duration=each.duration, title=each.reason) for each in self.review
        ]
        return _in_time_order(candidates + doubtful)

    def _with_answer(self, accepted: bool | None) -> list[ReviewItem]:
        return [item for item in self.items if item.accepted is accepted]


def _in_time_order(items: Iterable[ReviewItem]) -> tuple[ReviewItem, ...]:
    return tuple(sorted(items, key=lambda item: item.onset))


def _times(stretches: Iterable[Candidate | Stretch | ReviewItem]) -> str:
    return "; ".join(f"{each.onset:.0f}-{each.onset + each.duration:.0f}" for each in stretches)
