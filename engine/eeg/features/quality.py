"""Telling usable stretches of a channel from flat, clipped and spoilt ones."""

from enum import IntEnum

import numpy as np

_FLAT_SHARE = 0.25
_FLAT_SIZE = 1e-4  # µV
_CLIPPED_SHARE = 0.04
_CHANCE_CORRELATION = 4.0  # standard errors
# Seizures are large too, but they go on and they oscillate: neither a lone glitch nor a slow swing does.
_GLITCH_CREST = 40.0
_SWING_SIZE = 500.0  # µV
_SWING_SECONDS = 0.25
_SWING_SHARE = 0.9


class Quality(IntEnum):
    GOOD = 0
    CLIPPED = 1
    ARTEFACT = 2
    NOISE = 3
    FLAT = 4
    GAP = 5
    MARKED_BAD = 6


_COMPLAINTS = {
    Quality.CLIPPED: "The signal is saturated: it is cut off at the amplifier's limits.",
    Quality.ARTEFACT: "The signal is swamped by artefacts. Check its unit and gain too.",
    Quality.NOISE: "The signal is white noise, not EEG. Check that the electrodes were connected.",
    Quality.FLAT: "The signal is flat.",
    Quality.GAP: "The signal has gaps or missing values.",
    Quality.MARKED_BAD: "Too many of its channels are marked bad.",
}


def complaint(quality: np.ndarray) -> str:
    """The commonest fault, in a sentence."""
    return _COMPLAINTS[Quality(np.bincount(quality, minlength=2)[1:].argmax() + 1)]


def inspect_windows(raw: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows without their trends, each one's quality, and its mean absolute value."""
    from . import kernels

    level, facts = np.empty(raw.shape, np.float32), np.empty((len(raw), 4))
    kernels.detrend(raw, raw.min(axis=1), raw.max(axis=1), level, facts)
    size, extreme, still, memory = facts.T
    peak = np.maximum(level.max(axis=1), -level.min(axis=1))  # NumPy vectorises these, and numba does not
    artefact = peak > _GLITCH_CREST * size
    if (large := np.flatnonzero(peak > _SWING_SIZE)).size:
        step = max(round(_SWING_SECONDS * rate), 1)
        pieces = level[large, : raw.shape[1] // step * step].reshape(len(large), -1, step).astype(float)
        slow = (pieces.mean(axis=2) ** 2).mean(axis=1)
        artefact[large] |= slow > _SWING_SHARE * (pieces**2).mean(axis=(1, 2))
    quality = np.zeros(len(raw), np.int8)
    quality[memory < _CHANCE_CORRELATION / np.sqrt(raw.shape[1])] = Quality.NOISE
    quality[artefact] = Quality.ARTEFACT
    quality[extreme > _CLIPPED_SHARE] = Quality.CLIPPED
    # A stretch at the amplifier's limit is constant too, but it lies at one of the window's extremes.
    quality[((still >= _FLAT_SHARE) & (quality != Quality.CLIPPED)) | (size < _FLAT_SIZE)] = Quality.FLAT
    quality[~np.isfinite(size)] = Quality.GAP
    level[quality >= Quality.FLAT] = 0
    return level, quality, size
