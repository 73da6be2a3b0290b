"""Finding who was measured, and in which batch, from the data itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from ..base.monitor import Monitor
from ..base.threads import cancellable, single_blas_thread
from ..base.words import listed
from ..data.candidates import Candidate, gather_candidates
from ..data.dataset import Dataset, Finding, Sample
from ..data.groups import number_values
from ..data.identity import unique_names
from ..data.joining import MIN_GROUPS, Joining, linked
from ..data.likeness import near_copies, pair_codes, sizes, standardised
from ..data.names import Choice, Names
from ..data.quantities import is_continuous, parse_quantity
from ..data.signatures import signatures
from ..kind import kind_named
from ..tables.conditions import MIN_INTENSITIES
from ..tables.matrix import TableRows, number_text
from ..tables.numbered import numbered_columns, table_signatures, without_features

# None for a data set that is itself such a result.
_found: WeakKeyDictionary[Dataset, Dataset | None] = WeakKeyDictionary()


def with_found_groups(dataset: Dataset, jobs: int, monitor: Monitor) -> Dataset:
    """With each sample's `group` and `batches`, and the data set's `grouping` and `findings`.

    The groups that the samples have already, from loading or by hand, are joined in and never parted.
    """
    if dataset.samples and dataset not in _found:

        def find() -> Dataset:
            with single_blas_thread():
                return _find(dataset, monitor)

        found = cancellable(find, monitor)
        _found[dataset], _found[found] = found, None
    return _found.get(dataset) or dataset


def unidentified(dataset: Dataset) -> int:
    """How many samples there are whose person or specimen is not known."""
    return sum(not sample.is_identified for sample in dataset.samples)


def source_choices(dataset: Dataset) -> list[Choice]:
    """What the options `group` and `label` can be set to, plainest first, with none that repeats another."""
    names, distinct = Names(dataset.samples), {}
    numbered = numbered_columns(dataset.samples) if dataset.samples and _is_table(dataset) else []
    numbered = [each for each in numbered if not each.is_part]
    choices = (
        [*names.choices(), *(Choice(c.source, c.title, c.values) for c in numbered)] if names.samples else []
    )
    for choice in choices:
        codes = Candidate(*choice).codes
        if codes.max() > 0:
            distinct.setdefault(choice.source if choice.source in names.columns else codes.tobytes(), choice)
    return list(distinct.values())


def group_members(dataset: Dataset) -> dict[str, tuple[list[str], list[str]]]:
    """For each group that `with_found_groups` gave: its samples' names, and the titles of what joined them."""
    members: dict[str, tuple[list[str], list[str]]] = {}
    for sample in dataset.samples:
        if sample.group:
            members.setdefault(sample.group, ([], []))[0].append(sample.name)
    for finding in dataset.findings:
        for group in finding.groups & members.keys():
            members[group][1].append(finding.title)
    return members


def _is_table(dataset: Dataset) -> bool:
    return isinstance(dataset.samples[0].content, TableRows)


def _find(dataset: Dataset, monitor: Monitor) -> Dataset:
    samples, chosen = dataset.samples, dataset.options.group
    is_off = (chosen or "").casefold() == "none"
    candidates = gather_candidates(dataset, kind_named(dataset.kind).origin_meaning)
    numbered = numbered_columns(samples) if _is_table(dataset) and not chosen else []

    @cache
    def measured() -> np.ndarray:
        if _is_table(dataset):
            return standardised(table_signatures(samples, {each.source for each in numbered}))
        return standardised(signatures(samples, monitor), one_unit=True)

    amounts = _amounts(dataset)
    classes = (
        number_values(each.label for each in samples) if amounts is None else np.zeros(len(samples), np.intp)
    )
    joining = Joining(classes, measured, monitor)
    joining.as_batches += [each for each in candidates if each.is_batch]
    given = Candidate("", dataset.grouping or "the groups given by hand", [each.group for each in samples])
    if given.count:
        joining.join(given, np.array([sample.is_identified for sample in samples]))
    if not chosen:
        for each in candidates:
            if each.is_id:
                joining.join_if_sound(each)
        if (copies := _copies(samples, measured())).count:
            joining.join_if_sound(copies)
        joining.find_groups([*candidates, *numbered])
        if amounts is not None and not joining.known.all():
            joining.find_groups(_replicates(amounts))
    elif not is_off:
        joining.find_groups([each for each in candidates if each.source == f"{chosen}:down"])
    if not is_off:
        is_narrow = _is_table(dataset) and len(samples[0].content.matrix.features) < MIN_INTENSITIES
        joining.find_batches(
            [*candidates, *numbered],
            classes if amounts is None else (amounts > np.median(np.nan_to_num(amounts))).astype(np.intp),
            is_narrow,
        )
    return _described(dataset, joining, candidates, numbered)


