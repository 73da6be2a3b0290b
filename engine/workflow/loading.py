"""From folders, zips and files to a data set with names, labels and groups."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError, NeedsAnswerError
from ..base.monitor import Monitor
from ..base.settings import Value, build_settings, refuse_unknown
from ..base.threads import thread_count
from ..base.words import counted, listed
from ..data.dataset import Dataset, LeftOut, ReadOptions, Sample, column_titles
from ..data.groups import with_plain_groups
from ..data.identity import unique_names
from ..data.label_sheet import LabelSheet
from ..data.labels import uniform_labels
from ..data.names import Names, is_name_source
from ..data.quantities import is_continuous
from ..io.columns import column_key, fold_value
from ..kind import Kind, kind_named
from ..pipeline.model import Model
from .converting import convert
from .labelling import (
    apply_file_lists,
    apply_sample_lists,
    label_samples,
    labelling_column,
    with_label_source,
    with_plain_labels,
)
from .listing import Listing, list_sources
from .memory import InMemory, MemoryDataset, holds_paths, is_mne
from .reading import MEMORY, Reading, detect_kind, read_bundles
from .sources import Found, Paths, as_paths, stamp

_MAX_NOTES = 20
_UNITS = {"rate": " Hz", "laser": " nm"}
_KINDS_THAT_USE = {"rate": ("eeg",), "events": ("eeg",), "laser": ("raman",), "unit": ("eeg", "raman", "vna")}


def load(
    sources: Any,
    options: Any = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Any,
) -> Dataset:
    """Read labelled data from files, or take it from memory.

    Files that cannot be read are listed in the result; if none can, that is an `InputError`, or a
    `NeedsAnswerError` when something such as the sampling rate would help.

    Parameters
    ----------
    sources
        Folders, zips, tables or files. Or an array, a list or a DataFrame with a sample in each row, or MNE's
        `Raw` or `Epochs`, or a list of those. Data in memory is copied and never changed.
    options
        `ReadOptions`. For data in memory it may be the labels instead, as in `load(X, y)`.
    **answers
        `ReadOptions` fields or the kind's read settings. Data in memory also takes `labels` and `groups`, with an
        entry for each sample, and what makes it more than a table: `axis` for spectra, `frequency` for sweeps,
        `rate` for EEG, and `channels` to name the second of three dimensions.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> load("recordings", rate=173.61)
    >>> load(X, y, groups=specimens, axis=shifts)
    """
    source, options = _split(sources, options, answers)
    if isinstance(source, InMemory):
        return _from_memory(source, options)
    return require_samples(gather(source, options, thread_count(jobs), monitor or Monitor())[0])


def _split(
    data: Any, options: Any, answers: dict[str, Any]
) -> tuple[tuple[Path, ...] | InMemory, ReadOptions]:
    """What the arguments of `load` come to."""
    data = list(data) if isinstance(data, Iterator) and not is_mne(data) else data  # Epochs is an iterator
    if options is not None and not isinstance(options, ReadOptions):
        if answers.get("labels") is not None:
            raise InputError("The labels were given twice.")
        options, answers = None, answers | {"labels": options}
    if not holds_paths(data):
        given = {key: value for key, value in answers.items() if key in InMemory.KEYWORDS}
        rest = {key: value for key, value in answers.items() if key not in given}
        return InMemory.of(data, **given), with_answers(options, rest)
    if not isinstance(answers.get("labels"), str | Path | None):
        raise InputError("Files take their labels from folders, columns or a sheet, not from a list.")
    return as_paths(data), with_answers(options, answers)


def _from_memory(source: InMemory, options: ReadOptions, model: Model | None = None) -> Dataset:
    if options.labels or options.events:
        raise InputError("A file of labels or events is for data in files, not in memory.")
    source, asked = source.with_roles(options)
    options = _with_target_as_label(asked)
    kind, samples, origin_meaning = convert(source, options, model)
    _check_settings(kind, options)
    whole = Reading(_outside(MEMORY), samples)
    samples = with_label_source(_name_samples([whole], {}), options.label)
    column = labelling_column(samples, (), options)
    samples = label_samples(samples, column, [whole], (), bool(options.label))
    dataset = MemoryDataset(
        kind=kind.name,
        samples=tuple(samples),
        options=asked,
        label_column=column or "",
        notes=(
            *_idle_notes(kind, options),
            *dict.fromkeys(note for sample in samples for note in sample.notes),
        ),
        source=source,
    )
    return with_plain_groups(kind.assemble(dataset, Monitor()), column, origin_meaning)


def _with_target_as_label(options: ReadOptions) -> ReadOptions:
    if options.target and options.label and column_key(options.label) != column_key(options.target):
        raise InputError("Give either the column of classes or the column of a quantity, not both.")
    return options.replace(label=options.target or options.label)


def _check_settings(kind: Kind, options: ReadOptions) -> None:
    refuse_unknown(options.settings, [kind.read_settings])
    build_settings(kind.read_settings, options.settings)


def _idle_notes(kind: Kind, options: ReadOptions) -> list[str]:
    """On the options that were given, but mean nothing for this kind of data."""
    return [
        f"The option {name} was not used, since this was read as {kind.title} data."
        for name, kinds in _KINDS_THAT_USE.items()
        if getattr(options, name) is not None and kind.name not in kinds
    ]


def require_samples(dataset: Dataset) -> Dataset:
    if dataset.samples:
        return dataset
    if dataset.question:
        raise dataset.question
    first, *others = dataset.unreadable
    more = f" {len(others)} more could not be read either." if others else ""
    raise InputError(f"{first.name}: {first.reason}{more}")


def with_answers(options: ReadOptions | None, answers: dict[str, Value | Path]) -> ReadOptions:
    """The options with more answers, such as the one to a `NeedsAnswerError`, under its `option`."""
    values = {key: str(value) if isinstance(value, Path) else value for key, value in answers.items()}
    values = {key: value for key, value in values.items() if value is not None}
    options = options or ReadOptions()
    own = {key: value for key, value in values.items() if key not in ReadOptions.model_fields}
    return build_settings(ReadOptions, options.model_dump() | values | {"settings": options.settings | own})


def with_target(dataset: Dataset, target: str | None, jobs: int | None, monitor: Monitor) -> Dataset:
    """With that column as its labels. A table is read again, since the column was one of its features."""
    if target is None or target == dataset.options.target:
        return dataset
    options = dataset.options.replace(label=None, target=target)
    if relabelled := _labelled_from(dataset, target):
        return replace(relabelled, options=options)
    if isinstance(dataset, MemoryDataset):
        return _from_memory(replace(dataset.source, labels=None), options)
    if not dataset.sources:
        raise InputError(f"There is no column {target!r} to predict.")
    return load(dataset.sources, options, jobs=jobs, monitor=Monitor(cancel=monitor.cancel))


def labelled_as(model: Model, dataset: Dataset) -> Dataset:
    """With labels from the column that the model was trained on, unless the user has named one."""
    column, options = model.target.column, dataset.options
    if (
        options.label
        or options.target
        or not column
        or column_key(column) == column_key(dataset.label_column)
    ):
        return dataset
    if relabelled := _labelled_from(dataset, column):
        return relabelled
    if is_name_source(column):
        with suppress(InputError):
            dataset = _named_as_in_training(model, dataset, column)
        return dataset
    cells = kind_named(dataset.kind).feature_cells(dataset.samples, column)
    # A class is known by its name wherever it stands, but any other number is not the model's quantity.
    return _relabelled(dataset, cells, column) if any(cells) or not model.classes else dataset


def _named_as_in_training(model: Model, dataset: Dataset, source: str) -> Dataset:
    """New files may be named in another way, so that part of their names counts only if it holds a class."""
    cells = Names(dataset.samples).choose(source, "label").values
    known = set(map(fold_value, model.classes)) & {fold_value(cell) for cell in cells if cell}
    return _relabelled(dataset, cells, source) if known else dataset


def _labelled_from(dataset: Dataset, name: str) -> Dataset | None:
    column = next(
        (title for title in column_titles(dataset.samples) if column_key(title) == column_key(name)), None
    )
    return (
        _relabelled(dataset, [each.columns.get(column) for each in dataset.samples], column)
        if column
        else None
    )


def _relabelled(dataset: Dataset, cells: Sequence[str | None], column: str) -> Dataset:
    pairs = zip(dataset.samples, uniform_labels(cells), strict=True)
    samples = tuple(
        sample if sample.label == label else replace(sample, label=label) for sample, label in pairs
    )
    return replace(dataset, samples=samples, label_column=column)


def read_for(
    model: Model, data: Any, options: Any, answers: dict[str, Any], jobs: int, monitor: Monitor
) -> tuple[Dataset, list[Reading], list[str]]:
    """As `load`, with what the data lacks taken to be as in training; also each file's fate, and notes."""
    if isinstance(data, Dataset):
        if options is not None or answers:
            raise InputError("Options for reading cannot change data that is already loaded.")
        if data.kind != model.card.kind:
            own, given = kind_named(model.card.kind).title, kind_named(data.kind).title
            raise InputError(f"The model is for {own} data, and this is {given} data.")
        return labelled_as(model, data), [], []
    source, given = _split(data, options, answers)
    options, notes = _with_training_answers(given, model)
    if isinstance(source, InMemory):
        return labelled_as(model, _from_memory(source, options, model)), [], notes
    dataset, readings = gather(source, options, jobs, monitor, model)
    return labelled_as(model, dataset), readings, notes


