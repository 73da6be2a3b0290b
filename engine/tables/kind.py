"""Wide tables, such as gene expression, as a kind of data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..base.monitor import Monitor
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..evaluation.plan import Plan, Prepared
from ..kind import Kind, Reader, Simulator
from ..pipeline.model import Model
from .conditions import conditions
from .guessing import with_guessed_labels
from .matrix import ModelColumns, TableRows
from .preparation import prepare_tables
from .reading import read_samples
from .recognition import names_some, pair_with_cls, table_likeness
from .settings import TableSettings
from .simulate import GeneSettings, NoiseSettings, planted_genes, write_genes, write_noise


class TableReader(Reader):
    kind = "table"

    def recognise(self, path: Path) -> float:
        return table_likeness(path)

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        return pair_with_cls(paths)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return read_samples(files, options)


class TableKind(Kind):
    name = "table"
    title = "Table"
    noun = "sample"
    group_noun = "subject"
    origin_meaning = "sample name"
    label_suffixes = (".cls",)
    read_settings = TableSettings
    lasting_read_settings = ("samples_in",)
    simulators = (
        Simulator(
            "genes",
            "Gene expression in which a few planted genes tell the classes.",
            GeneSettings,
            write_genes,
        ),
        Simulator(
            "noise",
            "Pure noise with arbitrary labels, where nothing can beat chance.",
            NoiseSettings,
            write_noise,
        ),
    )

    def suits(self, path: Path, model: Model) -> bool:
        return names_some(path, model.extractor.features().names)

    def read_for(self, model: Model, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        if not isinstance(self.reader_of(files[0]), TableReader):
            return self.read(files, options)
        return read_samples(
            files, options, ModelColumns(model.extractor.features().names, model.target.column)
        )

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        return with_guessed_labels(dataset)

    def describe(self, sample: Sample) -> dict[str, Any]:
        content: TableRows = sample.content
        matrix, reading = content.matrix, content.matrix.reading
        rows = f"{len(content.rows)} rows of " if len(content.rows) > 1 else ""
        return {
            "summary": f"{rows}{len(matrix.features):,} features, samples in {reading.samples_in}",
            "format": reading.format,
            "samples_in": reading.samples_in,
            "features": len(matrix.features),
            "rows": len(content.rows),
            "missing": int((~np.isfinite(matrix.values.take(content.rows, axis=0))).sum()),
            "sample_column": reading.sample_column,
            "label_column": reading.label_column,
            "group_column": reading.group_column,
            "left_out": dict(reading.left_out),
        }

    def conditions(self, sample: Sample) -> dict[str, str | float]:
        return conditions(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        """One row for each row of a sample, so that the result can be opened again as a plain table."""
        matrix = samples[0].content.matrix
        reading = matrix.reading
        group = [reading.group_column] if reading.group_column not in (None, reading.sample_column) else []
        rows = (
            [
                sample.name,
                sample.label or "",
                *(matrix.text[name][row] for name in group),
                *matrix.values[row].tolist(),
            ]
            for sample in samples
            for row in sample.content.rows
        )
        text = [sample.name + (sample.label or "") for sample in samples]
        text += [cell for name in group for cell in matrix.text[name]]
        return Table(["sample", "label", *group, *matrix.features], rows, len(matrix.values), text)

    def feature_cells(self, samples: Sequence[Sample], name: str) -> list[str | None]:
        def cell(rows: TableRows) -> str | None:
            column = int(rows.matrix.positions((name,))[0])
            return None if column < 0 else f"{rows.matrix.values[rows.rows[0], column]:.15g}"

        return [cell(sample.content) for sample in samples]

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        planted = planted_genes(dataset.samples[0].content.matrix.comments)
        return replace(prepare_tables(dataset, plan, monitor), details=lambda *_: planted)


KIND = TableKind()
