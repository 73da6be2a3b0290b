"""From a file's columns to sweeps, whatever the format: units, order, gaps and unmeasured parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from ...base.errors import InputError
from ...base.words import listed
from ...data.sweep import Scan, Sweep, ports_of

HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "thz": 1e12}
MAX_PORTS = 256

_SILENT = 1.01e-5  # a constant of -100 dB or less is how instruments write "nothing"

Trace = tuple[str, str, np.ndarray]  # the pair, the parameter and the linear values


@dataclass
class Reading:
    """What a reader found, and what the user should know about it."""

    format: str
    sweeps: list[Sweep] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ports: int | None = None
    impedance: float | None = None
    simulated: bool = False

    def add(self, frequency: np.ndarray, traces: Sequence[Trace], lines: Sequence[int] = ()) -> None:
        """Add traces on one axis in Hz, in any order. `lines` has each point's line."""

        def place(faulty: np.ndarray) -> str:
            point = int(np.argmax(faulty))
            return f"Line {lines[point]}" if len(lines) else f"Point {point + 1}"

        if np.isnan(frequency).any():
            # A row of dashes or the like, with no number in it, is no point.
            kept = ~np.isnan([frequency, *(values for *_, values in traces)]).all(axis=0)
            frequency, traces = frequency[kept], [(pair, name, values[kept]) for pair, name, values in traces]
            lines = list(compress(lines, np.ravel(kept)))
        if (faulty := ~(np.isfinite(frequency) & (frequency >= 0))).any():
            raise InputError(f"{place(faulty)}: the frequency is missing or negative.")
        order = self._ascending(frequency)
        axis = np.ascontiguousarray(frequency[order])
        for pair, parameter, values in traces:
            if not (finite := np.isfinite(values)).all():
                name = f"{pair} {parameter}".strip()
                if not finite.any():
                    self.notes.append(f"{name} has no values, and is left out.")
                    continue
                raise InputError(f"{place(~finite)}: {name} has no value. Correct or delete that line.")
            self.sweeps.append(Sweep(axis, np.ascontiguousarray(values[order]), parameter, pair))

    def scan(self) -> Scan:
        if not self.sweeps:
            raise InputError("It holds no measured values.")
        # A file of nothing but constants stays whole, so that it can be looked at and called flat.
        measured = _without_copies([sweep for sweep in self.sweeps if not _is_filler(sweep)]) or self.sweeps
        kept = set(measured)
        if dropped := [sweep.name for sweep in self.sweeps if sweep not in kept]:
            self.notes.append(f"Left out as not measured, being constants or copies: {listed(dropped, 6)}.")
        return Scan(_with_pairs(measured), self.format, self.ports, self.impedance)

    def _ascending(self, frequency: np.ndarray) -> np.ndarray | slice:
        steps = np.diff(frequency)
        if (steps > 0).all():
            return slice(None)
        order = np.unique(frequency, return_index=True)[1]
        if 3 * len(order) <= 2 * len(frequency):
            raise InputError(
                f"It has {len(frequency)} rows but {len(order)} different frequencies, so it holds several "
                "sweeps or a sweep at one frequency. Save each frequency sweep in a file of its own."
            )
        if len(order) < len(frequency):
            self.notes.append("Some frequencies are listed twice; the first value of each is used.")
        if (steps < 0).any():
            self.notes.append("Some rows are not in ascending order of frequency; they were sorted.")
        return order


def combine(notation: str, first: np.ndarray, second: np.ndarray | None) -> np.ndarray:
    """Linear values from the notation "ri", "ma" or "db". Angles are in degrees, or None if there are none."""
    with np.errstate(over="ignore", invalid="ignore"):
        if notation == "ri" and second is not None:
            return first + 1j * second
        magnitude = 10 ** (first / 20) if notation == "db" else first
        if second is None:
            return magnitude
        angle, values = np.radians(second), np.empty(magnitude.shape, complex)
        values.real, values.imag = magnitude * np.cos(angle), magnitude * np.sin(angle)
        return values


def _is_filler(sweep: Sweep) -> bool:
    values = sweep.values
    if len(values) < 2 or values[0] != values[-1] or (values != values[0]).any():
        return False
    return bool(values[0] == 1 or abs(values[0]) < _SILENT)


def _without_copies(sweeps: list[Sweep]) -> list[Sweep]:
    """One-path instruments copy S11 to S22 and S21 to S12. The second alone is just a reciprocal device."""
    if not 1 < len(sweeps) <= 4 or len(sweeps[0].values) < 2 or any(sweep.pair for sweep in sweeps):
        return sweeps
    copies = [
        sweep
        for at, sweep in enumerate(sweeps)
        if any(
            sweep.frequency is other.frequency and (sweep.values == other.values).all()
            for other in sweeps[:at]
        )
    ]
    if len(sweeps) == 4 and len(copies) == 1:
        return sweeps
    return [sweep for sweep in sweeps if sweep not in copies]


def _with_pairs(sweeps: list[Sweep]) -> tuple[Sweep, ...]:
    """Transmission between more than two ports makes a file a scan, whose pairs are named after the ports."""
    links = [sorted(ports_of(sweep.parameter) or ()) for sweep in sweeps]
    paths = {tuple(link) for link in links if link and link[0] != link[1]}
    if len(paths) < 2 or any(sweep.pair for sweep in sweeps):
        return tuple(sweeps)
    return tuple(
        replace(sweep, pair="-".join(map(str, link or [sweep.parameter])))
        for sweep, link in zip(sweeps, links, strict=True)
    )
