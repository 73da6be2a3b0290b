"""What a technician writes about the alpha rhythm. None of it needs a model."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...base.words import counted, listed
from ...data.dataset import Sample
from ...data.recording import Recording
from ...data.simulated import SIMULATED
from ..display.filters import Filters
from ..display.spectra import periodograms
from ..electrodes import POSITIONS, is_ear
from .matrix import (
    ALPHA_BAND,
    PEAK_MARGIN,
    AlphaMatrix,
    Seconds,
    alpha_matrix,
    read_seconds,
    still_seconds,
    usable_electrodes,
)
from .settings import AlphaSettings

OCCIPITAL, FRONTAL = "occipital", "frontal"
# From back to front; each region's left and right electrode.
REGIONS = {
    OCCIPITAL: ("O1", "O2"),
    "parietal": ("P3", "P4"),
    "temporal": ("T7", "T8"),
    "central": ("C3", "C4"),
    FRONTAL: ("F3", "F4"),
}

DRAWN_RATE = 80

_DOMINANT_RANGE = (6.0, 14.0)  # wider than alpha, so that a slowed rhythm is reported
_PEAK_RATIO = 2.0
_FINE_STEPS = 10  # in each hertz
_SINE_PEAK_TO_PEAK = 2 * np.sqrt(2)


@dataclass(frozen=True)
class Alpha:
    index: float  # the share of the clean seconds in which it is present
    amplitude: float  # µV peak to peak, of the 8-13 Hz band, as the median over those seconds


@dataclass(frozen=True)
class Region:
    name: str
    index: float
    amplitude: float
    left: float | None  # amplitudes
    right: float | None
    asymmetry: float | None  # right less left, as a share of the larger


@dataclass(frozen=True, eq=False)
class AlphaReport:
    sample: str
    simulated: bool
    matrix: AlphaMatrix
    wanted_seconds: int
    traces: np.ndarray  # the matrix's electrodes x seconds x DRAWN_RATE samples, each second less its mean
    dominant_frequency: float | None  # Hz; None with no peak, or no posterior electrode
    electrodes: dict[str, Alpha]
    regions: tuple[Region, ...]

    def region(self, name: str) -> Region | None:
        return next((region for region in self.regions if region.name == name), None)

    @property
    def gradient(self) -> float | None:
        """Occipital amplitude over frontal amplitude."""
        back, front = self.region(OCCIPITAL), self.region(FRONTAL)
        return back.amplitude / front.amplitude if back and front else None

    def alpha_traces(self) -> np.ndarray:
        """Electrodes x samples: the alpha band of the clean seconds, laid end to end."""
        return Filters(*ALPHA_BAND, steep=True).apply(self.traces.reshape(len(self.traces), -1), DRAWN_RATE)

    def notes(self) -> list[str]:
        """Where the matrix comes from, and what it lacks."""
        matrix = self.matrix
        rows, columns = matrix.bits.shape
        notes = [SIMULATED] if self.simulated else []
        notes.append(
            f"The background is {matrix.background.source}: {columns} clean seconds between "
            f"{matrix.times[0]:.0f} and {matrix.times[-1] + 1:.0f} s, with "
            f"{counted(len(matrix.dropped), 'second')} dropped as artefact."
        )
        if columns < self.wanted_seconds:
            notes.append(
                f"The matrix is shorter than usual: {columns} seconds instead of {self.wanted_seconds}."
            )
        if matrix.missing:
            notes.append(
                f"The matrix has only {counted(rows, 'row')}. Absent, flat or marked bad: "
                f"{listed(matrix.missing)}."
            )
        return notes

    def findings(self) -> list[tuple[str, str]]:
        """Each headline figure's name and its value in words."""
        back, front = self.region(OCCIPITAL), self.region(FRONTAL)
        if self.dominant_frequency is not None:
            frequency = f"{self.dominant_frequency:.1f} Hz"
        else:
            frequency = "no clear peak" if back or self.region("parietal") else "no posterior electrode"
        gradient = "needs occipital and frontal electrodes"
        if back and front:
            gradient = f"{self.gradient:.1f} : 1 (index {back.index:.0%} to {front.index:.0%})"
        return [("Posterior dominant frequency", frequency), ("Back-to-front gradient", gradient)]

    def table(self) -> list[tuple[str, ...]]:
        """The regions as text, under a row of titles."""
        return [
            ("Region", "Index", "Left", "Right", "Asymmetry"),
            *(
                (
                    region.name.capitalize(),
                    f"{region.index:.0%}",
                    *("–" if size is None else f"{size:.0f} µV" for size in (region.left, region.right)),
                    _asymmetry_text(region.asymmetry),
                )
                for region in self.regions
            ),
        ]

    def lines(self) -> list[str]:
        rows = [f"{row[0]:<10}{row[1]:>6}{row[2]:>9}{row[3]:>9}   {row[4]}" for row in self.table()]
        bits = [f"{name:<5}{row}" for name, row in zip(self.matrix.electrodes, self._bit_rows(), strict=True)]
        figures = [f"{name}: {value}" for name, value in self.findings()]
        return [*self.notes(), "", *figures, "", *rows, "", "Alpha present (#) in each clean second:", *bits]

    def as_dict(self) -> dict[str, Any]:
        matrix = self.matrix
        return {
            "sample": self.sample,
            "simulated": self.simulated,
            "dominant_frequency": self.dominant_frequency,
            "gradient": self.gradient,
            "regions": {region.name: asdict(region) for region in self.regions},
            "electrodes": {name: asdict(alpha) for name, alpha in self.electrodes.items()},
            "matrix": {
                "electrodes": list(matrix.electrodes),
                "missing": list(matrix.missing),
                "times": matrix.times.tolist(),
                "dropped": matrix.dropped.tolist(),
                "bits": matrix.bits.astype(int).tolist(),
            },
            "notes": self.notes(),
        }

    def _bit_rows(self) -> list[str]:
        return ["".join("#" if bit else "." for bit in row) for row in self.matrix.bits]


