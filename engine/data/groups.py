"""Finding out which samples come from one person, specimen or measurement."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.words import counted
from ..io.columns import GROUP_NAMES, ID_ENDING, find_column, fold_text, fold_value, group_column
from .dataset import Dataset, Sample, column_titles

# Folders that divide a study, and say neither what a sample is nor whose.
DIVISION = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?|hold-?out|eeg|ieeg|ses-\w+")
OCCASION = re.compile(r"(day|week|session|visit|batch)[-_ ]?\d+|(19|20)\d\d([-_.]?)[01]\d\3[0-3]\d")

_WORDS = (
    "subject|subj|sub|patient|pat|participant|volunteer|proband|person|donor|mouse|rat|animal|specimen|chb|pn"
)
_BIDS = re.compile(r"(?:^|[/_])(sub-[a-z0-9]+)(?=[/_.]|$)")
_NAMED = re.compile(rf"(?<![a-z])({_WORDS})[-_ ]?0*(\d+)")
# S001R01 or p3_rest, but not a bare S001, which is a running number.
_LETTERED = re.compile(r"(?:^|[/_ -])(pt|vp|s|p)[-_]?0*(\d+)(?=[a-z]+\d|[-_ /][a-z0-9])")
_REPLICATE = re.compile(r"(.*\d[^/]*?)[-_ .]+rep(?:licate|eat)?[-_ ]?\d+(?:\.\w+)?")
_THING = re.compile(r"(?<![a-z])(head|phantom|sample|case)[-_ ]?0*(\d+)[-_ ][a-z0-9]")
_FEWEST_PER_CLASS = 3  # with fewer, subfolders are as likely to be sorts of the class as people
_FEWEST_UNNAMED = 5  # the same for a column that is not named like an id
_PROBED_COLUMNS = 64


class HeaderId(str):
    """A `Sample.origin` made from a patient's id. A guess could be checked against it, so it is never written."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "HeaderId(...)"


def patient_group(first: Sample) -> str:
    """A patient goes by their first recording, which says nothing of the id in its header."""
    return f"patient of {first.name}"


def _origin_groups(samples: Sequence[Sample]) -> list[str | None]:
    names: dict[str, str] = {}
    return [
        names.setdefault(sample.origin, patient_group(sample))
        if isinstance(sample.origin, HeaderId)
        else sample.origin
        for sample in samples
    ]


def subject_id(name: str) -> str | None:
    """The id in a path such as `sub-01/eeg/...` or `Patient 7 rest.edf`."""
    name = fold_text(name)
    if bids := _BIDS.search(name):
        return bids[1]
    return f"{named[1]} {named[2]}" if (named := _NAMED.search(name)) else None


def find_groups(dataset: Dataset, label: str | None, origin_meaning: str) -> Dataset:
    """From a column, else from the names, else from what the readers knew. `label` is the label column."""
    samples = dataset.samples
    columns = column_titles(samples)
    chosen = dataset.options.group
    if (column := group_column(columns, chosen, label)) is not None:
        groups = _cells(samples, column)
        if chosen or find_column([column], GROUP_NAMES) or not _mirrors(groups, samples):
            if blank := sum(
                bool(each.label and not group) for each, group in zip(samples, groups, strict=True)
            ):
                note = f"The column '{column}' is empty for {counted(blank, 'sample')}, so each is its own group."
                dataset = replace(dataset, notes=(*dataset.notes, note))
            return _with_groups(dataset, groups, f"the column '{column}'")
    if chosen or any(sample.group for sample in samples):
        return dataset
    origins = _origin_groups(samples)
    if ids := _ids_in_names([sample.name for sample in samples]):
        groups = [own or origin for own, origin in zip(ids, origins, strict=True)]
        return _with_groups(dataset, groups, "the subject id in the names")
    if column := _repeated_id(samples, columns):
        return _with_groups(dataset, _cells(samples, column), f"the column '{column}'")
    for grouping, group_of in (
        ("their subfolders", _subfolder),
        ("the start of their names", _replicated),
    ):
        if group_of(samples[0]) and _is_grouping(groups := list(map(group_of, samples)), samples):
            return _with_groups(dataset, groups, grouping)
    if len(set(origins)) > 1:
        return _with_groups(dataset, origins, origin_meaning)
    return dataset


def _cells(samples: Sequence[Sample], column: str) -> list[str | None]:
    return [sample.columns.get(column, "").strip() or None for sample in samples]


def _mirrors(groups: Sequence[str | None], samples: Sequence[Sample]) -> bool:
    labels = [sample.label for sample in samples]
    return len(set(zip(groups, labels, strict=True))) == len(set(groups)) == len(set(labels))


