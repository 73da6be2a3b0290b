"""Horiba LabSpec XML: a tree of numbered fields, then one row of intensities for each spectrum."""

from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml.ElementTree import parse

from ...base.errors import InputError
from ...io.stated import parse_day
from ...io.text import parse_number
from .block import DAMAGED, Block, unit_in

_AXES, _TYPE, _UNIT, _POINTS = "0x7B697861", "0x6D707974", "0x7C696E75", "0x7D6CD4DB"
_NAME, _VALUE, _EXACT_VALUE = "0x6D6D616E", "0x7D6C61DB", "0x8736F70"


def read_labspec(path: Path) -> list[Block]:
    root = parse(path).getroot()
    listed = None if root is None else root.find(f".//*[@ID='{_AXES}']")
    if root is None or listed is None:
        raise InputError("It is a LabSpec file without a spectrum.")
    axes = {_field(axis, _TYPE): axis for axis in listed if _field(axis, _POINTS)}
    spectral = axes.pop("Spectr")
    axis, unit = _numbers(_field(spectral, _POINTS)), unit_in(_field(spectral, _UNIT))
    if unit is None:
        raise InputError(f"Its axis is in {_field(spectral, _UNIT)!r}; export it from LabSpec in cm⁻¹ or nm.")
    values = np.array([_numbers(row.text or "") for row in root.iter("LSX_Row")])
    if values.ndim != 2 or values.shape[1] != len(axis):
        raise InputError(DAMAGED)
    positions = None
    if list(axes) == ["X", "Y"]:
        positions = np.array(list(product(*(_numbers(_field(each, _POINTS)) for each in axes.values()))))
    entries = {_field(entry, _NAME): entry for entry in root.iterfind(f".//*[@ID='{_NAME}']/..")}
    texts = {name: _field(entry, _VALUE) for name, entry in entries.items()}
    settings = {
        name: parse_number(_field(entry, _EXACT_VALUE) or texts[name]) for name, entry in entries.items()
    }
    per_second = any(_field(each, _UNIT).endswith("/sec") for each in listed)
    block = Block(
        source="Horiba LabSpec XML",
        axis=axis,
        values=values,
        unit=unit,
        laser=settings.get("Laser (nm)") or settings.get("Laser"),
        instrument=texts.get("Instrument", ""),
        day=parse_day(texts.get("Acquired") or texts.get("Date", "")),
        exposures=[1.0 if per_second else settings.get("Acq. time (s)")],
        positions=positions if positions is not None and len(positions) == len(values) else None,
        one_specimen=True,
    )
    return [block]


def _field(parent: Element, number: str) -> str:
    return (parent.findtext(f"*[@ID='{number}']") or "").strip()


def _numbers(text: str) -> np.ndarray:
    return np.array(text.replace(",", ".").split(), dtype=float)
