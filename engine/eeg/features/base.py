"""What the feature sets share."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measure:
    """One number taken from one channel's window, and the band in Hz that it looks at."""

    name: str
    low: float
    high: float
    local: bool = False  # with many channels, it is kept for each of them as well as pooled


def entropy(weights: np.ndarray) -> np.ndarray:
    """Shannon's, in nats, of the shares along the last axis."""
    shares = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=-1)