def _with_training_answers(options: ReadOptions, model: Model) -> tuple[ReadOptions, list[str]]:
    trained = model.card.read_options or ReadOptions()
    assumed = {
        name: value
        for name, value in trained.model_dump(exclude={"settings"}, exclude_none=True).items()
        if getattr(options, name) is None and model.card.kind in _KINDS_THAT_USE.get(name, [model.card.kind])
    }
    notes = [
        f"Files that do not state their {name} are taken to have "
        f"{str(value).removesuffix('.0')}{_UNITS.get(name, '')}, as in training."
        for name, value in assumed.items()
    ]
    return options.replace(
        **assumed, kind=model.card.kind, settings=trained.settings | options.settings
    ), notes


def kind_of_sources(sources: Paths, options: ReadOptions) -> Kind:
    return _kind_of(list_sources(as_paths(sources), options, Monitor())[0], options)


def gather(
    sources: Sequence[Path],
    options: ReadOptions,
    jobs: int,
    monitor: Monitor,
    model: Model | None = None,
) -> tuple[Dataset, list[Reading]]:
    """The data set, perhaps empty, and what became of each file in the order given."""
    if not sources:
        raise InputError("No file or folder was given.")
    asked, options = options, _with_target_as_label(options)
    listings, failures = list_sources(sources, options, monitor)
    kind = _kind_of(listings, options)
    if listings:
        _check_settings(kind, options)
    given = None
    if options.labels and Path(options.labels).suffix.casefold() not in kind.label_suffixes:
        given = LabelSheet(Path(options.labels), options.label)
    sheets = [LabelSheet(each.sheet.path, options.label) if each.sheet else given for each in listings]

    found_at = {found.path: found for listing in listings for found in listing.files}
    bundles = [
        tuple(found_at.get(path) or _outside(path) for path in files) for files in kind.bundle(list(found_at))
    ]
    count = len(bundles)
    bundles, cells, missing = apply_file_lists(bundles, listings, sheets)
    unlisted = count - len(bundles)
    stamps = {path: stamp(path) for path in (*found_at, *(sheet.path for sheet in sheets if sheet))}
    reading, assembling = monitor.split(9, 1)
    readings = read_bundles(kind, bundles, options, model, jobs, reading)
    samples = _name_samples(readings, cells)
    notes = [f"The label sheet leaves out {counted(unlisted, 'file')}."] if unlisted else []
    if outputs := [found.name for listing in listings for found in listing.outputs]:
        notes.append(
            f"Passed over, since Swarmscope wrote them: {listed(outputs, 4)}. Open one by itself to use it."
        )
    samples, sheet_notes = apply_sample_lists(samples, listings, sheets)
    samples = with_label_source(samples, options.label)
    column = labelling_column(samples, sheets, options)
    samples = label_samples(samples, column, readings, listings, bool(options.label or any(sheets)))

    failed = [*failures, *(each for each in readings if each.error), *missing]
    own_notes = list(dict.fromkeys(note for sample in samples for note in sample.notes))
    if len(own_notes) > _MAX_NOTES:
        own_notes[_MAX_NOTES:] = [f"There are {len(own_notes) - _MAX_NOTES} more notes on single files."]
    dataset = Dataset(
        kind=kind.name,
        samples=tuple(samples),
        sources=tuple(sources),
        options=asked,
        label_column=column or "",
        unreadable=tuple(LeftOut(name=each.found.name, reason=str(each.error)) for each in failed),
        notes=(*_idle_notes(kind, options), *notes, *sheet_notes, *own_notes),
        stamps=stamps,
        shown={path: found.shown for path, found in found_at.items() if found.shown != path},
        question=next((each.error for each in failed if isinstance(each.error, NeedsAnswerError)), None),
    )
    if samples:
        dataset = with_plain_groups(kind.assemble(dataset, assembling), column, kind.origin_meaning)
        dataset = _with_distinct_names(dataset)
        if model is None and (asked.target or is_continuous(dataset.label_counts())):
            with suppress(InputError):  # values in doubt are refused once they are used as numbers
                dataset = with_plain_labels(dataset)
    return dataset, [*failures, *readings, *missing]


