"""Raman spectra as a kind of data."""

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
from ..io.columns import find_column
from ..kind import Kind, Reader
from ..pipeline.caveat import caveat
from ..pipeline.model import Model
from ..pipeline.novelty import NoveltyCheck
from ..targets.classification import Classes
from ..targets.mixture import Mixture
from .alignment import alignment_for
from .band_check import BandCheck
from .contents import conditions, describe, export
from .preparation import SpectrumSettings, refusing_blanks, rows_for
from .preprocessors import for_quantities
from .readers.formats import read_spectra, recognise
from .rules.known import SUBSTANCE_NAMES, component_names, suits_only_rules
from .rules.preparing import prepare_mixture_test
from .rules.settings import RULES, ScanSettings
from .simulator import SIMULATOR

_ONLY_RULES = (
    "No class has two separate measurements to validate a classifier on, so mixture rules were made instead."
)


class RamanReader(Reader):
    kind = "raman"

    def recognise(self, path: Path) -> float:
        return recognise(path)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return read_spectra(files[0], options)


class Raman(Kind):
    name = "raman"
    title = "Raman"
    noun = "spectrum"
    group_noun = "specimen"
    origin_meaning = "map or series"
    read_settings = ScanSettings
    lasting_read_settings = ("gain",)
    train_settings = SpectrumSettings
    simulators = (SIMULATOR,)

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        """A library of pure spectra needs no labels: its files or columns are the names."""
        if len(dataset.label_counts()) > 1 or not suits_only_rules(dataset.samples):
            return dataset
        name_of = component_names(dataset.samples)
        return replace(dataset, samples=tuple(replace(s, label=name_of.get(s)) for s in dataset.samples))

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe(sample.content)

    def conditions(self, sample: Sample) -> dict[str, str | float]:
        return conditions(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export(samples)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        used, for_classes = (
            [s for s in dataset.samples if s.label] or dataset.samples,
            plan.target == Classes.name,
        )
        rows, notes = rows_for(used, plan.kind_settings)
        names_substances = for_classes and find_column([dataset.label_column], SUBSTANCE_NAMES)
        return Prepared(
            dataset,
            refusing_blanks(rows, used, monitor),
            notes=notes,
            caveats=(caveat("one_substance"),) if names_substances else (),
            preprocessors=rows.preprocessors() if for_classes else for_quantities(rows.settings, rows.axis),
            steps=alignment_for([s.content for s in used], rows.axis) if for_classes else (),
            ordered=True,
            checks=(NoveltyCheck, BandCheck),
        )

    def prepare_test(self, model: Model, dataset: Dataset, monitor: Monitor) -> Prepared:
        if not isinstance(model.target, Mixture):
            return Prepared(dataset, model.extractor)
        return prepare_mixture_test(model, dataset)

    def usual_method(self, dataset: Dataset) -> tuple[str, str] | None:
        return (RULES.name, _ONLY_RULES) if suits_only_rules(dataset.samples) else None

    def configure(self, model: Model, options: ReadOptions) -> Model:
        if build_settings(ScanSettings, options.settings).gain != "auto" and not isinstance(
            model.target, Mixture
        ):
            raise InputError("'gain' is for models of mixtures, and this is none.")
        return model


KIND = Raman()
