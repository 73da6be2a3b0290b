"""EEG as a kind of data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.monitor import Monitor
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..kind import Kind, Plan, Prepared
from .description import describe_recording, export_recording
from .readers.edf import read_edf
from .readers.text import read_text_recording, recognise_text
from .settings import EegReadSettings, EegTrainSettings
from .training import prepare_recordings


class EegKind(Kind):
    name = "eeg"
    title = "EEG"
    noun = "recording"
    group_noun = "person"
    origin_meaning = "the patient id in the file headers"
    read_settings = EegReadSettings
    train_settings = EegTrainSettings

    def recognise(self, path: Path) -> float:
        return 1.0 if path.suffix.lower() in (".edf", ".bdf") else recognise_text(path)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        path = files[0]
        r = (read_edf if path.suffix.lower() in (".edf", ".bdf") else read_text_recording)(path, options)
        return [
            Sample(
                path,
                r.recording,
                label=r.label,
                events=r.events,
                origin=r.origin,
                simulated=r.simulated,
                notes=r.notes,
            )
        ]

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe_recording(sample)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export_recording(samples[0].content)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        return prepare_recordings(dataset, plan.kind_settings)


KIND = EegKind()
