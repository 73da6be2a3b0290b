"""Training on marked events: cutting recordings into labelled windows."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, starmap

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..base.words import listed
from ..data.dataset import Dataset, LeftOut, Sample
from ..data.spans import Span, merged, total_length, without
from ..data.thinning import spread_places
from ..evaluation.plan import Prepared
from .blocks import Blocks, split_recordings
from .events.beside import has_event_file
from .events.meaning import BACKGROUND, SEIZURE, rejected_spans
from .features.extractor import EegExtractor
from .marks import Marks, mark_counts
from .scanning.held_out import HeldOutScan
from .settings import EegTrainSettings
from .target import Events
from .training import CHECKS, make_extractor

# Fixed, since a length that followed the marked events would be chosen from the held-out ones too.
_SEIZURE_WINDOW, _EVENT_WINDOW = 4.0, 2.0
_MAX_WINDOWS = 1000  # of each label
_MAX_BACKGROUND_WINDOWS = 2500
_LANDMARKS = (0.25, 0.5, 0.75)  # of a recording's length; several, since one may be spoilt
_FEW_WINDOWS = 60  # with fewer, a label's windows overlap


def prepare_epochs(
    dataset: Dataset, marks: Sequence[Marks], settings: EegTrainSettings, monitor: Monitor
) -> Prepared:
    if not (labels := mark_counts(marks).keys() - {BACKGROUND}):
        raise InputError("No event with a duration is marked. Mark some, or give a file of events.")
    extractor, notes = make_extractor(
        dataset.samples, settings, _SEIZURE_WINDOW if labels == {SEIZURE} else _EVENT_WINDOW
    )
    if len(dataset.label_counts()) > 1:
        notes += ("The marked events were learned. Set train_on=recordings to learn the recordings' labels.",)
    prepared = cut_epochs(dataset, marks, extractor.replace(keep_clipped=True), True, monitor)
    if len(prepared.dataset.label_counts()) < min(len(mark_counts(marks)), 2):
        raise InputError(
            f"The marked stretches are too few or too brief for windows of {extractor.window:g} s. Mark more, or set "
            "a shorter 'window'."
        )
    return replace(prepared, notes=notes + prepared.notes, checks=CHECKS, classes_target=Events.of_marks)


def cut_epochs(
    dataset: Dataset, marks: Sequence[Marks], extractor: EegExtractor, for_folds: bool, monitor: Monitor
) -> Prepared:
    """The labelled windows as samples. For folds, few recordings are divided into blocks to hold out."""
    window, fitting, excluded, notes = extractor.window, [], [], []
    for sample, own in zip(dataset.samples, marks, strict=True):
        try:
            extractor.leads(sample.content, sample.ignored)
            fitting.append((sample, own))
        except CannotJudgeError as error:
            excluded.append(LeftOut(name=sample.name, reason=str(error)))
    if not fitting:
        raise InputError(f"No recording can be used. {excluded[0].name}: {excluded[0].reason}")
    recordings, marks = tuple(sample for sample, _ in fitting), tuple(own for _, own in fitting)
    if for_folds:
        blocks = split_recordings(recordings, marks, window, dataset.grouping)
    else:
        people = [[sample.group or sample.name] for sample in recordings]
        blocks = Blocks([[] for _ in recordings], people, dataset.grouping or "recording")
    unmarked = [sample.name for sample in recordings if not (sample.events or has_event_file(sample))]
    if unmarked and len(dataset.label_counts()) < 2:
        notes.append(
            f"With no marks and in no file of events, these count as background: {listed(unmarked)}."
        )
    widened = [_widened(own, window, sample.content.duration) for sample, own in fitting]
    whole_of: dict[Sample, str] = {}
    for label in mark_counts(marks):
        clear = [
            _clear_spans(own, label, cuts, blocks.margin)
            for own, cuts in zip(widened, blocks.cuts, strict=True)
        ]
        starts, count = _choose_windows(recordings, clear, label, window)
        if count > (chosen := sum(map(len, starts))):
            notes.append(
                f"{chosen:,} of the {count:,} windows of {label} were used, spread over the recordings."
            )
        if not count:
            notes.append(f"No stretch of {label} holds a window of {window:g} s. Set a shorter 'window'.")
        for sample, own, cuts, groups in zip(recordings, starts, blocks.cuts, blocks.groups, strict=True):
            monitor.check()
            whole_of |= {
                _epoch(sample, at, window, label, groups[bisect(cuts, at)]): sample.name for at in own
            }
    # Where epochs start depends on the marks and on the other recordings.
    landmarks = {
        _epoch(sample, round(share * max(sample.content.duration - window, 0)), window, "", ""): sample.name
        for sample in recordings
        for share in _LANDMARKS
    }
    options = dataset.options.replace(
        settings=dataset.options.settings | {"scan": False}
    )  # one verdict a window
    group_of = {epoch.name: epoch.group or "" for epoch in whole_of}
    return Prepared(
        dataset=replace(dataset, samples=tuple(whole_of), grouping=blocks.grouping, options=options),
        extractor=extractor,
        noun="window",
        whole_of={epoch.name: name for epoch, name in (whole_of | landmarks).items()},
        landmarks=tuple(landmarks),
        caveats=blocks.caveats,
        notes=tuple(notes),
        excluded=tuple(excluded),
        scan=HeldOutScan(recordings, marks, blocks, group_of, dataset.options),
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
    limit = _MAX_BACKGROUND_WINDOWS if label == BACKGROUND else _MAX_WINDOWS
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


def _epoch(sample: Sample, start: float, window: float, label: str, group: str) -> Sample:
    """The same window of the same recording keeps its measured features from run to run."""
    made: dict[float, Sample] = sample.cached(("windows", window), dict)
    if start not in made:
        made[start] = Sample(
            sample.path, sample.content.cropped(start, start + window), ignored=sample.ignored
        )
    name = f"{sample.name} @ {start:.10g} s"
    return replace(
        made[start],
        name=name,
        label=label,
        group=group,
        anonymous=not sample.is_identified,
        batches=sample.batches,
        columns=sample.columns,
        simulated=sample.simulated,
    )