def _ids_in_names(names: Sequence[str]) -> list[str | None] | None:
    named = [subject_id(name) for name in names] if subject_id("/".join(names)) else []
    if sum(own is not None for own in named) * 2 >= len(names) and any(named):
        return named
    lettered: list[str | None] = []
    for name in names:
        if (match := _LETTERED.search(fold_text(name))) is None:
            return None
        lettered.append(match[1].upper() + match[2])
    return lettered if 1 < len(set(lettered)) < len(names) else None


def _repeated_id(samples: Sequence[Sample], columns: Sequence[str]) -> str | None:
    """The coarsest column whose equal cells share their label, as an id's do whatever it is called."""
    labels = [sample.label for sample in samples]
    sizes = {}
    for column in columns if any(labels) else ():
        groups = _cells(samples, column)
        pairs = {(group, label) for group, label in zip(groups, labels, strict=True) if label}
        # Samples are often numbered afresh in each class.
        if len(pairs) == len(dict(pairs)) or find_column([column], ("sample",)):
            is_id = ID_ENDING.search(column) or find_column([column], ("sample", "case", "id"))
            if _is_grouping(groups, samples, _FEWEST_PER_CLASS if is_id else _FEWEST_UNNAMED):
                sizes[column] = len(set(groups))
    return min(sizes, key=sizes.__getitem__, default=None)


def _subfolder(sample: Sample) -> str | None:
    """`anna` in `ill/anna/1.edf` and in `anna/ill/1.edf`. One name under two classes may be one person."""
    folders = sample.name.partition(": ")[0].split("/")[:-1]
    folded = [fold_text(folder) for folder in folders]
    if (label := fold_text(sample.label or "")) not in folded:
        return None
    at = folded.index(label)
    nearest = (*folders[at + 1 :], *folders[:at][-1:])
    return next(
        (f for f in nearest if not any(p.fullmatch(fold_text(f)) for p in (DIVISION, OCCASION))), None
    )


def _replicated(sample: Sample) -> str | None:
    """`cup3` in `cup3_rep2.csv`, and `head 3` in `head3_pos12.s2p`."""
    name = fold_text(sample.name)
    if thing := _THING.search(name):
        return f"{thing[1]} {thing[2]}"
    return match[1] if (match := _REPLICATE.fullmatch(name)) else None


def _is_grouping(
    groups: Sequence[str | None], samples: Sequence[Sample], fewest: int = _FEWEST_PER_CLASS
) -> bool:
    """Whether a guess joins some samples, leaves each class enough groups, and parts none of one origin."""
    if None in groups or len(set(groups)) == len(groups):
        return False
    pairs = list(zip(samples, groups, strict=True))
    per_class = Counter(label for label, _ in {(sample.label, group) for sample, group in pairs} if label)
    origins = {(sample.origin, group) for sample, group in pairs if sample.origin}
    return min(per_class.values(), default=0) >= fewest and len(origins) == len(dict(origins))


def _with_groups(dataset: Dataset, groups: Sequence[str | None], grouping: str) -> Dataset:
    spelling: dict[str, str] = {}
    uniform = {
        group: group and spelling.setdefault(fold_value(group), group) for group in dict.fromkeys(groups)
    }
    samples = tuple(
        replace(sample, group=uniform[group]) for sample, group in zip(dataset.samples, groups, strict=True)
    )
    return replace(dataset, samples=samples, grouping=grouping)


def number_groups(
    names: Sequence[str | None], X: np.ndarray, sample_of: np.ndarray
) -> tuple[np.ndarray, int]:
    """A group number for each sample, with exact duplicates joined, and how many samples repeat another."""
    numbers: dict[object, int] = {}
    groups = np.array([numbers.setdefault(name or index, len(numbers)) for index, name in enumerate(names)])
    bounds = np.searchsorted(sample_of, np.arange(len(names) + 1))
    seen: dict[bytes, int] = {}
    digests = (hashlib.sha1(X[bounds[i] : bounds[i + 1]].tobytes()).digest() for i in range(len(names)))
    has_rows = (np.diff(bounds) > 0).tolist()
    original = np.array([seen.setdefault(own, at) if has_rows[at] else at for at, own in enumerate(digests)])
    copies = sum(has_rows) - len(seen)
    if not copies or _repeats_by_chance(X[bounds[list(seen.values())]].reshape(len(seen), -1), len(names)):
        return groups, 0
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(groups)), (groups, groups[original])), shape=(len(numbers),) * 2)
    return connected_components(links, directed=False)[1][groups].astype(np.intp), copies


def _repeats_by_chance(distinct: np.ndarray, count: int) -> bool:
    """A few yes/no columns repeat in different people; joining those would leave only a handful of groups."""
    if len(distinct) * 2 > count:
        return False
    columns = distinct[:, :: max(1, distinct.shape[1] // _PROBED_COLUMNS)].T
    possible_rows = sum(np.log(len(np.unique(column))) for column in columns)
    return distinct.shape[1] < _PROBED_COLUMNS and possible_rows < 2 * np.log(count)
