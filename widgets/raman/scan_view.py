"""One verdict on its spectrum: a mixture's amounts and fit, a class's evidence, or the training median."""

import numpy as np

from ...engine.data.dataset import Sample
from ...engine.data.table import Table
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.raman import display
from ...engine.raman.display import Fit, Trace
from ...engine.raman.preparation import SpectrumRows
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.targets.mixture import Component, MixtureVerdict
from ...engine.targets.profile import Profile
from ..grid import Grid
from ..kind_view import VerdictView
from ..labels import paragraph, say
from ..layout import column
from ..plots import signed_bands_sentence
from ..theme import colours, series_colour
from .spectrum_plot import INTENSITY, PREPARED, SpectrumPlot

_COLUMNS = ("Component", "Its rule says", "Amount", "Proportion", "Rule's value", "Needed")
_FIT_COLUMNS = ("Component", "The fit says", "Amount", "Proportion", "Amount needed")


class ScanView(VerdictView):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[MixtureVerdict, RulePredictor, Fit] | None = None
        self._order: list[int] = []  # the component in each row of the table
        self.sentence = paragraph(role="muted")
        self.amounts = Grid("Components", bare=True)
        self.plot, self.residual = SpectrumPlot(), SpectrumPlot()
        self.residual.box.setXLink(self.plot.box)
        self.residual.setMinimumHeight(120)
        column(self.amounts, self.sentence, (self.plot, 5), (self.residual, 2), gap=4, on=self)
        self.amounts.chosen.connect(self._draw_fit)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        self._shown = None
        scanned = isinstance(verdict, MixtureVerdict) and bool(verdict.components)
        self.amounts.setVisible(scanned)
        self.residual.setVisible(scanned)
        if (
            isinstance(verdict, MixtureVerdict)
            and isinstance(predictor := model.predictor, RulePredictor)
            and scanned
        ):
            parts = verdict.components
            order = self._order = sorted(
                range(len(parts)), key=lambda at: (not parts[at].present, -parts[at].amount)
            )
            self.amounts.show_table(
                _amounts([parts[at] for at in order], bool(predictor.rules)),
                lambda at, place: (
                    None if place else series_colour(order[at], 255 if parts[order[at]].present else 60)
                ),
            )
            self.amounts.fit_height(6)
            say(
                self.sentence,
                "Amounts are fractions of the pure references. Select a component to see "
                + ("its rule's bands." if predictor.rules else "its part of the fit."),
            )
            self.request(
                "draw",
                lambda _: display.fit_of(sample, model),
                lambda fit: self._show_fit(verdict, predictor, fit),
                self.sentence.setText,
            )
        else:
            # Asked for in the same way, so that it replaces a fit that is still on its way.
            self.request(
                "draw",
                lambda _: (
                    None if model.classes and verdict.verdict else display.against_training(sample, model)
                ),
                lambda both: (
                    self._draw_median(model, *both) if both else self._draw_evidence(verdict, sample, model)
                ),
            )

    def _show_fit(self, verdict: MixtureVerdict, predictor: RulePredictor, fit: Fit) -> None:
        self._shown = verdict, predictor, fit
        self._draw_fit()

    def _draw_fit(self) -> None:
        if self._shown is None:
            return
        (verdict, predictor, fit), theme = self._shown, colours()
        axis, chosen = fit.measured.axis, [self._order[row] for row in self.amounts.selected_rows()]
        self.plot.start(x_title=False)
        self.plot.trace(fit.measured, theme.muted, "Measured")
        self.plot.line(axis, fit.measured.values - fit.residual, theme.ink, "Fit")
        present = [at for at in self._order if verdict.components[at].present]
        for at in chosen or present[:6]:
            self.plot.line(axis, fit.background + fit.parts[at], series_colour(at))
        if len(chosen) == 1 and predictor.rules:
            self.plot.signed_bands(predictor.rules[chosen[0]])
        self.residual.start(y_title="Residual")
        self.residual.trace(Trace("Residual", axis, fit.residual), theme.muted)
        if (stray := verdict.something_else) is not None:
            self.residual.shade(stray - 10, stray + 10, theme.caution, 90)
            self.residual.text(
                stray + 10, float(fit.residual.max()), "something else", theme.caution, (0, 0.2)
            )
        self.residual.box.enableAutoRange(x=False)
        self.plot.box.enableAutoRange()

    def _draw_median(self, model: Model, own: Trace, median: Trace) -> None:
        """For a quantity, and for a spectrum that a check refused."""
        self.plot.start(y_title=PREPARED if model.steps else INTENSITY, x_title=False)
        self.plot.trace(own, series_colour(1), own.name)
        self.plot.trace(median, colours().muted, median.name)
        self.residual.show()
        self.residual.start(y_title="Difference")
        self.residual.trace(Trace("Difference", own.axis, own.values - median.values), series_colour(1))
        self.residual.box.enableAutoRange(x=False)
        self.plot.box.enableAutoRange()
        say(self.sentence, "This spectrum against the median of the training spectra, and their difference.")

    def _draw_evidence(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        self.plot.start(display.shown_axis(sample.content)[1])
        self.plot.trace(display.trace_of(sample), colours().ink)
        if verdict.verdict is None:
            say(self.sentence, f"The spectrum as it was read. The model needs {model.expects()}.")
            return
        profile, placed = model.summary(Profile), model.derived_features is None
        if verdict.evidence is None or not (profile and placed and isinstance(model.extractor, SpectrumRows)):
            say(self.sentence, "The spectrum as it was read. The model's features have no place on it.")
            return
        axis, columns = model.extractor.axis, profile.columns
        evidence = np.zeros(len(axis))
        evidence[columns] = verdict.evidence
        margin = np.ptp(axis) / 500
        for first, last in display.stretches(columns.tolist()):
            weight = float(evidence[first : last + 1].sum()) / np.isin(columns, range(first, last + 1)).sum()
            alpha = int(30 + 90 * min(abs(weight) / 2, 1))
            self.plot.signed_shade(axis[first] - margin, axis[last] + margin, weight, alpha)
        say(self.sentence, signed_bands_sentence(verdict.verdict))


def _amounts(parts: list[Component], by_rules: bool) -> Table:
    rows = [_cells(part) for part in parts]
    if by_rules:
        return Table(_COLUMNS, rows)
    return Table(
        _FIT_COLUMNS, [(*own[:4], f"{part.threshold:.3f}") for own, part in zip(rows, parts, strict=True)]
    )


def _cells(part: Component) -> tuple[str, ...]:
    says = ("present" if part.present else "absent") + ", but the fit disagrees" * part.disagree
    return (
        part.name,
        says,
        f"{part.amount:.3f}",
        f"{part.proportion:.1%}",
        f"{part.value:.5g}",
        f"{part.threshold:.5g}",
    )
