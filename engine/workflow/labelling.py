"""Giving loaded samples their labels, from sheets, columns and folders."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..base.errors import InputError
from ..base.settings import Value
from ..base.words import counted, listed
from ..data.dataset import Dataset, ReadOptions, Sample, column_titles
from ..data.inputs import LABEL_SHEET_NAME
from ..data.label_sheet import LabelSheet
from ..data.labels import folder_labels, uniform_labels
from ..data.names import Names, is_name_source
from ..data.quantities import number_part
from ..io.columns import column_key, find_column, label_column
from ..io.text import table_head
from ..io.text.lines import load_text, split_lines
from ..io.text.numbers import doubtful_mark, shown_decimal, usual_marks
from ..tables.matrix import TableRows
from ..tables.settings import DECIMAL_MARKS, SEPARATORS
from .listing import Listing
from .reading import Reading
from .sources import Found, is_collection

_LOST_MERGES = (
    "Each label is followed by samples without one, as when merged cells are saved as CSV. Those samples are "
    "not used for training: fill in their labels, or use the workbook itself."
)


def apply_file_lists(
    bundles: list[tuple[Found, ...]], listings: Sequence[Listing], sheets: Sequence[LabelSheet | None]
) -> tuple[list[tuple[Found, ...]], dict[Path, dict[str, str]], list[Reading]]:
    """Keep the bundles that a sheet lists; also their cells by main file, and the listed files that are missing."""
    cells: dict[Path, dict[str, str]] = {}
    governed: set[Path] = set()
    missing = []
    for sheet in dict.fromkeys(sheet for sheet in sheets if sheet and sheet.lists_files):
        own = [listing for listing, used in zip(listings, sheets, strict=True) if used is sheet]
        files = [found for listing in own for found in listing.files]
        rows, unmatched = sheet.match([_sheet_path(found, sheet) for found in files], "file")
        if not any(rows) and len(files) == 1 and len(unmatched) > 1:
            sheet.lists_files = False  # a table's samples are often named after their raw files
            continue
        if not any(rows):
            hint = (
                "" if "".join(unmatched[:3]).isascii() else " If these letters look wrong, save it as UTF-8."
            )
            raise InputError(
                f"None of the files listed in {sheet.path.name} was found: {listed(unmatched, 3)}.{hint}"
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
    if not path.is_relative_to(folder):
        return found.name
    # An unpacked file may lie under another name than its own.
    depth = len(path.relative_to(folder).parts)
    return "/".join(found.shown.absolute().parts[-depth:])


def apply_sample_lists(
    samples: list[Sample], listings: Sequence[Listing], sheets: Sequence[LabelSheet | None]
) -> tuple[list[Sample], list[str]]:
    """Give the samples their cells from the sheets that list no files; also notes on how that went."""
    notes = [note for sheet in dict.fromkeys(sheets) if sheet for note in sheet.notes]
    for sheet in dict.fromkeys(sheet for sheet in sheets if sheet and not sheet.lists_files and samples):
        files = {
            f.path for each, own in zip(listings, sheets, strict=True) if own is sheet for f in each.files
        }
        samples, note = (
            _apply_in_order(samples, sheet) if sheet.only_labels else _apply_by_name(samples, sheet, files)
        )
        notes += note
    return samples, notes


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
    names = [sample.columns.get(own, "") if own else _own_name(sample) for sample in samples]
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


def _own_name(sample: Sample) -> str:
    """Without its file, and without what was added to tell it from others of its name."""
    return (sample.identity and sample.identity.name) or sample.name.rpartition(": ")[2]


def with_label_source(samples: list[Sample], source: str | None) -> list[Sample]:
    """A folder level or a part of the name that is to give the labels becomes a column of that title."""
    if not (source and samples and is_name_source(source)) or source in column_titles(samples):
        return samples
    pairs = zip(samples, Names(samples).choose(source, "label").values, strict=True)
    return [replace(sample, columns={**sample.columns, source: value or ""}) for sample, value in pairs]


def labelling_column(
    samples: Sequence[Sample], sheets: Sequence[LabelSheet | None], options: ReadOptions
) -> str | None:
    in_sheet = next((sheet.label for sheet in sheets if sheet and sheet.label), None)
    columns = column_titles(samples)
    if samples and options.label and column_key(options.label) not in map(column_key, columns):
        # No table has it, so the refusal should list the columns of numbers too.
        columns += samples[0].content.matrix.features if isinstance(samples[0].content, TableRows) else ()
    return in_sheet or (label_column(columns, options.label) if samples else None)


def label_samples(
    samples: Sequence[Sample],
    column: str | None,
    readings: Sequence[Reading],
    listings: Sequence[Listing],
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
    labels = uniform_labels(labels)
    pairs = zip(samples, labels, strict=True)
    labelled = [sample if sample.label == label else replace(sample, label=label) for sample, label in pairs]
    if _lost_merges(labels):
        labelled[0] = replace(labelled[0], notes=(_LOST_MERGES, *labelled[0].notes))
    return labelled


def plain_labels(dataset: Dataset) -> list[str | None]:
    """Each sample's label without thousands marks, so that "1,546 mg" means what it would among the features.

    The other labels show which mark is the decimal one, or else the file that they stand in. Refuses if neither does.
    """
    labels = [sample.label for sample in dataset.samples]
    numbers = {label: number_part(label) for label in set(labels) if label}
    marks = {label: mark for label, number in numbers.items() if (mark := doubtful_mark(number))}
    if not marks:
        return labels
    for path, places in _label_files(dataset).items():
        own = dict.fromkeys(label for at in places if (label := labels[at]))
        if not (doubtful := [label for label in own if label in marks]):
            continue
        decimal, usual = shown_decimal((0, numbers[label]) for label in own)[0], "."
        if decimal is None:
            decimal, usual = _file_decimal(path, dataset)
        plain = {}
        for label in (label for label in doubtful if marks[label] != (decimal or usual)):
            plain[label] = label.replace(marks[label], "", 1)
            if decimal is None:
                where = f" in {dataset.shown.get(path, path).name}" if path else ""
                raise InputError(
                    f"The value {label!r}{where} could be {label.replace(marks[label], '.', 1)} or {plain[label]}, "
                    f"and no other number shows which. Write the values without thousands marks, and with a "
                    f"{'point' if usual == '.' else 'comma'} as the decimal mark."
                )
        for at in places:
            labels[at] = plain.get(labels[at], labels[at])
    return labels


def with_plain_labels(dataset: Dataset) -> Dataset:
    pairs = zip(dataset.samples, plain_labels(dataset), strict=True)
    samples = tuple(each if each.label == label else replace(each, label=label) for each, label in pairs)
    return replace(dataset, samples=samples)


def _label_files(dataset: Dataset) -> dict[Path | None, list[int]]:
    """The samples whose labels stand in each file. Those from folders, names or memory stand in none."""
    column, given = dataset.label_column, dataset.options.labels and Path(dataset.options.labels)
    sheets = []
    for path in dataset.stamps:
        if path == given or LABEL_SHEET_NAME.fullmatch(path.name.casefold()):
            with suppress(InputError):
                sheets += [path] * (column in LabelSheet(path, None).columns)
    sheets.sort(key=lambda path: -len(path.parts))
    places: dict[Path | None, list[int]] = {}
    for at, sample in enumerate(dataset.samples):
        path = None
        cells = [sample.columns.get(column, "")] if column else sample.columns.values()
        if not is_name_source(column) and any(" ".join(cell.split()) == sample.label for cell in cells):
            above = (sheet for sheet in sheets if sheet == given or sample.path.is_relative_to(sheet.parent))
            path = next(above, sample.path)
        places.setdefault(path, []).append(at)
    return places


def _file_decimal(path: Path | None, dataset: Dataset) -> tuple[str | None, str]:
    """The decimal mark that is set or that the file's numbers prove, and the one that its separator suggests."""
    settings: Mapping[str, Value] = dataset.options.settings
    chosen = DECIMAL_MARKS.get(str(settings.get("decimal")))
    is_table = any(path == sample.path for sample in dataset.samples)  # and no label sheet
    if path is None or (chosen and is_table) or not (path.is_file() and table_head(path)):
        return chosen if path else None, "."
    settings = settings if is_table else {}
    sheet, separator = settings.get("sheet"), SEPARATORS.get(str(settings.get("separator")))
    text, first_line, _, separator = load_text(path, str(sheet) if sheet else None, separator)
    lines = split_lines(text, first_line, separator, numeric=is_table)
    # From the end, since titles and headers may be written in another way than the values.
    cells = ((0, cell) for row in reversed(lines.rows[1:]) for cell in lines.cells(row))
    return shown_decimal(cells)[0] or chosen, usual_marks(lines.separator)[0]


def _lost_merges(labels: Sequence[str | None]) -> bool:
    """Whether each label is followed by samples without one."""
    starts = [at for at, label in enumerate(labels) if label]
    return len(starts) > 1 and starts[0] == 0 and not any(a and b for a, b in pairwise(labels))


def _folder_labels(listings: Sequence[Listing], readable: set[Path]) -> dict[Path, str | None]:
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