def alpha_report(
    sample: Sample, settings: AlphaSettings | None = None, peak_margin: float = PEAK_MARGIN
) -> AlphaReport:
    """Raises `CannotJudgeError` for a recording with none of the electrodes, or too little clean background."""
    settings = settings or AlphaSettings()
    recording: Recording = sample.content
    matrix = alpha_matrix(sample, settings, peak_margin)
    channels = usable_electrodes(sample)
    rate = recording.channels[channels[matrix.electrodes[0]]].rate
    names = [
        name
        for name, index in channels.items()
        if name in matrix.electrodes
        or (name in POSITIONS and not is_ear(name) and recording.channels[index].rate == rate)
    ]
    pieces = read_seconds(recording, [channels[name] for name in names], matrix.times)
    alive = np.isfinite(pieces).all(axis=(1, 2)) & (still_seconds(pieces).mean(axis=1) < 0.5)
    names, pieces = [name for name, good in zip(names, alive, strict=True) if good], pieces[alive]
    seconds = Seconds(*periodograms(pieces, rate))
    indices = seconds.alpha_present(settings.alpha_ratio, peak_margin).mean(axis=1)
    amplitudes = _SINE_PEAK_TO_PEAK * np.sqrt(np.median(seconds.alpha_power(peak_margin), axis=1))
    electrodes = {
        name: Alpha(float(index), float(amplitude))
        for name, index, amplitude in zip(names, indices, amplitudes, strict=True)
    }
    regions = tuple(_region(name, electrodes) for name in REGIONS if set(REGIONS[name]) & set(names))
    posterior = next(
        (REGIONS[region.name] for region in regions if region.name in (OCCIPITAL, "parietal")), ()
    )
    return AlphaReport(
        sample=sample.name,
        simulated=sample.simulated,
        matrix=matrix,
        wanted_seconds=settings.seconds,
        traces=_for_drawing(pieces[[names.index(name) for name in matrix.electrodes]]),
        dominant_frequency=_dominant_frequency(pieces[np.isin(names, posterior)], rate),
        electrodes=electrodes,
        regions=regions,
    )


def _for_drawing(pieces: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(pieces, norm="forward")
    spectrum[..., 0] = 0
    return np.fft.irfft(spectrum, DRAWN_RATE, norm="forward")


def _region(name: str, electrodes: dict[str, Alpha]) -> Region:
    left, right = (electrodes.get(electrode) for electrode in REGIONS[name])
    present = [side for side in (left, right) if side]
    asymmetry = None
    if left and right:
        asymmetry = (right.amplitude - left.amplitude) / max(right.amplitude, left.amplitude)
    return Region(
        name=name,
        index=float(np.mean([side.index for side in present])),
        amplitude=float(np.mean([side.amplitude for side in present])),
        left=left.amplitude if left else None,
        right=right.amplitude if right else None,
        asymmetry=asymmetry,
    )


def _dominant_frequency(pieces: np.ndarray, rate: float) -> float | None:
    """The highest peak of the posterior spectrum above its 1/f background."""
    if not len(pieces):
        return None
    hertz, power = periodograms(pieces, rate, _FINE_STEPS * pieces.shape[-1])
    pooled = Seconds(hertz, power.mean(axis=0, keepdims=True))
    level, background = pooled.power[0].mean(axis=0), pooled.background()[0]
    excess = level - background
    is_peak = (excess > np.roll(excess, 1)) & (excess >= np.roll(excess, -1))
    peaks = np.flatnonzero(is_peak & pooled.within(*_DOMINANT_RANGE) & (level > _PEAK_RATIO * background))
    return round(float(hertz[peaks[excess[peaks].argmax()]]), 1) if len(peaks) else None


def _asymmetry_text(asymmetry: float | None) -> str:
    if asymmetry is None:
        return "–"
    return (
        f"{'left' if asymmetry > 0 else 'right'} {abs(asymmetry):.0%} lower"
        if abs(asymmetry) >= 0.005
        else "none"
    )
