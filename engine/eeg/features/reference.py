"""Bringing recordings with different references to one.

A reference is the same signal in every channel, so subtracting the channels' average cancels it, whatever it was.
"""

from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np

from ..electrodes import side_of
from .montage import EACH_SIDE
from .quality import Quality

Reference = Literal["recorded", "average", "sides"]


def common_reference(
    references: Collection[str], channels: Sequence[str]
) -> tuple[Reference, tuple[str, ...]]:
    """The form that hides how these references differ, and the channels that it can be given to."""
    if len(set(references)) > 1:
        reference = "sides" if any(EACH_SIDE in each for each in references) else "average"
        if averaged := {at for group in averaged_together(reference, channels) for at in group}:
            return reference, tuple(name for at, name in enumerate(channels) if at in averaged or "-" in name)
    return "recorded", tuple(channels)


def averaged_together(reference: Reference, channels: Sequence[str]) -> list[list[int]]:
    """Places among the channels. A bipolar channel has no reference to cancel.

    Where each side has its own ear, the midline may have either, so it belongs to no group.
    """
    places = [at for at, name in enumerate(channels) if reference != "recorded" and "-" not in name]
    groups = [places]
    if reference == "sides":
        groups = [[at for at in places if side_of(channels[at]) == side] for side in (-1, 1)]
    return [group for group in groups if len(group) > 1]


def subtract_average(signals: np.ndarray, quality: np.ndarray, group: Sequence[int]) -> None:
    """In place, on windows x channels x times. A faulty channel stays out of the average, which it would spoil."""
    sound = (quality[:, group] <= Quality.CLIPPED)[..., None]
    total = signals[:, group].sum(axis=1, where=sound, keepdims=True)
    signals[:, group] -= total / np.maximum(sound.sum(axis=1, keepdims=True), 1)
