"""One spectrum, as its file holds it."""

from dataclasses import dataclass
from datetime import date

import numpy as np

SHIFT = "cm⁻¹"
NANOMETRE = "nm"
PIXEL = "pixel"


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The spectra of one file share their `axis` and `shifts` arrays."""

    axis: np.ndarray  # strictly ascending, in `unit`
    values: np.ndarray  # NaN where one is missing
    unit: str = SHIFT
    shifts: np.ndarray | None = None  # the axis in cm⁻¹; None for pixels, or for nm with no laser
    descending: bool = False  # the order in the file
    laser: float | None = None  # nm
    exposure: float | None = None  # seconds of one accumulation
    position: tuple[float, float] | None = None  # on a map
    source: str = ""  # the format's name
    instrument: str = ""
    day: date | None = None
