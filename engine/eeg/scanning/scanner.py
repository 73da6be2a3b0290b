"""Sliding a model over a recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from ...base.monitor import Monitor
from ...base.threads import map_threads, single_blas_thread
from ...data.recording import Recording
from ...data.rows import Rows
from ...estimators.predictors.base import Classifier
from ...pipeline.model import Model
from ...targets.classification import Classes
from ..features.extractor import EegExtractor, Measured
from ..features.montage import Lead
from ..features.quality import Quality
from ..runs import true_runs
from .rules import ScanRules

# Under 0.1 s, for Cancel.
_VALUES_AT_ONCE = {"standard": 2_000_000, "wavelet": 2_000_000, "frft": 500_000, "signal": 500_000}
_LARGE_BLOCK_BYTES = 30 << 20


@dataclass(frozen=True)
class Trace:
    """A row for each window of a recording."""

    starts: np.ndarray
    window: float
    edges: np.ndarray  # of the time that each window answers for, since they overlap
    probabilities: np.ndarray  # of each event class; NaN where the window could not be measured
    unfamiliar: np.ndarray
    quality: np.ndarray
    # These four speak of any channel, so that a quiet one cannot hide another.
    clipped: np.ndarray
    artefact: np.ndarray
    size: np.ndarray
    strange_size: np.ndarray  # of the largest that is unfamiliar or noise; 0 for none
    montage: np.ndarray  # which of several montages gave the row
    dead: tuple[str, ...]  # the channels that were unusable most of the time


def trace_recording(
    recording: Recording,
    extractor: EegExtractor,
    montages: Sequence[Sequence[Lead]],
    models: Sequence[Model],
    model_at: Callable[[np.ndarray], np.ndarray],
    rules: ScanRules,
    jobs: int,
    monitor: Monitor,
    memory: dict[int, list[Measured]] | None = None,
) -> Trace:
    """`model_at` gives the number of the model to ask at each time. Of several montages the likeliest counts.

    `memory` keeps the features for another scan of the same recording, with the same extractor and montages.
    """
    window = min(extractor.window, recording.duration)
    spare = recording.duration - window
    starts = np.append(np.arange(0, spare - 1e-6, window / 2), spare)
    columns = [models[0].classes.index(name) for name in rules.classes]
    shape = (len(montages), len(starts))
    probabilities = np.full((*shape, len(columns)), np.nan)
    unfamiliar, size, quality = np.zeros(shape, bool), np.zeros(shape), np.full(shape, Quality.GAP, np.int8)
    faults = np.full((*shape, len(montages[0])), Quality.GAP, np.int8)
    gaps = np.reshape(recording.gaps, (-1, 2))
    gap_ends = np.append(0.0, gaps[:, 1])[np.searchsorted(gaps[:, 0], starts + window - 1e-6)]
    recorded = np.flatnonzero(gap_ends <= starts + 1e-6)
    rate = max(channel.rate for channel in recording.channels)
    step = max(1, int(_VALUES_AT_ONCE[extractor.feature_set] / (sum(map(len, montages)) * window * rate)))

    def judge(first: int) -> None:
        rows = recorded[first : first + step]
        asked = model_at(starts[rows] + window / 2)
        # Signals would take twice the room of the whole recording.
        known = {} if memory is None or extractor.feature_set == "signal" else memory
        if first not in known:
            known[first] = extractor.measure_each(recording, montages, starts[rows])
        for number, measured in enumerate(known[first]):
            quality[number, rows], faults[number, rows] = measured.quality, measured.faults
            size[number, rows] = measured.size
            usable = measured.quality <= Quality.CLIPPED
            for which in np.unique(asked[usable]):
                own = usable & (asked == which)
                shares, unfamiliar[number, rows[own]] = _predict_windows(models[which], measured.X[own])
                probabilities[number, rows[own]] = shares[:, columns]

    # Having freed one large block, glibc keeps smaller ones for reuse instead of asking the system for each anew.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    with single_blas_thread():
        map_threads(judge, range(0, len(recorded), step), jobs, monitor, "Scanning")
    likeliest = (np.nan_to_num(probabilities.sum(axis=2), nan=-2) - unfamiliar).argmax(axis=0)
    best = likeliest, np.arange(len(starts))
    is_dead = 2 * (faults[:, recorded] > Quality.CLIPPED).sum(axis=1) > len(recorded)
    leads = compress(chain.from_iterable(montages), is_dead.ravel())
    return Trace(
        starts=starts,
        window=window,
        edges=np.concatenate([[0], (starts[1:] + starts[:-1] + window) / 2, [recording.duration]]),
        probabilities=probabilities[best],
        unfamiliar=unfamiliar[best],
        quality=quality[best],
        clipped=_clipped(faults),
        artefact=(quality == Quality.ARTEFACT).max(axis=0),
        size=size.max(axis=0),
        strange_size=(size * (unfamiliar | (quality == Quality.NOISE))).max(axis=0),
        montage=likeliest,
        dead=tuple(lead.name(recording) for lead in leads),
    )


def _predict_windows(model: Model, X: np.ndarray) -> tuple[np.ndarray, list[bool]]:
    """Each window's probabilities, weighed by the costs, and whether a check objects to it."""
    assert isinstance(model.predictor, Classifier) and isinstance(model.target, Classes)
    x = model.transform(X)
    weighed = model.predictor.calibrate(model.predictor.scores(x)) * model.target.costs
    reasons = model.reasons(Rows(model.extractor, X, np.arange(len(X))), x)
    return weighed / weighed.sum(axis=1, keepdims=True), [reason is not None for reason in reasons]


def _clipped(faults: np.ndarray) -> np.ndarray:
    """A channel that goes flat straight after clipping is being held at the amplifier's limit."""
    found = np.zeros(faults.shape[1], bool)
    for channel in np.hstack(list(faults)).T:
        clipped = channel == Quality.CLIPPED
        for first, last in true_runs(clipped | (channel == Quality.FLAT)):
            found[first:last] |= clipped[first:last].any()
    return found
