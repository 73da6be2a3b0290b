"""One rule at a time: its formula to edit, its counts, its bands on the spectrum and its tree."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ...engine.base.settings import Value
from ...engine.data.table import Table
from ...engine.evaluation.run import Run
from ...engine.raman.display import Trace
from ...engine.raman.rules.details import RuleDetails
from ...engine.raman.rules.formula import Branch, Rule, Term
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.reporting.mixtures import COUNT_TITLES, limit_text
from ...engine.targets.mixture import MixtureMetrics
from ..controls import Chooser, button
from ..grid import Grid
from ..labels import describe, label, paragraph, say
from ..layout import column, row
from ..plots import Plot
from ..theme import colours, sign_colour, translucent
from .spectrum_plot import SpectrumPlot


class FormulaField(QPlainTextEdit):
    """Two wrapped lines, in which Enter accepts."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        tip = "I(a..b) is the mean intensity from a to b cm⁻¹. Leave out '>= number' to have it fitted."
        describe(self, "The rule's formula", tip)
        self.setTabChangesFocus(True)
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 16)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class RuleTree(Plot):
    """The root is on the left, so that sixteen leaves can be read."""

    def __init__(self) -> None:
        super().__init__()
        for side in ("left", "bottom"):
            self.axis(side).hide()
        self.lock()
        self.set_name("The rule as a tree")
        self._leaves = 0

    def show_rule(self, rule: Rule) -> None:
        self.reset()
        self._leaves = 0
        if (tree := rule.tree()) is None:
            return
        x, y = self._draw(tree)
        sign = "≥" if rule.terms[0].weight > 0 else "≤"
        self.line([x, x], [y, 0.8], colours().muted)
        self.text(
            x - 0.3, 0.8, f"{sign} {rule.threshold if sign == '≥' else -rule.threshold:g}", anchor=(0, 1)
        )
        depth = 0.5 - x
        self.box.setRange(
            xRange=(-depth, max(depth * 1.3, 2)), yRange=(min(0.3 - self._leaves, -5), 2), padding=0
        )

    def _draw(self, node: Branch | Term) -> tuple[float, float]:
        """Draw it, and say where its root is."""
        if isinstance(node, Term):
            self._leaves += 1
            self.text(0, 1 - self._leaves, node.label(), sign_colour(node.weight), anchor=(0, 0.5))
            return 0, 1 - self._leaves
        upper, lower = self._draw(node.left), self._draw(node.right)
        place = min(upper[0], lower[0]) - 1, (upper[1] + lower[1]) / 2
        self._join(place, upper)
        self._join(place, lower)
        self.points([place[0]], [place[1]], colours().line, size=17).setZValue(1)
        self.text(*place, node.operator, anchor=(0.5, 0.5)).setZValue(2)
        return place

    def _join(self, parent: tuple[float, float], child: tuple[float, float]) -> None:
        self.line([parent[0], parent[0], child[0]], [parent[1], child[1], child[1]], colours().muted)


class RulesPanel(QWidget):
    edit_requested = Signal(str, str)  # the component and its new formula

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.component, self.formula = Chooser("Component", 14), FormulaField()
        self.rescore = button(
            "Rescore", self._rescore, tip="Test the rule as it is written here, and keep it as a new run."
        )
        tip = "Choose a table of measured mixtures with a column for each component's amount."
        self.check = button("Test on measured mixtures…", tip=tip)
        self.problem = paragraph(role="bad")
        self.counts = Grid("The rule's counts", bare=True)
        self.plot, self.tree = SpectrumPlot(), RuleTree()
        self.tree.setFixedWidth(self.fontMetrics().averageCharWidth() * 42)
        self.by_fit = paragraph("This method has no rules: it fits all the pure spectra at once.")
        self._when = label("is present when", "muted")
        chooser = column(self.component, self._when, gap=2)
        column(
            row(chooser, (self.formula, 1), (self.by_fit, 1), column(self.rescore, self.check, gap=2)),
            self.problem,
            (row((column((self.plot, 1), self.counts, gap=4), 1), self.tree), 1),
            on=self,
        )
        self.component.currentIndexChanged.connect(self._draw)
        self.formula.entered.connect(self._rescore)
        self.formula.textChanged.connect(self._formula_changed)

    def show_rules(self, run: Run) -> None:
        """Without its training details, as in an evaluation, a rule can be read but not scored again."""
        self._run = run
        has_rules, editable = bool(self._predictor().rules), isinstance(run.details, RuleDetails)
        self.formula.setVisible(has_rules)
        self.formula.setReadOnly(not editable)
        self.tree.setVisible(has_rules)
        self._when.setVisible(has_rules)
        self.by_fit.setVisible(not has_rules)
        self.rescore.setVisible(editable)
        self.component.offer([(name, name) for name in run.classes], self.component.value())
        self._draw()

    def refuse(self, message: str) -> None:
        say(self.problem, message)
        self._formula_changed()

    def _predictor(self) -> RulePredictor:
        assert self._run is not None and isinstance(self._run.model.predictor, RulePredictor)
        return self._run.model.predictor

    def _rule(self) -> Rule:
        return self._predictor().rules[self.component.currentIndex()]

    def _formula_changed(self) -> None:
        editable = self._run is not None and isinstance(self._run.details, RuleDetails)
        self.rescore.setEnabled(editable and self.formula.toPlainText() != self._rule().formula())

    def _rescore(self) -> None:
        if self.rescore.isEnabled():
            self.rescore.setEnabled(False)
            self.edit_requested.emit(self.component.value(), self.formula.toPlainText())

    def _draw(self) -> None:
        assert self._run is not None
        predictor, name, index = self._predictor(), self.component.value(), self.component.currentIndex()
        say(self.problem, "")
        counts = _counts(self._run, index)
        self.counts.show_table(counts)
        self.counts.fit_height()
        self.counts.setVisible(bool(counts.rows))
        axis, spectra = predictor.axis, predictor.prepared_references
        others = spectra[[at for at in range(len(spectra)) if at != index]]
        self.plot.start()
        self.plot.lines(axis, others[:12], translucent(colours().muted, 90), "The others")
        self.plot.trace(Trace(name, axis, spectra[index]), colours().ink, name)
        if predictor.rules:
            rule = self._rule()
            self.formula.setPlainText(rule.formula())
            self.tree.show_rule(rule)
            self.plot.signed_bands(rule)
        # A weak scatterer would vanish under the others' bands.
        low, span = spectra[index].min(), np.ptp(spectra[index])
        self.plot.box.setYRange(low - 0.1 * span, low + 1.3 * span, padding=0)


def _counts(run: Run, index: int) -> Table:
    """A column that no row has a value for is left out."""
    rows: list[dict[str, Value]] = []
    if isinstance(run.figures, MixtureMetrics) and (counts := run.figures.counts[index]).total:
        rows.append({"Mixtures": "Measured", **dict(zip(COUNT_TITLES, counts.cells, strict=True))})
        if refused := counts.refused_present + counts.refused_absent:
            rows[-1]["Not judged"] = refused
    if isinstance(run.details, RuleDetails):
        cells = dict(zip(COUNT_TITLES, run.details.synthetic[index].cells, strict=True))
        limit = limit_text(run.details.detection_limits[index])
        rows.append({"Mixtures": "Synthetic", **cells, "Detection limit": limit})
    titles = tuple(dict.fromkeys(title for own in rows for title in own))
    return Table(titles, [tuple(own.get(title, "") for title in titles) for own in rows])
