"""Training on marked events: recordings are cut into labelled windows, in groups that are safe to hold out."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, starmap

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.columns import fold_text
from ..data.dataset import Dataset, LeftOut, Sample
from ..data.labels import listed
from ..data.thinning import spread_places
from ..kind import Prepared
from .events.beside import has_event_file
from .events.meaning import (
    BACKGROUND,
    SEIZURE,
    Span,
    doubtful_spans,
    is_seizure,
    labelled_spans,
    merged,
    rejected_spans,
    seizure_spans,
    total_length,
    without,
)
from .settings import EegReadSettings, EegTrainSettings
from .training import make_extractor

Marks = Mapping[str, Sequence[Span]]  # one recording's stretches, by label

# Fixed, since a length that followed the marked events would be chosen from the held-out ones too.
_SEIZURE_WINDOW, _EVENT_WINDOW = 4.0, 2.0
_SLACK_SHARE = 0.1  # of the marked time; less unmarked time than this is no class
_SHORTEST_BACKGROUND = 4.0  # seconds; less is the slack between marks that were meant to touch
_AFTER_OPEN_SEIZURE = 300.0  # seconds left out after a seizure note with no end
_MOST_WINDOWS = 1000  # of each label
_MOST_BACKGROUND_WINDOWS = 2500
_FEW_WINDOWS = 60  # with fewer, a label's windows overlap
_FEWEST_UNITS = 3  # recordings or events, for them to be held out whole
_BLOCKS = 5
_MOST_BLOCKS = 10


@dataclass(frozen=True)
class Pieces(Prepared):
    """With what is needed to scan each stretch of the recordings by a model that never saw it."""

    recordings: tuple[Sample, ...] = ()
    marks: tuple[Marks, ...] = ()
    cuts: tuple[Sequence[float], ...] = ()  # between each recording's blocks
    groups: tuple[Sequence[str], ...] = ()  # of each recording's blocks
    group_of: Mapping[str, str] = field(default_factory=dict)  # by a window's name


def event_marks(dataset: Dataset) -> list[Marks] | None:
    """Each recording's stretches, or None if the recordings' own labels are the ones to learn."""
    choice = build_settings(EegReadSettings, dataset.options.settings).train_on
    if choice == "recordings" or (choice == "auto" and _labels_say_more(dataset)):
        return None
    if choice == "auto" and not any(sample.events for sample in dataset.samples):
        return None
    has_seizures = choice == "auto" and any(labelled_spans(sample.events, True) for sample in dataset.samples)
    marks: list[Marks] = [_marks(sample, has_seizures or choice == "seizures") for sample in dataset.samples]
    seconds = _seconds(marks)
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


def _seconds(marks: Sequence[Marks]) -> dict[str, float]:
    return {label: sum(total_length(own.get(label, ())) for own in marks) for label in mark_counts(marks)}


def _marks(sample: Sample, seizures_only: bool) -> Marks:
    spans = labelled_spans(sample.events, seizures_only)
    taken = [span for own in spans.values() for span in own]
    holes = [*taken, *sample.content.gaps, *doubtful_spans(sample.events, _AFTER_OPEN_SEIZURE)]
    free = [
        (a, b) for a, b in without([(0.0, sample.content.duration)], holes) if b - a >= _SHORTEST_BACKGROUND
    ]
    return spans | {BACKGROUND: free} if free else spans


def prepare_pieces(
    dataset: Dataset, marks: Sequence[Marks], settings: EegTrainSettings, monitor: Monitor
) -> Pieces:
    if not (labels := mark_counts(marks).keys() - {BACKGROUND}):
        raise InputError("No event with a duration is marked. Mark some, or give a file of events.")
    window = _SEIZURE_WINDOW if labels == {SEIZURE} else _EVENT_WINDOW
    extractor, notes = make_extractor(dataset.samples, settings, window)
    extractor, window = extractor.replace(keep_clipped=True), extractor.window
    fitting, excluded = [], []
    for sample, own in zip(dataset.samples, marks, strict=True):
        try:
            extractor.leads(sample.content, sample.ignored)
            fitting.append((sample, own))
        except CannotJudgeError as error:
            excluded.append(LeftOut(name=sample.name, reason=str(error)))
    if not fitting:
        raise InputError(f"No recording can be used. {excluded[0].name}: {excluded[0].reason}")
    recordings, marks = tuple(sample for sample, _ in fitting), tuple(own for _, own in fitting)
    split = _split(recordings, marks, window, dataset.grouping)
    labelled = len(dataset.label_counts()) > 1
    unmarked = [sample.name for sample in recordings if not (sample.events or has_event_file(sample))]
    if unmarked and not labelled:
        notes += (f"With no marks and in no file of events, these count as background: {listed(unmarked)}.",)
    if labelled:
        notes += ("The marked events were learned. Set train_on=recordings to learn the recordings' labels.",)
    widened = [_widened(own, window, sample.content.duration) for sample, own in fitting]

    pieces: list[Sample] = []
    for label in mark_counts(marks):
        clear = [
            _clear_spans(own, label, cuts, split.margin)
            for own, cuts in zip(widened, split.cuts, strict=True)
        ]
        starts, count = _choose_windows(recordings, clear, label, window)
        if count > (chosen := sum(map(len, starts))):
            notes += (
                f"{chosen:,} of the {count:,} windows of {label} were used, spread over the recordings.",
            )
        if not count:
            notes += (f"No stretch of {label} holds a window of {window:g} s. Set a shorter 'window'.",)
        for sample, own, cuts, groups in zip(recordings, starts, split.cuts, split.groups, strict=True):
            monitor.check()
            pieces += [_piece(sample, at, window, label, groups[bisect(cuts, at)]) for at in own]
    if len({piece.label for piece in pieces}) < min(len(mark_counts(marks)), 2):
        raise InputError(
            f"The marked stretches are too few or too brief for windows of {window:g} s. Mark more, or set a "
            "shorter 'window'."
        )
    return Pieces(
        dataset=replace(dataset, samples=tuple(pieces), grouping=split.grouping),
        extractor=extractor,
        noun="window",
        caveat=split.caveat,
        notes=notes,
        excluded=tuple(excluded),
        recordings=recordings,
        marks=marks,
        cuts=tuple(split.cuts),
        groups=tuple(split.groups),
        group_of={piece.name: piece.group or "" for piece in pieces},
    )


@dataclass(frozen=True)
class _Split:
    cuts: Sequence[Sequence[float]]
    groups: Sequence[Sequence[str]]
    grouping: str
    caveat: str = ""
    margin: float = 0.0  # seconds left out on each side of a cut


def _split(recordings: Sequence[Sample], marks: Sequence[Marks], window: float, grouping: str) -> _Split:
    """Whole people if the labels allow it, else whole recordings, whole events, and last parts of an event."""
    counts = mark_counts(marks)
    people = [sample.group or sample.name for sample in recordings]
    known = any(sample.group for sample in recordings)
    uncut = [[] for _ in recordings]

    def spread_over(units: Sequence[str], fewest: int) -> bool:
        """A stray label must not undo the split for the rest."""
        having = [{unit for unit, own in zip(units, marks, strict=True) if label in own} for label in counts]
        return sum(len(own) >= fewest for own in having) >= 2

    if known and spread_over(people, 2):
        return _Split(uncut, [[person] for person in people], grouping or "the groups given by hand")
    origins = {sample.origin for sample in recordings}
    if len(set(people)) == 1 or (len(origins) == 1 and None not in origins):
        caveat = "The result holds for this patient only."
    elif known:
        caveat = "Too few people have events to hold one out, so the result holds for these patients only."
    else:
        caveat = "The data has no ids, so one person may be on both sides of the test."
    names = [sample.name for sample in recordings]
    if spread_over(names, _FEWEST_UNITS):
        return _Split(uncut, [[name] for name in names], "recording", caveat)

    seconds = _seconds(marks)
    commonest = max(
        (label for label in counts if label != BACKGROUND), key=counts.__getitem__, default=BACKGROUND
    )
    margin = window if seconds[commonest] > 30 * window else window / 2
    if counts[commonest] >= _FEWEST_UNITS:
        cuts = [_cuts_between(own.get(commonest, ()), BACKGROUND in own) for own in marks]
    else:
        sizes = {label: max(seconds[label] / _BLOCKS, 2.5 * window) for label in counts}
        cuts = [_cuts_within(own, sizes) for own in marks]
        caveat += " With so few events, parts of one event were on both sides of the test."
    groups = [
        [f"{name}, block {at + 1}" for at in range(len(own) + 1)]
        for name, own in zip(names, cuts, strict=True)
    ]
    return _Split(cuts, groups, f"contiguous blocks of time, {2 * margin:g} s apart", caveat, margin)


def _cuts_between(spans: Sequence[Span], midway: bool) -> list[float]:
    cuts = [(before[1] + after[0]) / 2 if midway else after[0] for before, after in pairwise(spans)]
    step = math.ceil(len(spans) / _MOST_BLOCKS) or 1
    return cuts[step - 1 :: step]


def _cuts_within(marks: Marks, sizes: Mapping[str, float]) -> list[float]:
    edges = {
        edge
        for label, spans in marks.items()
        for start, end in spans
        for edge in np.linspace(start, end, max(round((end - start) / sizes[label]), 1) + 1)[:-1].tolist()
    }
    return sorted(edges - {0.0})


def _widened(marks: Marks, window: float, duration: float) -> Marks:
    """An event that is briefer than a window takes one around it, out of the background."""

    def wide(start: float, end: float) -> Span:
        first = max(min((start + end - window) / 2, duration - window), 0.0)
        return min(start, first), max(end, first + window)

    events = {label: merged(starmap(wide, spans)) for label, spans in marks.items() if label != BACKGROUND}
    return events | {BACKGROUND: without(marks.get(BACKGROUND, ()), chain.from_iterable(events.values()))}


def _clear_spans(marks: Marks, label: str, cuts: Sequence[float], margin: float) -> list[Span]:
    """A label's stretches, without those that another label shares and the gaps between blocks."""
    others = [span for name, spans in marks.items() if name != label for span in spans]
    return without(marks.get(label, ()), [*others, *((cut - margin, cut + margin) for cut in cuts)])


