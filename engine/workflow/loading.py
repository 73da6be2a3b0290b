"""From folders, zips and files to a data set with names, labels and groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import InputError, NeedsAnswerError
from ..base.monitor import Monitor
from ..base.settings import Value, build_settings, refuse_unknown
from ..base.threads import thread_count
from ..base.words import counted
from ..data.columns import column_key, find_column, label_column
from ..data.dataset import Dataset, LeftOut, ReadOptions, Sample
from ..data.groups import find_groups
from ..data.labels import LabelSheet, folder_labels, listed, shared_depth, uniform_labels
from ..kind import Kind, kind_named
from .reading import KindCheck, Reading, detect_kind, read_bundles
from .sources import Found, Paths, as_paths, is_collection, list_files, stamp

_MOST_NOTES = 20


def load(
    sources: Paths,
    options: ReadOptions | None = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Value | Path,
) -> Dataset:
    """Read folders, zips, tables or files. Keywords are `ReadOptions` fields or the kind's read settings.

    Files that cannot be read are listed in the result; if none can, that is an `InputError`, or a
    `NeedsAnswerError` when something such as the sampling rate would help.
    """
    dataset, _ = gather(
        as_paths(sources), with_answers(options, answers), thread_count(jobs), monitor or Monitor()
    )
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


def kind_of_sources(sources: Paths, options: ReadOptions) -> Kind:
    return _kind_of(_list_sources(as_paths(sources), options, Monitor())[0], options)


@dataclass(frozen=True)
class _Listing:
    source: Path
    files: list[Found]
    sheet: Found | None


def gather(
    sources: Sequence[Path],
    options: ReadOptions,
    jobs: int,
    monitor: Monitor,
    check_kind: KindCheck | None = None,
) -> tuple[Dataset, list[Reading]]:
    """The data set, perhaps empty, and what became of each file in the order given."""
    if not sources:
        raise InputError("No file or folder was given.")
    listings, failures = _list_sources(sources, options, monitor)
    kind = _kind_of(listings, options)
    if listings:
        refuse_unknown(options.settings, [kind.read_settings])
        build_settings(kind.read_settings, options.settings)
    given = None
    if options.labels and Path(options.labels).suffix.casefold() not in kind.label_suffixes:
        given = LabelSheet(Path(options.labels), options.label)
    sheets = [LabelSheet(each.sheet.path, options.label) if each.sheet else given for each in listings]

    found_at = {found.path: found for listing in listings for found in listing.files}
    bundles = [
        tuple(found_at.get(path) or _outside(path) for path in files) for files in kind.bundle(list(found_at))
    ]
    count = len(bundles)
    bundles, cells, missing = _apply_file_lists(bundles, listings, sheets)
    unlisted = count - len(bundles)
    stamps = {path: stamp(path) for path in (*found_at, *(sheet.path for sheet in sheets if sheet))}
    reading, assembling = monitor.split(9, 1)
    readings = read_bundles(kind, bundles, options, check_kind, jobs, reading)
    samples = _name_samples(readings, cells)
    notes = [f"The label sheet leaves out {counted(unlisted, 'file')}."] if unlisted else []
    for sheet in dict.fromkeys(sheet for sheet in sheets if sheet and not sheet.lists_files and samples):
        files = {
            f.path for each, own in zip(listings, sheets, strict=True) if own is sheet for f in each.files
        }
        samples, note = (
            _apply_in_order(samples, sheet) if sheet.only_labels else _apply_by_name(samples, sheet, files)
        )
        notes += note
    column = _label_column(samples, sheets, options)
    samples = _label_samples(samples, column, readings, listings, bool(options.label or any(sheets)))

    failed = [*failures, *(each for each in readings if each.error), *missing]
    own_notes = list(dict.fromkeys(note for sample in samples for note in sample.notes))
    if len(own_notes) > _MOST_NOTES:
        own_notes[_MOST_NOTES:] = [f"There are {len(own_notes) - _MOST_NOTES} more notes on single files."]
    dataset = Dataset(
        kind=kind.name,
        samples=tuple(samples),
        sources=tuple(sources),
        options=options,
        unreadable=tuple(LeftOut(name="/".join(each.found.parts), reason=str(each.error)) for each in failed),
        notes=(*notes, *own_notes),
        stamps=stamps,
        question=next((each.error for each in failed if isinstance(each.error, NeedsAnswerError)), None),
    )
    if samples:
        dataset = find_groups(kind.assemble(dataset, assembling), column, kind.origin_meaning)
    return dataset, [*failures, *readings, *missing]


def _kind_of(listings: Sequence[_Listing], options: ReadOptions) -> Kind:
    if options.kind:
        return kind_named(options.kind)
    return detect_kind([found.path for listing in listings for found in listing.files])


def _outside(path: Path) -> Found:
    return Found(path, (path.name,), path)


def _list_sources(
    sources: Sequence[Path], options: ReadOptions, monitor: Monitor
) -> tuple[list[_Listing], list[Reading]]:
    side_files = {Path(path).resolve() for path in (options.labels, options.events) if path}
    side_names = {path.name for path in side_files}
    prefixes = _distinct_endings([source.absolute().parts for source in sources])
    listings, failures = [], []
    for source, prefix in zip(sources, prefixes, strict=True):
        try:
            files = list_files(source, monitor)
            sheet = None
            if is_collection(source):
                depth = shared_depth([found.parts[:-1] for found in files])
                sheets = (found for found in files if found.is_label_sheet and len(found.parts) == depth + 1)
                sheet = None if options.labels else next(sheets, None)
                files = [
                    found
                    for found in files
                    if not found.is_label_sheet
                    and not (found.path.name in side_names and found.path.resolve() in side_files)
                ]
                if not files:
                    raise InputError("It holds no data files.")
        except InputError as error:
            failures.append(Reading(Found(source, (str(source),), source), error=error))
            continue
        if len(sources) > 1:
            files = [
                replace(found, parts=prefix + found.parts[not is_collection(source) :]) for found in files
            ]
        listings.append(_Listing(source, files, sheet))
    return listings, failures


def _distinct_endings(paths: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The same, smallest number of last parts that tells all paths apart."""
    longest = max(map(len, paths))
    count = next((n for n in range(1, longest) if len({path[-n:] for path in paths}) == len(paths)), longest)
    return [path[-count:] for path in paths]


