"""The strip along the top: the steps, what is being worked on, and the project's name."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from .controls import ProgressBar, button
from .icons import set_icon
from .labels import Line, label
from .layout import row

STEPS = {"start": "home", "data": "data", "train": "train", "results": "results", "classify": "classify"}
_TIPS = {
    "start": "Open data, a recent project or a demo (Ctrl+0).",
    "data": "Look at the samples and set their labels (Ctrl+1).",
    "train": "Learn a model from the labelled samples (Ctrl+2).",
    "results": "See how well the model did on data it had not seen (Ctrl+3).",
    "classify": "Give new files a verdict (Ctrl+4).",
}


class Header(QFrame):
    step_chosen = Signal(str)
    cancel_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "header")
        self.steps = {
            name: button(
                name.capitalize(), lambda name=name: self.step_chosen.emit(name), icon, "step", _TIPS[name]
            )
            for name, icon in STEPS.items()
        }
        self.project, self.simulated = Line(role="muted"), label("Simulated data", "badge")
        self.activity, self.bar = Line(role="muted"), ProgressBar("Progress")
        self.bar.setFixedWidth(120)
        self.cancel = button("", self.cancel_clicked.emit, "close", "flat", "Cancel this")
        self._working = QWidget()
        row(self.activity, self.bar, self.cancel, on=self._working)
        layout = row(gap=2, on=self)
        layout.setContentsMargins(10, 3, 14, 6)
        for place, step in enumerate(self.steps.values()):
            step.setCheckable(True)
            step.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if place > 1:
                arrow = QLabel()
                set_icon(arrow, "right", "line", 14)
                layout.addWidget(arrow)
            layout.addWidget(step)
            layout.addSpacing(0 if place else 14)
        layout.addStretch(1)
        layout.addLayout(row(self._working, self.simulated, self.project, gap=14))
        self.simulated.hide()
        self._working.hide()

    def mark(self, current: str) -> None:
        for name, step in self.steps.items():
            step.setChecked(name == current)
            set_icon(step, STEPS[name], "accent" if name == current else "muted")

    def show_work(self, text: str, fraction: float = 0) -> None:
        """Empty text hides it."""
        self._working.setVisible(bool(text))
        if text != self.activity.text():
            self.activity.setText(text)
        self.bar.show_share(fraction or None)
