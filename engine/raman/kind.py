"""Raman spectra as a kind of data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.monitor import Monitor
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..kind import Kind, Plan, Prepared
from .contents import describe, export
from .preparation import SpectrumSettings, rows_for
from .readers.formats import read_spectra, recognise


class Raman(Kind):
    name = "raman"
    title = "Raman"
    noun = "spectrum"
    group_noun = "specimen"
    origin_meaning = "map or series"
    train_settings = SpectrumSettings

    def recognise(self, path: Path) -> float:
        return recognise(path)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return read_spectra(files[0], options)

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export(samples)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        rows, notes = rows_for(dataset.samples, plan.kind_settings)
        return Prepared(dataset, rows, notes=notes)


KIND = Raman()
