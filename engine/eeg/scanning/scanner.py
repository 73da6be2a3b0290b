"""Sliding a model over a recording, and turning its answers into candidates and stretches to review."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.monitor import Monitor
from ...base.stored import Stored
from ...base.threads import map_threads, single_blas_thread
from ...data.dataset import Sample
from ...data.recording import Recording
from ...results.class_model import UNFAMILIAR, ClassModel
from ..description import describe_length
from ..events.meaning import Span, labelled_spans, merged
from ..features.extractor import EegExtractor
from ..features.quality import Quality, complaint
from ..features.montage import Lead
from ..readers.base import runs_of
from .score import EventScore
from .verdict import NEEDS_REVIEW, NOTHING_FLAGGED, Candidate, ScanVerdict, Stretch

_VALUES_AT_ONCE = 2_000_000  # under a tenth of a second of work, so that cancelling is quick
_LOUD = 2.0  # times the largest background of training
_NOT_A_CLEARANCE = "A scan only points to where to look: it cannot rule an event out."
_SKIP_REASONS = {
    Quality.CLIPPED: "clipped",
    Quality.ARTEFACT: "large artefact",
    Quality.NOISE: "noise",
    Quality.FLAT: "flat",
    Quality.GAP: "not recorded",
    Quality.MARKED_BAD: "channels marked bad",
}


class ScanRules(Stored, tag="eeg-scan-rules"):
    """What a model looks for, and how its probabilities become events."""

    classes: tuple[str, ...]
    labels: tuple[str, ...]  # of the marked events that count as true ones
    smoothing: int  # windows averaged; odd
    merge_gap: float  # seconds
    usual_size: float  # µV, the median and the largest of the training background
    largest_size: float


@dataclass(frozen=True)
class Trace:
    """A row for each window of a recording."""

    starts: np.ndarray
    window: float
    probabilities: np.ndarray  # of each event class; NaN where the window could not be measured
    unfamiliar: np.ndarray
    quality: np.ndarray
    clipped: np.ndarray  # whether any channel is
    size: np.ndarray
    montage: np.ndarray  # which of several montages gave the row


def trace_recording(
    recording: Recording,
    extractor: EegExtractor,
    montages: Sequence[Sequence[Lead]],
    models: Sequence[ClassModel],
    model_at: Callable[[np.ndarray], np.ndarray],
    rules: ScanRules,
    jobs: int,
    monitor: Monitor,
) -> Trace:
    """`model_at` gives the number of the model to ask at each time. Of several montages the likeliest counts."""
    window = min(extractor.window, recording.duration)
    spare = recording.duration - window
    starts = np.append(np.arange(0, spare - 1e-6, window / 2), spare)
    columns = [models[0].classes.index(name) for name in rules.classes]
    shape = (len(montages), len(starts))
    probabilities = np.full((*shape, len(columns)), np.nan)
    unfamiliar, clipped, size = np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape)
    quality = np.full(shape, Quality.GAP, np.int8)
    gaps = np.reshape(recording.gaps, (-1, 2))
    gap_ends = np.append(0.0, gaps[:, 1])[np.searchsorted(gaps[:, 0], starts + window - 1e-6)]
    recorded = np.flatnonzero(gap_ends <= starts + 1e-6)
    rate = max(channel.rate for channel in recording.channels)
    step = max(1, int(_VALUES_AT_ONCE / (sum(map(len, montages)) * window * rate)))

    def judge(first: int) -> None:
        rows = recorded[first : first + step]
        asked = model_at(starts[rows] + window / 2)
        for number, measured in enumerate(extractor.measure_each(recording, montages, starts[rows])):
            quality[number, rows], clipped[number, rows] = measured.quality, measured.clipped
            size[number, rows] = measured.size
            usable = measured.quality <= Quality.CLIPPED
            for which in np.unique(asked[usable]):
                own = usable & (asked == which)
                answers = models[which].answer(measured.X[own], np.arange(own.sum()))
                weighed = answers.probabilities * models[which].costs
                probabilities[number, rows[own]] = (weighed / weighed.sum(axis=1, keepdims=True))[:, columns]
                unfamiliar[number, rows[own]] = answers.unfamiliar

    with single_blas_thread():
        map_threads(judge, range(0, len(recorded), step), jobs, monitor, "Scanning")
    likeliest = (np.nan_to_num(probabilities.sum(axis=2), nan=-2) - unfamiliar).argmax(axis=0)
    best = likeliest, np.arange(len(starts))
    return Trace(starts, window, probabilities[best], unfamiliar[best], quality[best], clipped.any(axis=0), size.max(axis=0), likeliest)  # fmt: skip


def read_trace(
    trace: Trace,
    sample: Sample,
    rules: ScanRules,
    threshold: float,
    scored: bool,
    channels: Sequence[str] = (),
) -> ScanVerdict:
    """`channels` names the montages, if there are several."""
    middles = trace.starts + trace.window / 2
    edges = np.concatenate([[0], (middles[1:] + middles[:-1]) / 2, [sample.content.duration]])
    seconds = np.diff(edges)
    raw = trace.probabilities.sum(axis=1)
    measured = ~np.isnan(raw)
    sound = measured & (trace.quality == Quality.GOOD)
    # A new patient's seizure may well be unfamiliar, but if most of a recording is, the model knows nothing here.
    alien = 2 * trace.unfamiliar.sum() > measured.sum() or 2 * sound.sum() < measured.sum()
    familiar = sound & ~trace.unfamiliar
    smooth = _smoothed(np.where(familiar if alien else measured, raw, np.nan), rules.smoothing)
    flagged = smooth >= threshold
    judged = familiar | flagged

    def spans(flags: np.ndarray, gap: float = 0.0) -> list[Span]:
        return merged(((float(edges[a]), float(edges[b])) for a, b in runs_of(flags)), gap)

    def stretches(reasons: dict[str, np.ndarray], gap: float = 0.0) -> tuple[Stretch, ...]:
        """Each window goes under the first reason that holds for it."""
        found, taken = [], np.zeros(len(raw), bool)
        for reason, flags in reasons.items():
            found += [Stretch(onset=a, duration=b - a, reason=reason) for a, b in spans(flags & ~taken, gap)]
            taken |= flags
        return tuple(sorted(found, key=lambda each: each.onset))

    events = spans(flagged, rules.merge_gap)
    candidates, covered = [], np.zeros(len(raw), bool)
    for start, end in events:
        first, last = np.searchsorted(edges, [start, end])
        covered[first:last] = True
        peak = first + int(np.nanargmax(smooth[first:last]))
        label = rules.classes[np.nansum(trace.probabilities[first:last], axis=0).argmax()]
        channel = channels[trace.montage[peak]] if channels else ""
        candidates.append(Candidate(onset=start, duration=end - start, label=label, probability=float(smooth[peak]), channel=channel))  # fmt: skip
    strange = trace.unfamiliar | (trace.quality == Quality.NOISE)
    doubts = {
        "clipped": trace.clipped,
        "large artefact": trace.quality == Quality.ARTEFACT,
        "unfamiliar and large": (strange & (trace.size > rules.usual_size)) | (trace.size > _LOUD * rules.largest_size),
    }  # fmt: skip
    review = stretches({reason: flags & ~covered for reason, flags in doubts.items()}, rules.merge_gap)
    faults = {reason: ~judged & (trace.quality == fault) for fault, reason in _SKIP_REASONS.items()}
    judged_seconds, skipped_seconds = float(seconds[judged].sum()), float(seconds[~judged].sum())

    answer: dict = {"verdict": NEEDS_REVIEW if review else NOTHING_FLAGGED}
    if candidates:
        strongest = max(candidates, key=lambda each: each.probability)
        answer = {"verdict": strongest.label, "probability": strongest.probability}
    elif not judged_seconds or judged_seconds < seconds[~judged & (trace.quality != Quality.GAP)].sum():
        cause = UNFAMILIAR if 2 * (sound & ~judged).sum() > (~judged).sum() else complaint(trace.quality)
        answer = {"reason": f"{cause} Only {describe_length(judged_seconds)} could be judged."}
    verdict = ScanVerdict(
        path=str(sample.path),
        sample=sample.name,
        **answer,
        event_class=" or ".join(rules.classes),
        times=middles,
        trace=np.where(judged, smooth, np.nan).astype(np.float32),
        window=trace.window,
        threshold=threshold,
        candidates=tuple(candidates),
        review=review,
        skipped=stretches(faults | {"unfamiliar": ~judged}),
        judged_seconds=judged_seconds,
        skipped_seconds=skipped_seconds,
    )
    truth = merged(span for label, own in labelled_spans(sample.events, False).items() if label in rules.labels for span in own)  # fmt: skip
    score = EventScore.of(events, truth, judged_seconds) if truth or scored else None
    return verdict.replace(score=score, warnings=(f"{verdict.summary()} {_NOT_A_CLEARANCE}",))


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    """A centred mean that keeps NaN where it is. Missing neighbours count as half, so a lone window needs more."""
    padded = np.pad(np.nan_to_num(values), width // 2)
    present = np.pad(np.where(np.isnan(values), 0.5, 1.0), width // 2, constant_values=0.5)
    sums, counts = (np.convolve(each, np.ones(width), "valid") for each in (padded, present))
    return np.where(np.isnan(values), np.nan, sums / counts)
