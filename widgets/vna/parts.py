"""Small pieces that the views of sweeps share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.vna.display import MAGNITUDE, SUMMARY_POINTS
from ...engine.vna.model import SweepModel
from ...engine.vna.responses import GIGA
from ..controls import Chooser
from ..plots import Plot
from ..theme import colours

_MOST_TICKS = 26
_RESISTANCES = (0, 0.2, 0.5, 1, 2, 5)


def offer(box: Chooser, items: Sequence[tuple[str, Any]], current: Any) -> None:
    """A box that leaves no choice is hidden."""
    box.offer(items, current)
    box.setVisible(len(items) > 1)


def name_rows(plot: Plot, names: Sequence[str]) -> None:
    """Name the rows of a map or bar chart from the top down, leaving out some if they would crowd."""
    step = -(-len(names) // _MOST_TICKS)
    plot.set_ticks("left", [(at + 0.5, names[at]) for at in range(0, len(names), step)])
    plot.box.invertY(True)


def draw_classes(plot: Plot, model: SweepModel, pair: int) -> None:
    """Start afresh with each class's mean and standard deviation on one pair."""
    plot.reset()
    subtracted = model.extractor.reference is not None
    plot.set_titles(MAGNITUDE.x_title, "Less the reference (dB)" if subtracted else MAGNITUDE.y_title)
    step = -(-len(model.extractor.frequency) // SUMMARY_POINTS)
    thinned = {name: (mean[::step], spread[::step]) for name, (mean, spread) in model.summaries(pair).items()}
    plot.class_means(model.extractor.frequency[::step] / GIGA, thinned)


def draw_smith_grid(plot: Plot) -> None:
    """Circles of constant resistance and arcs of constant reactance, in units of the reference impedance."""
    run = np.tan(np.linspace(0, np.pi / 2, 121))
    arcs = [resistance + sign * 1j * run for resistance in _RESISTANCES for sign in (1, -1)]
    arcs += [run + sign * 1j * reactance for reactance in _RESISTANCES for sign in (1, -1)]
    points = np.append((np.array(arcs) - 1) / (np.array(arcs) + 1), np.full((len(arcs), 1), np.nan), axis=1)
    plot.line(points.real.ravel(), points.imag.ravel(), colours().line)
    for value in _RESISTANCES[1:]:
        plot.text((value - 1) / (value + 1), 0, f"{value:g}", colours().muted, anchor=(0, 1))
        for sign, mark in ((1, "+"), (-1, "−")):
            rim = 1.07 * (sign * 1j * value - 1) / (sign * 1j * value + 1)
            plot.text(rim.real, rim.imag, f"{mark}j{value:g}", colours().muted, anchor=(0.5, 0.5))
