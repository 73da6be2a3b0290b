"""One recording's alpha report: the matrix on its traces, the technician's figures and the head map."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QStackedLayout, QWidget

from ...engine.data.recording import Recording
from ...engine.eeg.alpha import AlphaReport
from ..labels import paragraph
from ..layout import column, panel, row
from ..theme import colours
from .head_map import HeadMap
from .matrix_plot import MatrixPlot
from .painting import small_font

_ALIGNMENTS = ("left", "right", "right", "right", "left")


class AlphaReportView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.matrix = MatrixPlot()
        self.head = HeadMap("Alpha amplitude on the head")
        self.figures = QLabel()
        self.figures.setTextFormat(Qt.TextFormat.RichText)
        self.figures.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.figures.setToolTip(
            "The index is the share of clean seconds with alpha. Left and right are the 8-13 Hz amplitudes, "
            "peak to peak."
        )
        self.notes, self.message = paragraph(role="muted"), paragraph(centred=True)
        self.notes.setFont(small_font(self))
        self.message.setMargin(40)
        self._report = panel(
            row((column((self.matrix, 1), self.notes, gap=4), 1), column(self.figures, (self.head, 1)))
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(self._report)

    def show_message(self, message: str) -> None:
        self.message.setText(message)
        self._pages.setCurrentWidget(self.message)

    def show_report(self, report: AlphaReport, recording: Recording) -> None:
        self.matrix.show_report(report, recording)
        amplitudes = {name: alpha.amplitude for name, alpha in report.electrodes.items()}
        self.head.show_values(amplitudes, "Alpha amplitude", "{:.0f} µV")
        self.figures.setText(_figures(report))
        self.notes.setText(" ".join(report.notes()))
        self._pages.setCurrentWidget(self._report)


def _figures(report: AlphaReport) -> str:
    """As markup; none of the text comes from a file."""
    muted = f'<span style="color: {colours().muted}">{{}}</span>'
    headlines = "<br>".join(f"{muted.format(name)}<br><b>{value}</b>" for name, value in report.findings())
    titles, *regions = report.table()
    cells = "".join(f'<td align="{side}" style="padding-right: 7px">{{}}</td>' for side in _ALIGNMENTS)
    lines = (f"<tr>{cells.format(*texts)}</tr>" for texts in [map(muted.format, titles), *regions])
    return f'{headlines}<table cellspacing="0" style="margin-top: 8px; white-space: nowrap">{"".join(lines)}</table>'
