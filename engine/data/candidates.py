"""Everything that might say which samples belong together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..io.columns import BATCH_NAMES, GROUP_NAMES, ID_ENDING, LABEL_NAMES, find_column
from .dataset import Dataset, Sample
from .groups import OCCASION, HeaderId, origin_groups, patient_group
from .labels import natural_order
from .names import Choice, Names, Values, id_key

_PERSON_NAMES = (*GROUP_NAMES, "mrn", "pid")
_ID_NAMES = ("sample", "case", "id", "user")
# A column that predicts the class may as well be a subtype or a stage, so only its title or dates can tell.
SETUP_NAMES = ("plate", "chip", "lane", "lot", "site", "centre", "center", "hospital", "lab", "instrument")
SETUP_NAMES += ("device", "machine", "scanner", "platform", "laser", "operator", "technician")
MEASURING = re.compile(
    rf"(?i)(?<![a-z])(day|date|session|batch|run|exposure|{'|'.join(SETUP_NAMES)})(?![a-z])"
)
_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}([ T].*)?|[0-3]\d[-./][01]\d")


@dataclass(frozen=True, eq=False)
class Candidate:
    source: str  # for `--group`; empty if it cannot be chosen
    title: str
    values: Values
    is_id: bool = False  # by its title or its place in a header, so that it needs no test
    is_batch: bool = False  # the same
    is_column: bool = False  # which may hold categories, such as subtypes
    is_part: bool = False  # of a name, one of many that are tried
    is_number: bool = False  # which may measure something: a table's feature, or the quantity to predict
    is_measuring: bool = False  # by its title or its dates
    names_people: bool = True  # unlike a file, a map or a day

    @cached_property
    def codes(self) -> np.ndarray:
        """Numbered from 0 as first met; -1 for none."""
        numbers: dict[str, int] = {}
        code = {
            v: numbers.setdefault(id_key(v), len(numbers)) if v else -1 for v in dict.fromkeys(self.values)
        }
        return np.array(list(map(code.__getitem__, self.values)))

    @cached_property
    def ranks(self) -> np.ndarray | None:
        """The same in the order of their numbers, or None if they have none."""
        examples = dict(zip(self.codes.tolist(), self.values, strict=True))
        texts = [examples[code] or "" for code in range(self.count)]
        if not all(re.search(r"\d", text) for text in texts):
            return None
        keys: list[Any] = [float(text) if self.is_number else natural_order(id_key(text)) for text in texts]
        return np.append(np.argsort(sorted(range(self.count), key=keys.__getitem__)), -1)[self.codes]

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def gather_candidates(dataset: Dataset, origin_meaning: str) -> list[Candidate]:
    """Plainest first. Of those that divide the samples in the same way, only the first is kept."""
    names = Names(dataset.samples)
    choices = (each for each in names.choices() if not _is_outcome(each, dataset))
    found = [_candidate(choice, choice.source in names.columns) for choice in choices]
    found[:0] = _from_readers(dataset.samples, origin_meaning)
    distinct: dict[bytes, Candidate] = {}
    for each in sorted(found, key=lambda each: (not each.is_batch, not each.is_id)):
        if each.is_batch or (each.count > 1 and (each.is_id or _repeats(each))):
            distinct.setdefault(each.codes.tobytes() + each.source.encode() * each.is_batch, each)
    return list(distinct.values())


def _is_outcome(choice: Choice, dataset: Dataset) -> bool:
    """The labels, other labels, or amounts such as a second concentration."""
    is_amount = any(map(_DECIMAL.fullmatch, choice.examples)) and choice.distinct**2 <= len(choice.values)
    return (
        choice.source == dataset.label_column or is_amount or bool(find_column([choice.source], LABEL_NAMES))
    )


def _repeats(candidate: Candidate) -> bool:
    return candidate.count < int((candidate.codes >= 0).sum())


def _candidate(choice: Choice, is_column: bool) -> Candidate:
    source = choice.source
    is_file = source == "file" or (is_column and find_column([source], ("file", "path")) is not None)
    is_occasion = all(_DATE.fullmatch(own) or OCCASION.fullmatch(own.casefold()) for own in choice.examples)
    return Candidate(
        *choice,
        is_id=is_column and find_column([source], _PERSON_NAMES) is not None,
        is_batch=is_column and find_column([source], BATCH_NAMES) is not None,
        is_column=is_column and not is_named_like_id(source),
        is_part=not (is_column or is_file or re.fullmatch(r"folder:-?\d+|.*:down", source)),
        is_measuring=is_occasion or (is_column and MEASURING.search(source) is not None),
        names_people=not (is_file or is_occasion),
    )


def is_named_like_id(column: str) -> bool:
    return bool(ID_ENDING.search(column) or column.endswith("ID") or find_column([column], _ID_NAMES))


def _from_readers(samples: Sequence[Sample], origin_meaning: str) -> Iterator[Candidate]:
    """A header's id goes by its first sample's name, so no candidate holds anything of it."""
    headers = [each.origin if isinstance(each.origin, HeaderId) else None for each in samples]
    if not any(headers):
        yield Candidate("", origin_meaning, origin_groups(samples), names_people=False)
        return
    yield Candidate("", origin_meaning, origin_groups(samples), is_id=True)
    for field in ("name", "code"):
        first: dict[str, str] = {}
        keys = [header and header.fields.get(field) for header in headers]
        values = [
            first.setdefault(key, patient_group(sample)) if key else None
            for key, sample in zip(keys, samples, strict=True)
        ]
        yield Candidate("", f"the patient {field} in the file headers", values, is_id=field == "name")
