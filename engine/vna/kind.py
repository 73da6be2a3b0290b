"""Sweeps of a vector network analyser as a kind of data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..evaluation.plan import Plan, Prepared
from ..kind import Kind, Reader, Simulator
from ..pipeline.model import Model
from . import readers, training
from .contents import conditions, describe, export
from .features import SweepExtractor
from .scans import join_scans
from .settings import PAPER_SETTINGS, PhantomSettings, ReadSettings, TrainSettings
from .simulator import write_study


class VnaReader(Reader):
    kind = "vna"

    def recognise(self, path: Path) -> float:
        return readers.recognise(path)

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        return readers.bundle(paths)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return [readers.read(files, options)]


class VnaKind(Kind):
    name = "vna"
    title = "VNA"
    noun = "measurement"  # a scan or a single sweep; a run says which
    group_noun = "specimen"
    origin_meaning = "scan"
    read_settings = ReadSettings
    lasting_read_settings = ("trace_format", "trace_name", "pattern")
    train_settings = TrainSettings
    method_defaults = {"pso": PAPER_SETTINGS}  # noqa: RUF012
    simulators = (
        Simulator("vna", "Scans of a head phantom, with and without a clot.", PhantomSettings, write_study),
    )

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        mode = build_settings(ReadSettings, dataset.options.settings).scans
        samples, notes = join_scans(dataset.samples, mode)
        samples = [
            replace(sample, origin=sample.name) if sample.content.pairs else sample for sample in samples
        ]
        return replace(dataset, samples=tuple(samples), notes=(*dataset.notes, *notes))

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe(sample.content)

    def conditions(self, sample: Sample) -> dict[str, str | float]:
        return conditions(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export(samples)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        return training.prepare(dataset, plan, monitor)

    def prepare_test(self, model: Model, dataset: Dataset, monitor: Monitor) -> Prepared:
        assert isinstance(model.extractor, SweepExtractor)
        return Prepared(dataset, model.extractor, noun=model.extractor.noun)


KIND = VnaKind()
