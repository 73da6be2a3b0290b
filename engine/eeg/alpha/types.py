"""The two types that recordings without labels are sorted into."""

import numpy as np

from ...base.stored import Stored

TYPES = ("disorganised", "organised")
MIN_GRADIENT = 20  # of the organised type: the alpha index at the back less that at the front, in points


class AlphaTypes(Stored):
    """An entry for each recording."""

    names: tuple[str, ...]
    types: np.ndarray  # places in TYPES
    back: np.ndarray  # the alpha index there, in percent
    front: np.ndarray
