"""Finding out which samples come from one person, specimen or measurement."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .columns import column_key, fold_text, group_column
from .dataset import Dataset

_WORDS = "subject|subj|sub|patient|pat|participant|volunteer|proband|person|mouse|rat|animal|specimen|chb|pn"
_BIDS = re.compile(r"(?:^|[/_])(sub-[a-z0-9]+)(?=[/_.]|$)")
_NAMED = re.compile(rf"(?<![a-z])({_WORDS})[-_ ]?0*(\d+)")
# S001R01 or p3_rest, but not a bare S001, which is a running number.
_LETTERED = re.compile(r"(?:^|[/_ -])(pt|vp|s|p)[-_]?0*(\d+)(?=[a-z]+\d|[-_ /][a-z0-9])")
_PROBED_COLUMNS = 64


def subject_id(name: str) -> str | None:
    """The id in a path such as `sub-01/eeg/...` or `Patient 7 rest.edf`."""
    name = fold_text(name)
    if bids := _BIDS.search(name):
        return bids[1]
    return f"{named[1]} {named[2]}" if (named := _NAMED.search(name)) else None


def find_groups(dataset: Dataset, label: str | None, origin_meaning: str) -> Dataset:
    """From a column, else from ids in the names, else from what the readers knew. `label` is the label column."""
    samples = dataset.samples
    columns = list(dict.fromkeys(column for sample in samples for column in sample.columns))
    chosen = dataset.options.group
    column = group_column(columns, chosen, label)
    if column is not None:
        groups = [sample.columns.get(column, "").strip() or None for sample in samples]
        if (
            chosen
            or column_key(column) != "group"
            or not _mirrors(groups, [sample.label for sample in samples])
        ):
            return _with_groups(dataset, groups, f"the column '{column}'")
    if chosen or any(sample.group for sample in samples):
        return dataset
    origins = [sample.origin for sample in samples]
    if ids := _ids_in_names([sample.name for sample in samples]):
        groups = [own or origin for own, origin in zip(ids, origins, strict=True)]
        return _with_groups(dataset, groups, "the subject id in the names")
    if len(set(origins)) > 1:
        return _with_groups(dataset, origins, origin_meaning)
    return dataset


def _mirrors(groups: Sequence[str | None], labels: Sequence[str | None]) -> bool:
    return len(set(zip(groups, labels, strict=True))) == len(set(groups)) == len(set(labels))


def _ids_in_names(names: Sequence[str]) -> list[str | None] | None:
    named = [subject_id(name) for name in names]
    if sum(own is not None for own in named) * 2 >= len(names) and any(named):
        return named
    matches = [_LETTERED.search(fold_text(name)) for name in names]
    lettered: list[str | None] = [match[1].upper() + match[2] for match in matches if match]
    return lettered if len(lettered) == len(names) and 1 < len(set(lettered)) < len(names) else None


def _with_groups(dataset: Dataset, groups: Sequence[str | None], grouping: str) -> Dataset:
    spelling: dict[str, str] = {}
    samples = tuple(
        replace(sample, group=group and spelling.setdefault(fold_text(group), group))
        for sample, group in zip(dataset.samples, groups, strict=True)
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
    original = np.array([seen.setdefault(digest, index) for index, digest in enumerate(digests)])
    copies = len(names) - len(seen)
    if not copies or _repeats_by_chance(X[bounds[list(seen.values())]], len(names)):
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
