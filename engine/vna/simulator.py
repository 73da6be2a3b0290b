"""Writing a simulated stroke study as the files that an instrument would save."""

from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.simulated import NEW_FOLDER, SIMULATED_MARK
from ..data.sweep import decibels
from .phantom import ANTENNAS, HALF_AXES, LAYERS, PAIRS, THICKNESSES, Head, scattering
from .settings import PhantomSettings

FREQUENCY = np.linspace(1e9, 3e9, 401)

_NEW_SCANS = 2  # of each class
_BRAIN = HALF_AXES - THICKNESSES[:3].sum()
# A head sits about this far off centre, and a cable's delay moves this far, for each % and each dB.
_SHIFT_PER_PERCENT = 0.5e-3
_DELAY_PER_DB = 10e-12
_ROW = "%.0f" + " %.4f %.3f" * 4 + "\n"


def write_study(folder: Path, settings: PhantomSettings, seed: int, monitor: Monitor) -> None:
    """Class folders of scan folders of one two-port file for each pair. Every scan is of another head."""
    rng = np.random.default_rng(seed)
    study = [
        (folder / label / f"scan{offset + number + 1:02}", label == "clot")
        for offset, label in ((0, "clot"), (settings.scans, "healthy"))
        for number in range(settings.scans)
    ]
    study += [
        (folder / NEW_FOLDER / f"{label}_{number + 1}", label == "clot")
        for label in ("clot", "healthy")
        for number in range(_NEW_SCANS)
    ]
    heads = [draw_head(settings, has_clot, rng) for _, has_clot in study]
    for done, ((place, _), head) in enumerate(zip(study, heads, strict=True)):
        monitor.progress(done / len(study), "Simulating scans")
        place.mkdir(parents=True, exist_ok=True)
        for (sender, receiver), values in zip(PAIRS, measure(head, settings, rng), strict=True):
            text = _touchstone(values, head)
            (place / f"tx{sender + 1:02}_rx{receiver + 1:02}.s2p").write_text(text, encoding="ascii")
    monitor.progress(1.0)


def draw_head(settings: PhantomSettings, has_clot: bool, rng: np.random.Generator) -> Head:
    def varied(count: int) -> np.ndarray:
        return 1 + settings.variation / 100 * rng.normal(size=count).clip(-2.5, 2.5)

    return Head(
        half_axes=HALF_AXES * varied(2),
        thicknesses=THICKNESSES * varied(len(THICKNESSES)),
        tissue_scales=varied(len(LAYERS)),
        centre=rng.normal(size=2) * _SHIFT_PER_PERCENT * settings.variation,
        clot_centre=_clot_place(settings, rng) if has_clot else None,
        clot_radius=settings.clot_radius * 1e-3 * has_clot,
    )


def measure(head: Head, settings: PhantomSettings, rng: np.random.Generator) -> np.ndarray:
    """Pairs x (S11, S21, S12, S22) x frequencies, with this scan's drift and noise."""
    transmission, reflection = scattering(head, FREQUENCY)
    gain, delay = rng.normal(size=(2, ANTENNAS, 1)) * settings.drift
    cable = 10 ** (gain / 20) * np.exp(-2j * np.pi * FREQUENCY * delay * _DELAY_PER_DB)
    senders, receivers = map(list, zip(*PAIRS, strict=True))
    through, back = transmission * cable[senders] * cable[receivers], reflection * cable**2
    clean = np.stack([back[senders], through, through, back[receivers]], axis=1)
    real, imaginary = rng.normal(size=(2, *clean.shape)) * 10 ** (settings.noise / 20) / np.sqrt(2)
    return clean + real + 1j * imaginary


def _clot_place(settings: PhantomSettings, rng: np.random.Generator) -> np.ndarray:
    """Anywhere that leaves the whole clot within the brain, but for the coordinates that are set."""
    room = _BRAIN - settings.clot_radius * 1e-3
    places = rng.uniform(-room, room, size=(1000, 2))
    for axis, fixed in enumerate((settings.clot_x, settings.clot_y)):
        if fixed is not None:
            places[:, axis] = fixed * 1e-3
    fitting = places[np.linalg.norm(places / room, axis=1) <= 1]
    if not len(fitting):
        raise InputError(
            f"A clot of radius {settings.clot_radius:g} mm does not fit in the brain there: its centre should "
            f"lie within an ellipse of {room[0] * 1e3:.0f} mm to each side and {room[1] * 1e3:.0f} mm to the "
            "front and back."
        )
    return fitting[0]


def _touchstone(values: np.ndarray, head: Head) -> str:
    table = np.empty((len(FREQUENCY), 9))
    table[:, 0], table[:, 1::2], table[:, 2::2] = FREQUENCY, decibels(values).T, np.angle(values, deg=True).T
    clot = "No clot"
    if head.clot_centre is not None:
        x, y = head.clot_centre * 1e3
        clot = f"Clot of radius {head.clot_radius * 1e3:g} mm at x = {x:.1f} mm, y = {y:.1f} mm"
    header = f"! {SIMULATED_MARK}: a head phantom, not a measurement\n! {clot}\n# Hz S DB R 50\n"
    return header + (_ROW * len(table)) % tuple(table.ravel().tolist())
