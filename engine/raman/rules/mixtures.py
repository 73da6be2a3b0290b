"""Mixtures of known composition, and making synthetic ones from the references."""

from itertools import combinations
from math import comb

import numpy as np

from ...base.stored import Stored
from ...data.axes import mean_step
from ...targets.mixture import UNSTATED
from ..references import References

_STRONGEST = 1.5  # of a solution's reference
_MAX_ON_GRID = 2000
# Repeats of a pure sample cannot show how bands move and change in a mixture, so these are assumed.
_BAND_SHIFT = 0.3  # cm⁻¹
_BAND_CHANGE = 0.02
_MIN_GAIN_SPREAD = 0.05
_SHAPES = 8


class Mixtures(Stored):
    """As the rules read them."""

    spectra: np.ndarray
    amounts: np.ndarray  # mixtures x components; NaN for present in an unknown amount, or UNSTATED
    misfits: np.ndarray
    fitted: np.ndarray  # the amounts that the scan found

    @property
    def present(self) -> np.ndarray:
        return ~(self.amounts <= 0)

    @property
    def stated(self) -> np.ndarray:
        return self.amounts != UNSTATED

    def part(self, rows: np.ndarray) -> Mixtures:
        return Mixtures(**{name: getattr(self, name)[rows] for name in type(self).model_fields})


def grid_amounts(components: int, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Multiples of 1 / `steps` that sum to 1: all of them, or a random choice if there are too many."""
    places = steps + components - 1
    if comb(places, components - 1) <= _MAX_ON_GRID:
        bars = np.array(list(combinations(range(places), components - 1)))
    else:
        bars = np.sort(rng.random((_MAX_ON_GRID, places)).argsort(axis=1)[:, : components - 1], axis=1)
    return (np.diff(bars, prepend=-1, append=places, axis=1) - 1) / steps


def random_amounts(references: References, count: int, trace: float, rng: np.random.Generator) -> np.ndarray:
    """Rows that sum to 1, from a trace upwards. The solvent is negative in a solution stronger than its reference."""
    solutes = np.arange(len(references.names)) != references.solvent
    shape = count, int(solutes.sum())
    held = rng.random(shape) < rng.uniform(min(0.3, 1 / shape[1]), 0.8, (count, 1))
    full = np.ones(count, bool) if references.solvent is None else rng.random(count) < 0.25
    empty = np.flatnonzero(full & ~held.any(axis=1))
    held[empty, rng.integers(0, shape[1], len(empty))] = True
    own = held * np.exp(
        rng.uniform(np.log(trace), np.log(1 if references.solvent is None else _STRONGEST), shape)
    )
    total = own.sum(axis=1)
    own /= np.where(full, total, np.maximum(total / _STRONGEST, 1))[:, None]
    own[own < trace] = 0
    own[full] /= np.maximum(own[full].sum(axis=1, keepdims=True), trace)
    amounts = np.zeros((count, len(solutes)))
    amounts[:, solutes] = own
    amounts[:, ~solutes] = np.where(full, 0, 1 - own.sum(axis=1))[:, None]
    return amounts


def measure_as_if(references: References, amounts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spectra of these mixtures, with the noise, gain, drift and background that a measurement would add."""
    spectra, count = references.spectra, len(amounts)
    place = np.linspace(0, 1, spectra.shape[1])
    cosines = np.cos(np.pi * np.outer(np.arange(_SHAPES), place))
    slopes = np.gradient(spectra, axis=1) / mean_step(references.axis)
    shapes, weights = [spectra], [amounts]
    for index, variations in enumerate(references.variations):
        own = np.concatenate(
            [
                variations,
                _BAND_SHIFT * slopes[index : index + 1],
                _BAND_CHANGE / 2 * cosines[1:] * spectra[index],
            ]
        )
        shapes.append(own)
        weights.append(amounts[:, index : index + 1] * rng.standard_normal((count, len(own))))
    backgrounds = references.height * 10 ** rng.uniform(-3, 0, (count, 1)) * (rng.random((count, 1)) < 0.5)
    shapes += [cosines / np.maximum(np.arange(_SHAPES), 1)[:, None] ** 2, np.ones((1, len(place)))]
    weights += [
        backgrounds * rng.standard_normal((count, _SHAPES)),
        references.height * rng.random((count, 1)),
    ]
    gains = np.exp(rng.normal(0, max(references.gain_spread, _MIN_GAIN_SPREAD), (count, 1)))
    # The references' own noise is not in a real mixture, which to a rule is more noise.
    loudness = np.sqrt(1 + amounts**2 @ (1 / np.array(references.repeats)))[:, None]
    noise = rng.standard_normal((count, len(place)), dtype=np.float32) * references.noise
    return (np.hstack(weights) * gains) @ np.concatenate(shapes) + loudness * noise