def _apply_file_lists(
    bundles: list[tuple[Found, ...]], listings: Sequence[_Listing], sheets: Sequence[LabelSheet | None]
) -> tuple[list[tuple[Found, ...]], dict[Path, dict[str, str]], list[Reading]]:
    """Keep the bundles that a sheet lists; also their cells by main file, and the listed files that are missing."""
    cells: dict[Path, dict[str, str]] = {}
    governed: set[Path] = set()
    missing = []
    for sheet in dict.fromkeys(sheet for sheet in sheets if sheet and sheet.lists_files):
        own = [listing for listing, used in zip(listings, sheets, strict=True) if used is sheet]
        files = [found for listing in own for found in listing.files]
        rows, unmatched = sheet.match([_sheet_path(found, sheet) for found in files], "file")
        if not any(rows) and len(files) == 1 < len(unmatched):
            sheet.lists_files = False  # a table's samples are often named after their raw files
            continue
        if not any(rows):
            raise InputError(
                f"None of the files listed in {sheet.path.name} was found: {listed(unmatched, 3)}."
                + " If these letters look wrong, save it as UTF-8." * (not "".join(unmatched[:3]).isascii())
            )
        governed.update(found.path for found in files)
        cells.update((found.path, row) for found, row in zip(files, rows, strict=True) if row)
        if any(is_collection(listing.source) for listing in own):
            error = InputError(f"It is listed in {sheet.path.name}, but there is no such file.")
            missing += [Reading(Found(Path(name), (name,), Path(name)), error=error) for name in unmatched]
    kept, kept_cells = [], {}
    for bundle in bundles:
        row = next((cells[found.path] for found in bundle if found.path in cells), None)
        if row or bundle[0].path not in governed:
            kept.append(bundle)
            kept_cells[bundle[0].path] = row or {}
    return kept, kept_cells, missing


def _sheet_path(found: Found, sheet: LabelSheet) -> str:
    path, folder = found.path.absolute(), sheet.path.absolute().parent
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else "/".join(found.parts)


