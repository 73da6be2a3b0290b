"""Taking a few of many, from all over the list, where looking at every one would only be slower."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

Many = TypeVar("Many", bound=Sequence[Any] | np.ndarray)


def stride(count: int, most: int) -> int:
    """The smallest step that takes no more than `most` of `count`."""
    return max(math.ceil(count / most), 1)


def thinned[Many: Sequence[Any] | np.ndarray](items: Many, most: int) -> Many:
    """The first, and from there every so many."""
    return cast(Many, items[:: stride(len(items), most)])


def spread_places(count: int, most: int) -> np.ndarray:
    """All of `count` places, or exactly `most` of them from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)