def _kind_of(listings: Sequence[Listing], options: ReadOptions) -> Kind:
    if options.kind:
        return kind_named(options.kind)
    return detect_kind([found.path for listing in listings for found in listing.files])


def _outside(path: Path) -> Found:
    return Found(path, (path.name,), path)


def _name_samples(readings: Sequence[Reading], cells: dict[Path, dict[str, str]]) -> list[Sample]:
    alone = len(readings) == 1
    named = []
    for reading in readings:
        file_name, row = reading.found.name, cells.get(reading.found.path)
        for sample in reading.samples:
            name = sample.name if alone and sample.name else ": ".join(filter(None, (file_name, sample.name)))
            named.append((sample, name, row))
    names = unique_names([name for _, name, _ in named], "sample")
    return [
        replace(sample, name=name, columns={**sample.columns, **(row or {})})
        if row or name != sample.name
        else sample
        for (sample, _, row), name in zip(named, names, strict=True)
    ]


def _with_distinct_names(dataset: Dataset) -> Dataset:
    """Samples that a kind has joined may share a name, as scans numbered afresh for each person do."""
    namesakes: dict[str, list[Sample]] = {}
    for sample in dataset.samples:
        namesakes.setdefault(sample.name, []).append(sample)
    if len(namesakes) == len(dataset.samples):
        return dataset
    titles: dict[Sample, str] = {}
    for name, own in namesakes.items():
        differing = [title for title in column_titles(own) if len({s.columns.get(title) for s in own}) > 1]
        for sample in own if own[1:] else ():
            cells = [f"{title} {sample.columns[title]}" for title in differing if sample.columns.get(title)]
            titles[sample] = f"{name} ({', '.join(cells) or sample.label or sample.files[0].name})"
    names = unique_names([titles.get(sample, sample.name) for sample in dataset.samples], "sample")
    pairs = zip(dataset.samples, names, strict=True)
    return replace(dataset, samples=tuple(replace(sample, name=name) for sample, name in pairs))