def _name_samples(readings: Sequence[Reading], cells: dict[Path, dict[str, str]]) -> list[Sample]:
    alone = len(readings) == 1
    taken: Counter[str] = Counter()
    samples = []
    for reading in readings:
        file_name, row = "/".join(reading.found.parts), cells.get(reading.found.path)
        for sample in reading.samples:
            name = sample.name if alone and sample.name else ": ".join(filter(None, (file_name, sample.name)))
            taken[name] += 1
            name = name if taken[name] == 1 else f"{name} ({taken[name]})"
            if row or name != sample.name:
                sample = replace(sample, name=name, columns={**sample.columns, **(row or {})})
            samples.append(sample)
    return samples


def _apply_in_order(samples: list[Sample], sheet: LabelSheet) -> tuple[list[Sample], list[str]]:
    """Only the samples of one table have an order that the user can see."""
    if len({sample.path for sample in samples}) > 1:
        raise InputError(f"{sheet.path.name} needs a column of file or sample names and a column of labels.")
    if len(sheet.rows) != len(samples):
        raise InputError(
            f"{sheet.path.name} has {counted(len(sheet.rows), 'label')} for {counted(len(samples), 'sample')}. "
            "Give each sample one, or add a column of sample names."
        )
    pairs = zip(samples, sheet.rows, strict=True)
    note = f"{sheet.path.name} names no samples, so its labels were taken in order."
    return [replace(sample, columns={**sample.columns, **row}) for sample, row in pairs], [note]


def _apply_by_name(
    samples: list[Sample], sheet: LabelSheet, files: set[Path]
) -> tuple[list[Sample], list[str]]:
    """By the samples' own column of the same name as the sheet's first, if they have one, or else by name."""
    own = find_column(samples[0].columns, [column_key(sheet.key)])
    names = [sample.columns.get(own, "") if own else sample.name.rpartition(": ")[2] for sample in samples]
    rows, unmatched = sheet.match(names, "sample")
    if not any(rows):
        raise InputError(
            f"No name in the column '{sheet.key}' of {sheet.path.name} ({listed(unmatched, 3)}) "
            f"is a sample's name ({listed(names, 3)})."
        )
    notes = (
        [f"{sheet.path.name} lists samples that are not in the data: {listed(unmatched, 5)}."]
        if unmatched
        else []
    )
    # Beside the sheet's labels, a folder's name would be a class of the samples that the sheet forgot.
    blank = {sheet.label: ""} if sheet.label else {}
    completed = []
    for sample, row in zip(samples, rows, strict=True):
        forgotten = not sample.label and sample.files[0] in files
        cells = {**(blank if forgotten else {}), **sample.columns, **(row or {})}
        completed.append(replace(sample, columns=cells))
    return completed, notes


def _label_column(
    samples: Sequence[Sample], sheets: Sequence[LabelSheet | None], options: ReadOptions
) -> str | None:
    in_sheet = next((sheet.label for sheet in sheets if sheet and sheet.label), None)
    columns = list(dict.fromkeys(column for sample in samples for column in sample.columns))
    return in_sheet or (label_column(columns, options.label) if samples else None)


def _label_samples(
    samples: Sequence[Sample],
    column: str | None,
    readings: Sequence[Reading],
    listings: Sequence[_Listing],
    chosen: bool,
) -> list[Sample]:
    """A chosen column comes first, then the format's own label, a column named like one, and the folder."""
    folder_of = _folder_labels(listings, {reading.found.path for reading in readings if reading.samples})
    mains = [reading.found.path for reading in readings for _ in reading.samples]
    labels = []
    for sample, main in zip(samples, mains, strict=True):
        if column is not None and column in sample.columns and (chosen or sample.label is None):
            labels.append(sample.columns[column])
        else:
            labels.append(sample.label or folder_of.get(main))
    pairs = zip(samples, uniform_labels(labels), strict=True)
    return [sample if sample.label == label else replace(sample, label=label) for sample, label in pairs]


def _folder_labels(listings: Sequence[_Listing], readable: set[Path]) -> dict[Path, str | None]:
    labels: dict[Path, str | None] = {}
    loose = [listing.files[0] for listing in listings if not is_collection(listing.source)]
    if len({found.path.absolute().parent for found in loose}) > 1:
        labels.update((found.path, found.path.absolute().parent.name) for found in loose)
    for listing in listings:
        files = [found for found in listing.files if found.path in readable]
        if files and is_collection(listing.source):
            own = folder_labels([found.parts[:-1] for found in files])
            labels.update(
                (found.path, label and label.removesuffix(".zip"))
                for found, label in zip(files, own, strict=True)
            )
    return labels
