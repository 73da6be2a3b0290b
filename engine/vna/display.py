"""The numbers behind the plots of sweeps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.errors import CannotJudgeError
from ..base.monitor import Monitor
from ..data.axes import common_axis
from ..data.dataset import Sample
from ..data.sweep import Scan, Sweep, decibels
from ..data.thinning import thinned
from ..pipeline.model import Model
from ..pipeline.verdict import Verdict
from ..targets.display import Legend
from ..targets.profile import Profile
from .evidence import Evidence
from .features import SweepExtractor
from .responses import GIGA, group_delay, subtract, time_response, unwrapped_phase, values_on
from .summary import ScanVerdict

_MAX_POINTS = 24_000  # of all curves together, for a repaint to stay quick
_MAX_CURVES = 100
SUMMARY_POINTS = 1001
_MAP_POINTS = 2001

Summaries = dict[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Quantity:
    key: str
    title: str
    x_title: str
    y_title: str
    unit: str
    x_unit: str = "GHz"


MAGNITUDE = Quantity("magnitude", "Magnitude", "Frequency (GHz)", "Magnitude (dB)", "dB")
PHASE = Quantity("phase", "Phase", "Frequency (GHz)", "Unwrapped phase (°)", "°")
DELAY = Quantity("delay", "Group delay", "Frequency (GHz)", "Group delay (ns)", "ns")
SMITH = Quantity("smith", "Smith chart", "Real part", "Imaginary part", "")
TIME = Quantity("time", "Time domain", "Time (ns)", "Impulse response (dB)", "dB", "ns")
PAIR_MAP = Quantity("map", "Pair map", "Frequency (GHz)", "Antenna pair", "dB")
QUANTITIES = (MAGNITUDE, PHASE, DELAY, SMITH, TIME, PAIR_MAP)


@dataclass(frozen=True)
class Choice:
    """What to show of each scan."""

    quantity: Quantity = MAGNITUDE
    parameter: str | None = None
    pair: str | None = None  # None: all
    reference: Scan | None = None

    def sweeps(self, scan: Scan) -> list[Sweep]:
        chosen = [sweep for sweep in scan.choose(self.parameter) if self.pair in (None, sweep.pair)]
        if not chosen:
            raise CannotJudgeError("It does not have that parameter or antenna pair.")
        return chosen

    def curves(self, sweeps: Sequence[Sweep], frequency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x values, and a row of y for each sweep: complex on a Smith chart."""
        values = np.array([self._less_reference(sweep, frequency) for sweep in sweeps])
        if self.quantity in (MAGNITUDE, PAIR_MAP):
            return frequency / GIGA, decibels(values)
        if not np.iscomplexobj(values):
            raise CannotJudgeError(f"{self.quantity.title} needs phase, which the file does not have.")
        if self.quantity is PHASE:
            return frequency / GIGA, np.degrees(unwrapped_phase(values))
        if self.quantity is DELAY:
            return frequency / GIGA, group_delay(frequency, values) * GIGA
        if self.quantity is TIME:
            seconds, envelope = time_response(frequency, values)
            return seconds * GIGA, decibels(envelope)
        return frequency / GIGA, values

    def _less_reference(self, sweep: Sweep, frequency: np.ndarray) -> np.ndarray:
        values = values_on(sweep, frequency)
        if self.reference is None:
            return values
        other = self.reference.find(sweep.pair, sweep.parameter)
        if other is None:
            raise CannotJudgeError(f"The reference has no {sweep.name}.")
        return subtract(values, values_on(other, frequency))


@dataclass(frozen=True)
class Curves:
    """One sample's sweeps, ready to draw."""

    sample: Sample
    sweeps: Sequence[Sweep]
    x: np.ndarray
    rows: np.ndarray


