"""What is to be predicted: the classes or the spread of a quantity, and where they come from."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QPushButton, QStackedWidget, QWidget

from ..engine.base.words import counted
from ..engine.evaluation.run import Request
from ..engine.reporting.columns import LabelValues, axis_title, range_text
from ..engine.targets.classification import Classes
from ..engine.targets.regression import Quantity
from .class_editor import MAX_LABELS, ClassEditor
from .controls import add_field, button
from .labels import Line, paragraph
from .layout import column, panel, row
from .plots import Plot
from .theme import colours

_HEADROOM = 1.3  # for the legend


class Distribution(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self.plot = paragraph(), Plot()
        self.plot.lock()
        column(self.text, (panel(self.plot, role="card", margin=4), 1), on=self)

    def show_values(self, values: LabelValues) -> None:
        quantity, counts, edges = values.quantity, values.counts, values.edges
        missing = f" {counted(values.missing, 'sample')} with no number will be left out."
        self.text.setText(
            f"{counted(int(counts.sum()), 'value')} from {range_text(quantity)}, with a median of "
            f"{quantity.text(values.median)}.{missing * bool(values.missing)}"
        )
        self.plot.reset()
        self.plot.set_titles(axis_title(quantity), "Samples")
        width = 0.92 * (edges[1] - edges[0])
        self.plot.bars(colours().accent, "Samples", x0=edges[:-1], width=width, height=counts)
        self.plot.line([values.median] * 2, [0, 1.05 * counts.max()], colours().ink, "Median", dashed=True)
        self.plot.box.setYRange(0, _HEADROOM * counts.max(), padding=0)


class LabelPanel(QWidget):
    target_chosen = Signal(str)  # the name of what the labels are to be taken for

    def __init__(self, choose_column: QPushButton) -> None:
        super().__init__()
        self.classes, self.distribution, self._faces = ClassEditor(), Distribution(), QStackedWidget()
        self._faces.addWidget(self.classes)
        self._faces.addWidget(self.distribution)
        self.as_classes = button(
            "Treat as classes", lambda: self.target_chosen.emit(Classes.name), tip="Make each value a class."
        )
        self.as_quantity = button(
            "Treat as a number",
            lambda: self.target_chosen.emit(Quantity.name),
            tip="Predict the value itself.",
        )
        self.source, form = Line(), QFormLayout()
        source = QWidget()
        row((self.source, 1), choose_column, on=source)
        add_field(form, "Labels from", source)
        column((self._faces, 1), row(self.as_classes, self.as_quantity, None), form, on=self)

    def show_labels(
        self, counts: Mapping[str, int], values: LabelValues | None, request: Request, target: str
    ) -> None:
        is_quantity = target == Quantity.name
        if values and is_quantity:
            self.distribution.show_values(values)
        else:
            self.classes.show_classes(counts, request)
        self._faces.setCurrentWidget(self.distribution if values and is_quantity else self.classes)
        self.as_classes.setVisible(is_quantity and (values is None or len(counts) <= MAX_LABELS))
        self.as_quantity.setVisible(values is not None and not is_quantity)
