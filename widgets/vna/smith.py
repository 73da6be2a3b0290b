"""The grid of a Smith chart."""

import numpy as np

from ..plots import Plot
from ..theme import colours

_RESISTANCES = (0, 0.2, 0.5, 1, 2, 5)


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
