"""What a file of spectra holds, as it is: for `inspect` and `export`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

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


def export(samples: Sequence[Sample]) -> Table:
    """Spectra on different axes share one column of all their points, with gaps where they have none."""
    spectra: list[Spectrum] = [sample.content for sample in samples]
    axis = np.unique(np.concatenate(list({id(each.axis): each.axis for each in spectra}.values())))
    cells = np.full((len(axis), len(spectra) + 1), np.nan)
    cells[:, 0] = axis
    for column, spectrum in enumerate(spectra, start=1):
        cells[np.searchsorted(axis, spectrum.axis), column] = spectrum.values
    names = [sample.name for sample in samples] if len(samples) > 1 else ["intensity"]
    ordered = cells[::-1] if spectra[0].descending else cells
    rows = ([None if value != value else value for value in row.tolist()] for row in ordered)
    return Table([_AXIS_COLUMNS[spectra[0].unit], *names], rows, len(axis))
