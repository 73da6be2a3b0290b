"""Which columns name, label and group the samples, and which are features."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..base.errors import InputError
from ..base.words import listed
from ..data.dataset import ReadOptions
from ..data.identity import unique_names
from ..data.labels import holds_classes
from ..io.columns import (
    BATCH_NAMES,
    FILE_NAMES,
    GROUP_NAMES,
    ID_ENDING,
    LABEL_NAMES,
    SAMPLE_NAMES,
    column_key,
    find_column,
    group_column,
    named_column,
)
from ..io.text import parse_number
from .matrix import MAX_ROWS, Matrix, ModelColumns, RawTable, Reading, flag_value
from .settings import TableSettings

TEXT, IDENTIFIER, RUNNING, DATE, BY_USER = "text", "an identifier", "a running number", "a date", "as asked"
UNUSED, PREDICTED = "not in the model", "what the model predicts"

# These mean the classes only where no column is plainly named so and their values repeat.
_LIKELY_LABELS = ("diseasestate", "disease", "phenotype", "subtype", "type", "status", "y", "group", "tissue")
_LIKELY_LABELS += ("species", "material", "treatment", "genotype", "state", "result", "dx")
CLASS_LIKE_NAMES = (*LABEL_NAMES, *_LIKELY_LABELS)
_SURE_ROLES = (*LABEL_NAMES, *GROUP_NAMES, *FILE_NAMES, *BATCH_NAMES, "sample", "group")
_REPLICATE_NAMES = ("replicate", "rep", "repeat", "repetition")
# These are identifiers only if they hold whole numbers: NO may be nitric oxide, and "fold" a fold change.
_COUNTERS = (*SAMPLE_NAMES, "index", "idx", "row", "no", "nr", "number", "record", "case", "replicate", "rep")
_COUNTERS += ("fold", "split", "run", "plate", "well", "mrn", "uid", "pid", "barcode", "accession", "user")
_ROLE_NAMES = (*_SURE_ROLES, *_COUNTERS)
# Finding the few names that may have a role first keeps a table of 50,000 genes quick.
_MAY_HAVE_ROLE = re.compile(rf"[\W_]*({'|'.join((*_ROLE_NAMES, *_LIKELY_LABELS[1:]))})", re.IGNORECASE)
_ID_NAME = re.compile(rf"{ID_ENDING.pattern}|(?i:^unnamed:? ?\d+|^#)$")
_DATE_NAME = re.compile(r"(?i:(^|[\W_])(date|datum|datetime|time_?stamp)($|[\W_]))|[a-z]Date$")
_NUMBER_NAME = re.compile(r"(?i:[\W_](no|nr|num|number|code)\.?| ?#)$|[a-z](No|Nr|Number|Code)$")
_GENES_NAMED_LIKE_ROLES = {"IDS", "Ids", "NOS", "Nos"}
_SURELY_RUNNING_FROM = 10  # rows
_MAX_UNUSED = 16  # columns; more are the rest of a larger panel of measurements


def assign_roles(
    raw: RawTable, options: ReadOptions, settings: TableSettings, model: ModelColumns | None = None
) -> Matrix:
    names = unique_names(raw.names, "column" if raw.samples_in == "rows" else "row")
    place = {name: at for at, name in enumerate(names)}
    text = [names[at] for at in raw.text_columns]
    kept = _named(names, settings.keep, "keep")
    suspects = [name for name in names if _MAY_HAVE_ROLE.match(name) and name not in _GENES_NAMED_LIKE_ROLES]
    suspects = [name for name in suspects if name not in kept]

    flags = (
        set() if raw.text_is_annotation else {name for name in text if _holds_flags(raw.cells(place[name]))}
    )
    aside = _set_aside(raw, place, suspects, flags, kept)
    aside |= dict.fromkeys(_named(names, settings.leave_out, "leave_out"), BY_USER)

    label, guessed = _find_label(raw, place, suspects, options)
    if options.group and options.group.casefold() != "none":
        group = _chosen(names, options.group, "group")
    else:
        group = group_column([name for name in names if name in aside], options.group, label)

    unused = _unused(raw, place, {*aside, *kept}, model) if model else {}
    aside |= unused
    aside |= {
        name: RUNNING for name in unused if unused[name] == UNUSED and _counts_rows(raw.cells(place[name]))
    }
    cells = {name: raw.cells(place[name]) for name in {*aside, label, group} if name}
    values_only = {name for name, why in unused.items() if why == PREDICTED or not _is_whole(cells[name])}
    naming = {name: own for name, own in cells.items() if name not in values_only}
    sample = _sample_column(names, naming, settings, label, group)
    if sample and sample not in cells:
        cells[sample] = raw.cells(place[sample])
    # A guess may yield to folders or file names, so a yes/no column stays a feature until it is taken.
    in_waiting = label if guessed and label in flags and label not in aside else None
    features = [name for name in names if name not in cells or name == in_waiting]
    values = _feature_values(raw, place, features, flags)
    running = [features[at] for at in _running_numbers(values) if features[at] not in kept]
    if running:
        aside |= dict.fromkeys(running, RUNNING)
        cells |= {name: raw.cells(place[name]) for name in running}
        features = [name for name in features if name not in running]
        values = _feature_values(raw, place, features, flags)
    if not features:
        raise InputError(f"It has no columns of measurements, only {listed(names)}.")
    if len(values) > MAX_ROWS:
        raise InputError(f"It has {len(values):,} rows of samples; the limit is {MAX_ROWS:,}.")

    left_out = {name: aside[name] for name in names if name in aside and name not in (sample, label, group)}
    notes = list(raw.notes)
    if unexpected := [f"{name} ({why})" for name, why in left_out.items() if why != PREDICTED]:
        notes.append(f"Not used as features: {listed(unexpected)}.")
    if infinite := int(np.isinf(values).sum()):
        notes.append(f"Infinite values count as missing: the table has {infinite:,}.")
    values.flags.writeable = False
    not_parting = _named(names, settings.replicates, "replicates")
    not_parting |= {name for name in left_out if model and model.uses(name)}
    reading = Reading(
        raw.format,
        raw.samples_in,
        sample,
        label,
        guessed,
        group,
        left_out,
        sorted(kept),
        raw.choices,
        raw.sheets,
        _qualifiers(left_out, cells, not_parting),
    )
    in_order = {name: cells[name] for name in names if name in cells}
    return Matrix(tuple(features), values, in_order, reading, raw.comments, tuple(notes))


def _unused(
    raw: RawTable, place: Mapping[str, int], settled: set[str], model: ModelColumns
) -> dict[str, str]:
    """The columns that a model has no use for, so that they may hold words and tell samples apart."""
    others = [name for name in place if not model.uses(name)]
    if len(others) == len(place):
        return {}
    others, key = [name for name in others if name not in settled], column_key(model.target)
    predicted = [name for name in others if key and column_key(name) == key]
    if len(others) > _MAX_UNUSED:
        # Replicates differ in every measurement. What describes a sample stands at an edge, and repeats.
        edges = {*list(place)[: _MAX_UNUSED // 2], *list(place)[-_MAX_UNUSED // 2 :]}
        others = [name for name in others if name in edges and holds_classes(raw.cells(place[name]))]
    return dict.fromkeys(others, UNUSED) | dict.fromkeys(predicted, PREDICTED)


def _counts_rows(cells: Sequence[str]) -> bool:
    """A few rows that count up may as well be visits or days."""
    long_enough = len(cells) >= _SURELY_RUNNING_FROM and all(map(str.isdecimal, cells))
    return long_enough and all(int(later) - int(earlier) == 1 for earlier, later in pairwise(cells))


def _qualifiers(
    left_out: Mapping[str, str], cells: Mapping[str, list[str]], not_parting: set[str]
) -> list[str]:
    """The columns that may tell samples of one name apart: all but those that number rows or replicates."""
    return [
        name
        for name, why in left_out.items()
        if name not in not_parting
        and why != RUNNING
        and not (why == BY_USER and not _is_whole(cells[name]))  # a measurement
        and not any(find_column([word], _REPLICATE_NAMES) for word in (name, *re.split(r"[\W_]+", name)))
        and not (why == IDENTIFIER and len(set(cells[name])) == len(cells[name]) > 2 and _counts(cells[name]))
    ]


def _counts(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and max(map(int, cells)) - min(map(int, cells)) < len(cells)


def _set_aside(
    raw: RawTable, place: Mapping[str, int], suspects: list[str], flags: set[str], kept: set[str]
) -> dict[str, str]:
    """The columns that are no measurements, each with the reason."""
    names = list(place)
    text = [names[at] for at in raw.text_columns]
    aside = dict.fromkeys((name for name in text if name not in flags), TEXT)
    for name in suspects + [name for name in names if _ID_NAME.search(name) and name not in kept]:
        counter = find_column([name], _COUNTERS) or _ID_NAME.search(name)
        if find_column([name], _SURE_ROLES) or (counter and _is_whole(raw.cells(place[name]))):
            aside.setdefault(name, IDENTIFIER)
    for name in (name for name in names if name not in kept):
        if _DATE_NAME.search(name):
            aside[name] = DATE
        elif (_NUMBER_NAME.search(name) and _is_serial(raw.cells(place[name]))) or (
            name.endswith("ID") and _is_repeated_number(raw.cells(place[name]))
        ):
            aside.setdefault(name, IDENTIFIER)
    if not raw.names[0] and names[0] not in kept:
        aside.setdefault(names[0], IDENTIFIER)
    return aside


def _find_label(
    raw: RawTable, place: Mapping[str, int], suspects: list[str], options: ReadOptions
) -> tuple[str | None, bool]:
    """The column of classes, and whether nothing named it, so that it had to be guessed."""
    names = list(place)
    text = [names[at] for at in raw.text_columns]
    label = _chosen(names, options.label, "label") or raw.label
    if not label and not options.label:
        # Beside a column of classes, "label" may be what is written on the tube.
        named = [name for name in suspects if find_column([name], LABEL_NAMES)]
        repeating = [name for name in named if named[1:] and holds_classes(raw.cells(place[name]))]
        label = find_column(repeating or named, LABEL_NAMES)
    guessed = not (label or options.label or options.labels)
    if guessed:
        ungrouped = [name for name in text if not find_column([name], (*GROUP_NAMES, *BATCH_NAMES))]
        choices = {name: raw.cells(place[name]) for name in ungrouped}
        choices |= {name: raw.cells(place[name]) for name in suspects if find_column([name], _LIKELY_LABELS)}
        choices.pop(options.group or "", None)
        label = likely_label(choices, any_will_do=False)
    return label, guessed


def likely_label(columns: Mapping[str, Sequence[str]], any_will_do: bool) -> str | None:
    """Among columns with a few repeated values: one named like classes, or the only one, or else any."""
    few = [name for name, cells in columns.items() if holds_classes(cells)]
    few = [name for name in few if not find_column([name], (*GROUP_NAMES, *BATCH_NAMES, *SAMPLE_NAMES))]
    if named := find_column(few, CLASS_LIKE_NAMES):
        return named
    return few[0] if len(few) == 1 or (few and any_will_do) else None


def _holds_flags(cells: Sequence[str]) -> bool:
    return all(flag_value(cell) is not None for cell in set(cells))


def _feature_values(
    raw: RawTable, place: Mapping[str, int], features: Sequence[str], flags: set[str]
) -> np.ndarray:
    numbers = raw.numbers([place[name] for name in features if name not in flags])
    coded = [at for at, name in enumerate(features) if name in flags]
    if not coded:
        return numbers
    codes = np.array([list(map(flag_value, raw.cells(place[features[at]]))) for at in coded])
    return np.insert(numbers, np.subtract(coded, range(len(coded))), codes.T, axis=1)


def _is_whole(cells: Sequence[str]) -> bool:
    return not any((parse_number(cell) or 0) % 1 for cell in set(cells))


def _is_serial(cells: Sequence[str]) -> bool:
    """A lab number never repeats, and a copy number does."""
    return len(set(cells)) == len(cells) >= _SURELY_RUNNING_FROM and _is_whole(cells)


def _is_repeated_number(cells: Sequence[str]) -> bool:
    """As RID is on each visit of a person, and the counts of the gene BID seldom are."""
    counts = Counter(cells).values()
    return 2 * sum(count > 1 for count in counts) > len(counts) > 2 and _is_whole(cells)


def _chosen(names: Sequence[str], name: str | None, option: str) -> str | None:
    """None if the table has no such column: a label sheet may have it, and loading says so if not."""
    if not name or column_key(name) not in map(column_key, names):
        return None
    return named_column(names, name, option)


def _named(names: Sequence[str], listing: str, option: str) -> set[str]:
    """A name may itself hold commas, so the longest run of pieces that is a column's name wins."""
    pieces, found, known = listing.split(","), set(), set(names)
    while pieces:
        runs = range(len(pieces), 0, -1)
        count = next((count for count in runs if ",".join(pieces[:count]).strip() in known), 1)
        if name := ",".join(pieces[:count]).strip():
            found.add(named_column(names, name, option))
        del pieces[:count]
    return found


