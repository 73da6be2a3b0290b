"""Events from a channel of codes."""

import numpy as np

from ...data.dataset import Event
from .limits import MAX_EVENTS

MAX_TRIGGER_VALUES = 30_000_000  # that are read on opening a file, to find its triggers
TRIGGERS_NOTE = "The recording is too long for its trigger channel to be turned into events."


def trigger_events(codes: np.ndarray, rate: float) -> tuple[Event, ...]:
    """An event wherever a marker channel steps to a code other than its resting one."""
    codes = np.nan_to_num(codes)
    steps = np.flatnonzero(np.diff(codes)) + 1
    if len(steps) > min(len(codes) // 4, MAX_EVENTS):  # a signal or a counter, not markers
        return ()
    rest = np.median(codes)
    return tuple(
        Event(onset=at / rate, duration=0.0, label=f"Marker {codes[at]:g}")
        for at in steps.tolist()
        if codes[at] not in (0, rest)
    )
