"""Where a model's features lie: in which of the classical bands, and at which electrodes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...data.rows import Features
from ..electrodes import position

BANDS = ("Delta", "Theta", "Alpha", "Beta", "Gamma")
EDGES = (0.0, 4.0, 8.0, 13.0, 30.0, 45.0)  # Hz; gamma has no real top


def band_places(hertz: np.ndarray) -> np.ndarray:
    """On an axis where each band is one unit wide. Far above 45 Hz it only nears the end of gamma."""
    gamma = len(BANDS) - (EDGES[-2] / np.maximum(hertz, EDGES[-2])) ** 4
    return np.where(hertz > EDGES[-2], gamma, np.interp(hertz, EDGES, np.arange(len(EDGES))))


def feature_band(features: Features, column: int) -> tuple[float, float] | None:
    """The frequencies that a feature looks at, unless it has none or takes in several bands."""
    if features.low is None or features.high is None:
        return None
    low, high = features.low[column], features.high[column]
    first, last = band_places(np.array([low, high]))
    return (float(low), float(high)) if last - first < 2 else None


def count_by_band(features: Features, columns: Sequence[int]) -> list[int]:
    """How many of those features lie mostly in each band. Broad ones count for none."""
    counts = [0] * len(BANDS)
    for column in columns:
        if band := feature_band(features, column):
            counts[int(band_places(np.array(band)).mean())] += 1
    return counts


def count_by_electrode(features: Features, columns: Sequence[int], most: int) -> dict[str, int]:
    """For all of the model's electrodes, their number among the first `most` features that have an electrode."""
    placed = {name for name in set(features.channels) if position(name)}
    if not placed:
        return {}
    own = Counter(
        [name for name in (features.channels[column] for column in columns) if name in placed][:most]
    )
    return {name: own[name] for name in sorted(placed)}
