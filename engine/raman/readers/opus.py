"""Bruker OPUS files."""

from pathlib import Path
from typing import Any

import numpy as np
from brukeropus import read_opus as open_opus

from ...base.errors import InputError
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT
from ...io.stated import parse_day
from .block import DAMAGED, Block

_UNITS = {"WN": SHIFT, "NM": NANOMETRE, "PNT": PIXEL}
_PREFERRED = ("ra", "a", "t", "r", "sm")  # Raman, then the results of other techniques


def read_opus(path: Path) -> list[Block]:
    file: Any = open_opus(str(path))
    keys = [key for key in _PREFERRED if key in getattr(file, "all_data_keys", ())]
    if not keys:
        raise InputError("It is an OPUS file without a finished spectrum, or it is cut short.")
    data = getattr(file, keys[0])
    values = np.atleast_2d(data.y)
    if values.shape[1] != data.params.npt:
        raise InputError(DAMAGED)
    if data.params.dxu not in _UNITS:
        raise InputError("Its axis is not in cm⁻¹, nm or pixels, so it is not read as a Raman spectrum.")
    stated = dict(file.params.items()) | dict(data.params.items())
    laser_wavenumber = stated.get("rlw")
    block = Block(
        source="Bruker OPUS",
        axis=data.x,
        values=values,
        unit=_UNITS[data.params.dxu],
        laser=round(1e7 / laser_wavenumber, 3) if laser_wavenumber else None,
        instrument=f"{stated.get('ins', '')} {stated.get('srn', '')}".strip(),
        day=parse_day(str(stated.get("dat", ""))),
        one_specimen=True,
        notes=() if keys[0] == "ra" else ("The OPUS file holds another kind of spectrum than Raman.",),
    )
    return [block]
