"""From data in memory to samples, through the same code that the readers of files end in."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError, NeedsAnswerError
from ..base.settings import build_settings
from ..base.words import counted
from ..data.dataset import ReadOptions, Sample
from ..data.spectrum import SHIFT
from ..data.sweep import ports_of
from ..eeg.readers.base import array_reading
from ..eeg.readers.objects import mne_samples, recording_sample
from ..io.columns import SAMPLE_NAMES, column_key, find_column
from ..io.text import parse_number
from ..kind import Kind, kind_named
from ..pipeline.model import Model
from ..raman.readers.block import Block, to_samples
from ..tables import matrix as tables
from ..tables.extractor import TableExtractor
from ..tables.roles import assign_roles
from ..tables.settings import TableSettings
from ..vna.readers import traces
from .memory import InMemory, frame_columns, numbers, texts
from .reading import MEMORY

_FORMAT = "Python"
_BY_POSITION = "The columns have no names, so they were taken to be the model's, in its order."
_DECIBELS = "The values are real and some are negative, so they were taken as dB."


class Converted(NamedTuple):
    kind: Kind
    samples: list[Sample]
    origin_meaning: str


def make_samples(data: Any, options: ReadOptions | None = None, **given: Any) -> list[Sample]:
    """Make the samples that a `Reader` returns, from what it has read.

    Parameters
    ----------
    data, **given
        As for `load` from memory, such as an array with `axis`, `frequency`, or `rate` and `channels`.
    options
        Those that the reader was given.

    Returns
    -------
    list of Sample

    Examples
    --------
    >>> make_samples(microvolts, options, rate=250, channels=["C3", "C4"], unit="uV")
    """
    stated = {key: given.pop(key) for key in list(given) if key in ("kind", "rate", "unit", "laser")}
    options = build_settings(ReadOptions, (options or ReadOptions()).model_dump() | stated)
    return convert(InMemory.of(data, **given), options).samples


def convert(source: InMemory, options: ReadOptions, model: Model | None = None) -> Converted:
    """A sample for each row, in order, with the given labels and groups among its columns."""
    kind = _kind_of(source, options)
    if source.objects:
        samples, meaning, parts = mne_samples(source.objects, MEMORY, options)
        samples = _with_metadata(samples, source.objects, parts)
    else:
        source, note = _named_as(model, source) if kind.name == "table" else (source, ())
        samples, meaning = _CONVERTERS[kind.name](source, options), kind.origin_meaning
        samples[0], parts = replace(samples[0], notes=(*samples[0].notes, *note)), [len(samples)]
    cells = {}
    for role, column in (("label", source.labels), ("group", source.groups)):
        if column:
            each_object = source.objects and len(column.cells) == len(parts)
            own = np.repeat(column.cells, parts).tolist() if each_object else column.cells
            if len(own) != len(samples):
                given = counted(len(own), role)
                raise InputError(f"There are {given} for {counted(len(samples), 'sample')}. Give each one.")
            cells[column.title] = own
    return Converted(kind, _with_columns(samples, cells), meaning)


def _kind_of(source: InMemory, options: ReadOptions) -> Kind:
    told = {"raman": source.axis is not None, "vna": source.frequency is not None, "eeg": source.objects}
    plain = [name for name, says in told.items() if says]
    signals = options.rate or source.channels or (source.values is not None and source.values.ndim == 3)
    kind = kind_named(options.kind or next(iter(plain), "eeg" if signals else "table"))
    if other := next((name for name in plain if name != kind.name), None):
        raise InputError(f"This is given as {kind_named(other).title} data, but should be {kind.title} data.")
    if source.channels and (source.objects or kind.name not in ("eeg", "vna")):
        raise InputError("channels is only for arrays of EEG or sweeps.")
    return kind


def _named_as(model: Model | None, source: InMemory) -> tuple[InMemory, tuple[str, ...]]:
    """A bare array for a model that knows its columns by name."""
    if model is None or source.values is None or source.values.ndim != 2:
        return source, ()
    names, width = model.extractor.features().names, source.values.shape[1]
    trained_on = model.extractor.width if isinstance(model.extractor, TableExtractor) else 0
    if set(names) <= set(tables.numbered_features(width)) and trained_on in (0, width):
        return source, ()
    if len(names) != width or set(names) <= set(tables.numbered_features(trained_on)):
        raise InputError(f"The array has {counted(width, 'column')}, but the model needs {model.expects()}.")
    return replace(source, frame=dict(zip(names, source.values.T, strict=True))), (_BY_POSITION,)


def _table(source: InMemory, options: ReadOptions) -> list[Sample]:
    """A DataFrame's columns get their roles as a file's do. Those of an array are all features."""
    if source.values is None:
        matrix = _frame_matrix(source, options)
    else:
        values = _shaped(_real(source.values), (2,), "A table is samples x features")
        names = tuple(source.frame or tables.numbered_features(values.shape[1]))
        reading = tables.Reading(_FORMAT, "rows", None, None, False, None, {}, (), {}, ())
        matrix = tables.Matrix(names, values, {}, reading)
    reading, count = matrix.reading, len(matrix.values)
    names = matrix.text.get(reading.sample_column or "", [""] * count)
    repeats = len(set(names)) < count  # rows of one name are held out together
    samples = [
        Sample(
            MEMORY,
            tables.TableRows(matrix, [row]),
            name=name or f"row {row + 1}",
            origin=name if repeats and name else None,
            notes=matrix.notes,
        )
        for row, name in enumerate(names)
    ]
    return _with_columns(samples, matrix.text)


def _frame_matrix(source: InMemory, options: ReadOptions) -> tables.Matrix:
    titles, columns = list(source.frame), list(source.frame.values())
    if all(map(str.isdecimal, titles)) and list(map(int, titles)) == list(range(len(titles))):
        titles = tables.numbered_features(len(titles))  # as the array that it was made of
    raw = tables.RawTable(
        _FORMAT,
        "rows",
        titles,
        [at for at, own in enumerate(columns) if own.dtype == object],
        cells=lambda at: texts(columns[at]),
        numbers=lambda wanted: _real(
            np.array([columns[at] for at in wanted]).reshape(len(wanted), len(columns[0])).T.copy()
        ),
        text_is_annotation=False,
    )
    return assign_roles(raw, options, build_settings(TableSettings, options.settings))


def _spectra(source: InMemory, options: ReadOptions) -> list[Sample]:
    values, axis, cells = _along_axis(source, source.axis, "axis", options)
    values = _shaped(np.atleast_2d(_real(values)), (2,), "Spectra are samples x points")
    unit = None if options.unit or options.laser else SHIFT
    names = cells.get(find_column(cells, SAMPLE_NAMES) or "", ())
    samples = to_samples(MEMORY, [Block(_FORMAT, axis, values, unit, names=names)], options)
    return _with_columns(samples, cells)


def _sweeps(source: InMemory, options: ReadOptions) -> list[Sample]:
    values, frequency, cells = _along_axis(source, source.frequency, "frequency", options)
    values = _shaped(
        np.atleast_2d(values), (2, 3), "Sweeps are samples x points, or samples x pairs x points"
    )
    values = values[:, None] if values.ndim == 2 else values
    names = _channel_names(source, values, "pair") if source.channels or values.shape[1] > 1 else ["S21"]
    if (hertz := traces.HERTZ.get((options.unit or "Hz").casefold())) is None:
        raise InputError(f"unit cannot be {options.unit!r} for a sweep: it should be Hz, kHz, MHz or GHz.")
    in_decibels = values.dtype.kind != "c" and bool((values < 0).any())
    values, samples = traces.combine("db", values, None) if in_decibels else values, []
    places = [("", name) if ports_of(name) else (name, "") for name in names]
    for number, sweeps in enumerate(values, 1):
        reading = traces.Reading(_FORMAT, notes=[_DECIBELS] * in_decibels)
        try:
            reading.add(frequency * hertz, [(*at, own) for at, own in zip(places, sweeps, strict=True)])
            scan = reading.scan()
        except InputError as error:
            raise InputError(f"Measurement {number}: {error}") from None
        name = f"measurement {number}" * (len(values) > 1)
        samples.append(Sample(MEMORY, scan, name=name, notes=tuple(reading.notes)))
    return _with_columns(samples, cells)


def _recordings(source: InMemory, options: ReadOptions) -> list[Sample]:
    if source.values is None:
        raise InputError("Give EEG as an array of samples x channels x times, or as MNE objects.")
    if options.rate is None:
        raise NeedsAnswerError("rate", "An array of EEG needs its sampling rate, such as rate=256.")
    values = _shaped(np.atleast_2d(_real(source.values)), (2, 3), "EEG is samples x channels x times")
    if values.ndim == 2:  # the channels of one recording, or else recordings of one channel
        values = values[None] if len(source.channels or ()) > 1 else values[:, None]
    names = _channel_names(source, values, "Channel")
    return [
        recording_sample(
            array_reading(own, options.rate, names, [""] * len(names), options),
            MEMORY,
            f"recording {number}" * (len(values) > 1),
        )
        for number, own in enumerate(values, 1)
    ]


_CONVERTERS: dict[str, Callable[[InMemory, ReadOptions], list[Sample]]] = {
    "table": _table,
    "raman": _spectra,
    "vna": _sweeps,
    "eeg": _recordings,
}


def _along_axis(
    source: InMemory, axis: np.ndarray | None, keyword: str, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray, dict[str, list[str]]]:
    """The values, their axis and the other columns. A DataFrame may have the axis as its titles."""
    values, frame, cells = source.values, source.frame, {}
    if values is None:
        roles = {column_key(name) for name in (options.label, options.group) if name}
        measured = [title for title, own in frame.items() if own.dtype != object]
        numbered = [title for title in measured if parse_number(title) is not None]
        points = dict.fromkeys(numbered or (title for title in measured if column_key(title) not in roles))
        values = numbers([frame[title] for title in points], "The data").T.copy()
        cells = {title: texts(own) for title, own in frame.items() if title not in points}
        if axis is None and numbered:
            axis = np.array(list(map(parse_number, numbered)))
    if axis is None:
        raise InputError(f"Give the place of each point, with {keyword}=.")
    if _real(axis).shape != values.shape[-1:]:
        raise InputError(
            f"{keyword} has the shape {axis.shape}, but each sample has {counted(values.shape[-1], 'point')}."
        )
    return values, axis, cells


def _channel_names(source: InMemory, values: np.ndarray, noun: str) -> list[str]:
    count = values.shape[1]
    if source.channels and len(source.channels) != count:
        raise InputError(f"channels has {counted(len(source.channels), 'name')}, but the data has {count:,}.")
    return source.channels or [f"{noun} {at + 1}" for at in range(count)]


def _shaped(values: np.ndarray, dimensions: tuple[int, ...], rule: str) -> np.ndarray:
    if values.ndim not in dimensions:
        raise InputError(f"{rule}, but the shape of this data is {values.shape}.")
    return values


def _real(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "c":
        raise InputError("Only sweeps can be complex. Give their frequencies with frequency=.")
    return values


def _with_metadata(samples: list[Sample], objects: tuple[Any, ...], parts: list[int]) -> list[Sample]:
    """The table that MNE keeps beside epochs."""
    completed = []
    for each, count in zip(objects, parts, strict=True):
        table = getattr(each, "metadata", None)
        columns = {} if table is None or table.empty else frame_columns(table)
        own = samples[len(completed) :][:count]
        completed += _with_columns(own, {title: texts(cells) for title, cells in columns.items()})
    return completed


def _with_columns(samples: list[Sample], cells: Mapping[str, Any]) -> list[Sample]:
    if not cells:
        return samples
    return [
        replace(sample, columns={**sample.columns, **{title: own[at] for title, own in cells.items()}})
        for at, sample in enumerate(samples)
    ]
