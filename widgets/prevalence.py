"""How common the class to detect is among new samples, which the stated probabilities depend on."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QWidget

from ..engine.reporting.summaries import probability_basis
from ..engine.targets.classification import Classes
from .controls import button
from .labels import Line, describe, label
from .layout import row

_TIP = "The share of new samples that you expect to be of this class. It changes probabilities, not verdicts."
_DECIMALS = 4


class _Percent(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 6)

    def wheelEvent(self, event: object) -> None:
        """Each change classifies the files again, so scrolling must not make one."""


class Prevalence(QWidget):
    chosen = Signal(object)  # a share, or None for the model's own

    def __init__(self) -> None:
        super().__init__()
        self._title, self._basis, self.percent = label(), Line(role="muted"), _Percent()
        self._shown: tuple[Classes, float | None] | None = None
        self.percent.setDecimals(_DECIMALS)
        self.percent.setRange(10**-_DECIMALS, 99.9)
        self.percent.setSuffix(" %")
        self.percent.setKeyboardTracking(False)
        self.percent.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.percent.setMinimumWidth(self.fontMetrics().averageCharWidth() * 13)
        describe(self.percent, "Prevalence", _TIP)
        self.percent.valueChanged.connect(
            lambda percent: self.chosen.emit(round(percent / 100, _DECIMALS + 2))
        )
        self.reset = button("As in training", lambda: self.chosen.emit(None))
        row(self._title, self.percent, self.reset, (self._basis, 1), on=self)

    def show_target(self, target: Classes | None, prevalence: float | None) -> None:
        """It is hidden without a `target` that takes a prevalence."""
        self.setVisible(target is not None)
        if target is None or (self._shown and self._shown[0] is target and self._shown[1] == prevalence):
            return  # and what is being typed stays
        self._shown = target, prevalence
        used = target if prevalence is None else target.at_prevalence(prevalence)
        self._title.setText(f"Prevalence of {target.positive}")
        self._basis.setText(f"{probability_basis(used)} Verdicts do not depend on this.")
        self.reset.setVisible(prevalence is not None)
        with QSignalBlocker(self.percent):
            self.percent.setValue(100 * used.priors[used.classes.index(target.positive or "")])
