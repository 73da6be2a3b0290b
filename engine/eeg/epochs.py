"""Training on marked events: cutting recordings into labelled windows."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, starmap

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..base.words import listed
from ..data.dataset import Dataset, LeftOut, Sample
from ..data.thinning import spread_places
from ..kind import Prepared
from .blocks import split_recordings
from .events.beside import has_event_file
from .events.meaning import BACKGROUND, SEIZURE, rejected_spans
from ..data.spans import Span, merged, total_length, without
from .marks import Marks, mark_counts
from .settings import EegTrainSettings
from .training import make_extractor

# Fixed, since a length that followed the marked events would be chosen from the held-out ones too.
_SEIZURE_WINDOW, _EVENT_WINDOW = 4.0, 2.0
_MOST_WINDOWS = 1000  # of each label
_MOST_BACKGROUND_WINDOWS = 2500
_FEW_WINDOWS = 60  # with fewer, a label's windows overlap


@dataclass(frozen=True)
class Pieces(Prepared):
    """With what is needed to scan each stretch of the recordings by a model that never saw it."""

    recordings: tuple[Sample, ...] = ()
    marks: tuple[Marks, ...] = ()
    cuts: tuple[Sequence[float], ...] = ()  # between each recording's blocks
    groups: tuple[Sequence[str], ...] = ()  # of each recording's blocks
    group_of: Mapping[str, str] = field(default_factory=dict)  # by a window's name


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
    split = split_recordings(recordings, marks, window, dataset.grouping)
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
