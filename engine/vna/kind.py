"""Sweeps of a vector network analyser as a kind of data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..kind import Kind, Plan, Prepared, Simulator
from ..results.class_model import ClassModel
from ..evaluation.run import Provenance, Run
from ..results.screening import with_screen
from . import readers, training
from .contents import describe, export
from .model import SweepModel
from .pair_levels import PairLevels
from .scans import join_scans
from .settings import PhantomSettings, ReadSettings, TrainSettings
from .simulator import write_study


class VnaKind(Kind):
    name = "vna"
    title = "VNA"
    noun = "measurement"  # a scan or a single sweep; a run says which
    group_noun = "specimen"
    origin_meaning = "scan"
    read_settings = ReadSettings
    lasting_read_settings = ("trace_format", "trace_name", "pattern")
    train_settings = TrainSettings
    method_defaults = {"pso": {"learning_curve": True}}  # noqa: RUF012
    simulators = (
        Simulator("vna", "Scans of a head phantom, with and without a clot.", PhantomSettings, write_study),
    )

    def recognise(self, path: Path) -> float:
        return readers.recognise(path)

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        return readers.bundle(paths)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return [readers.read(files, options)]

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        mode = build_settings(ReadSettings, dataset.options.settings).scans
        samples, notes = join_scans(dataset.samples, mode)
        samples = [
            replace(sample, origin=sample.name) if sample.content.pairs else sample for sample in samples
        ]
        return replace(dataset, samples=tuple(samples), notes=(*dataset.notes, *notes))

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export(samples)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        return training.prepare(dataset, plan.kind_settings, plan.method.name, monitor)

    def finish(
        self, run: Run, prepared: Prepared, fold_models: Sequence[ClassModel], plan: Plan, monitor: Monitor
    ) -> Run:
        assert isinstance(prepared, training.PreparedSweeps)
        if prepared.noun == "scan":
            run = with_screen(run, prepared.dataset, fold_models, PairLevels, monitor)
        assert isinstance(run.model, ClassModel)
        class_of = plan.request.class_of(prepared.dataset.label_counts(), run.classes)
        samples = prepared.dataset.samples
        scans = [[s.content for s in samples if class_of.get(s.label or "") == name] for name in run.classes]
        return run.replace(
            model=SweepModel.around(run.model, scans, monitor),
            provenance=Provenance(file_hashes=prepared.reference_hashes),
        )


KIND = VnaKind()
