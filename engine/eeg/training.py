"""The common form of a data set's recordings."""

from collections.abc import Sequence

import numpy as np

from ..base.errors import InputError
from ..base.words import counted
from ..data.dataset import Dataset, Sample
from ..evaluation.plan import Prepared
from ..pipeline.novelty import NoveltyCheck
from .events.meaning import clean_spans, seizure_spans
from .features.extractor import EegExtractor
from .features.gain import GainRange
from .features.montage import common_channels, reference_of
from .features.reference import common_reference
from .features.standard import TOP
from .settings import EegTrainSettings
from .target import Events

CHECKS = (NoveltyCheck, GainRange)
_LONGEST_WINDOW = 30.0
_SHORTEST_WINDOW = 4.0
_MIN_TRIAL, _MAX_TRIAL = 0.1, 10.0  # seconds; as a signal, a trial stays whole so that its times line up
_ENOUGH_ROWS = 200
_SLOWEST_RATE = 32.0
_USABLE_SHARE_OF_RATE = 0.45  # anti-aliasing filters bend the spectrum above this
_RARE = 0.05  # so few short or slow recordings are left out rather than allowed to set the form of all


def prepare_recordings(dataset: Dataset, settings: EegTrainSettings) -> Prepared:
    """Long windows measure more steadily, so they are shortened only to get enough rows from few recordings."""
    clean = [
        [end - start for start, end in clean_spans(s.events, s.content.duration)] for s in dataset.samples
    ]
    longest = [max(own) for own in clean if own] or [_LONGEST_WINDOW]
    window = min(float(np.quantile(longest, _RARE, method="lower")), _LONGEST_WINDOW)
    if settings.features == "standard":
        parts = np.ceil(_ENOUGH_ROWS / max(sum(map(sum, clean)) / window, 1))
        window = np.floor(max(window / parts, min(_SHORTEST_WINDOW, window)))
    if settings.features == "signal" and window > _MAX_TRIAL:
        window = _SHORTEST_WINDOW
    window = max(float(window), _MIN_TRIAL if settings.features == "signal" else 1.0)
    extractor, notes = make_extractor(dataset.samples, settings, window)
    if marked := sum(bool(seizure_spans(sample.events)) for sample in dataset.samples):
        notes += (
            f"The recordings' labels were learned, not the seizures marked in {counted(marked, 'recording')}. "
            "Set train_on=seizures to learn those.",
        )
    if spoilt := sum(
        sum(own) < sample.content.duration for own, sample in zip(clean, dataset.samples, strict=True)
    ):
        notes += (f"Stretches marked as artefact or bad were left out, in {counted(spoilt, 'recording')}.",)
    return Prepared(dataset, extractor, notes=notes, checks=CHECKS, classes_target=Events.of_recordings)


def make_extractor(
    samples: Sequence[Sample], settings: EegTrainSettings, window: float
) -> tuple[EegExtractor, tuple[str, ...]]:
    references = {reference_of(sample.content) for sample in samples if sample.content.eeg_channels()}
    reference, channels = common_reference(references, common_channels(samples, settings.channels))
    rates = [
        max(sample.content.channels[at].rate for at in eeg)
        for sample in samples
        if (eeg := sample.content.eeg_channels())
    ]
    rate = float(np.quantile(rates or [0], _RARE, method="lower"))
    if rate < _SLOWEST_RATE:
        raise InputError(
            f"The EEG was sampled at {rate:g} Hz, but training needs {_SLOWEST_RATE:g} Hz or more."
        )
    top = min(TOP, _USABLE_SHARE_OF_RATE * rate) if settings.features == "standard" else rate / 2
    extractor = EegExtractor(
        feature_set=settings.features,
        channels=channels,
        window=settings.window or window,
        rate=rate,
        top=top,
        reference=reference,
    )
    notes = [f"Features were measured up to {top:.3g} Hz, in windows of {extractor.window:.3g} s."]
    if len(set(rates)) > 1:
        notes.append(f"The rates differ, from {min(rates):g} to {max(rates):g} Hz, and were brought to one.")
    if reference != "recorded":
        average = "the average of each side, without the midline" if reference == "sides" else "their average"
        notes.append(f"The recordings differ in reference, so the channels were referred to {average}.")
    return extractor, tuple(notes)
