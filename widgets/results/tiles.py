"""One of the few figures that a result leads with, in a tile."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from ...engine.reporting.leading import Figure
from ..labels import Line, label, paragraph, plain_tip, set_role
from ..layout import column, row


class Tile(QFrame):
    """A figure with its interval and what it means. Only one that is to be expected on new data is large."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )  # the row shares the width
        self.key = ""
        self.title, self.value = Line(role="heading"), label()
        self.interval, self.meaning = Line(role="muted"), paragraph(role="muted")
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = column(self.title, row(self.value, (self.interval, 1)), (self.meaning, 1), gap=0, on=self)
        layout.setContentsMargins(12, 8, 10, 8)

    def show_figure(self, figure: Figure) -> None:
        self.key = figure.key
        self.title.setText(figure.title)
        self.value.setText(figure.value)
        set_role(self.value, "display" if figure.leads else "title")
        self.interval.setText(figure.interval)
        self.interval.setToolTip(
            plain_tip("The 95% interval: the true figure is likely to lie in this range.")
        )
        self.meaning.setText(figure.meaning)
        self.setAccessibleName(
            f"{figure.title}: {figure.value}" + f" ({figure.interval})" * bool(figure.interval)
        )
