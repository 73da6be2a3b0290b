"""Turning a scan's probabilities into candidates, stretches to review, and an account of what was skipped."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.words import listed
from ...data.dataset import Sample
from ...data.spans import Span, merged
from ...io.columns import fold_text
from ...pipeline.novelty import UNFAMILIAR
from ...targets.events import EventScore
from ..description import describe_length
from ..events.meaning import labelled_spans
from ..features.quality import Quality, complaint
from ..runs import true_runs
from .rules import ScanRules
from .scanner import Trace
from .verdict import NEEDS_REVIEW, NOTHING_FLAGGED, Candidate, ScanVerdict, Stretch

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


def read_trace(
    trace: Trace,
    sample: Sample,
    rules: ScanRules,
    threshold: float,
    scored: bool,
    channels: Sequence[str] = (),
) -> ScanVerdict:
    """`scored` says that having no marked event is known to be true. `channels` names the montages, if several."""
    raw = trace.probabilities.sum(axis=1)
    measured = ~np.isnan(raw)
    sound = measured & (trace.quality == Quality.GOOD)
    familiar = sound & ~trace.unfamiliar
    # A new patient's seizure may well be unfamiliar or clip, but where most of a recording does, nothing is known.
    trusted = measured if 2 * familiar.sum() >= measured.sum() else familiar
    smooth = _smoothed(np.where(trusted, raw, np.nan), rules.smoothing)
    flagged = smooth >= threshold
    judged = familiar | flagged

    likeliest = np.argmax([_smoothed(each, rules.smoothing) for each in trace.probabilities.T], axis=0)
    found = sorted(
        (start, end, name)
        for code, name in enumerate(rules.classes)
        for start, end in _spans(trace, flagged & (likeliest == code), rules.merge_gap)
    )
    candidates, covered = [], np.zeros(len(raw), bool)
    for start, end, name in found:
        first, last = np.searchsorted(trace.edges, [start, end]).tolist()
        covered[first:last] = True
        peak = first + int(np.nanargmax(smooth[first:last]))
        candidate = Candidate(
            onset=start,
            duration=end - start,
            label=name,
            probability=float(smooth[peak]),
            channel=channels[int(trace.montage[peak])] if channels else "",
        )
        candidates.append(candidate)
    doubts = {reason: flags & ~covered for reason, flags in _doubts(trace, rules).items()}
    review = _stretches(trace, doubts, rules.merge_gap)
    faults = {reason: ~judged & (trace.quality == fault) for fault, reason in _SKIP_REASONS.items()}
    seconds = np.diff(trace.edges)
    score = _score(candidates, sample, rules, float(seconds[judged].sum()))
    verdict = ScanVerdict(
        path=str(sample.path),
        sample=sample.name,
        **_answer(trace, judged, candidates, review),
        event_class=" or ".join(rules.classes),
        times=trace.starts + trace.window / 2,
        trace=np.where(judged, smooth, np.nan).astype(np.float32),
        window=trace.window,
        threshold=threshold,
        candidates=tuple(candidates),
        review=review,
        skipped=_stretches(trace, faults | {"unfamiliar": ~judged}),
        judged_seconds=float(seconds[judged].sum()),
        skipped_seconds=float(seconds[~judged].sum()),
        score=score if score.events or scored else None,
    )
    unseen = f" Mostly flat, spoilt or marked bad, and so not judged: {listed(trace.dead)}."
    account = f"{sample.name}: {verdict.summary()}{unseen * bool(trace.dead and verdict.verdict)}"
    return verdict.replace(warnings=(f"{account} {_NOT_A_CLEARANCE}",))


def _score(candidates: Sequence[Candidate], sample: Sample, rules: ScanRules, seconds: float) -> EventScore:
    """Where each class is one label, only a candidate of the right class finds an event."""
    marks = labelled_spans(sample.events, seizures_only=False)
    pairs = [(rules.classes, rules.labels)]
    if set(rules.classes) == set(rules.labels):
        pairs = [((name,), (name,)) for name in rules.classes]
    scores = [
        EventScore.of(
            merged((each.onset, each.onset + each.duration) for each in candidates if each.label in classes),
            merged(span for label in labels for span in marks.get(fold_text(label), ())),
            seconds / len(pairs),
        )
        for classes, labels in pairs
    ]
    return EventScore.total(scores)


def _doubts(trace: Trace, rules: ScanRules) -> dict[str, np.ndarray]:
    loud = trace.size > _LOUD * rules.largest_size
    return {
        "clipped": trace.clipped,
        "large artefact": trace.artefact,
        "unfamiliar and large": loud | (trace.strange_size > rules.usual_size),
    }


def _answer(
    trace: Trace, judged: np.ndarray, candidates: Sequence[Candidate], review: Sequence[Stretch]
) -> dict[str, Any]:
    if candidates:
        strongest = max(candidates, key=lambda each: each.probability)
        return {"verdict": strongest.label, "probability": strongest.probability}
    missed = trace.quality[~judged & (trace.quality != Quality.GAP)]
    if judged.any() and judged.sum() >= len(missed):
        return {"verdict": NEEDS_REVIEW if review else NOTHING_FLAGGED}
    if 2 * (missed == Quality.GOOD).sum() > len(missed):
        cause = UNFAMILIAR
    else:
        cause = complaint(missed if len(missed) else trace.quality)
    seconds = np.diff(trace.edges)[judged].sum()
    return {"reason": f"{cause} Only {describe_length(seconds)} could be judged." if seconds else cause}


def _spans(trace: Trace, flags: np.ndarray, gap: float) -> list[Span]:
    return merged(map(tuple, trace.edges[true_runs(flags)].tolist()), gap)


def _stretches(trace: Trace, reasons: dict[str, np.ndarray], gap: float = 0.0) -> tuple[Stretch, ...]:
    """Each window goes under the first reason that holds for it."""
    found, taken = [], np.zeros(len(trace.starts), bool)
    for reason, flags in reasons.items():
        found += [
            Stretch(onset=a, duration=b - a, reason=reason) for a, b in _spans(trace, flags & ~taken, gap)
        ]
        taken |= flags
    return tuple(sorted(found, key=lambda each: each.onset))


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    """A centred mean that keeps NaN where it is. Missing neighbours count as half, so a lone window needs more."""
    padded = np.pad(np.nan_to_num(values), width // 2)
    present = np.pad(np.where(np.isnan(values), 0.5, 1.0), width // 2, constant_values=0.5)
    sums, counts = (np.convolve(each, np.ones(width), "valid") for each in (padded, present))
    return np.where(np.isnan(values), np.nan, sums / counts)
