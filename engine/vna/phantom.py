"""A head in a ring of antennas, and its S-parameters.

The head is a slice of five elliptical layers. A wave crosses it on a straight ray, and a second one creeps
round it through the coupling medium. The clot is a sphere of blood that delays and damps the part of the first wave
that passes through it, which then diffracts on to the receiver. Lengths are in metres, and time goes as exp(+jwt).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

ANTENNAS = 13
# Each antenna sends to the fourth and the sixth after it: one ray through the middle, one further out.
PAIRS = tuple((sender, (sender + ahead) % ANTENNAS) for sender in range(ANTENNAS) for ahead in (4, 6))

_LIGHT = 299_792_458.0
_VACUUM_PERMITTIVITY = 8.8541878e-12


class Tissue(NamedTuple):
    """The Cole-Cole model, with the parameters of Gabriel, Lau and Gabriel, Phys. Med. Biol. 41 (1996) 2271."""

    at_infinity: float
    conductivity: float  # S/m
    terms: tuple[tuple[float, float, float], ...]  # step, relaxation time, broadening

    def permittivity(self, frequency: np.ndarray) -> np.ndarray:
        jw = 2j * np.pi * frequency
        relaxing = sum(step / (1 + (jw * time) ** (1 - alpha)) for step, time, alpha in self.terms)
        return self.at_infinity + relaxing + self.conductivity / (jw * _VACUUM_PERMITTIVITY)


BLOOD = Tissue(4, 0.7, ((56, 8.377e-12, 0.1), (5200, 132.629e-9, 0.1)))
SKIN = Tissue(4, 0, ((32, 7.234e-12, 0), (1100, 32.481e-9, 0.2)))
SKULL = Tissue(
    2.5, 0.02, ((10, 13.263e-12, 0.2), (180, 79.577e-9, 0.2), (5e3, 159.155e-6, 0.2), (1e5, 15.915e-3, 0))
)
FLUID = Tissue(4, 2, ((65, 7.958e-12, 0.1), (40, 1.592e-9, 0)))
GREY_MATTER = Tissue(
    4, 0.02, ((45, 7.958e-12, 0.1), (400, 15.915e-9, 0.15), (2e5, 106.103e-6, 0.22), (4.5e7, 5.305e-3, 0))
)
WHITE_MATTER = Tissue(
    4, 0.02, ((32, 7.958e-12, 0.1), (100, 7.958e-9, 0.1), (4e4, 53.052e-6, 0.3), (3.5e7, 7.958e-3, 0.02))
)
# Like glycerine and water: lossy on purpose, as in real scanners, to damp the way round the head.
COUPLING = Tissue(7, 0.3, ((28, 50e-12, 0.1),))

LAYERS = (SKIN, SKULL, FLUID, GREY_MATTER, WHITE_MATTER)
THICKNESSES = np.array([4, 7, 2, 10]) * 1e-3  # white matter fills the rest
HALF_AXES = np.array([75, 95]) * 1e-3  # side to side, back to front

_STANDOFF = 8e-3  # from an average head to the antennas
_APERTURE = 20e-3  # the distance beyond which an antenna's wave spreads as a sphere
_RINGS, _SPOKES = 16, 32
_PATH_STEP = 0.25e-3


@dataclass(frozen=True)
class Head:
    half_axes: np.ndarray
    thicknesses: np.ndarray
    tissue_scales: np.ndarray  # of each layer's permittivity
    centre: np.ndarray
    clot_centre: np.ndarray | None = None  # from the head's centre
    clot_radius: float = 0.0

    @property
    def outlines(self) -> np.ndarray:
        """The half axes of each layer's outer edge."""
        return self.half_axes - np.concatenate([[0], np.cumsum(self.thicknesses)])[:, None]


def antenna_places() -> np.ndarray:
    """Clockwise from the forehead."""
    angles = 2 * np.pi * np.arange(ANTENNAS) / ANTENNAS
    return (HALF_AXES + _STANDOFF) * np.column_stack([np.sin(angles), np.cos(angles)])


