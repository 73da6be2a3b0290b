"""Data that is given in Python instead of in files, copied into one plain form."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..base.errors import InputError
from ..data.dataset import Dataset, ReadOptions
from ..data.identity import unique_names


class Column(NamedTuple):
    title: str
    cells: list[str]


@dataclass(frozen=True, eq=False)
class InMemory:
    """It holds one of `values`, `frame` and `objects`."""

    KEYWORDS: ClassVar = ("labels", "groups", "axis", "frequency", "channels")

    values: np.ndarray | None = None
    frame: Mapping[str, np.ndarray] = field(default_factory=dict)  # each column holds floats or text
    objects: tuple[Any, ...] = ()  # of MNE
    labels: Column | None = None
    groups: Column | None = None
    axis: np.ndarray | None = None
    frequency: np.ndarray | None = None
    channels: list[str] | None = None

    @classmethod
    def of(
        cls,
        data: Any,
        labels: Any = None,
        groups: Any = None,
        axis: Any = None,
        frequency: Any = None,
        channels: Any = None,
    ) -> Self:
        several = data if isinstance(data, list | tuple) else [data]
        are_mne, is_frame = all(map(is_mne, several)), hasattr(data, "columns")
        channels = [name.strip() for name in channels.split(",")] if isinstance(channels, str) else channels
        return cls(
            values=None if are_mne or is_frame else numbers(data, "The data"),
            frame=frame_columns(data) if is_frame else {},
            objects=tuple(each.copy() for each in several) if are_mne else (),
            labels=_column(labels, "label"),
            groups=_column(groups, "group"),
            axis=None if axis is None else numbers(axis, "axis"),
            frequency=None if frequency is None else numbers(frequency, "frequency"),
            channels=None if channels is None else texts(np.ravel(np.array(channels, object))),
        )

    def with_roles(self, options: ReadOptions) -> tuple[Self, ReadOptions]:
        """The given labels and groups become the columns that the options name."""
        labels, groups = self.labels, self.groups
        if labels:
            labels = labels._replace(title=options.target or options.label or labels.title)
            options = options if options.target else options.replace(label=labels.title)
        if groups:
            groups = groups._replace(title=options.group or groups.title)
            options = options.replace(group=groups.title)
        return replace(self, labels=labels, groups=groups), options


@dataclass(frozen=True, eq=False)
class MemoryDataset(Dataset):
    """It keeps what it was made of, as others keep their paths, so that another column can become the target."""

    source: InMemory = field(default_factory=InMemory, repr=False)


def holds_paths(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return True
    if hasattr(data, "columns") or is_mne(data) or getattr(data, "ndim", 1) != 1:
        return False
    return isinstance(data, Iterable) and all(isinstance(each, str | os.PathLike) for each in data)


def numbers(data: Any, what: str) -> np.ndarray:
    """A copy, in floats or complex numbers, with NaN for what is missing or masked."""
    try:
        values = np.ma.asarray(data.toarray() if hasattr(data, "toarray") else data)
        values = np.ma.filled(values.astype(complex if values.dtype.kind == "c" else float), np.nan)
    except TypeError, ValueError:
        raise InputError(f"{what} should hold only numbers, in rows of equal length.") from None
    if not (values.ndim and values.size):
        raise InputError(f"{what} should be an array with values in it, but its shape is {values.shape}.")
    return np.ascontiguousarray(values)


def texts(values: Iterable[Any]) -> list[str]:
    """As a file would have them: 1.0 is "1", and what is missing is blank."""

    def text(value: Any) -> str:
        if isinstance(value, float | np.floating):
            return "" if np.isnan(value) else str(value).removesuffix(".0")
        return "" if value is None or str(value) in ("<NA>", "NaT") else str(value)

    return list(map(text, values))


def frame_columns(frame: Any) -> dict[str, np.ndarray]:
    """Those of a DataFrame, after its index if that is more than row numbers."""
    if not all(frame.shape):
        raise InputError(f"The DataFrame holds no values: its shape is {frame.shape}.")
    index, titles = frame.index, texts(frame.columns)
    levels = [(name or "sample", index.get_level_values(at)) for at, name in enumerate(index.names)]
    levels = [
        (str(name), own)
        for name, own in levels
        if (own.name or own.dtype.kind not in "iu") and name not in titles
    ]
    columns = [np.array(texts(own), object) for _, own in levels]
    for _, own in frame.items():
        if own.dtype.kind in "biufc":
            columns.append(own.to_numpy(complex if own.dtype.kind == "c" else float, True, np.nan))
        else:
            columns.append(np.array(texts(own), object))
    return dict(zip(unique_names([name for name, _ in levels] + titles, "column"), columns, strict=True))


def is_mne(data: Any) -> bool:
    """Whoever has such an object has imported mne, which is slow to import."""
    mne = sys.modules.get("mne") if hasattr(data, "ch_names") else None
    return mne is not None and isinstance(data, mne.io.BaseRaw | mne.BaseEpochs)


def _column(values: Any, role: str) -> Column | None:
    if values is None:
        return None
    if isinstance(values, str | os.PathLike):
        raise InputError(f"{role}s should have an entry for each sample. To name a column, use {role}=.")
    cells = np.array(values, object)
    if cells.ndim != 1 and cells.shape[1:] != (1,):
        raise InputError(f"{role}s should have one entry for each sample, but their shape is {cells.shape}.")
    name = getattr(values, "name", None)
    return Column(name if isinstance(name, str) and name else role, texts(cells.ravel()))
