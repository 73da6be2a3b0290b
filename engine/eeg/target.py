"""The EEG model, which gives a recording one verdict or scans it for events."""

from dataclasses import replace

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.dataset import Dataset, Sample
from ..results.class_model import Answers, ClassModel
from ..pipeline.verdict import Verdict
from .description import describe_length
from .electrodes import electrode_name
from .events.beside import has_event_file
from .features.extractor import EegExtractor
from .features.gain import GainRange
from .features.montage import channel_key
from .scanning.candidates import read_trace
from .scanning.rules import ScanRules
from .scanning.scanner import trace_recording
from .settings import EACH_CHANNEL, EegReadSettings

_A_LITTLE_LONGER, _MUCH_LONGER = 1.1, 2.0  # than any training recording
_UNTESTED_SCAN = "This model was tested on whole recordings, so how often it errs in a scan is not known."


class EegModel(ClassModel, tag="eeg-model"):
    gain: GainRange
    rules: ScanRules | None = None  # None if no class stands for an event
    longest: float | None = None  # seconds, of the training recordings; None if trained on marked events
    seeks_seizures: bool = False

    @property
    def windows(self) -> EegExtractor:
        assert isinstance(self.extractor, EegExtractor)
        return self.extractor

    def answer(self, X: np.ndarray, sample_of: np.ndarray) -> Answers:
        answers = super().answer(X, sample_of)
        return replace(answers, unfamiliar=answers.unfamiliar | self.gain.refuses(X, sample_of))

    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        settings = build_settings(EegReadSettings, dataset.options.settings)
        each = (settings.channel or "").casefold() == EACH_CHANNEL
        model = self
        if settings.channel:
            if len(self.windows.channels) > 1:
                raise InputError(
                    "'channel' is for single-channel models, and this one uses several channels."
                )
            channel = electrode_name(settings.channel) or settings.channel
            model = self if each else self.replace(extractor=self.windows.replace(channels=(channel,)))
        scanned = [sample for sample in dataset.samples if each or self._scans(sample, settings.scan)]
        if scanned and self.rules is None:
            raise InputError("This model cannot scan. Train it with two classes, or name the positive class.")
        whole = tuple(
            sample for sample in dataset.samples if not (each or self._scans(sample, settings.scan))
        )
        first, *parts = monitor.split(
            len(whole) * self.windows.window, *(sample.content.duration for sample in scanned)
        )
        verdicts = dict(
            zip(whole, ClassModel.judge(model, replace(dataset, samples=whole), jobs, first), strict=True)
        )
        for sample in whole:
            verdict = verdicts[sample]
            hidden = self._hides_seizure(verdict, settings.threshold)
            if hidden and settings.scan is None and self._is_longer(sample, _A_LITTLE_LONGER):
                scanned.append(sample)
                parts.append(Monitor(cancel=monitor.cancel))
            elif verdict.verdict:
                verdicts[sample] = verdict.replace(warnings=self._cautions(sample, verdict, hidden))
        for sample, part in zip(scanned, parts, strict=True):
            try:
                verdicts[sample] = model._scan(sample, settings.threshold, each, dataset, jobs, part)
            except InputError as error:
                verdicts[sample] = Verdict(path=str(sample.path), sample=sample.name, reason=str(error))
        return [verdicts[sample] for sample in dataset.samples]

    def _hides_seizure(self, verdict: Verdict, threshold: float) -> bool:
        """Whether a window looks like a seizure, though the average of them all does not."""
        rules, rows = self.rules, verdict.row_probabilities
        if not (self.seeks_seizures and rules) or rows is None or verdict.verdict in rules.classes:
            return False
        return bool(rows[:, np.isin(self.classes, rules.classes)].sum(axis=1).max() >= threshold)

    def _cautions(self, sample: Sample, verdict: Verdict, hides_seizure: bool) -> tuple[str, ...]:
        """What a verdict on a whole recording does not cover."""
        cautions = []
        if hides_seizure:
            cautions.append(f"A part of {sample.name} looks like a seizure. Set 'scan' to see where.")
        windows = len(self.windows.window_starts(sample.content))
        used = 1 if verdict.row_probabilities is None else len(verdict.row_probabilities)
        if used < windows:
            cautions.append(
                f"{windows - used} of the {windows} windows of {sample.name} were set aside as flat or spoilt."
            )
        if self._is_longer(sample, _MUCH_LONGER):
            cautions.append(
                f"This verdict is an average over {describe_length(sample.content.duration)}, in which a "
                "brief event would not show. Set 'scan' to look for those."
            )
        return tuple(cautions)

    def _is_longer(self, sample: Sample, times: float) -> bool:
        return sample.content.duration > times * (self.longest or self.windows.window)

    def _scans(self, sample: Sample, asked: bool | None) -> bool:
        """Averaged over a long recording, a seizure would vanish into a reassuring verdict."""
        if asked is not None:
            return asked
        return self.longest is None or (self.seeks_seizures and self._is_longer(sample, _MUCH_LONGER))

    def _scan(
        self, sample: Sample, threshold: float, each: bool, dataset: Dataset, jobs: int, monitor: Monitor
    ) -> Verdict:
        assert self.rules
        recording, extractors = sample.content, {"": self.windows}
        if each:
            good = [
                channel
                for channel in recording.channels
                if channel.role == "eeg" and channel.name not in sample.ignored
            ]
            extractors = {own.name: self.windows.replace(channels=(channel_key(own),)) for own in good}
            if not extractors:
                raise CannotJudgeError("It has no usable EEG channel.")
        montages = [extractor.leads(recording, sample.ignored) for extractor in extractors.values()]
        trace = trace_recording(
            recording,
            self.windows,
            montages,
            [self],
            lambda times: np.zeros(len(times), int),
            self.rules,
            jobs,
            monitor,
        )
        scored = has_event_file(sample) or dataset.options.events in [str(path) for path in sample.files]
        verdict = read_trace(trace, sample, self.rules, threshold, scored, list(extractors) if each else ())
        return (
            verdict if self.longest is None else verdict.replace(warnings=(*verdict.warnings, _UNTESTED_SCAN))
        )