def _amounts(dataset: Dataset) -> np.ndarray | None:
    """The labels as numbers, if they are a quantity."""
    if not (dataset.options.target or is_continuous(dataset.label_counts())):
        return None
    parsed = (parse_quantity(each.label or "") for each in dataset.samples)
    return np.array([own[0] if own else np.nan for own in parsed])


def _replicates(amounts: np.ndarray) -> list[Candidate]:
    """Repeated measurements of one specimen share its reference value, even where nothing else says so."""
    values = [number_text(each) or None for each in amounts.tolist()]
    found = Candidate(
        "", "equal values to predict", values, is_column=True, is_number=True, names_people=False
    )
    return [found] * (found.count >= MIN_GROUPS)


def _copies(samples: Sequence[Sample], X: np.ndarray) -> Candidate:
    sets, first = linked(np.arange(len(samples)), *near_copies(X)), {}
    values = [
        first.setdefault(own, f"copies of {sample.name}") if size > 1 else None
        for sample, own, size in zip(samples, sets.tolist(), sizes(sets).tolist(), strict=True)
    ]
    return Candidate("", "near-duplicates", values, names_people=False)


def _described(
    dataset: Dataset, joining: Joining, candidates: Sequence[Candidate], numbered: Sequence[Candidate]
) -> Dataset:
    used, names = joining.as_groups, _group_names(joining)
    batches = {_batch_title(each): _spelled(each) for each in joining.as_batches}
    samples = []
    for at, (sample, group, known) in enumerate(zip(dataset.samples, names, joining.known, strict=True)):
        own = {title: value for title, values in batches.items() if (value := values[at])}
        anonymous = bool(group and not known)
        is_same = (sample.group, sample.batches, sample.is_identified) == (group, own, known)
        samples.append(sample if is_same else replace(sample, group=group, batches=own, anonymous=anonymous))
    notes = dataset.notes
    if ids := [each.source for each in used if each in numbered and each.names_people]:
        samples = without_features(samples, ids)
        notes += (f"Not used as features, since they tell who was measured: {listed(ids)}.",)
    findings = [_finding(each, joining, names) for each in dict.fromkeys([*used, *candidates, *numbered])]
    # An id that joins nothing, beside one that does, would only mislead.
    titles = [own.title for own in findings if own.groups] or [each.title for each in used[:1]]
    return replace(
        dataset,
        samples=tuple(samples),
        grouping=" and by ".join(dict.fromkeys(titles)),
        findings=tuple(findings),
        notes=notes,
    )


def _group_names(joining: Joining) -> list[str | None]:
    """Each group goes by a value of the coarsest candidate that it has one of."""
    groups, name_of = joining.groups.tolist(), {}
    for candidate in sorted(
        joining.as_groups, key=lambda each: -sizes(each.codes + 1)[each.codes >= 0].mean()
    ):
        for group, value in zip(groups, candidate.values, strict=True):
            if value:
                name_of.setdefault(group, value)
    name_of = dict(zip(name_of, unique_names(list(name_of.values()), "group"), strict=True))
    return [name_of.get(group) for group in groups]


def _batch_title(candidate: Candidate) -> str:
    return candidate.source if candidate.title == f"the column '{candidate.source}'" else candidate.title


def _spelled(candidate: Candidate) -> list[str | None]:
    first: dict[int, str | None] = {}
    pairs = zip(candidate.codes.tolist(), candidate.values, strict=True)
    return [first.setdefault(code, value) for code, value in pairs]


def _finding(candidate: Candidate, joining: Joining, names: Sequence[str | None]) -> Finding:
    role = "group" if candidate in joining.as_groups else "batch" if candidate in joining.as_batches else None
    shared = []
    if role == "group":
        shared = np.flatnonzero(
            (candidate.codes >= 0) & (sizes(pair_codes(candidate.codes, joining.groups)) > 1)
        )
    evidence = joining.evidence.get(candidate)
    return Finding(
        source=candidate.source,
        title=candidate.title,
        role=role,
        count=candidate.count,
        examples=Choice("", "", candidate.values).examples,
        evidence=evidence if evidence and evidence.chance else None,
        groups=frozenset(name for at in shared if (name := names[int(at)])),
    )
