"""What a vector network analyser measures: sweeps, and the scans that they make up."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

REFLECTION = "reflection"

_FLOOR = 1e-15  # -300 dB stands for an exact zero
_PARAMETER = re.compile(r"S(?:(\d)(\d)|(\d+)_(\d+))")


def parameter_name(to_port: int, from_port: int) -> str:
    """S21, or S12_3 where the digits alone would be ambiguous."""
    return f"S{to_port}{from_port}" if max(to_port, from_port) < 10 else f"S{to_port}_{from_port}"


def ports_of(parameter: str) -> tuple[int, int] | None:
    """The receiving and the driven port of an S-parameter; None for any other name."""
    match = _PARAMETER.fullmatch(parameter)
    return (int(match[1] or match[3]), int(match[2] or match[4])) if match else None


def decibels(values: np.ndarray) -> np.ndarray:
    return 20 * np.log10(np.maximum(np.abs(values), _FLOOR))


@dataclass(frozen=True, eq=False)
class Sweep:
    """One parameter of one antenna pair against frequency."""

    frequency: np.ndarray  # Hz, strictly ascending
    values: np.ndarray  # linear: complex, or real magnitudes where the file has no phase
    parameter: str = "S21"  # "" where a matrix names only the pair
    pair: str = ""  # "" in a measurement of one pair

    @property
    def has_phase(self) -> bool:
        return self.values.dtype.kind == "c"

    @property
    def name(self) -> str:
        return f"{self.pair} {self.parameter}".strip()


@dataclass(frozen=True, eq=False)
class Scan:
    """All sweeps that get one verdict together: one file's parameters, or those of many antenna pairs."""

    sweeps: tuple[Sweep, ...]
    format: str = ""
    ports: int | None = None
    impedance: float | None = None  # ohms; None where it is not stated or differs between ports
    instrument: str = ""
    day: date | None = None

    @cached_property
    def pairs(self) -> tuple[str, ...]:
        """Empty for a measurement of one pair."""
        return tuple(dict.fromkeys(sweep.pair for sweep in self.sweeps if sweep.pair))

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sweep.parameter for sweep in self.sweeps if sweep.parameter))

    def find(self, pair: str, parameter: str) -> Sweep | None:
        """Case does not matter, and a sweep that names no parameter stands for any."""
        own = self._by_pair.get(pair.casefold(), ())
        return next((sweep for sweep in own if sweep.parameter in (parameter, "") or not parameter), None)

    def choose(self, parameter: str | None = None) -> list[Sweep]:
        """At most one sweep for each pair. By default forward transmission, or failing that what there is."""
        if parameter and parameter.casefold() == REFLECTION:
            firsts = (next(filter(_is_reflection, own), None) for own in self._by_pair.values())
            return [sweep for sweep in firsts if sweep]
        if parameter:
            return [sweep for sweep in self.sweeps if sweep.parameter.casefold() == parameter.casefold()]
        best = [own[0] for own in self._by_pair.values()]
        return [sweep for sweep in best if not _is_reflection(sweep)] or best

    @cached_property
    def _by_pair(self) -> dict[str, list[Sweep]]:
        """Each pair's sweeps, the preferred one first."""
        by_pair: dict[str, list[Sweep]] = {}
        for sweep in self.sweeps:
            by_pair.setdefault(sweep.pair.casefold(), []).append(sweep)
        return {pair: sorted(own, key=_preference) for pair, own in by_pair.items()}


def _is_reflection(sweep: Sweep) -> bool:
    ports = ports_of(sweep.parameter)
    return ports is not None and ports[0] == ports[1]


def _preference(sweep: Sweep) -> int:
    ports = ports_of(sweep.parameter)
    if ports is None:
        return 3
    return 0 if ports[0] > ports[1] else 1 if ports[0] < ports[1] else 2
