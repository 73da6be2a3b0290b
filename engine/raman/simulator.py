"""Simulated spectra of five components with overlapping bands, and of mixtures of them."""

from pathlib import Path

import numpy as np

from ..base.monitor import Monitor
from ..base.settings import Settings, setting
from ..data.simulated import NEW_FOLDER, SIMULATED_MARK
from ..kind import Simulator

AXIS = np.arange(400.0, 1801.0, 2.0)
# Each band's centre and width in cm⁻¹, and its height.
BANDS = {
    "Component A": ((520, 16, 0.55), (856, 14, 1.0), (1064, 22, 0.6), (1126, 18, 0.45), (1458, 26, 0.5)),
    "Component B": ((628, 15, 0.8), (868, 18, 0.5), (1078, 20, 0.9), (1266, 28, 0.4), (1450, 24, 0.45)),
    "Component C": ((532, 20, 0.4), (1002, 10, 1.0), (1032, 14, 0.35), (1208, 16, 0.3), (1604, 18, 0.55)),
    "Component D": ((640, 18, 0.45), (918, 16, 0.7), (1118, 22, 0.8), (1340, 30, 0.6), (1466, 22, 0.4)),
    "Component E": ((782, 14, 0.65), (1012, 16, 0.4), (1252, 26, 0.55), (1328, 24, 0.5), (1660, 32, 0.9)),
}
_COUNTS, _OFFSET = 4000.0, 300.0


class RamanSimulation(Settings):
    repeats: int = setting(1, "How many spectra of each pure component to write.", low=1, high=1000)
    mixtures: int = setting(12, "How many mixtures to write for scanning.", low=0, high=100_000)
    noise: float = setting(1.0, "The noise, as a multiple of a detector's shot noise.", low=0, high=20)


def pure_spectra() -> np.ndarray:
    """Components x `AXIS`, in counts; the bands are Lorentzian."""
    return _COUNTS * np.array(
        [
            sum(height / (1 + (2 * (AXIS - centre) / width) ** 2) for centre, width, height in bands)
            for bands in BANDS.values()
        ]
    )


def measure(amounts: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    """One spectrum for each row of amounts, over a weak fluorescence and the detector's offset."""
    glow = rng.uniform(20, 200, (len(amounts), 1)) * np.exp(
        -(((AXIS - rng.uniform(600, 1600, (len(amounts), 1))) / 700) ** 2)
    )
    light = amounts @ pure_spectra() + glow
    return _OFFSET + light + noise * np.sqrt(light + 25) * rng.standard_normal(light.shape)


def random_mixtures(count: int, rng: np.random.Generator) -> np.ndarray:
    """Two or three components each, in whole percent that add up to 100."""
    amounts = np.zeros((count, len(BANDS)))
    for row in amounts:
        size = int(rng.integers(2, 4))
        row[rng.choice(len(BANDS), size, replace=False)] = 5 + rng.multinomial(
            100 - 5 * size, rng.dirichlet(np.ones(size))
        )
    return amounts / 100


def _write(folder: Path, settings: RamanSimulation, seed: int, monitor: Monitor) -> None:
    rng = np.random.default_rng(seed)
    pure = np.eye(len(BANDS))
    for name, amounts in zip(BANDS, pure, strict=True):
        for repeat, spectrum in enumerate(
            measure(np.tile(amounts, (settings.repeats, 1)), settings.noise, rng), 1
        ):
            _save(folder / name / f"pure {repeat}.csv", spectrum, amounts)
    for number, amounts in enumerate(random_mixtures(settings.mixtures, rng), 1):
        monitor.progress(number / settings.mixtures, "Simulating mixtures")
        shares = " ".join(
            f"{name[-1]}{share * 100:.0f}" for name, share in zip(BANDS, amounts, strict=True) if share
        )
        name = f"mixture {number:0{len(str(settings.mixtures))}} ({shares}).csv"
        _save(folder / NEW_FOLDER / name, measure(amounts[None], settings.noise, rng)[0], amounts)


def _save(path: Path, spectrum: np.ndarray, amounts: np.ndarray) -> None:
    path.parent.mkdir(exist_ok=True)
    truth = " and ".join(f"{share:.0%} {name}" for name, share in zip(BANDS, amounts, strict=True) if share)
    rows = "".join(
        f"{shift:g},{value:.1f}\n" for shift, value in zip(AXIS.tolist(), spectrum.tolist(), strict=True)
    )
    path.write_text(f"# {SIMULATED_MARK}: {truth}\nRaman shift (cm-1),Intensity\n{rows}", encoding="utf-8")


SIMULATOR = Simulator(
    name="raman",
    summary="Pure Raman spectra of five components with overlapping bands, and mixtures of them to scan.",
    settings_type=RamanSimulation,
    write=_write,
)
