"""Recordings saved as MATLAB or NumPy arrays."""

import re
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.words import listed
from ...data.dataset import ReadOptions
from ...io.limits import refuse_oversize
from ...io.matlab import read_variables, refuse_damaged
from ..electrodes import electrode_name
from .base import Reading, array_reading, given_rate
from .channels import microvolts_per
from .timing import even_rate, is_ramp, is_time_name

_RATE_NAME = re.compile(r"fs|s?rate|s?freq|fsample|sr|hz|\w*sampl\w*(rate|freq\w*)(_?hz)?", re.IGNORECASE)
_LABELS_NAME = re.compile(r"labels?|clab|ch\w*|electrodes?\w*", re.IGNORECASE)
_UNIT_NAME = re.compile(r"units?", re.IGNORECASE)
_MIN_SAMPLES = 100
_MAX_VALUES = 250_000_000


def recognise_arrays(path: Path) -> float:
    if path.suffix.casefold() == ".npy":
        return 0.3
    from pymatreader import whosmat

    refuse_damaged(path)
    try:
        shapes = {name: shape for name, shape, _ in whosmat(path)}
    except Exception:  # reading it will say what is wrong
        return 0.2
    if any(_RATE_NAME.fullmatch(name) or re.search(r"eeg|ictal", name, re.IGNORECASE) for name in shapes):
        return 0.9
    is_lone_and_long = len(shapes) == 1 and all(
        max(each) >= _MIN_SAMPLES * min(each) for each in shapes.values()
    )
    return 0.55 if is_lone_and_long else 0.2


def read_arrays(path: Path, options: ReadOptions) -> Reading:
    leaves = dict(_leaves(_load(path), ""))
    arrays = {
        name: value.squeeze()
        for name, value in leaves.items()
        if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.size >= _MIN_SAMPLES
    }
    signals = {name: value for name, value in arrays.items() if not is_time_name(_last(name))}
    labels = None
    if chosen := options.settings.get("variable"):
        signals = {name: value for name, value in arrays.items() if chosen in (name, _last(name))}
        if not signals:
            raise InputError(f"It has no array {chosen!r}. Its arrays are: {listed(list(arrays))}.")
    if not signals:
        raise InputError("It holds no signal: none of its variables is a long array of numbers.")
    largest = max(value.size for value in signals.values())
    signals = {name: value for name, value in signals.items() if 2 * value.size > largest}
    values = next(iter(signals.values()))
    if len(signals) > 1:
        if not all(
            electrode_name(_last(name)) and each.shape == (largest,) for name, each in signals.items()
        ):
            raise InputError(
                f"It holds several arrays: {listed(list(signals))}. Set 'variable' to the one to read."
            )
        labels, values = [_last(name) for name in signals], np.array(list(signals.values()))
    if values.ndim > 2:
        raise InputError(f"Its array has {values.ndim} dimensions, but a recording is channels by samples.")
    values = np.atleast_2d(values)
    values = (values.T if len(values) > values.shape[1] else values).astype(float)
    labels = labels or _channel_names(leaves, len(values))
    clocks = [
        each for name, each in arrays.items() if is_time_name(_last(name)) and each.shape == values.shape[1:]
    ]
    if len(values) > 1 and is_ramp(values[0]):
        clocks, values = [values[0], *clocks], values[1:]
        labels = labels[1:] if labels else _channel_names(leaves, len(values))
    rate = _rate(leaves) or (even_rate(clocks[0]) if clocks else None) or given_rate(options)
    texts = (value for name, value in leaves.items() if _UNIT_NAME.fullmatch(_last(name)))
    unit = next((text for text in texts if isinstance(text, str) and microvolts_per(text)), "")
    labels = labels or [f"Channel {at + 1}" for at in range(len(values))]
    return array_reading(values, rate, labels, [unit] * len(values), options)


def _load(path: Path) -> dict[str, Any]:
    if path.suffix.casefold() == ".mat":
        return read_variables(path, _MAX_VALUES)
    try:
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError, EOFError, TokenError:
        raise InputError("It is damaged, cut short, or not an array of numbers.") from None
    refuse_oversize(*mapped.shape, most=_MAX_VALUES)
    return {"data": np.array(mapped)}


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, part in value.items():
            if not key.startswith("__"):
                yield from _leaves(part, f"{name}.{key}".lstrip("."))
    elif isinstance(value, list) and value and all(isinstance(part, np.ndarray | dict) for part in value):
        for index, part in enumerate(value, 1):
            yield from _leaves(part, name if len(value) == 1 else f"{name}{{{index}}}")
    else:
        yield name, value


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _rate(leaves: dict[str, Any]) -> float | None:
    for name, value in leaves.items():
        if (
            _RATE_NAME.fullmatch(_last(name))
            and isinstance(value, int | float | np.number)
            and 1 <= value <= 1e6
        ):
            return float(value)
    return None


def _channel_names(leaves: dict[str, Any], count: int) -> list[str] | None:
    for name, value in leaves.items():
        if _LABELS_NAME.fullmatch(_last(name)) and isinstance(value, str | list | np.ndarray):
            names = np.array(value, object).ravel().tolist()
            if len(names) == count and all(isinstance(each, str) for each in names):
                return [each.strip() for each in names]
    return None