def _sample_column(
    names: Sequence[str],
    cells: Mapping[str, list[str]],
    settings: TableSettings,
    label: str | None,
    group: str | None,
) -> str | None:
    if settings.sample_column:
        unnamed = settings.sample_column.casefold() == "none"
        return None if unnamed else named_column(names, settings.sample_column, "sample")
    others = [name for name in names if name in cells and name != label]
    if named := find_column(others, SAMPLE_NAMES):
        return named
    # Failing that, a leading column that tells all rows apart.
    distinct = (name for name in others if len(set(cells[name]) - {""}) == len(cells[name]))
    return next((name for name in distinct if name in (*names[:2], group)), None)


def _running_numbers(values: np.ndarray) -> list[int]:
    """Columns that count the rows. The first may also be shuffled or have gaps, as a filtered index has."""
    if len(values) < 4 or not values.size:
        return []
    with np.errstate(invalid="ignore"):
        candidates = np.flatnonzero((np.abs(values[1] - values[0]) == 1) & (values[0] % 1 == 0))
        found = {at for at in candidates.tolist() if np.ptp(np.diff(values[:, at])) == 0}
        if len(values) < _SURELY_RUNNING_FROM:
            return [0] if 0 in found else []
        first = values[:, 0]
        if (first % 1 == 0).all() and ((np.diff(first) > 0).all() or (np.diff(np.sort(first)) == 1).all()):
            found.add(0)
    return sorted(found)
