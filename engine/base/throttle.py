"""Keeping repeated work, whose cost grows, to a fixed share of the time."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REST_FOR_EACH_SECOND = 10


class Throttle:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._next = clock, -math.inf

    @property
    def due(self) -> bool:
        return self._clock() >= self._next

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = self._clock()
        try:
            yield
        finally:
            end = self._clock()
            self._next = end + _REST_FOR_EACH_SECOND * (end - start)
