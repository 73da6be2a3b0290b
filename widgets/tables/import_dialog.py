"""Shows what was understood of a table, and lets the user correct it."""

from collections.abc import Sequence
from pathlib import Path

import shiboken6
from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import (
    QFileDialog,
    QFormLayout,
    QWidget,
)

from ...engine.base.settings import Value, describe_settings
from ...engine.base.words import listed
from ...engine.data.dataset import Dataset, ReadOptions
from ...engine.tables.matrix import Matrix
from ...engine.tables.roles import BY_USER
from ...engine.tables.settings import TableSettings
from ...engine.workflow.loading import load
from ..controls import Chooser, button
from ..dialogs import Dialog
from ..kind_view import Work
from ..labels import paragraph, set_role
from ..layout import column, row
from ..wording import in_window_words
from .preview import Preview, shown_columns

_SETTINGS = {info.key: info for info in describe_settings(TableSettings)}
_FIELDS = {
    "samples_in": "&Samples are in",
    "sample_column": "Sample &names",
    "label": "&Classes",
    "group": "&Groups",
    "sheet": "S&heet",
    "separator": "Se&parator",
    "decimal": "&Decimal mark",
}
_OTHER_FILE = "&Labels from another file…"
_ALL_SPARE_ROOM = 1000
_LABEL_FILES = "Labels (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.cls);;All files (*)"


class ImportDialog(Dialog):
    """Connect `work_requested`, then call `show_dataset`, or `read_again` if the table could not be read."""

    work_requested = Signal(object)  # Work
    options_chosen = Signal(object)  # ReadOptions

    def __init__(self, sources: Sequence[Path], options: ReadOptions, parent: QWidget) -> None:
        self._sources = tuple(sources)
        self._matrix: Matrix | None = None
        self.options = options.replace(kind="table")
        self._form = QFormLayout()
        self.preview, self.summary, self.notes = Preview(), paragraph(), paragraph(role="muted")
        self.preview.setMinimumSize(560, 360)
        body = row(self._form, (column(self.summary, (self.preview, 1), self.notes), 1), gap=18)
        super().__init__(parent, "How the table was understood", (body, _ALL_SPARE_ROOM))
        self.usual_size = QSize(1060, 580)

        self.fields = {key: self._add_field(key, title) for key, title in _FIELDS.items()}
        tip = "A sheet with a column of sample names and one of labels, or a CLS file."
        self.labels_button = button(_OTHER_FILE, self._choose_labels, tip=tip)
        self._form.insertRow(3, "", self.labels_button)
        self.preview.feature_toggled.connect(self._toggle_feature)
        self.accepted.connect(lambda: self.options_chosen.emit(self.options))
        self._fill_fields({}, [], ())

    def read_again(self) -> None:
        self._set_state("Reading…", usable=False)
        sources, options = self._sources, self.options
        self.work_requested.emit(
            Work(
                "import",
                lambda monitor: load(sources, options, monitor=monitor),
                self.show_dataset,
                self._show_problem,
            )
        )

    def show_dataset(self, dataset: Dataset) -> None:
        if not shiboken6.isValid(self):  # closed while the table was being read
            return
        matrix = self._matrix = dataset.samples[0].content.matrix
        reading = matrix.reading
        counts = [f"{name} {count:,}" for name, count in dataset.label_counts().items()]
        classes = f"Classes: {listed(counts, 8)}." if counts else "No classes yet: choose where they are."
        grouping = f" Grouped by {dataset.grouping}." if dataset.grouping else ""
        size = f"{len(dataset.samples):,} samples with {len(matrix.features):,} features ({reading.format})."
        self._set_state(f"{size} {classes}{grouping}", usable=True)
        self.notes.setText(in_window_words(" ".join(dataset.notes[:4])))
        self.preview.show_dataset(dataset)
        found = {
            "samples_in": reading.samples_in,
            "sample_column": reading.sample_column or "none",
            "label": "from the file of labels" if self.options.labels else reading.label_column or "none",
            "group": reading.group_column or ("found" if dataset.grouping else "none"),
            **reading.choices,
        }
        columns = list(dict.fromkeys([*dataset.samples[0].columns, *shown_columns(matrix)]))
        self._fill_fields(found, columns, reading.sheets)
        for key in ("separator", "decimal", "sheet"):
            self._form.setRowVisible(self.fields[key], key in found)
        self.fields["samples_in"].setEnabled(not reading.format.startswith(("GCT", "GEO", "ARFF")))

    def _show_problem(self, message: str) -> None:
        if shiboken6.isValid(self):
            self._set_state(in_window_words(message), usable=False)
            set_role(self.summary, "bad")
            self.notes.clear()

    def _set_state(self, text: str, usable: bool) -> None:
        self.summary.setText(text)
        set_role(self.summary, "")
        self.preview.setEnabled(usable)
        self.ok.setEnabled(usable)
        self.labels_button.setText("Remove the file of &labels" if self.options.labels else _OTHER_FILE)

    def _add_field(self, key: str, title: str) -> Chooser:
        tip = _SETTINGS[key].help if key in _SETTINGS else ReadOptions.model_fields[key].description
        box = Chooser(title.replace("&", ""), 22, tip or "")
        box.on_choice(lambda value: self._change(key, value))
        self._form.addRow(title, box)
        return box

    def _fill_fields(self, found: dict[str, str], columns: Sequence[str], sheets: Sequence[str]) -> None:
        offered = {
            "sample_column": ["none", *columns],
            "label": columns,
            "group": ["none", *columns],
            "sheet": sheets,
        }
        for key, box in self.fields.items():
            given = self.options.settings.get(key) if key in _SETTINGS else getattr(self.options, key)
            choices = offered[key] if key in offered else _SETTINGS[key].choices
            automatic = f"Automatic ({found[key]})" if key in found and not given else "Automatic"
            own = dict.fromkeys([*choices, *([str(given)] if given else [])])
            box.offer([(automatic, None), *((str(choice), choice) for choice in own)], given)

    def _change(self, key: str, value: Value) -> None:
        if key in ("samples_in", "sheet", "separator"):
            # The columns will have other names.
            kept = {
                name: given
                for name, given in self.options.settings.items()
                if name not in ("sample_column", "keep", "leave_out")
            }
            self.options = self.options.replace(label=None, group=None, settings=kept)
        self._set(key, value)
        self.read_again()

    def _set(self, key: str, value: Value) -> None:
        if key in _SETTINGS:
            settings = {
                name: given for name, given in (self.options.settings | {key: value}).items() if given
            }
            self.options = self.options.replace(settings=settings)
        else:
            self.options = self.options.replace(**{key: value})

    def _toggle_feature(self, name: str, wanted: bool) -> None:
        if self._matrix is None:
            return
        reading = self._matrix.reading
        left_out = [other for other, why in reading.left_out.items() if why == BY_USER and other != name]
        kept = [other for other in reading.kept if other != name]
        (kept if wanted else left_out).append(name)
        self._set("leave_out", ",".join(left_out))
        self._set("keep", ",".join(kept))
        self.read_again()

    def _choose_labels(self) -> None:
        path = None
        if not self.options.labels:
            path = QFileDialog.getOpenFileName(self, "Labels", str(self._sources[0].parent), _LABEL_FILES)[0]
            if not path:
                return
        self.options = self.options.replace(labels=path, label=None, group=None)
        self.read_again()
