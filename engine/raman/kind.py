"""Raman spectra as a kind of data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.monitor import Monitor
from ..io.columns import find_column, label_column
from ..data.dataset import Dataset, ReadOptions, Sample
from ..data.table import Table
from ..kind import Kind, Plan, Prepared
from ..results.class_model import ClassModel
from ..evaluation.run import Run
from ..results.screening import with_screen
from .contents import describe, export
from .likeness import Likeness
from .preparation import SpectrumSettings, refusing_blanks, rows_for
from .readers.formats import read_spectra, recognise
from .rules.known import SUBSTANCE_NAMES, component_names, suits_only_rules
from .rules.run import RulesRun
from .rules.settings import RULES, RuleSettings, ScanSettings
from .simulator import SIMULATOR

_ONE_SUBSTANCE = "This model names one substance for each spectrum: for mixtures, choose the method 'rules'."


class Raman(Kind):
    name = "raman"
    title = "Raman"
    noun = "spectrum"
    group_noun = "specimen"
    origin_meaning = "map or series"
    read_settings = ScanSettings
    lasting_read_settings = ("gain",)
    train_settings = SpectrumSettings
    methods = (RULES,)
    simulators = (SIMULATOR,)

    def recognise(self, path: Path) -> float:
        return recognise(path)

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return read_spectra(files[0], options)

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        """A library of pure spectra needs no labels: its files or columns are the names."""
        if len(dataset.label_counts()) > 1 or not suits_only_rules(dataset.samples):
            return dataset
        name_of = component_names(dataset.samples)
        return replace(dataset, samples=tuple(replace(s, label=name_of.get(s)) for s in dataset.samples))

    def describe(self, sample: Sample) -> dict[str, Any]:
        return describe(sample.content)

    def export(self, samples: Sequence[Sample]) -> Table:
        return export(samples)

    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        used = [sample for sample in dataset.samples if sample.label] or dataset.samples
        rows, notes = rows_for(used, plan.kind_settings)
        column = dataset.options.label or label_column(list(used[0].columns), None)
        caveat = _ONE_SUBSTANCE if column and find_column([column], SUBSTANCE_NAMES) else ""
        return Prepared(dataset, refusing_blanks(rows, used, monitor), notes=notes, caveat=caveat)

    def finish(
        self, run: Run, prepared: Prepared, fold_models: Sequence[ClassModel], plan: Plan, monitor: Monitor
    ) -> Run:
        return with_screen(run, prepared.dataset, fold_models, Likeness, monitor)

    def study(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> RulesRun | None:
        chosen = plan.method is RULES
        if not chosen and not (plan.method.name == "auto" and suits_only_rules(dataset.samples)):
            return None
        from .rules.study import study_rules

        run = study_rules(dataset, plan, plan.method_settings if chosen else RuleSettings(), monitor)
        run = run.replace(model=run.model.replace(card=run.model.card.replace(method=RULES.name)))
        if chosen:
            return run
        why = "No class has two separate measurements to validate a classifier on, so mixture rules were made instead."
        return run.replace(notes=(why, *run.notes))


KIND = Raman()
