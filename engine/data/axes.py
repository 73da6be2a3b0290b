"""Bringing spectra or sweeps that were measured on different ascending axes onto one."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from .table import Table

_COARSEST = 4.05  # times the target's spacing, with room for rounding
_MAX_BRIDGED = 0.1  # of the target's points
_GAP = 3.0  # times a neighbouring interval


def distinct_axes(axes: Iterable[np.ndarray]) -> list[np.ndarray]:
    return list({axis.tobytes(): axis for axis in {id(axis): axis for axis in axes}.values()}.values())


def common_axis(axes: Sequence[np.ndarray], unit: str) -> tuple[np.ndarray, str | None]:
    """The points of the coarsest axis that all of them cover, and a note for the user if they differ."""
    distinct = distinct_axes(axes)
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


def side_by_side(
    names: list[str], curves: Sequence[tuple[np.ndarray, np.ndarray]], descending: bool = False
) -> Table:
    """A column of all the points of these (axis, values), and one for each, empty where it has no value."""
    points = np.unique(np.concatenate(distinct_axes(axis for axis, _ in curves)))
    cells = np.full((len(points), len(curves) + 1), np.nan)
    cells[:, 0] = points
    for column, (axis, values) in enumerate(curves, start=1):
        cells[np.searchsorted(points, axis), column] = values
    ordered = cells[::-1] if descending else cells
    rows = ([None if value != value else value for value in row.tolist()] for row in ordered)
    return Table(names, rows, len(points))


def mean_step(axis: np.ndarray) -> float:
    return float(axis[-1] - axis[0]) / max(len(axis) - 1, 1)


def axis_name(axis: np.ndarray) -> str:
    """The same for axes that differ only by the rounding of a text export, as a rule."""
    return f"{len(axis)} points from {axis[0]:.5g} to {axis[-1]:.5g}"


def same_axis(first: np.ndarray, second: np.ndarray) -> bool:
    """Equal but for the rounding of a text export."""
    if first is second:
        return True
    return first.shape == second.shape and bool(np.abs(first - second).max() <= 0.01 * mean_step(first))


def stretch_of(axis: np.ndarray, target: np.ndarray) -> slice | None:
    """Where `target` lies in the axis, if it is a run of the axis's own points."""
    if same_axis(axis, target):
        return slice(None)
    rounding = 1e-12 * max(abs(target[0]), abs(target[-1]))
    start = int(axis.searchsorted(target[0] - rounding))
    own = axis[start : start + len(target)]
    found = len(own) == len(target) and np.abs(own - target).max() <= rounding
    return slice(start, start + len(target)) if found else None


def check_cover(axis: np.ndarray, target: np.ndarray, unit: str, fine_enough: float = np.inf) -> None:
    """The axis must reach the target's ends to within two points, and not be much coarser.

    Points that are only `fine_enough` apart will always do.
    """
    slack = 2 * mean_step(target)
    if len(axis) < 2 or axis[0] > target[0] + slack or axis[-1] < target[-1] - slack:
        raise CannotJudgeError(
            f"It covers {axis[0]:g} to {axis[-1]:g} {unit}, but {target[0]:g} to {target[-1]:g} {unit} is needed."
        )
    if len(target) > 1:
        widths = np.diff(axis)[_intervals(axis, target)]
        allowed = np.maximum(_COARSEST * np.gradient(target), fine_enough)
        if np.mean(widths > allowed) > _MAX_BRIDGED:
            at = (widths / allowed).argmax()
            raise CannotJudgeError(
                f"Its points are {widths[at]:.3g} {unit} apart near {target[at]:.4g} {unit}, which is too coarse: "
                f"{allowed[at]:.3g} {unit} or less is needed."
            )


def resample(
    axis: np.ndarray, values: np.ndarray, target: np.ndarray, unit: str, fine_enough: float = np.inf
) -> np.ndarray:
    """Real or complex `values` on `target`, by a cubic spline: straight lines would flatten peaks and notches."""
    if own := stretch_of(axis, target):
        return values[own]
    from scipy.interpolate import CubicSpline

    check_cover(axis, target, unit, fine_enough)
    straight = np.interp(target, axis, values)
    if not np.isfinite(values).all():
        return straight
    # A spline swings wide across a gap in the axis, or beyond its ends.
    widths = np.pad(np.diff(axis), 1, mode="edge")
    gaps = widths[1:-1] > _GAP * np.minimum(widths[:-2], widths[2:])
    curved = CubicSpline(axis, values)(np.clip(target, axis[0], axis[-1]))
    return np.where(gaps[_intervals(axis, target)], straight, curved)


def _intervals(axis: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Which of the axis's intervals each target point lies in."""
    return np.clip(axis.searchsorted(target) - 1, 0, len(axis) - 2)
