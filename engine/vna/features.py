"""Turning a scan into rows of numbers: magnitude, its slope and phase in bands, and the response in time."""

import numpy as np

from ..base.errors import CannotJudgeError
from ..data.dataset import Sample
from ..data.rows import Extractor, Features
from ..data.sweep import Scan, decibels
from .responses import (
    GIGA,
    describe_range,
    echo_delays,
    echoes,
    resonances,
    subtract,
    unwrapped_phase,
    values_on,
)

_FLAT_DB = 1e-6
_MIN_POINTS = 50  # of a sweep that is much coarser than the model's axis, however few the bands
_ECHOES_BEFORE, _ECHOES_AFTER = 1, 4
# The window widens a pulse to about twice the reciprocal of the span, so closer echoes would be repeats.
_ECHO_STEP = 2.0


def with_positions(measures: tuple[str, ...]) -> tuple[str, ...]:
    """These measures, and where their resonances and echoes lie.

    A distance or a permittivity moves a peak along its axis, which the levels of fixed bands follow poorly.
    """
    return (*measures, *["resonance"] * ("magnitude" in measures), *["delay"] * ("time" in measures))


class SweepExtractor(Extractor):
    frequency: np.ndarray  # Hz
    pairs: tuple[str, ...]  # ("",) for a measurement of one pair
    parameters: tuple[str, ...]  # of each pair
    measures: tuple[str, ...]  # of "magnitude", "slope", "phase", "time", "resonance" and "delay"
    bands: int
    row_per_pair: bool = False
    reference: np.ndarray | None = None  # pairs x frequencies; real where only dB are subtracted

    @property
    def needs_phase(self) -> bool:
        complex_reference = self.reference is not None and np.iscomplexobj(self.reference)
        return not {"phase", "time", "delay"}.isdisjoint(self.measures) or complex_reference

    @property
    def is_scan(self) -> bool:
        return len(self.pairs) > 1

    @property
    def noun(self) -> str:
        return "scan" if self.is_scan else "sweep"

    def expects(self) -> str:
        what = self.parameters[0] if len(set(self.parameters)) == 1 and self.parameters[0] else "a sweep"
        whose = f" for each of {len(self.pairs)} antenna pairs" if self.is_scan else ""
        return f"{what}{' with phase' * self.needs_phase} from {describe_range(self.frequency)}{whose}"

    def features(self) -> Features:
        low = self.frequency[self._edges[:-1]] / GIGA
        high = self.frequency[self._edges[1:] - 1] / GIGA
        digits = max(2, int(np.ceil(-np.log10(np.diff(low).min(initial=1)))) + 1)
        places = [
            f"{start:.{digits}f}" + (f"–{stop:.{digits}f}" if stop > start else "") + " GHz"
            for start, stop in zip(low, high, strict=True)
        ]
        banded = self._banded
        names = [f"{measure} {place}" for measure in banded for place in places] + self._unbanded
        unplaced = np.full(len(self._unbanded), np.nan)
        owners = ("",) if self.row_per_pair else self.pairs
        prefixes = [pair or self.parameters[0] for pair in owners]
        return Features(
            names=tuple(f"{prefix} {name}".strip() for prefix in prefixes for name in names),
            channels=tuple(pair for pair in owners for _ in names),
            low=np.tile(np.concatenate([*[low] * len(banded), unplaced]), len(owners)),
            high=np.tile(np.concatenate([*[high] * len(banded), unplaced]), len(owners)),
            unit="GHz",
        )

    def places(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pair and band of each of these columns. Those of the whole sweep get the band after the last."""
        banded = self.bands * len(self._banded)
        pairs, within = np.divmod(columns, banded + len(self._unbanded))
        return pairs, np.where(within < banded, within % self.bands, self.bands)

    def band_edges(self) -> np.ndarray:
        """In GHz, halfway between the points of neighbouring bands."""
        padded = np.pad(self.frequency, 1, mode="edge") / GIGA
        return (padded[self._edges] + padded[self._edges + 1]) / 2

    def extract(self, sample: Sample) -> np.ndarray:
        values = self.values(sample.content)
        level, parts = self._band_means(decibels(values)), []
        if "magnitude" in self.measures:
            parts.append(level)
        if "slope" in self.measures:
            centres = self._band_means(self.frequency[None] / GIGA)[0]
            parts.append(np.gradient(level, centres, axis=1) if self.bands > 1 else 0 * level)
        if "phase" in self.measures:
            # Cosine and sine do not jump when noise adds a whole turn to the unwrapped phase.
            phase = self._band_means(unwrapped_phase(values))
            parts += [np.cos(phase), np.sin(phase)]
        if "time" in self.measures:
            arrival, envelope = echoes(self.frequency, values, self._offsets)
            parts += [arrival[:, None] * GIGA, decibels(envelope)]
        if "resonance" in self.measures:
            parts.append(resonances(self.frequency, values) / GIGA)
        if "delay" in self.measures:
            parts.append(echo_delays(self.frequency, values) * GIGA)
        rows = np.hstack(parts)
        return rows if self.row_per_pair else rows.reshape(1, -1)

    def values(self, scan: Scan) -> np.ndarray:
        """Pairs x frequencies, as the features see them: on the model's axis, less the reference."""
        values = self.gather(scan)
        flat = np.ptp(decibels(values), axis=1) < _FLAT_DB
        if flat.any() and len(self.frequency) > 1:
            which = f"Pair {self.pairs[int(flat.argmax())]}" if self.is_scan and not flat.all() else "It"
            raise CannotJudgeError(f"{which} is a flat line. Check the cables and the instrument.")
        return values if self.reference is None else subtract(values, self.reference)

    def gather(self, scan: Scan) -> np.ndarray:
        """Pairs x frequencies, as measured."""
        found = [scan.find(pair, name) for pair, name in zip(self.pairs, self.parameters, strict=True)]
        sweeps = [sweep for sweep in found if sweep]
        if len(sweeps) < len(found):
            missing = [at for at, sweep in enumerate(found) if sweep is None]
            raise CannotJudgeError(self._describe_lack(scan, missing))
        if self.needs_phase and not all(sweep.has_phase for sweep in sweeps):
            raise CannotJudgeError("It has no phase, which the features need.")
        fine_enough = np.ptp(self.frequency) / max(self.bands / 2, _MIN_POINTS)
        return np.array([values_on(sweep, self.frequency, fine_enough) for sweep in sweeps])

    def _describe_lack(self, scan: Scan, missing: list[int]) -> str:
        if self.is_scan and not scan.pairs:
            return f"It is one sweep, but a scan of {len(self.pairs)} antenna pairs is needed."
        if scan.pairs and self.pairs == ("",):
            return f"It is a scan of {len(scan.pairs)} antenna pairs, but one sweep is needed."
        if self.pairs == ("",):
            return f"It has no measured {self.parameters[0]}, only {', '.join(scan.parameters[:6])}."
        names = [f"{self.pairs[at]} {self.parameters[at]}".strip() for at in missing[:5]]
        shown = ", ".join(names) + (", ..." if len(missing) > 5 else "")
        return f"It lacks {len(missing)} of the {len(self.pairs)} antenna pairs: {shown}."

    @property
    def _banded(self) -> list[str]:
        """What is measured in every band."""
        names = {"magnitude": ["magnitude"], "slope": ["slope"], "phase": ["phase cosine", "phase sine"]}
        return [name for measure, own in names.items() if measure in self.measures for name in own]

    @property
    def _unbanded(self) -> list[str]:
        """What is measured once on the whole sweep."""
        names = []
        if "time" in self.measures:
            names += ["arrival time", *(f"echo at {offset * GIGA:+.3g} ns" for offset in self._offsets)]
        if "resonance" in self.measures:
            names += ["frequency of the deepest dip", "frequency of the highest peak"]
        if "delay" in self.measures:
            names += ["delay of the strongest pulse", "delay of the main echo"]
        return names

    @property
    def _edges(self) -> np.ndarray:
        return np.linspace(0, len(self.frequency), self.bands + 1).round().astype(np.intp)

    @property
    def _offsets(self) -> np.ndarray:
        return np.arange(-_ECHOES_BEFORE, _ECHOES_AFTER + 1) * _ECHO_STEP / np.ptp(self.frequency)

    def _band_means(self, values: np.ndarray) -> np.ndarray:
        edges = self._edges
        return np.add.reduceat(values, edges[:-1], axis=1) / np.diff(edges)
