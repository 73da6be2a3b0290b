"""Classes of EEG as a target: one verdict for a recording, or a scan of it for timed events."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..base.stored import fingerprint
from ..data.dataset import ReadOptions, Sample
from ..data.labels import names_reference
from ..data.thinning import thinned
from ..pipeline.data import TrainingData
from ..pipeline.model import Model, Predictions
from ..pipeline.verdict import Verdict
from ..targets.classification import Classes
from .description import describe_length
from .events.beside import has_event_file
from .events.meaning import BACKGROUND, SEIZURE, is_seizure
from .features.extractor import EegExtractor
from .features.montage import channel_key
from .scanning.candidates import read_trace
from .scanning.rules import ScanRules
from .scanning.scanner import trace_recording
from .scanning.verdict import NOTHING_FLAGGED
from .settings import EACH_CHANNEL, EegReadSettings

_A_LITTLE_LONGER, _MUCH_LONGER = 1.1, 2.0  # than any training recording
_SAMPLES_FOR_SIZE, _WINDOWS_FOR_SIZE = 200, 400
# Fixed, so that the held-out events choose nothing in the scan that is scored on them.
_SMOOTHING = 3  # windows, which overlap by half
_SEIZURE_MERGE_GAP = 10.0  # seconds
_UNTESTED_SCAN = "This model was tested on whole recordings, so how often it errs in a scan is not known."
_NO_PREVALENCE = "A scan's probabilities take no prevalence. Set 'threshold' to flag more or less."


class Events(Classes):
    rules: ScanRules | None = None  # None if no class is known to stand for an event
    longest: float | None = None  # seconds, of the training recordings; None if trained on marked events
    seeks_seizures: bool = False

    @classmethod
    def of_recordings(cls, classes: Classes) -> Self:
        """It can scan for the class that is named as the one to detect, or else for seizures."""
        seizures = _seizure_classes(classes)
        sought = [classes.positive] if classes.positive and classes.positive not in seizures else seizures
        labels = [SEIZURE] if sought == seizures else []
        return cls._seeking(classes, sought, labels, 1).replace(longest=0.0)

    @classmethod
    def of_marks(cls, classes: Classes) -> Self:
        """It scans for the class to detect, or else for every class that is not the background."""
        quiet = [classes.merged.get(BACKGROUND, BACKGROUND), *filter(names_reference, classes.classes)]
        others = [name for name in classes.classes if name not in quiet] or list(classes.classes)
        sought = [classes.positive] if classes.positive else others
        return cls._seeking(
            classes, sought, [own for name in sought for own in classes.labels_of(name)], _SMOOTHING
        )

    @classmethod
    def _seeking(cls, classes: Classes, sought: list[str], labels: list[str], smoothing: int) -> Self:
        seizures = bool(sought) and set(sought) <= set(_seizure_classes(classes))
        gap = _SEIZURE_MERGE_GAP if seizures else 0.0
        rules = ScanRules(classes=tuple(sought), labels=tuple(labels), smoothing=smoothing, merge_gap=gap)
        return cls(**dict(classes), rules=rules if sought else None, seeks_seizures=seizures)

    def at_prevalence(self, prevalence: float) -> Self:
        if self.longest is None:
            raise InputError(_NO_PREVALENCE)
        return super().at_prevalence(prevalence)

    def fit(self, data: TrainingData, monitor: Monitor) -> Self:
        fitted = self  # marked windows are subsampled, so their shares mean nothing
        if self.longest is not None:
            longest = max(sample.content.duration for sample in data.samples)
            fitted = super().fit(data, monitor).replace(longest=longest)
        if self.rules is None:
            return fitted
        calm = data[~np.isin(data.y, self.codes(self.rules.classes))]
        usual, largest = _sizes(calm if len(calm) else data, monitor)
        return fitted.replace(rules=self.rules.replace(usual_size=usual, largest_size=largest))

    def predict(
        self, model: Model, samples: Sequence[Sample], options: ReadOptions, jobs: int, monitor: Monitor
    ) -> Predictions:
        settings, windows = build_settings(EegReadSettings, options.settings), _windows(model)
        each = (settings.channel or "").casefold() == EACH_CHANNEL
        scans = np.array(
            [each or self._scans(sample, settings.scan, windows) for sample in samples], dtype=bool
        )
        if scans.any() and self.rules is None:
            raise InputError(
                "This model cannot scan, since it has no class to detect. Train it again and name one."
            )
        whole, scanned = np.flatnonzero(~scans).tolist(), np.flatnonzero(scans).tolist()
        first, *parts = monitor.split(
            len(whole) * windows.window, *(samples[at].content.duration for at in scanned)
        )
        pooled = super().predict(model, [samples[at] for at in whole], options, jobs, first)
        outputs = np.full((len(samples), self.width), np.nan)
        outputs[whole] = pooled.outputs
        verdicts = dict(zip(whole, pooled.verdicts, strict=True))
        for at, verdict in verdicts.items():
            hidden = self._hides_seizure(verdict, settings.threshold)
            if hidden and settings.scan is None and self._is_longer(samples[at], _A_LITTLE_LONGER, windows):
                scanned.append(at)
                parts.append(Monitor(cancel=monitor.cancel))
            elif verdict.verdict and (cautions := self._cautions(samples[at], verdict, hidden, windows)):
                verdicts[at] = verdict.replace(warnings=cautions)
        for at, part in zip(scanned, parts, strict=True):
            try:
                verdicts[at] = self._scan(model, samples[at], settings.threshold, each, options, jobs, part)
            except InputError as error:
                verdicts[at] = Verdict(path=str(samples[at].path), sample=samples[at].name, reason=str(error))
            outputs[at] = self._scan_outputs(verdicts[at])
        return Predictions(outputs, [verdicts[at] for at in range(len(samples))])

    def _scan_outputs(self, verdict: Verdict) -> np.ndarray:
        """A scan as one answer for its recording. Only "nothing flagged", with one class left, names that class."""
        assert self.rules
        others = [name for name in self.classes if name not in self.rules.classes]
        name = others[0] if verdict.verdict == NOTHING_FLAGGED and len(others) == 1 else verdict.verdict
        named = [float(own == name) for own in self.classes] if name in self.classes else [np.nan]
        return np.resize(named, self.width)  # the same in each form

    def _hides_seizure(self, verdict: Verdict, threshold: float) -> bool:
        """Whether a window looks like a seizure, though the average of them all does not."""
        rules, rows = self.rules, verdict.row_probabilities
        if not (self.seeks_seizures and rules) or rows is None or verdict.verdict in rules.classes:
            return False
        return bool(rows[:, np.isin(self.classes, rules.classes)].sum(axis=1).max() >= threshold)

    def _cautions(
        self, sample: Sample, verdict: Verdict, hides_seizure: bool, windows: EegExtractor
    ) -> tuple[str, ...]:
        """What a verdict on a whole recording does not cover."""
        cautions = []
        if hides_seizure:
            cautions.append(f"A part of {sample.name} looks like a seizure. Set 'scan' to see where.")
        count = len(windows.window_starts(sample))
        used = 1 if verdict.row_probabilities is None else len(verdict.row_probabilities)
        if used < count:
            cautions.append(
                f"{count - used} of the {count} windows of {sample.name} were set aside as flat or spoilt."
            )
        if self._is_longer(sample, _MUCH_LONGER, windows):
            cautions.append(
                f"This verdict is an average over {describe_length(sample.content.duration)}, in which a "
                "brief event would not show." + " Set 'scan' to look for those." * (self.rules is not None)
            )
        return tuple(cautions)

    def _is_longer(self, sample: Sample, times: float, windows: EegExtractor) -> bool:
        return sample.content.duration > times * (self.longest or windows.window)

    def _scans(self, sample: Sample, asked: bool | None, windows: EegExtractor) -> bool:
        """Averaged over a long recording, a seizure would vanish into a reassuring verdict."""
        if asked is not None:
            return asked
        return self.longest is None or (
            self.seeks_seizures and self._is_longer(sample, _MUCH_LONGER, windows)
        )

    def _scan(
        self,
        model: Model,
        sample: Sample,
        threshold: float,
        each: bool,
        options: ReadOptions,
        jobs: int,
        monitor: Monitor,
    ) -> Verdict:
        assert self.rules
        recording, windows = sample.content, _windows(model)
        extractors = {"": windows}
        if each:
            good = [own for own in recording.channels if own.role == "eeg" and own.name not in sample.ignored]
            extractors = {own.name: windows.replace(channels=(channel_key(own),)) for own in good}
            if not extractors:
                raise CannotJudgeError("It has no usable EEG channel.")
        montages = [extractor.leads(recording, sample.ignored) for extractor in extractors.values()]
        trace = trace_recording(
            recording,
            windows,
            montages,
            [model],
            lambda times: np.zeros(len(times), int),
            self.rules,
            jobs,
            monitor,
        )
        scored = has_event_file(sample) or options.events in [str(path) for path in sample.files]
        verdict = read_trace(trace, sample, self.rules, threshold, scored, list(extractors) if each else ())
        if self.longest is None:
            return verdict
        cautions = [_UNTESTED_SCAN, *[_NO_PREVALENCE] * (self.prevalence is not None)]
        return verdict.replace(warnings=(*verdict.warnings, *cautions))


def _windows(model: Model) -> EegExtractor:
    assert isinstance(model.extractor, EegExtractor)
    return model.extractor


def _seizure_classes(classes: Classes) -> list[str]:
    return [
        name for name in classes.classes if is_seizure(name) or all(map(is_seizure, classes.labels_of(name)))
    ]


def _sizes(data: TrainingData, monitor: Monitor) -> tuple[float, float]:
    """The median amplitude of the windows, and nearly the largest."""
    extractor = data.all_rows.extractor
    assert isinstance(extractor, EegExtractor)
    most = max(_WINDOWS_FOR_SIZE // len(data.all_rows.samples), 2)  # the same in every fold, so measured once
    key, sizes = ("sizes", most, fingerprint(extractor)), []
    for sample in thinned(data.samples, _SAMPLES_FOR_SIZE):
        monitor.check()
        sizes += sample.cached((key, sample.events), lambda sample=sample: extractor.sizes(sample, most))
    usual, largest = np.quantile(sizes or [0.0], [0.5, 0.99])
    return float(usual), float(largest)
