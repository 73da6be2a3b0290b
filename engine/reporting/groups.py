"""Who was grouped with whom and why, and what else groups or labels could be taken from."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..base.words import counted, listed, plural
from ..data.dataset import Dataset, Finding
from ..data.likeness import Evidence
from ..data.names import Choice
from ..kind import kind_named
from .columns import Column

MARKED = "If too few people have marked events, the test holds out stretches of time instead."


class Source(NamedTuple):
    """Something to choose for the options `group` and `label`."""

    value: str
    title: str
    holds: str  # in a few words
    is_quantity: bool = False

    @classmethod
    def of(cls, choice: Choice) -> Source:
        examples = ", ".join(choice.examples[:3]) + ", …" * (choice.distinct > 3)
        return cls(
            choice.source, capitalised(choice.title), f"{counted(choice.distinct, 'value')}: {examples}"
        )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def label_sources(columns: Sequence[Column], choices: Sequence[Choice]) -> list[Source]:
    """The folder levels and parts of names whose values repeat come before a table's many features."""
    named = {each.name for each in columns}
    parts = [
        Source.of(each) for each in choices if each.source not in named and each.distinct < len(each.values)
    ]
    own = [Source(each.name, each.name, each.holds, each.is_quantity) for each in columns]
    return [
        *(each for each in own if not each.is_quantity),
        *parts,
        *(each for each in own if each.is_quantity),
    ]


def groups_sentence(found: Dataset) -> str:
    """`found` is from `with_found_groups`, here and below."""
    noun, sizes = kind_named(found.kind).noun, Counter(each.group for each in found.samples)
    alone = sizes.pop(None, 0)
    if not sizes:
        return f"No groups: each {noun} is tested as if it were independent of the rest."
    rest = f", and {alone:,} in none" * bool(alone)
    return (
        f"{counted(len(found.samples) - alone, noun)} in {counted(len(sizes), 'group')}{rest}. "
        "A test never splits a group."
    )


def group_reasons(found: Dataset) -> list[str]:
    """What made the groups, and on what evidence."""
    used = [each for each in found.findings if each.role == "group"]
    used = [each for each in used if each.groups] or used[:1]
    reasons = [_reason(each, each.evidence, found) for each in used if each.evidence]
    if untested := " and by ".join(each.title for each in used if not each.evidence):
        why = ", as you chose." if found.options.group else ". Ids and duplicates are joined without a test."
        reasons.insert(0, f"Grouped by {untested}{why}")
    return reasons


def unknown_sentence(found: Dataset, count: int) -> str:
    """Of the `count` samples whose person or specimen is not known."""
    kind, total = kind_named(found.kind), len(found.samples)
    which = f"any {kind.noun}" if count == total else f"{count:,} of {counted(total, kind.noun)}"
    text = f"The {kind.group_noun} is not known for {which}. If one was measured twice, the result may be too good."
    return text * bool(count)


def batches_sentence(found: Dataset) -> str:
    levels: dict[str, set[str]] = {}
    for sample in found.samples:
        for title, value in sample.batches.items():
            levels.setdefault(title, set()).add(value)
    each = [f"{title} ({listed(sorted(values), 3)})" for title, values in levels.items()]
    return f"Batches, which get a test of their own: {'; '.join(each)}." * bool(each)


def _reason(finding: Finding, evidence: Evidence, found: Dataset) -> str:
    samples = plural(kind_named(found.kind).noun)
    if evidence.share <= evidence.chance:
        return f"Grouped by {finding.title}, since its values repeat and each lies within one class."
    return (
        f"Grouped by {finding.title}: {evidence.share:.0%} of the {samples} share it with the one that they "
        f"most resemble, where chance would give {evidence.chance:.0%}."
    )
