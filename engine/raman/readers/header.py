"""What the free text above an instrument's numbers says about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...data.simulated import is_simulated
from ...data.spectrum import NANOMETRE, SHIFT
from ...io.text import parse_number
from .block import unit_in

_VENDORS = {
    "Wasatch ENLIGHTEN": r"^\W*enlighten version",
    "B&W Tek BWSpec": r"^\W*file version.{1,3}bw(spec|ram)",
    "Horiba LabSpec": r"^\W*(acq\. time \(s\)|axistype\[\d\])\W*=",
    "Ocean": r"^\W*>>>>>|spectrasuite|^\W*data from .* node",
    "RRUFF": r"^\W*rruffid\W*=",
    "Renishaw WiRE": r"#wave\W+#intensity",
    "WITec": r"^\W*x-axis\b.*spec\.data|rel\. 1/cm|//exported ascii-file",
}
_VENDOR_PATTERNS = {name: re.compile(text, re.IGNORECASE | re.MULTILINE) for name, text in _VENDORS.items()}
_WORD = re.compile(r"[A-DF-Za-df-z>]")
_NUMBER = r"(\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
_LASER = re.compile(
    r"(?:laser|excitation)[ _]?(?:wavelength|line)?\s*(?:[(\[]nm[)\]])?\"*\s*[=:\t][\s\"]*" + _NUMBER,
    re.IGNORECASE,
)
_EXPOSURE = re.compile(
    r"(?:acq\. time|int[ei]gration[ _]?times?|exposure(?:[ _]?time)?)\s*(?:[(\[](\w+)[)\]])?\"*\s*[=:\t](.*)",
    re.IGNORECASE,
)
_AXIS_UNIT = re.compile(
    r"^\W*(?:(?:axisunit\[1\]|x-?axis ?(?:mode|unit)|x ?units?)\s*[=:\t]|spectro \()(.*)",
    re.IGNORECASE | re.M,
)
_USUAL_UNITS = {"Ocean": NANOMETRE, "RRUFF": SHIFT}
_POINTS = re.compile(
    r"^\W*(?:pixel count|pixel_num|number of pixels in \w+(?: spectrum)?)\W+(\d+)", re.I | re.M
)
_SECONDS = {"s": 1.0, "sec": 1.0, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "usec": 1e-6, "µs": 1e-6}


@dataclass(frozen=True)
class Header:
    vendor: str | None
    unit: str | None
    laser: float | None
    exposures: tuple[float | None, ...]
    points: int | None
    simulated: bool


def vendor_of(text: str) -> str | None:
    text = "\n".join(filter(_WORD.search, text.split("\n")))  # the patterns are slow on rows of numbers
    return next((name for name, pattern in _VENDOR_PATTERNS.items() if pattern.search(text)), None)


def read_header(lines: Sequence[str], separator: str) -> Header:
    """`lines` are all that is not the body: titles, column names and what follows the numbers."""
    text = "\n".join(lines)
    if separator != " ":
        text = text.replace(separator, "\t")
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    vendor = vendor_of(text)
    laser, units, points = _LASER.search(text), _AXIS_UNIT.findall(text), _POINTS.search(text)
    return Header(
        vendor=vendor,
        unit=unit_in(units[-1]) if units else _USUAL_UNITS.get(vendor or ""),
        laser=float(laser[1]) if laser else None,
        exposures=_exposures(text, vendor),
        points=int(points[1]) if points else None,
        simulated=is_simulated(text),
    )


def _exposures(text: str, vendor: str | None) -> tuple[float | None, ...]:
    """ENLIGHTEN lists one for each spectrum, in milliseconds that it does not name."""
    is_list = vendor == "Wasatch ENLIGHTEN"
    for match in _EXPOSURE.finditer(text):
        factor = _SECONDS.get((match[1] or ("ms" if is_list else "")).casefold())
        numbers = [parse_number(cell.strip('"')) for cell in match[2].split()]
        if factor and numbers and numbers[0]:
            return tuple(number and number * factor for number in (numbers if is_list else numbers[:1]))
    return ()
