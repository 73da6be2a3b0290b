"""Joining columns of dB, angles, or real and imaginary parts into traces."""

import re

import numpy as np

from ...base.errors import InputError
from ..settings import ReadSettings
from .headers import Title, in_degrees, settle_format
from .traces import Reading, Trace, combine


def join_parts(
    titles: list[Title], columns: np.ndarray, settings: ReadSettings, reading: Reading
) -> list[Trace]:
    """Bring together the columns that make up each trace."""
    all_alike = len({(title.pair, title.parameter) for title in titles}) == 1
    if all_alike and len(titles) > 2 and not any(title.part for title in titles):
        return _untitled_matrix(columns, settings)
    all_differ = len({(title.parameter, title.part) for title in titles}) == len(titles)
    if all_differ and not any(re.search(r"\d", title.pair) for title in titles):
        # Parameter and part tell the columns apart, so the other words of a title name no antenna pair.
        titles = [title._replace(pair="") if title.parameter else title for title in titles]
    by_trace: dict[tuple[str, str], list[tuple[str, np.ndarray]]] = {}
    for title, column in zip(titles, columns, strict=True):
        # In "S21 (dB), Phase (deg)" the second column belongs to the first.
        follows = by_trace and not title.pair and not title.parameter
        key = list(by_trace)[-1] if follows else (title.pair, title.parameter)
        by_trace.setdefault(key, []).append((title.part, column))
    # Columns that each hold a pair are judged together: one of them alone may be too even to tell.
    alone = [parts[0][1] for parts in by_trace.values() if len(parts) == 1 and not parts[0][0]]
    if any(parameter for _, parameter in by_trace):
        alone = []
    answer = settle_format(np.array(alone).T, None, settings.trace_format) if alone else settings.trace_format
    traces = []
    for (pair, parameter), parts in by_trace.items():
        values = _trace(parts, settings.replace(trace_format=answer) if alone else settings)
        if values is None:
            reading.notes.append(f"{parameter or pair or 'A trace'} has no magnitude, and is passed over.")
        else:
            traces.append((pair, parameter, values))
        if len({part for part, _ in parts if part}) < sum(bool(part) for part, _ in parts):
            reading.notes.append(f"{parameter or pair} is in the file more than once; the first is used.")
    if not traces:
        raise InputError("It has no column of dB, magnitude, or real and imaginary parts.")
    return traces


def _trace(titled: list[tuple[str, np.ndarray]], settings: ReadSettings) -> np.ndarray | None:
    parts = dict(reversed(titled))
    if "re" in parts and "im" in parts:
        return combine("ri", parts["re"], parts["im"])
    angle = np.degrees(parts["radians"]) if "radians" in parts else parts.get("degrees")
    angle = in_degrees(parts["angle"]) if angle is None and "angle" in parts else angle
    angle = angle if angle is not None and np.nan_to_num(angle).any() else None
    if "db" in parts:
        return combine("db", parts["db"], angle)
    if "linear" in parts:
        return combine("ma", parts["linear"], angle)
    if "magnitude" in parts:
        in_db = (parts["magnitude"] < 0).any() or settings.trace_format == "db"
        return combine("db" if in_db else "ma", parts["magnitude"], angle)
    untitled = [column for part, column in titled if not part]
    if not untitled:
        return None
    second = untitled[1] if untitled[1:] and np.nan_to_num(untitled[1]).any() else None
    return _untitled_trace(untitled[0], second, angle, settings)


def _untitled_trace(
    first: np.ndarray, second: np.ndarray | None, angle: np.ndarray | None, settings: ReadSettings
) -> np.ndarray:
    notation = settle_format(first, second, settings.trace_format)
    if notation == "real-imaginary":
        return combine("ri", first, np.zeros_like(first) if second is None else second)
    if notation == "magnitude" and (first < 0).any():
        raise InputError("trace_format is 'magnitude', but the file has values below zero.")
    return combine("db" if notation == "db" else "ma", first, angle if second is None else second)


def _untitled_matrix(columns: np.ndarray, settings: ReadSettings) -> list[Trace]:
    """Either every column is a pair's magnitude, or every two are one pair."""
    in_twos = len(columns) % 2 == 0
    firsts, seconds = columns[0::2], columns[1::2]
    if in_twos and not seconds.any():
        return [("", "", _untitled_trace(first, None, None, settings)) for first in firsts]
    like_angles = in_twos and np.nanmax(seconds) > 10 > np.nanmax(firsts)
    notation = settings.trace_format
    if notation is None:
        single = not in_twos or (not like_angles and np.nanmax(columns) <= 0.5 and np.nanmin(firsts) < -1.5)
        notation = (
            settle_format(columns.T, None, None) if single else settle_format(firsts.T, seconds.T, None)
        )
    settings = settings.replace(trace_format=notation)
    if notation == "real-imaginary" and not in_twos:
        raise InputError(f"Its {len(columns)} columns of values cannot be pairs of real and imaginary parts.")
    if notation == "real-imaginary" or like_angles:
        return [("", "", _untitled_trace(*two, None, settings)) for two in zip(firsts, seconds, strict=True)]
    return [("", "", _untitled_trace(column, None, None, settings)) for column in columns]
