"""EEG as a kind of data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..evaluation.plan import Plan, Prepared
from ..io.text import read_head
from ..kind import Kind, Reader
from ..pipeline.model import Model
from ..targets.classification import Classes
from .alpha import ALPHA_SIMULATOR
from .conditions import conditions
from .description import describe_recording, export_recording
from .electrodes import electrode_name
from .epochs import cut_epochs, prepare_epochs
from .events.beside import check_given_events, has_event_file, side_files, with_events
from .events.formats import EVENT_FILE_NAME, is_event_file, read_event_file
from .events.meaning import BACKGROUND, SEIZURE, is_seizure
from .features.extractor import EegExtractor
from .marks import event_marks, mark_counts
from .readers.bids import bids_bad_channels, bids_columns
from .readers.files import bundle_recordings, read_recording, recognise_recording, recording_path
from .readers.patient import HIDDEN_NOTE
from .settings import EACH_CHANNEL, EegReadSettings, EegTrainSettings
from .simulation.seizures import SEIZURE_SIMULATOR
from .target import Events
from .training import prepare_recordings


class EegReader(Reader):
    kind = "eeg"

    def recognise(self, path: Path) -> float:
        if EVENT_FILE_NAME.fullmatch(path.name) and re.search(r"(?i)onset|seizure", read_head(path)):
            return 0.8
        return recognise_recording(path)

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        return bundle_recordings(paths)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        path = files[0]
        if path.suffix.casefold() != ".edf" and is_event_file(path):
            summary = read_event_file(path).summary()
            raise InputError(f"It holds no signal, only {summary}. Give it as the events of its recording.")
        reading, place = read_recording(files, options), recording_path(files)
        sample = Sample(
            path=place,
            content=replace(reading.recording, format=reading.recording.format or path.suffix.casefold()),
            name="" if place == path else place.absolute().name,
            label=reading.label,
            columns=bids_columns(path),
            events=reading.events,
            ignored=reading.ignored + bids_bad_channels(path),
            origin=reading.patient.origin(),
            simulated=reading.simulated,
            notes=reading.notes,
        )
        sample = with_events(sample, options.events)
        events = reading.patient.hidden_in(sample.events)
        notes = (HIDDEN_NOTE,) if events != sample.events else ()
        return [replace(sample, events=events, notes=sample.notes + notes) if notes else sample]


class EegKind(Kind):
    name = "eeg"
    title = "EEG"
    noun = "recording"
    group_noun = "person"
    origin_meaning = "the patient id in the file headers"
    read_settings = EegReadSettings
    lasting_read_settings = ("variable", "threshold")
    train_settings = EegTrainSettings
    simulators = (SEIZURE_SIMULATOR, ALPHA_SIMULATOR)
    # Kernels on centres in place of rows cost EEG about a point of accuracy.
    method_defaults = {"auto": {"exact_kernels": True}}  # noqa: RUF012

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        """A file of events is listed only if no recording takes it up, so that it can say so."""
        event_files = dict.fromkeys(filter(is_event_file, paths))
        bundles = super().bundle([path for path in paths if path not in event_files])
        recordings = (recording_path(files) for files in bundles if event_files)
        taken = {path.absolute() for recording in recordings for path in side_files(recording)}
        return bundles + [(path,) for path in event_files if path.absolute() not in taken]

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        """Our own reader adds the files of events itself, since it must then hide the patient's name in them."""
        reader = self.reader_of(files[0])
        samples = reader.read(files, options)
        if isinstance(reader, EegReader):
            return samples
        return [with_events(replace(sample, path=files[0]), options.events) for sample in samples]

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        if not dataset.options.events:
            return dataset
        return replace(
            dataset, notes=dataset.notes + check_given_events(dataset.samples, dataset.options.events)
        )

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe_recording(sample)

    def conditions(self, sample: Sample) -> dict[str, str | float]:
        return conditions(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export_recording(samples[0].content)

    def labels(self, dataset: Dataset) -> dict[str, int]:
        marks = event_marks(dataset)
        return dataset.label_counts() if marks is None else mark_counts(marks)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        marks = event_marks(dataset) if plan.target == Classes.name else None
        if marks is None:
            return prepare_recordings(dataset, plan.kind_settings)
        return prepare_epochs(dataset, marks, plan.kind_settings, monitor)

    def prepare_test(self, model: Model, dataset: Dataset, monitor: Monitor) -> Prepared:
        """A model of marked events is tested on marks, where there are any."""
        target, marked = model.target, any(each.events or has_event_file(each) for each in dataset.samples)
        if not (isinstance(target, Events) and target.longest is None and marked):
            return Prepared(dataset, model.extractor)
        assert isinstance(model.extractor, EegExtractor)
        learned = {label for name in target.classes for label in target.labels_of(name)}
        settings = {"train_on": "seizures" if learned <= {SEIZURE, BACKGROUND} else "events"}
        marks = event_marks(replace(dataset, options=dataset.options.replace(settings=settings)))
        return cut_epochs(dataset, marks or (), model.extractor, False, monitor)

    def positive(self, classes: Sequence[str]) -> str | None:
        seizures = list(filter(is_seizure, classes))
        return seizures[0] if len(classes) == 2 and len(seizures) == 1 else super().positive(classes)

    def configure(self, model: Model, options: ReadOptions) -> Model:
        settings, extractor = build_settings(EegReadSettings, options.settings), model.extractor
        each = (settings.channel or "").casefold() == EACH_CHANNEL
        if (settings.scan or each) and not isinstance(model.target, Events):
            raise InputError("This model gives one answer for a whole recording, so it cannot scan.")
        if settings.channel and not (isinstance(extractor, EegExtractor) and len(extractor.channels) == 1):
            raise InputError("'channel' is for single-channel models, and this one uses several channels.")
        if not settings.channel or each:
            return model
        channel = electrode_name(settings.channel) or settings.channel
        return model.replace(extractor=extractor.replace(channels=(channel,)))


KIND = EegKind()
