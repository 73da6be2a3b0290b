"""Stretches of a row of flags."""

import numpy as np


def true_runs(flags: np.ndarray) -> np.ndarray:
    """Each unbroken run of true flags, as its first index and the index after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