def sample_curves(samples: Sequence[Sample], choice: Choice, monitor: Monitor) -> tuple[list[Curves], str]:
    """As many of the samples as can be drawn quickly, and a sentence on what is not shown."""
    shown: list[Curves] = []
    points, note = 0, ""
    for sample in samples:
        monitor.check()
        if points >= _MAX_POINTS or len(shown) == _MAX_CURVES:
            return shown, f"The first {len(shown)} of the {len(samples)} selected are shown."
        try:
            sweeps = choice.sweeps(sample.content)
            frequency = _shared_axis(sweeps)
            if choice.quantity is PAIR_MAP:
                frequency = np.linspace(frequency[0], frequency[-1], min(len(frequency), _MAP_POINTS))
                return [Curves(sample, sweeps, *choice.curves(sweeps, frequency))], ""
            room = min(max(_MAX_POINTS // len(frequency), 1), _MAX_CURVES)
            if len(sweeps) > room:
                note = f"{room} of the {len(sweeps)} pairs are shown. Choose a pair, or the pair map."
            shown.append(Curves(sample, sweeps[:room], *choice.curves(sweeps[:room], frequency)))
            points += shown[-1].rows.size
        except CannotJudgeError as error:
            note = f"{sample.name}: {error}" if len(samples) > 1 else str(error)
    return shown, note


def class_summaries(
    samples: Sequence[Sample], legend: Legend, choice: Choice, frequency: np.ndarray, monitor: Monitor
) -> tuple[np.ndarray, Summaries]:
    """The mean and standard deviation over the scans of each class or range, whose pairs are averaged first."""
    if choice.quantity is MAGNITUDE:
        frequency = thinned(frequency, SUMMARY_POINTS)
    x, rows = frequency / GIGA, {}
    for sample in samples:
        monitor.check()
        if (name := legend.name_of.get(sample.label or "")) and sample.content is not choice.reference:
            with suppress(CannotJudgeError):
                x, curves = choice.curves(choice.sweeps(sample.content), frequency)
                rows.setdefault(name, []).append(curves.mean(axis=0))
    return x, {
        name: (np.mean(own, axis=0), np.std(own, axis=0)) for name in legend.names if (own := rows.get(name))
    }


def band_weights(extractor: SweepExtractor, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Features' weights by place: pairs x (bands, then the time domain). The largest in size counts."""
    pairs, bands = extractor.places(columns)
    table = np.zeros((1 if extractor.row_per_pair else len(extractor.pairs), extractor.bands + 1))
    order = np.argsort(np.abs(weights))
    table[pairs[order], bands[order]] = weights[order]
    return table


def band_importance(extractor: SweepExtractor, importance: np.ndarray) -> np.ndarray:
    """The sums of the features' importance, laid out as in `band_weights`."""
    table = np.zeros((1 if extractor.row_per_pair else len(extractor.pairs), extractor.bands + 1))
    np.add.at(table, extractor.places(np.arange(len(importance))), importance)
    return table


def stretches(edges: np.ndarray, levels: np.ndarray) -> list[tuple[float, float, float]]:
    """(start, stop, level) of each run of neighbouring bands at one level other than zero."""
    cuts = np.flatnonzero(np.diff(levels, prepend=np.nan, append=np.nan) != 0)
    return [(float(edges[a]), float(edges[b]), float(levels[a])) for a, b in pairwise(cuts) if levels[a]]


def verdict_bands(model: Model, sample: Sample, verdict: Verdict) -> list[list[tuple[float, float, float]]]:
    """For each pair, the `stretches` that speak for the verdict (1) or against it (-1)."""
    extractor, profile = model.extractor, model.summary(Profile)
    assert isinstance(extractor, SweepExtractor)
    if verdict.evidence is None or profile is None or model.derived_features:
        return []
    if isinstance(verdict, ScanVerdict):
        edges, table = Evidence(model, extractor.extract(sample), verdict).by_stretch()
        # The faint ones that this hides cannot together outweigh the largest.
        table[np.abs(table) < np.abs(table).max(axis=1, keepdims=True) / table.shape[1]] = 0
    else:
        edges = extractor.band_edges()
        table = band_weights(extractor, profile.columns, verdict.evidence)[:, :-1]
    return [stretches(edges, np.sign(row)) for row in table]


def _shared_axis(sweeps: Sequence[Sweep]) -> np.ndarray:
    return common_axis([sweep.frequency for sweep in sweeps], "Hz")[0]
