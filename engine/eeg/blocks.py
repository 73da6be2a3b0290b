"""Dividing marked recordings into groups that are safe to hold out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.dataset import Sample
from ..data.spans import Span
from ..pipeline.caveat import Caveat, caveat
from .events.meaning import BACKGROUND
from .marks import Marks, mark_counts, mark_seconds

_MIN_UNITS = 3  # recordings or events, for them to be held out whole
_BLOCKS = 5
_MAX_BLOCKS = 10


@dataclass(frozen=True)
class Blocks:
    cuts: Sequence[Sequence[float]]  # between each recording's blocks
    groups: Sequence[Sequence[str]]  # of each recording's blocks
    grouping: str
    caveats: tuple[Caveat, ...] = ()
    margin: float = 0.0  # seconds left out on each side of a cut


def split_recordings(
    recordings: Sequence[Sample], marks: Sequence[Marks], window: float, grouping: str
) -> Blocks:
    """Whole people if the labels allow it, else whole recordings, whole events, and last parts of an event."""
    counts = mark_counts(marks)
    people = [sample.group or sample.name for sample in recordings]
    known = any(sample.group for sample in recordings)
    uncut = [[] for _ in recordings]

    def spread_over(units: Sequence[str], fewest: int) -> bool:
        """A stray label must not undo the split for the rest."""
        having = [{unit for unit, own in zip(units, marks, strict=True) if label in own} for label in counts]
        return sum(len(own) >= fewest for own in having) >= 2

    if known and spread_over(people, 2):
        return Blocks(uncut, [[person] for person in people], grouping or "the groups given by hand")
    origins = {sample.origin for sample in recordings}
    if len(set(people)) == 1 or (len(origins) == 1 and None not in origins):
        caveats = (caveat("one_patient"),)
    elif known:
        caveats = (caveat("few_patients"),)
    else:
        caveats = (caveat("no_groups"),)
    names = [sample.name for sample in recordings]
    if spread_over(names, _MIN_UNITS):
        return Blocks(uncut, [[name] for name in names], "recording", caveats)

    seconds = mark_seconds(marks)
    commonest = max(
        (label for label in counts if label != BACKGROUND), key=counts.__getitem__, default=BACKGROUND
    )
    margin = window if seconds[commonest] > 30 * window else window / 2
    if counts[commonest] >= _MIN_UNITS:
        cuts = [_cuts_between(own.get(commonest, ()), BACKGROUND in own) for own in marks]
    else:
        sizes = {label: max(seconds[label] / _BLOCKS, 2.5 * window) for label in counts}
        cuts = [_cuts_within(own, sizes) for own in marks]
        caveats += (caveat("event_on_both_sides"),)
    groups = [
        [f"{name}, block {at + 1}" for at in range(len(own) + 1)]
        for name, own in zip(names, cuts, strict=True)
    ]
    return Blocks(cuts, groups, f"contiguous blocks of time, {2 * margin:g} s apart", caveats, margin)


def _cuts_between(spans: Sequence[Span], midway: bool) -> list[float]:
    cuts = [(before[1] + after[0]) / 2 if midway else after[0] for before, after in pairwise(spans)]
    step = math.ceil(len(spans) / _MAX_BLOCKS) or 1
    return cuts[step - 1 :: step]


def _cuts_within(marks: Marks, sizes: Mapping[str, float]) -> list[float]:
    edges = {
        edge
        for label, spans in marks.items()
        for start, end in spans
        for edge in np.linspace(start, end, max(round((end - start) / sizes[label]), 1) + 1)[:-1].tolist()
    }
    return sorted(edges - {0.0})
