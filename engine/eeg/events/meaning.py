"""Which labels mean a seizure, and which stretches of a recording belong to which class."""

import re
from collections.abc import Sequence

from ...data.dataset import Event
from ...data.spans import Span, merged, without
from ...io.columns import fold_text

SEIZURE = "seizure"
BACKGROUND = "background"
REJECTED = "rejected"  # a candidate that the technician turned down

_SEIZURE = re.compile(r"\b(seizures?|seiz|sz|ictal|(fn|gn|sp|cp|ab|tn|cn|tc|at|my)sz)\b")
_DENIAL = re.compile(r"\b(no|not|non|pre|post|inter|free|without|rejected)\b")
_START = re.compile(r"\b(onset|start|begin)s?\b")
_END = re.compile(r"\b(offset|ends?|stop)\b")
_BACKGROUND = re.compile(r"background|bckg|rejected")
_UNUSABLE = re.compile(r"(bad|edge)\b.*")
_ARTEFACT = re.compile(r"\b(art[ei]facts?|artf)\b")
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


def spoilt_spans(events: Sequence[Event]) -> list[Span]:
    """The stretches that are marked as bad or as artefact."""
    words = ((each, _words(each.label)) for each in events if each.duration > 0)
    return merged(
        (each.onset, each.onset + each.duration)
        for each, own in words
        if _UNUSABLE.fullmatch(own) or (_ARTEFACT.search(own) and not _DENIAL.search(own))
    )


def clean_spans(events: Sequence[Event], duration: float) -> list[Span]:
    """The rest of a recording."""
    return without([(0.0, duration)], spoilt_spans(events))
