"""Matching channel names across vendors, and where the electrodes of the 10-20 and 10-10 systems lie."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from ..data.recording import Role

_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_EARS = ("A1", "A2", "M1", "M2")
_REFERENCES = {"common": "REF|G2|GND", "average": "AR|AV[GE]?|CAR", "ears": r"LE|AA|A12|A1\+?A2|M1\+?M2"}
_REFERENCE = re.compile("|".join(_REFERENCES.values()))

# Rings of the flattened head: Cz is at 0, the line through Fpz, T7 and Oz at 0.8, the one through the ears at 1.
_INNER_RING = 0.8
# Each row's name on the midline and at its ends, its midline height, and its ends' angle from the nose.
_ROWS = (
    ("AF", "AF", 0.6, 36),
    ("F", "F", 0.4, 54),
    ("FC", "FT", 0.2, 72),
    ("C", "T", 0.0, 90),
    ("CP", "TP", -0.2, 108),
    ("P", "P", -0.4, 126),
    ("PO", "PO", -0.6, 144),
)


def _lay_out() -> dict[str, tuple[float, float]]:
    def on_ring(radius: float, degrees: float) -> tuple[float, float]:
        return radius * math.sin(math.radians(degrees)), radius * math.cos(math.radians(degrees))

    places = {"Nz": (0.0, 1.0), "Fpz": (0.0, _INNER_RING), "Oz": (0.0, -_INNER_RING), "Iz": (0.0, -1.0)}

    def pair(row: str, even: int, place: tuple[float, float]) -> None:
        places[f"{row}{even}"], places[f"{row}{even - 1}"] = place, (-place[0], place[1])

    for middle, end, height, angle in _ROWS:
        places[f"{middle}z"] = (0.0, height)
        x, y = on_ring(_INNER_RING, angle)
        for step in (1, 2, 3):
            pair(middle, 2 * step, (x * step / 4, height + (y - height) * (step / 4) ** 2))
        pair(end, 8, (x, y))
        pair(end, 10, on_ring(1.0, angle))
    for row, radius, angle in (("Fp", _INNER_RING, 18), ("O", _INNER_RING, 162), ("I", 1.0, 162)):
        pair(row, 2, on_ring(radius, angle))
    for row, radius, angle in (("T", 0.95, 66), ("A", 1.1, 90), ("M", 1.05, 112)):
        pair(row, 2, on_ring(radius, angle))
    pair("O", 10, places["I2"])
    return places


POSITIONS = _lay_out()
"""Seen from above, nose up: x to the right, y to the front, the head's outline at radius 1."""

_BY_CAPITALS = {name.upper(): name for name in POSITIONS} | _OLD_NAMES | {"01": "O1", "02": "O2"}
_PREFIX = re.compile(r"^(?:EEG|POL|RAW)(?:[\s._:-]+|(?=[A-Z]))")
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("ecg", re.compile(r"E[CK]G")),
    ("eog", re.compile(r"EOG|\b(?:[LR]OC|LUC|RLC|PG[12])\b")),
    ("emg", re.compile(r"EMG|CHIN|\b(?:[LR]AT|LEG)\b")),
    ("marker", re.compile(r"MARK|EVENT|STATUS|TRIG|STIM|ANNOT|PHOTIC|\b(?:STI|DIG|DIGITAL|MKR?|SYNC)\d*\b")),
    (
        "other",
        re.compile(
            r"RESP|TEMP|S[AP]O2|CO2|PLETH|FLOW|THOR|ABD|SNORE|ACCEL|GYRO|ANALOG|COUNTER|INDEX|TIME|BATTERY|"
            r"INTERPOLATED|RAWCQ|NOT USED|IMPEDANCE|\$|^\W*$|^POL (?:E|(?:X|BN|BP|NR)\d+|PAT|TECH)\b|"
            r"\b(?:DC|AUX|GSR|EDA|PPG|HR|VNS|MISC|OTHER|CQ|EQ|POW|MOT|PM|HSI|IBI|BURSTS|SUPPR)\d*\b|"
            r"^(?:DELTA|THETA|ALPHA|BETA|GAMMA) \w+$"
        ),
    ),
)


@lru_cache(maxsize=4096)
def electrode_name(label: str) -> str | None:
    """`EEG Fp1-REF` and `Fp1.` give "Fp1", `T3` gives "T7", `FP1-F7` gives "Fp1-F7", and `ECG` gives None."""
    parts = _parts(label)
    while len(parts) > 1 and _REFERENCE.fullmatch(parts[-1]):
        parts.pop()
    if not 0 < len(parts) <= 2 or not all(part in _BY_CAPITALS for part in parts):
        return None
    names = [_BY_CAPITALS[part] for part in parts]
    return names[0] if names[-1] in _EARS and names[0] not in _EARS else "-".join(names)


@lru_cache(maxsize=4096)
def reference_name(label: str) -> str:
    """`Fp1-AVG` gives "average", `Fp1-LE` "ears", `C3-M2` "M2" and `Fp1-REF` "common". `Fp1` gives ""."""
    electrode, parts = electrode_name(label), _parts(label)
    if electrode is None or "-" in electrode or len(parts) < 2:
        return ""
    if parts[1] in _EARS:
        return parts[1]
    return next(name for name, pattern in _REFERENCES.items() if re.fullmatch(pattern, parts[1]))


def _parts(label: str) -> list[str]:
    text = _PREFIX.sub("", re.sub(r"\s*[(\[].*", "", label).strip().upper())
    parts = [part for part in re.split(r"[\s.:_–-]+", text) if part]
    if len(parts) > 1 and re.fullmatch(r"\d|[UΜMN]V", parts[-1]):  # a copy's number, or a unit
        parts.pop()
    return parts


def typed_electrodes(text: str) -> tuple[str, ...]:
    """A user's list with commas between, each name once and in its standard form if it has one."""
    names = filter(None, map(str.strip, text.split(",")))
    return tuple(dict.fromkeys(electrode_name(name) or name for name in names))


def position(electrode: str) -> tuple[float, float] | None:
    """A bipolar channel lies midway between its two electrodes."""
    places = [POSITIONS.get(name) for name in electrode.split("-")]
    known = [place for place in places if place]
    if len(known) < len(places):
        return None
    return sum(x for x, _ in known) / len(known), sum(y for _, y in known) / len(known)


def side_of(electrode: str) -> int:
    """-1 on the left, 1 on the right, and 0 on the midline or for an unknown name."""
    x = (position(electrode) or (0.0, 0.0))[0]
    return (x > 0) - (x < 0)


def is_ear(electrode: str) -> bool:
    """Ears and mastoids serve as references, and say little about the brain."""
    return all(name in _EARS for name in electrode.split("-"))


@lru_cache(maxsize=4096)
def stated_role(label: str) -> Role | None:
    """What the name alone says that the channel holds."""
    if electrode_name(label):
        return "eeg"
    words = re.sub(r"[._]", " ", label.upper()).strip()
    for role, pattern in _ROLES:
        if pattern.search(words):
            return role
    return "eeg" if re.match(r"[SI]?EEG|EXG|ECOG", words) else None


def channel_roles(labels: Sequence[str]) -> list[Role]:
    """Unknown names are EEG, as on an intracranial grid, unless the recording is mostly standard electrodes."""
    stated: list[Role | None] = [stated_role(label) for label in labels]
    unknown: Role = "other" if 2 * stated.count("eeg") >= stated.count(None) > 0 else "eeg"
    return [role or unknown for role in stated]
