"""Stretches of time, as (start, end) in seconds."""

from collections.abc import Iterable, Sequence

Span = tuple[float, float]


def merged(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """In order, with those that overlap or lie within `gap` of each other joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap + 1e-9:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def without(spans: Sequence[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of ordered, separate spans."""
    left, holes, first = [], merged(holes), 0
    for start, end in spans:
        while first < len(holes) and holes[first][1] <= start:
            first += 1
        for index in range(first, len(holes)):
            low, high = holes[index]
            if low >= end:
                break
            left.append((start, low))
            start = high
        left.append((start, end))
    return [(start, end) for start, end in left if end > start]


def total_length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)
