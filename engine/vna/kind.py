"""Sweeps of a vector network analyser as a kind of data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..base.monitor import Monitor
from ..base.settings import build_settings
from ..data.columns import fold_value
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.sweep import Scan, decibels
from ..data.table import Table
from ..kind import Kind, Plan, Prepared, Simulator
from ..results.class_model import ClassModel
from ..results.run import Run
from . import readers, training
from .model import SweepModel
from .responses import describe_range
from .scans import join_scans
from .settings import PhantomSettings, ReadSettings, TrainSettings
from .simulator import write_study


class VnaKind(Kind):
    name = "vna"
    title = "VNA"
    noun = "scan"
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
        scan: Scan = sample.content
        chosen = scan.choose()
        frequency = chosen[0].frequency
        has_phase = all(sweep.has_phase for sweep in chosen)
        what = f"{len(chosen)} antenna pairs" if scan.pairs else ", ".join(scan.parameters)
        points = f"{len(frequency)} point{'s' * (len(frequency) > 1)}"
        return {
            "summary": f"{what}; {points}, {describe_range(frequency)}{'; no phase' * (not has_phase)}",
            "format": scan.format,
            "ports": scan.ports,
            "parameters": list(scan.parameters),
            "pairs": [sweep.pair for sweep in chosen if sweep.pair],
            "points": len(frequency),
            "start_hz": float(frequency[0]),
            "stop_hz": float(frequency[-1]),
            "has_phase": has_phase,
            "impedance_ohm": scan.impedance,
        }

    def export(self, samples: Sequence[Sample]) -> Table:
        """Where sweeps have different frequencies, each has empty cells at those of the others."""
        frequency = np.unique(
            np.concatenate([s.frequency for sample in samples for s in sample.content.sweeps])
        )
        names, columns = ["frequency_hz"], [frequency]
        for sample in samples:
            scan: Scan = sample.content
            distinct = len(scan.parameters) == len(scan.sweeps)
            for sweep in scan.sweeps:
                name = f"{sample.name} " * (len(samples) > 1) + (sweep.parameter if distinct else sweep.name)
                values = sweep.values
                parts = (
                    {"re": np.real(values), "im": np.imag(values)}
                    if sweep.has_phase
                    else {"db": decibels(values)}
                )
                for part, numbers in parts.items():
                    names.append(f"{name}_{part}")
                    columns.append(np.full(len(frequency), np.nan))
                    columns[-1][np.searchsorted(frequency, sweep.frequency)] = numbers
        table = np.column_stack(columns)
        return Table(names, np.where(np.isnan(table), None, table).tolist())  # pyright: ignore

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        return training.prepare(dataset, plan.kind_settings, plan.method.name)

    def finish(
        self, run: Run, prepared: Prepared, fold_models: Sequence[ClassModel], plan: Plan, monitor: Monitor
    ) -> Run:
        assert isinstance(run.model, ClassModel)
        merged = plan.request.classes or {name: (name,) for name in run.classes}
        class_of = {fold_value(label): name for name, labels in merged.items() for label in labels}
        samples = prepared.dataset.samples
        scans = [
            [s.content for s in samples if class_of.get(fold_value(s.label or "")) == name]
            for name in run.classes
        ]
        return run.replace(model=SweepModel.around(run.model, scans, monitor))


KIND = VnaKind()