def _window_starts(spans: Sequence[Span], window: float, step: float) -> np.ndarray:
    parts = []
    for start, end in spans:
        if (spare := end - start - window + 1e-9) >= 0:
            parts.append(start + spare % step / 2 + step * np.arange(spare // step + 1))
    return np.round(np.concatenate([[], *parts]), 3)


def _choose_windows(
    recordings: Sequence[Sample], spans: Sequence[Sequence[Span]], label: str, window: float
) -> tuple[list[list[float]], int]:
    """Each recording's windows of a label, and how many there were to choose from."""
    step = window if sum(map(total_length, spans)) >= _FEW_WINDOWS * window else window / 2
    starts = [_window_starts(own, window, step) for own in spans]
    counts = np.array([len(own) for own in starts])
    limit = _MOST_BACKGROUND_WINDOWS if label == BACKGROUND else _MOST_WINDOWS
    # The same number from each recording that has enough, so that a long one does not crowd out the rest.
    ordered = np.sort(counts)
    fair = (limit - (np.cumsum(ordered) - ordered)) / np.arange(len(ordered), 0, -1)
    most = max(int(fair.max()), 1) if counts.sum() > limit else limit
    chosen = []
    for sample, own in zip(recordings, starts, strict=True):
        kept = own[spread_places(len(own), most)]
        if label == BACKGROUND:  # what a technician turned down is what the model most needs to see
            for start, end in merged(rejected_spans(sample.events)):
                kept = np.union1d(kept, own[(own > start - window) & (own < end)][:_FEW_WINDOWS])
        chosen.append(kept.tolist())
    return chosen, int(counts.sum())


def _piece(sample: Sample, start: float, window: float, label: str, group: str) -> Sample:
    """The same window of the same recording keeps its measured features from run to run."""
    made: dict[float, Sample] = sample.cached(("windows", window), dict)
    if start not in made:
        made[start] = Sample(
            sample.path, sample.content.cropped(start, start + window), ignored=sample.ignored
        )
    name = f"{sample.name} @ {start:.10g} s"
    return replace(
        made[start], name=name, label=label, group=group, columns=sample.columns, simulated=sample.simulated
    )
