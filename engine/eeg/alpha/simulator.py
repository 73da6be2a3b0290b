"""Simulated resting EEG whose alpha rhythm is organised or disorganised."""

from pathlib import Path

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import Settings, setting
from ...kind import Simulator
from ..electrodes import POSITIONS
from .training import TYPES

_ELECTRODES = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2".split()  # noqa: SIM905
_PLACES = np.array([POSITIONS[name] for name in _ELECTRODES])
_RATE = 128
_EYES_CLOSE = 4  # seconds
_NEW_PATIENTS = 2  # of each type


class AlphaSimulation(Settings):
    patients: int = setting(40, "How many patients there are; half have each type.", low=4, high=5000)
    seconds: int = setting(70, "The length of each recording.", low=20, high=1200, unit="s")
    artefacts: float = setting(
        5.0, "How often a blink or a burst of muscle comes.", low=0, high=30, unit="a minute"
    )


def write_patients(folder: Path, settings: AlphaSimulation, seed: int, monitor: Monitor) -> None:
    study = [(f"patient{number + 1:03}", TYPES[number % 2]) for number in range(settings.patients)]
    new = [(f"new/{label}_{number + 1}", label) for label in TYPES for number in range(_NEW_PATIENTS)]
    (folder / "new").mkdir()
    for done, (name, label) in enumerate(study + new):
        monitor.progress(done / len(study + new), "Simulating patients")
        rng = np.random.default_rng([seed, done])
        _write_edf(folder / f"{name}.edf", resting_eeg(label == TYPES[1], settings, rng))
    lines = ["file,subject,label", *(f"{name}.edf,{name},{label}" for name, label in study)]
    (folder / "labels.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def resting_eeg(organised: bool, settings: AlphaSimulation, rng: np.random.Generator) -> np.ndarray:
    """Electrodes x samples, in µV."""
    count = settings.seconds * _RATE
    time = np.arange(count) / _RATE
    slope = rng.uniform(0.5, 0.75)
    # Neighbouring electrodes see much the same background.
    sharing = np.array([_field(place, 0.3) for place in _PLACES])
    pink = _noise(rng, len(_PLACES), count, np.maximum(_hertz(count), 0.7) ** -slope)
    eeg = sharing @ pink / np.linalg.norm(sharing, axis=1, keepdims=True) * rng.uniform(8, 14)
    alpha = _organised_alpha(rng, count) if organised else _disorganised_alpha(rng, count)
    eeg += alpha * np.interp(time, [_EYES_CLOSE, _EYES_CLOSE + 0.5], [0.15, 1])
    for _ in range(rng.poisson(settings.artefacts * settings.seconds / 60)):
        eeg += _artefact(rng, time)
    return eeg


def _organised_alpha(rng: np.random.Generator, count: int) -> np.ndarray:
    """One steady frequency that waxes and wanes, strongest at the back and fading towards the front."""
    rhythm = _rhythm(rng, count, rng.uniform(9, 11.5), 0.25)
    rhythm = (
        rhythm / np.abs(rhythm) * np.clip(1 + 0.35 * _noise(rng, 1, count, _hertz(count) < 0.5)[0], 0.1, None)
    )
    x, y = _PLACES.T
    spread = np.exp(-(y - y.min()) / rng.uniform(0.45, 0.8)) * (1 + rng.normal(0, 0.12) * x)
    return rng.uniform(16, 38) * (spread[:, None] * np.exp(0.6j * y[:, None]) * rhythm).real


def _disorganised_alpha(rng: np.random.Generator, count: int) -> np.ndarray:
    """Short runs at unsteady frequencies from all over the head, among theta waves."""
    size, total = rng.uniform(4, 16), np.zeros((len(_PLACES), count))
    abundance = rng.uniform(0.3, 1.5)  # some have plenty of alpha, and lack only its order
    for place in ((-0.4, -0.6), (0.4, -0.6), (-0.5, 0.0), (0.5, 0.0), (-0.3, 0.5), (0.3, 0.5)):
        runs = np.clip(_noise(rng, 1, count, _hertz(count) < 0.6)[0] + abundance, 0, 1.5)
        waves = _rhythm(rng, count, rng.uniform(8, 12), 0.9).real * runs * rng.uniform(0.7, 1.4)
        waves += _rhythm(rng, count, rng.uniform(4.5, 7), 0.8).real * rng.uniform(0.2, 0.5)
        total += size * np.outer(_field(place, 0.4), waves)
    return total


def _artefact(rng: np.random.Generator, time: np.ndarray) -> np.ndarray:
    since = time - rng.uniform(0, time[-1])
    if rng.random() < 0.6:
        blink = rng.uniform(150, 300) * np.exp(-((since / 0.12) ** 2))
        return np.outer(_field((0, 0.9), 0.45), blink)
    muscle = _noise(rng, 1, len(time), _hertz(len(time)) > 18)[0] * (np.abs(since) < rng.uniform(0.3, 0.9))
    return np.outer(_field((rng.choice([-0.8, 0.8]), 0.2), 0.45), rng.uniform(30, 70) * muscle)


def _field(place: tuple[float, float] | np.ndarray, reach: float) -> np.ndarray:
    return np.exp(-((_PLACES - place) ** 2).sum(axis=1) / (2 * reach**2))


def _hertz(count: int) -> np.ndarray:
    return np.fft.rfftfreq(count, 1 / _RATE)


def _noise(rng: np.random.Generator, rows: int, count: int, shape: np.ndarray) -> np.ndarray:
    """With that amplitude spectrum, and a standard deviation of 1."""
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal((rows, count))) * shape, count)
    return (noise - noise.mean(axis=1, keepdims=True)) / noise.std(axis=1, keepdims=True)


def _rhythm(rng: np.random.Generator, count: int, centre: float, width: float) -> np.ndarray:
    """Complex narrow-band noise whose real part has a standard deviation of 1."""
    shape = np.exp(-(((np.fft.fftfreq(count, 1 / _RATE) - centre) / width) ** 2) / 2)
    waves = np.fft.ifft(shape * (rng.standard_normal(count) + 1j * rng.standard_normal(count)))
    return waves / waves.real.std()


def _write_edf(path: Path, eeg: np.ndarray) -> None:
    import edfio

    signals = [
        edfio.EdfSignal(
            values, _RATE, label=f"EEG {name}", physical_dimension="uV", physical_range=(-1000, 1000)
        )
        for name, values in zip(_ELECTRODES, eeg.clip(-1000, 1000), strict=True)
    ]
    notes = [edfio.EdfAnnotation(0, None, "eyes open"), edfio.EdfAnnotation(_EYES_CLOSE, None, "eyes closed")]
    edfio.Edf(signals, recording=edfio.Recording(equipment_code="simulated"), annotations=notes).write(path)


ALPHA_SIMULATOR = Simulator(
    "eeg-alpha",
    "Resting EEG with organised or disorganised alpha, over a 1/f background with blinks and muscle.",
    AlphaSimulation,
    write_patients,
)
