"""The ways out: models, reports, tables, pictures and the project itself. None may overwrite a source file."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from .. import engine
from ..engine.base.monitor import Monitor
from ..engine.data.dataset import Sample
from ..engine.data.table import Table
from ..engine.evaluation.comparison import Comparison
from ..engine.kind import kind_named
from ..engine.pipeline.model import HOLDS_ROWS
from ..engine.reporting import run_tables, summaries
from ..engine.reporting.findings import all_findings
from ..engine.store.files import replacing
from ..engine.store.guard import Content, Output, check_outputs, files_named_by
from ..engine.targets.classification import ClassMetrics
from ..widgets.dialogs import ChoiceDialog
from ..widgets.pictures import picture_around, picture_bytes, pictures_in
from .frame import Frame
from .jobs import Lane
from .opening import MODEL_FILES, PROJECT_FILES
from .session.runs_table import runs_table
from .session.store import Record
from .state import State

Entries = list[tuple[str, Callable[[], object]]]

_TABLES = "CSV (*.csv);;Excel workbook (*.xlsx);;Tab-separated text (*.tsv)"
_REPORTS = "PDF (*.pdf);;Web page (*.html)"
_PICTURES = "PNG picture (*.png);;SVG drawing (*.svg)"
_CONTENTS: dict[str, Content] = {_TABLES: "table", MODEL_FILES: "model"}


class Exports:
    def __init__(self, window: Frame, state: State, selected: Callable[[], Sequence[Sample]]) -> None:
        self._state, self._window, self._session, self._selected = state, window, state.session, selected
        shown, verdicts = self._shown, self._verdicts
        self._window.commands.bind(
            save=self._save,
            save_as=self.save_project,
            save_model=self._model,
            report=lambda: self._report(shown(), "report"),
            report_verdicts=lambda: self._report(verdicts(), "verdicts"),
            export_verdicts=lambda: self._named_table(
                summaries.verdicts_table(verdicts().verdicts), "verdicts"
            ),
            export_group_verdicts=lambda: self._named_table(
                summaries.group_verdicts_table(verdicts()), "verdicts by group"
            ),
            export_numbers=self._numbers,
            export_features=self._features,
        )
        self._window.commands.bind_submenu("export_tables", self._tables)
        self._window.commands.bind_submenu("picture", self._pictures)

    def table(self, table: Table, name: str) -> None:
        self._write("Export a table", name, _TABLES, partial(engine.write_table, table), table.columns)

    def save_project(self) -> None:
        def save(path: Path) -> None:
            old = self._session.contents

            def saved() -> None:
                if old.unnamed and old.path:
                    self._window.preferences.forget(old.path)
                self._window.messages.tell(f"The project is now {path}. Every change is saved there.", "good")
                if self._session.contents.sources and not self._session.dataset:
                    self._state.sources.find_and_read()

            inputs, outputs = self._inputs(), [Output(path)] if path.absolute() != old.path else []
            self._session.save(
                lambda _: check_outputs(outputs, inputs), lambda _: self._session.save_as(path, saved)
            )

        self._choose("Save the project as", self._name("", ".swarm"), PROJECT_FILES, save)

    def offer_picture(self, under_mouse: QWidget | None, position: QPoint) -> None:
        if picture := picture_around(under_mouse):
            menu = QMenu(self._window)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Save this picture…", partial(self.picture, picture))
            menu.popup(position)

    def picture(self, widget: QWidget) -> None:
        # Drawn before the dialog opens, since the page may have changed by the time it closes.
        drawn = {suffix: picture_bytes(widget, suffix == ".svg") for suffix in (".png", ".svg")}

        def write(path: Path, _: Monitor) -> None:
            with replacing(path) as draft:
                draft.write_bytes(drawn[path.suffix.casefold()])

        self._write("Save the picture", self._name("plot", ".png"), _PICTURES, write)

    def _shown(self) -> Any:
        return self._session.shown and self._session.shown.record

    def _verdicts(self) -> Any:
        return self._state.classifying.shown and self._state.classifying.shown.record

    def _save(self) -> None:
        if self._session.contents.unnamed or any(entry.unsaved for entry in self._session.entries):
            self.save_project()
        else:
            self._window.messages.tell("Every change is saved as it is made.", "good")

    def _model(self) -> None:
        model, name = self._shown().model, self._name("", ".swarmmodel")
        caution = HOLDS_ROWS * model.holds_rows
        self._write(
            "Save the model",
            name,
            MODEL_FILES,
            lambda path, _: engine.save_model(model, path),
            caution=caution,
        )

    def _report(self, record: Record, what: str) -> None:
        name = self._name(what, ".pdf")
        self._write("Write a report", name, _REPORTS, lambda path, _: engine.write_report(record, path))

    def _named_table(self, table: Table, what: str) -> None:
        self.table(table, self._name(what, ".csv"))

    def _tables(self) -> Entries:
        record = self._shown()
        tables: dict[str, Callable[[], Table]] = {}
        if isinstance(record, Comparison):
            tables["Methods"] = lambda: run_tables.comparison_table(record)
        else:
            if figures := record.figures:
                tables["Figures"] = lambda: run_tables.figures_table(record)
            if isinstance(figures, ClassMetrics):
                tables["Confusion counts"] = lambda: run_tables.confusion_table(record.classes, figures)
            if record.held_out:
                tables["Held-out verdicts" if record.classes else "Held-out predictions"] = lambda: (
                    run_tables.held_out_table(record)
                )
            if record.selected:
                tables["Chosen features"] = lambda: run_tables.features_table(record)
            for finding in all_findings(record):
                if finding.rows:
                    tables[finding.title] = partial(Table, finding.columns, finding.rows)
            tables["All runs"] = lambda: runs_table(self._session.runs_and_evaluations)
        return [
            (f"{title}…", lambda title=title, make=make: self._named_table(make(), title.lower()))
            for title, make in tables.items()
        ]

    def _pictures(self) -> Entries:
        pictures = pictures_in(self._window.pages[self._window.current])
        return [(f"{each.accessibleName() or 'The plot'}…", partial(self.picture, each)) for each in pictures]

    def _numbers(self) -> None:
        selected, kind = self._selected(), kind_named(self._session.kind)
        samples = [sample for sample in selected if sample.files == selected[0].files]

        def write(path: Path, monitor: Monitor) -> None:
            engine.write_table(kind.export(samples), path, monitor)

        self._write("Export the numbers", f"{samples[0].path.stem} numbers.csv", _TABLES, write)

    def _features(self) -> None:
        dataset, request = self._session.dataset, self._session.request

        def write(path: Path, monitor: Monitor) -> None:
            assert dataset
            measuring, writing = monitor.split(3, 1)
            engine.write_table(engine.features(dataset, request, monitor=measuring)[0], path, writing)

        self._write("Export the features", self._name("features", ".csv"), _TABLES, write)

    def _name(self, what: str, suffix: str) -> str:
        stem = (self._session.contents.name or "Swarmscope").partition(".")[0]
        return re.sub(r'[<>:"/\\|?*]', "", f"{stem} {what}").strip() + suffix

    def _choose(self, title: str, name: str, types: str, take: Callable[[Path], object]) -> None:
        preferences = self._window.preferences
        usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        start = Path(preferences.get("folder/save", usual)) / name
        suggested = next((each for each in types.split(";;") if f"*{start.suffix})" in each), "")
        chosen, picked = QFileDialog.getSaveFileName(self._window, title, str(start), types, suggested)
        if not chosen:
            return
        path, suffixes = Path(chosen), re.findall(r"\*(\.\w+)", f"{picked} {types}")
        preferences.set("folder/save", str(path.parent))
        if (
            path.suffix.casefold() in suffixes
            or not (path := path.with_name(path.name + suffixes[0])).exists()
        ):
            take(path)
        else:  # the dialog asked about the name without its ending
            choices = {"Replace": lambda: take(path)}
            ChoiceDialog(self._window, "Replace this file?", f"{path} already exists.", choices).open()

    def _write(
        self,
        title: str,
        name: str,
        types: str,
        write: Callable[[Path, Monitor], None],
        columns: Sequence[str] | None = None,
        caution: str = "",
    ) -> None:
        def start(path: Path) -> None:
            inputs = self._inputs()

            def compute(monitor: Monitor) -> None:
                check_outputs([Output(path, _CONTENTS.get(types, "other"), columns)], inputs)
                write(path, monitor)

            def done(_: None) -> None:
                url = QUrl.fromLocalFile(path if types != MODEL_FILES else path.parent)
                self._window.messages.tell(
                    f"Saved {path}. {caution}".strip(),
                    "caution" if caution else "good",
                    "Open",
                    lambda: QDesktopServices.openUrl(url),
                )

            self._state.classifying.written.add(path.absolute())
            self._state.runner.submit(Lane.FILES, compute, done, title="Writing", lasting=True)

        self._choose(title, name, types, start)

    def _inputs(self) -> list[Path | str]:
        """What the project rests on, read or not. The engine knows of the other files that it has read."""
        contents = self._session.contents
        paths: list[Path | str | None] = [contents.options.labels, contents.options.events]
        if (dataset := contents.dataset) is None:
            paths += contents.sources  # with their files unknown, all that is in them is protected
        else:
            paths += [source for source in contents.sources if not source.is_dir()]
            paths += {sample.files[0] for sample in dataset.samples if sample.files}
        for request in (
            self._session.request,
            *(entry.record.provenance.request for entry in self._session.runs),
        ):
            paths += files_named_by(request.settings, contents.sources)
        batches = self._state.classifying.batches
        paths += {verdict.path for entry in batches for verdict in entry.record.verdicts}
        return list(filter(None, paths))
