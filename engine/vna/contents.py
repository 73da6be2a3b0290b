"""What a file of sweeps holds, as it is: for `inspect` and `export`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.axes import axis_name, side_by_side
from ..data.dataset import Sample
from ..data.sweep import Scan, decibels
from ..data.table import Table
from .responses import describe_range


def describe(scan: Scan) -> dict[str, Any]:
    chosen = scan.choose()
    frequency = chosen[0].frequency
    has_phase = all(sweep.has_phase for sweep in chosen)
    what = f"{len(chosen)} antenna pairs" if scan.pairs else ", ".join(scan.parameters)
    points = f"{len(frequency)} point{'s' * (len(frequency) > 1)}"
    return {
        "summary": f"{what}; {points}, {describe_range(frequency)}{'; no phase' * (not has_phase)}",
        "format": scan.format,
        "ports": scan.ports,
        "parameters": list(scan.parameters),
        "pairs": [sweep.pair for sweep in chosen if sweep.pair],
        "points": len(frequency),
        "start_hz": float(frequency[0]),
        "stop_hz": float(frequency[-1]),
        "has_phase": has_phase,
        "impedance_ohm": scan.impedance,
    }


def conditions(scan: Scan) -> dict[str, str | float]:
    """What the file does not state is left out."""
    found = {
        "day": scan.day and scan.day.isoformat(),
        "instrument": scan.instrument,
        "axis": axis_name(scan.sweeps[0].frequency),
        "channels": " ".join(sorted(scan.pairs or scan.parameters)),
        "impedance": scan.impedance,
        "file format": scan.format,
    }
    return {noun: value for noun, value in found.items() if value}


def export(samples: Sequence[Sample]) -> Table:
    names, curves = ["frequency_hz"], []
    for sample in samples:
        scan: Scan = sample.content
        distinct = len(scan.parameters) == len(scan.sweeps)
        for sweep in scan.sweeps:
            name = f"{sample.name} " * (len(samples) > 1) + (sweep.parameter if distinct else sweep.name)
            values = sweep.values
            parts = (
                {"re": np.real(values), "im": np.imag(values)}
                if sweep.has_phase
                else {"db": decibels(values)}
            )
            names += [f"{name}_{part}" for part in parts]
            curves += [(sweep.frequency, numbers) for numbers in parts.values()]
    return side_by_side(names, curves)
