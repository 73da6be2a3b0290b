"""Bringing spectra or sweeps that were measured on different ascending axes onto one."""

from collections.abc import Sequence

import numpy as np

from ..base.errors import CannotJudgeError, InputError


def common_axis(axes: Sequence[np.ndarray], unit: str) -> tuple[np.ndarray, str | None]:
    """The points of the coarsest axis that all of them cover, and a note for the user if they differ."""
    distinct = list({axis.tobytes(): axis for axis in {id(axis): axis for axis in axes}.values()}.values())
    if all(same_axis(axis, distinct[0]) for axis in distinct):
        return distinct[0], None
    low, high = max(axis[0] for axis in distinct), min(axis[-1] for axis in distinct)
    points = min((axis[(axis >= low) & (axis <= high)] for axis in distinct), key=len)
    if len(points) < 2:
        raise InputError(
            f"The files share no range: one ends at {high:g} {unit} and another starts at {low:g} {unit}."
        )
    return points, (
        f"The files have {len(distinct)} different axes, so all were resampled to their overlap: "
        f"{len(points)} points from {points[0]:g} to {points[-1]:g} {unit}."
    )


def same_axis(first: np.ndarray, second: np.ndarray) -> bool:
    """Equal but for the rounding of a text export."""
    if first is second:
        return True
    step = np.ptp(first) / max(len(first) - 1, 1)
    return first.shape == second.shape and bool(np.abs(first - second).max() <= 0.01 * step)


def resample(axis: np.ndarray, values: np.ndarray, target: np.ndarray, unit: str) -> np.ndarray:
    """Real or complex `values` (... x axis) on `target`, which the axis must cover to within two points."""
    if same_axis(axis, target):
        return values
    slack = 2 * np.ptp(target) / max(len(target) - 1, 1)
    if len(axis) < 2 or axis[0] > target[0] + slack or axis[-1] < target[-1] - slack:
        raise CannotJudgeError(
            f"It covers {axis[0]:g} to {axis[-1]:g} {unit}, but {target[0]:g} to {target[-1]:g} {unit} is needed."
        )
    place = np.interp(target, axis, np.arange(len(axis)))
    left = np.minimum(place.astype(np.intp), len(axis) - 2)
    share = place - left
    return values[..., left] * (1 - share) + values[..., left + 1] * share
