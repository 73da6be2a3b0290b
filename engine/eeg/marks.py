"""Whether a data set's marked events are what is learned, and which stretches then have which label."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..base.settings import build_settings
from ..data.dataset import Dataset, Sample
from ..data.spans import Span, total_length, without
from ..io.columns import fold_text
from .events.meaning import (
    BACKGROUND,
    SEIZURE,
    doubtful_spans,
    is_seizure,
    labelled_spans,
    seizure_spans,
    spoilt_spans,
)
from .settings import EegReadSettings

Marks = Mapping[str, Sequence[Span]]  # one recording's stretches, by label
_SLACK_SHARE = 0.1  # of the marked time; less unmarked time than this is no class
_SHORTEST_BACKGROUND = 4.0  # seconds; less is the slack between marks that were meant to touch
_AFTER_OPEN_SEIZURE = 300.0  # seconds left out after a seizure note with no end


def event_marks(dataset: Dataset) -> list[Marks] | None:
    """Each recording's stretches, or None if the recordings' own labels are the ones to learn."""
    choice = build_settings(EegReadSettings, dataset.options.settings).train_on
    if choice == "recordings" or (choice == "auto" and _labels_say_more(dataset)):
        return None
    if choice == "auto" and not any(sample.events for sample in dataset.samples):
        return None
    has_seizures = choice == "auto" and any(labelled_spans(sample.events, True) for sample in dataset.samples)
    marks: list[Marks] = [_marks(sample, has_seizures or choice == "seizures") for sample in dataset.samples]
    seconds = mark_seconds(marks)
    free = seconds.pop(BACKGROUND, 0.0)
    if len(seconds) > 1 and free < _SLACK_SHARE * sum(seconds.values()):
        marks = [{label: own[label] for label in own if label != BACKGROUND} for own in marks]
    spelling = {fold_text(each.label): each.label.strip() for one in dataset.samples for each in one.events}
    spelling |= {SEIZURE: SEIZURE, BACKGROUND: BACKGROUND}
    marks = [{spelling[label]: spans for label, spans in own.items()} for own in marks]
    return marks if choice != "auto" or len(mark_counts(marks)) > 1 else None


def _labels_say_more(dataset: Dataset) -> bool:
    """Not if they only tell which recordings hold a marked seizure, for most of those is no seizure."""
    labels = dataset.label_counts()
    ictal = [sample for sample in dataset.samples if is_seizure(sample.label or "")]
    if len(labels) != 2 or sum(map(is_seizure, labels)) != 1:
        return len(labels) > 1
    marked = [total_length(seizure_spans(sample.events)) for sample in ictal]
    return not all(marked) or 2 * sum(marked) > sum(sample.content.duration for sample in ictal)


def mark_counts(marks: Sequence[Marks]) -> dict[str, int]:
    return dict(
        sorted(Counter(label for own in marks for label, spans in own.items() for _ in spans).items())
    )


def mark_seconds(marks: Sequence[Marks]) -> dict[str, float]:
    return {label: sum(total_length(own.get(label, ())) for own in marks) for label in mark_counts(marks)}


def _marks(sample: Sample, seizures_only: bool) -> Marks:
    spans = labelled_spans(sample.events, seizures_only)
    taken = [span for own in spans.values() for span in own]
    for label in spans:  # a stretch that is marked as spoilt is no example of another event
        own = [each for each in sample.events if fold_text(each.label) != label]
        spans[label] = without(spans[label], spoilt_spans(own))
    spans = {label: own for label, own in spans.items() if own}
    holes = [*taken, *sample.content.gaps, *doubtful_spans(sample.events, _AFTER_OPEN_SEIZURE)]
    free = [
        (a, b) for a, b in without([(0.0, sample.content.duration)], holes) if b - a >= _SHORTEST_BACKGROUND
    ]
    return spans | {BACKGROUND: free} if free else spans
