"""The groups that loading sets: those that the user named, or that are plainly ids."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from ..base.words import counted
from ..io.columns import GROUP_NAMES, find_column, fold_text, fold_value, group_column
from .dataset import Dataset, Sample, column_titles
from .names import Names, is_name_source

# Folders that divide a study, and say neither what a sample is nor whose.
DIVISION = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?|hold-?out|eeg|ieeg|ses-\w+")
OCCASION = re.compile(r"(day|week|session|visit|batch)[-_ ]?\d+|(19|20)\d\d([-_.]?)[01]\d\3[0-3]\d")

_WORDS = (
    "subject|subj|sub|patient|pat|participant|volunteer|proband|person|donor|mouse|rat|animal|specimen|chb|pn"
)
_BIDS = re.compile(r"(?:^|[/_])(sub-[a-z0-9]+)(?=[/_.]|$)")
_NAMED = re.compile(rf"(?<![a-z])({_WORDS})[-_ ]?0*(\d+)")
_PROBED_COLUMNS = 64


class HeaderId(str):
    """A `Sample.origin` made from a patient's id. A guess could be checked against it, so it is never written."""

    fields: Mapping[str, str] = MappingProxyType({})  # the same of the "name" alone, and of the "code"

    def __repr__(self) -> str:
        return "HeaderId(...)"


def patient_group(first: Sample) -> str:
    """A patient goes by their first recording, which says nothing of the id in its header."""
    return f"patient of {first.name}"


def origin_groups(samples: Sequence[Sample]) -> list[str | None]:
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


def with_plain_groups(dataset: Dataset, label: str | None, origin_meaning: str) -> Dataset:
    """From a column, else from the names, else from what the readers knew. `label` is the label column."""
    samples = dataset.samples
    columns = column_titles(samples)
    chosen = dataset.options.group
    if chosen and is_name_source(chosen) and chosen not in columns:
        choice = Names(samples).choose(chosen, "group")
        return _with_groups(dataset, choice.values, choice.title)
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
    origins = origin_groups(samples)
    ids = (
        [subject_id(sample.name) for sample in samples]
        if subject_id("/".join(s.name for s in samples))
        else []
    )
    if 2 * sum(map(bool, ids)) >= len(samples):
        groups = [own or origin for own, origin in zip(ids, origins, strict=True)]
        return _with_groups(dataset, groups, "the subject id in the names")
    if len(set(origins)) > 1:
        return _with_groups(dataset, origins, origin_meaning)
    return dataset


def _cells(samples: Sequence[Sample], column: str) -> list[str | None]:
    return [sample.columns.get(column, "").strip() or None for sample in samples]


def _mirrors(groups: Sequence[str | None], samples: Sequence[Sample]) -> bool:
    labels = [sample.label for sample in samples]
    return len(set(zip(groups, labels, strict=True))) == len(set(groups)) == len(set(labels))


def respelled(groups: Sequence[str | None]) -> list[str | None]:
    """Spellings that differ only in case or spacing become the first of them."""
    spelling: dict[str, str] = {}
    uniform = {
        group: group and spelling.setdefault(fold_value(group), group) for group in dict.fromkeys(groups)
    }
    return [uniform[group] for group in groups]


def _with_groups(dataset: Dataset, groups: Sequence[str | None], grouping: str) -> Dataset:
    pairs = zip(dataset.samples, respelled(groups), strict=True)
    samples = tuple(replace(sample, group=group) for sample, group in pairs)
    return replace(dataset, samples=samples, grouping=grouping)


def number_values(values: Iterable[object]) -> np.ndarray:
    """Equal values get one number, from 0 in the order in which they are met."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)


def number_groups(
    names: Sequence[str | None], X: np.ndarray, sample_of: np.ndarray
) -> tuple[np.ndarray, int]:
    """A group number for each sample, with exact duplicates joined, and how many samples repeat another."""
    groups = number_values(name or index for index, name in enumerate(names))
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

    links = coo_array((np.ones(len(groups)), (groups, groups[original])), shape=(groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][groups].astype(np.intp), copies


def _repeats_by_chance(distinct: np.ndarray, count: int) -> bool:
    """A few yes/no columns repeat in different people; joining those would leave only a handful of groups."""
    if len(distinct) * 2 > count:
        return False
    columns = distinct[:, :: max(1, distinct.shape[1] // _PROBED_COLUMNS)].T
    possible_rows = sum(np.log(len(np.unique(column))) for column in columns)
    return distinct.shape[1] < _PROBED_COLUMNS and possible_rows < 2 * np.log(count)