def scattering(head: Head, frequency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Transmission (pairs x frequencies) and reflection (antennas x frequencies), without drift or noise."""
    tissues = [
        tissue.permittivity(frequency) * s for tissue, s in zip(LAYERS, head.tissue_scales, strict=True)
    ]
    index = np.sqrt([COUPLING.permittivity(frequency), *tissues])
    free_space = 2 * np.pi * frequency / _LIGHT
    wavenumber = free_space * index
    places = antenna_places() - head.centre
    starts, ends = (places[list(side)] for side in zip(*PAIRS, strict=True))
    distance = np.linalg.norm(ends - starts, axis=1)

    inside = np.array([distance, *(_chords(starts, ends, outline) for outline in head.outlines)])
    lengths = inside - np.vstack([inside[1:], np.zeros(len(PAIRS))])
    steps = (index[:-1] - index[1:]) / (index[:-1] + index[1:])
    crossings = np.exp((inside[1:] > 0).T @ np.log(1 - steps**2))
    direct = crossings * np.exp(-1j * lengths.T @ wavenumber) * (_APERTURE / distance)[:, None]
    if head.clot_centre is not None:
        brain = wavenumber[-2:].mean(axis=0)
        contrast = free_space * np.sqrt(BLOOD.permittivity(frequency)) - brain
        direct *= sphere_factor(starts, ends, head.clot_centre, head.clot_radius, brain, contrast)

    turn = 2 * np.pi / ANTENNAS * np.array([(end - start) % ANTENNAS for start, end in PAIRS])
    arcs = np.array([turn, 2 * np.pi - turn])[..., None] * (head.half_axes.mean() + _STANDOFF / 2)
    creeping = (np.exp(-1j * arcs * wavenumber[0]) * _APERTURE / arcs).sum(axis=0)

    antenna = _antenna_response(frequency)
    gaps = np.linalg.norm(places, axis=1) * (1 - 1 / np.linalg.norm(places / head.half_axes, axis=1))
    echo = _stack_reflection(steps, wavenumber, head.thicknesses) * np.exp(
        -2j * gaps[:, None] * wavenumber[0]
    )
    return (direct + creeping) * antenna**2, antenna - 1 + antenna**2 * echo / 2


def _chords(starts: np.ndarray, ends: np.ndarray, half_axes: np.ndarray) -> np.ndarray:
    """How much of each ray lies within an ellipse."""
    origin, along = starts / half_axes, (ends - starts) / half_axes
    a, b, c = (along**2).sum(axis=1), (origin * along).sum(axis=1), (origin**2).sum(axis=1) - 1
    reach = np.sqrt(np.maximum(b**2 - a * c, 0))
    enter, leave = np.clip([(-b - reach) / a, (-b + reach) / a], 0, 1)
    return (leave - enter) * np.linalg.norm(ends - starts, axis=1)


def sphere_factor(
    starts: np.ndarray,
    ends: np.ndarray,
    centre: np.ndarray,
    radius: float,
    wavenumber: np.ndarray,
    contrast: np.ndarray,
) -> np.ndarray:
    """What a sphere multiplies each ray's wave by: the Fresnel-Kirchhoff integral over its cross-section.

    This is anomalous diffraction, which suits spheres that are large beside the wavelength and differ
    little from their surroundings. `contrast` is the excess of the sphere's wavenumber.
    """
    distance = np.linalg.norm(ends - starts, axis=1)[:, None, None]
    heading, towards = (ends - starts) / distance[:, 0], centre - starts
    along = (towards * heading).sum(axis=1)[:, None, None]
    aside = (towards[:, 0] * heading[:, 1] - towards[:, 1] * heading[:, 0])[:, None, None]
    rings = radius * np.sqrt((np.arange(_RINGS)[:, None] + 0.5) / _RINGS)  # of equal area
    off_ray = np.abs(aside + rings * np.exp(2j * np.pi * (np.arange(_SPOKES) + 0.5) / _SPOKES))
    out, back = np.hypot(along, off_ray), np.hypot(distance - along, off_ray)
    weights = np.pi * radius**2 / (_RINGS * _SPOKES) * distance / (out * back)
    # Points of a ring with the same detour act alike, so they are summed before the frequencies come in.
    detours = np.rint((out + back - distance) / _PATH_STEP).astype(np.intp)
    by_detour = np.zeros((len(starts), _RINGS, detours.max() + 1))
    np.add.at(by_detour, (*np.indices(detours.shape)[:2], detours), weights)
    waves = by_detour @ np.exp(-1j * np.outer(np.arange(by_detour.shape[2]) * _PATH_STEP, wavenumber))
    change = np.exp(-2j * np.sqrt(radius**2 - rings**2) * contrast) - 1
    return 1 + 1j * wavenumber / (2 * np.pi) * (waves * change).sum(axis=1)


def _stack_reflection(steps: np.ndarray, wavenumber: np.ndarray, thicknesses: np.ndarray) -> np.ndarray:
    """Of the layers as flat slabs, from the inside outwards."""
    total = steps[-1]
    for layer in reversed(range(len(thicknesses))):
        delayed = total * np.exp(-2j * wavenumber[layer + 1] * thicknesses[layer])
        total = (steps[layer] + delayed) / (1 + steps[layer] * delayed)
    return total


def _antenna_response(frequency: np.ndarray) -> np.ndarray:
    """A broad resonance at 1.7 GHz."""
    return 1 / (1 + 0.6j * (frequency / 1.7e9 - 1.7e9 / frequency))
