"""What a file of spectra holds, as it is: for `inspect` and `export`."""

from collections.abc import Sequence
from typing import Any

from ..data.axes import axis_name, side_by_side
from ..data.dataset import Sample
from ..data.spectrum import NANOMETRE, PIXEL, SHIFT, Spectrum
from ..data.table import Table

AXIS_TITLES = {SHIFT: "Raman shift (cm⁻¹)", NANOMETRE: "Wavelength (nm)", PIXEL: "Pixel"}
_AXIS_COLUMNS = {SHIFT: "raman_shift_cm-1", NANOMETRE: "wavelength_nm", PIXEL: "pixel"}


def describe(spectrum: Spectrum) -> dict[str, Any]:
    first, last = spectrum.axis[[-1, 0] if spectrum.descending else [0, -1]].tolist()
    summary = f"{len(spectrum.axis)} points, {first:g} to {last:g} {spectrum.unit}"
    if spectrum.laser:
        summary += f", laser {spectrum.laser:g} nm"
    if spectrum.shifts is None:
        summary += " (not calibrated)" if spectrum.unit == PIXEL else " (laser unknown)"
    return {
        "summary": summary,
        "format": spectrum.source,
        "points": len(spectrum.axis),
        "unit": spectrum.unit,
        "first": first,
        "last": last,
        "shift_range": None if spectrum.shifts is None else spectrum.shifts[[0, -1]].tolist(),
        "laser": spectrum.laser,
        "exposure": spectrum.exposure,
        "position": spectrum.position and list(spectrum.position),
    }


def conditions(spectrum: Spectrum) -> dict[str, str | float]:
    """What the file does not state is left out."""
    found = {
        "day": spectrum.day and spectrum.day.isoformat(),
        "instrument": spectrum.instrument,
        "laser": spectrum.laser,
        "exposure": spectrum.exposure,
        "axis": axis_name(spectrum.axis),
        "file format": spectrum.source,
    }
    return {noun: value for noun, value in found.items() if value}


def export(samples: Sequence[Sample]) -> Table:
    first: Spectrum = samples[0].content
    names = [sample.name for sample in samples] if len(samples) > 1 else ["intensity"]
    curves = [(sample.content.axis, sample.content.values) for sample in samples]
    return side_by_side([_AXIS_COLUMNS[first.unit], *names], curves, first.descending)
