"""One predicted value with its interval, on a scale of the range that the model was calibrated on."""

from ..engine.reporting.columns import axis_title
from ..engine.targets.regression import Quantity, QuantityVerdict
from .plots import Plot
from .theme import colours, translucent

_LINES = 7  # of text that it is as high as


class RangeScale(Plot):
    legend_offset, legend_columns = None, 2

    def __init__(self) -> None:
        super().__init__()
        self.lock()
        self.axis("left").hide()
        self.cells.setContentsMargins(12, 0, 4, 8)
        self.setFixedHeight(round(_LINES * self.fontMetrics().lineSpacing()))

    def show_verdict(self, verdict: QuantityVerdict, target: Quantity) -> None:
        theme = colours()
        colour = theme.caution if verdict.outside_range else theme.accent
        self.reset()
        self.set_titles(axis_title(target), "")
        self.set_name("The value within the calibrated range")
        self.bars(
            translucent(theme.muted, 60),
            "Calibrated range",
            x0=[target.low],
            x1=[target.high],
            y0=-1,
            height=2,
        )
        if verdict.interval:
            self.line(verdict.interval, [0, 0], colour, "95% interval", 4)
        self.points([verdict.value], [0], colour, "Predicted", 15)
        if isinstance(verdict.truth, float):
            self.points([verdict.truth], [0], theme.ink, "Reference", 11, "d")
        self.box.setYRange(-2, 2, padding=0)
