"""Which labels mean a seizure, and which stretches of a recording belong to which class."""

import re
from collections.abc import Iterable, Sequence

from ...data.columns import fold_text
from ...data.dataset import Event

SEIZURE = "seizure"
BACKGROUND = "background"
REJECTED = "rejected"  # a candidate that the technician turned down

Span = tuple[float, float]

_SEIZURE = re.compile(r"\b(seizures?|seiz|sz|ictal|(fn|gn|sp|cp|ab|tn|cn|tc|at|my)sz)\b")
_DENIAL = re.compile(r"\b(no|not|non|pre|post|inter|free|without|rejected)\b")
_START = re.compile(r"\b(onset|start|begin)s?\b")
_END = re.compile(r"\b(offset|ends?|stop)\b")
_BACKGROUND = re.compile(r"background|bckg|rejected")
_UNUSABLE = re.compile(r"(bad|edge)\b.*")
_SHORTEST = 0.5  # seconds; briefer events are marks, not stretches


def _words(label: str) -> str:
    return re.sub(r"[\W\d_]+", " ", fold_text(label)).strip()


def is_seizure(label: str) -> bool:
    words = _words(label)
    return _SEIZURE.search(words) is not None and _DENIAL.search(words) is None


def seizure_spans(events: Sequence[Event]) -> list[Span]:
    """Seizures with a duration, and pairs of notes such as "sz onset" and "offset"."""
    spans, onset = [], None
    for event in sorted(events, key=lambda event: event.onset):
        words, named = _words(event.label), is_seizure(event.label)
        if _END.search(words) and not _START.search(words):
            if onset is not None and (named or _END.fullmatch(words)):
                spans.append((onset, event.onset))
                onset = None
        elif named and event.duration >= _SHORTEST:
            spans.append((event.onset, event.onset + event.duration))
        elif named and onset is None:
            onset = event.onset
    return merged(spans)


def labelled_spans(events: Sequence[Event], seizures_only: bool) -> dict[str, list[Span]]:
    """The stretches of each label that can be a class. All kinds of seizure are one."""
    found = {SEIZURE: seizure_spans(events)}
    for event in () if seizures_only else events:
        words = _words(event.label)
        is_class = not (is_seizure(event.label) or _BACKGROUND.fullmatch(words) or _UNUSABLE.fullmatch(words))
        if is_class and event.duration >= _SHORTEST and (label := fold_text(event.label)):
            found.setdefault(label, []).append((event.onset, event.onset + event.duration))
    return {label: merged(spans) for label, spans in found.items() if spans}


def doubtful_spans(events: Sequence[Event], around: float) -> list[Span]:
    """What must not be taken for background: stretches marked bad, and the time around any seizure note."""
    spans = [
        (each.onset, each.onset + each.duration) for each in events if _UNUSABLE.fullmatch(_words(each.label))
    ]
    known = seizure_spans(events)
    notes = [each.onset for each in events if is_seizure(each.label)]
    open_ended = [at for at in notes if not any(start <= at <= end for start, end in known)]
    return merged([*spans, *((at, at + around) for at in open_ended)])


def rejected_spans(events: Sequence[Event]) -> list[Span]:
    return merged(
        (each.onset, each.onset + each.duration) for each in events if _words(each.label) == REJECTED
    )


def merged(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """In order, with those that overlap or lie within `gap` of each other joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap + 1e-9:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def without(spans: Sequence[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of ordered, separate spans."""
    left, holes, first = [], merged(holes), 0
    for start, end in spans:
        while first < len(holes) and holes[first][1] <= start:
            first += 1
        for index in range(first, len(holes)):
            low, high = holes[index]
            if low >= end:
                break
            left.append((start, low))
            start = high
        left.append((start, end))
    return [(start, end) for start, end in left if end > start]


def total_length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)
