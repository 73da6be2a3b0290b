"""Simulated resting EEG whose alpha rhythm is organised or disorganised."""

from pathlib import Path

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import Settings, setting
from ...data.simulated import NEW_FOLDER
from ...kind import Simulator
from ..electrodes import POSITIONS
from ..simulation.edf_writer import write_edf
from ..simulation.signals import blink, muscle, pink_noise, rhythm, scalp_field
from .training import TYPES

_ELECTRODES = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2".split()  # noqa: SIM905
_RATE = 128
# Each artefact's wave, its usual seconds, and where it is largest.
_ARTEFACTS = ((blink, 0.4, "Fpz"), (blink, 0.4, "Fpz"), (muscle, 1.5, "FT7"), (muscle, 1.5, "FT8"))
_NEW_PATIENTS = 2  # of each type


class AlphaSimulation(Settings):
    patients: int = setting(40, "How many patients there are; half have each type.", low=4, high=5000)
    seconds: int = setting(65, "The length of each recording.", low=20, high=1200, unit="s")
    artefacts: float = setting(
        5.0, "How often a blink or a burst of muscle comes.", low=0, high=30, unit="a minute"
    )


def write_patients(folder: Path, settings: AlphaSimulation, seed: int, monitor: Monitor) -> None:
    study = [(f"patient{number + 1:03}", TYPES[number % 2]) for number in range(settings.patients)]
    new = [
        (f"{NEW_FOLDER}/{label}_{number + 1}", label) for label in TYPES for number in range(_NEW_PATIENTS)
    ]
    (folder / NEW_FOLDER).mkdir()
    for done, (name, label) in enumerate(study + new):
        monitor.progress(done / len(study + new), "Simulating patients")
        rng = np.random.default_rng([seed, done])
        eeg = resting_eeg(label == TYPES[1], settings, rng)
        write_edf(folder / f"{name}.edf", _ELECTRODES, _RATE, [eeg], Path(name).name)
    lines = ["file,subject,label", *(f"{name}.edf,{name},{label}" for name, label in study)]
    (folder / "labels.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def resting_eeg(organised: bool, settings: AlphaSimulation, rng: np.random.Generator) -> np.ndarray:
    """Electrodes x samples, in µV."""
    count = settings.seconds * _RATE
    # Neighbouring electrodes see much the same background.
    sharing = np.array([scalp_field(_ELECTRODES, name, 0.4) for name in _ELECTRODES])
    pink = pink_noise(rng, (len(_ELECTRODES), count), _RATE, rng.uniform(1, 1.5))
    eeg = sharing @ pink / np.linalg.norm(sharing, axis=1, keepdims=True) * rng.uniform(8, 14)
    eeg += _organised_alpha(rng, count) if organised else _disorganised_alpha(rng, count)
    for _ in range(rng.poisson(settings.artefacts * settings.seconds / 60)):
        wave, seconds, centre = _ARTEFACTS[rng.integers(len(_ARTEFACTS))]
        times = np.arange(round(seconds * rng.uniform(0.7, 1.3) * _RATE)) / _RATE
        first = rng.integers(count - len(times))
        eeg[:, first : first + len(times)] += np.outer(
            scalp_field(_ELECTRODES, centre, 0.6), wave(rng, times)
        )
    return eeg


def _organised_alpha(rng: np.random.Generator, count: int) -> np.ndarray:
    """One steady frequency that waxes and wanes, strongest at the back and fading towards the front."""
    hertz = rng.uniform(9, 11.5) + 0.25 * _drift(rng, count)
    waves = np.sin(2 * np.pi * np.cumsum(hertz) / _RATE) * np.clip(1 + 0.35 * _drift(rng, count), 0.1, None)
    x, y = np.array([POSITIONS[name] for name in _ELECTRODES]).T
    spread = np.exp(-(y - y.min()) / rng.uniform(0.45, 0.8)) * (1 + rng.normal(0, 0.12) * x)
    return rng.uniform(16, 38) * np.outer(spread, waves)


def _disorganised_alpha(rng: np.random.Generator, count: int) -> np.ndarray:
    """Short runs at unsteady frequencies from all over the head, among theta waves."""
    size, total = rng.uniform(4, 16), np.zeros((len(_ELECTRODES), count))
    abundance = rng.uniform(0.3, 1.5)  # some have plenty of alpha, and lack only its order
    for centre in ("PO3", "PO4", "C3", "C4", "F3", "F4"):
        runs = np.clip(_drift(rng, count) + abundance, 0, 1.5)
        waves = rhythm(rng, count, _RATE, rng.uniform(8, 12), 1.3) * runs * rng.uniform(0.7, 1.4)
        waves += rhythm(rng, count, _RATE, rng.uniform(4.5, 7), 1.1) * rng.uniform(0.2, 0.5)
        total += size * np.outer(scalp_field(_ELECTRODES, centre, 0.55), waves)
    return total


def _drift(rng: np.random.Generator, count: int) -> np.ndarray:
    """Changes over a second or two."""
    return rhythm(rng, count, _RATE, 0, 0.6)


ALPHA_SIMULATOR = Simulator(
    "eeg-alpha",
    "Resting EEG with organised or disorganised alpha, over a 1/f background with blinks and muscle.",
    AlphaSimulation,
    write_patients,
)
