"""The groups that 0.2.0 guessed while loading. They are part of the labelling hash of its runs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...data.dataset import Dataset, column_titles
from ...data.groups import HeaderId, respelled
from ...io.columns import fold_text

_LETTERED = re.compile(r"(?:^|[/_ -])(pt|vp|s|p)[-_]?0*(\d+)(?=[a-z]+\d|[-_ /][a-z0-9])")
_REPLICATE = re.compile(r"(.*\d[^/]*?)[-_ .]+rep(?:licate|eat)?[-_ ]?\d+(?:\.\w+)?")
_THING = re.compile(r"(?<![a-z])(head|phantom|sample|case)[-_ ]?0*(\d+)[-_ ][a-z0-9]")


def with_guessed_groups(dataset: Dataset) -> Iterator[Dataset]:
    """The data set under each guess that could have been made. Only the right one will match a hash."""
    samples = dataset.samples
    by_hand = [
        None if isinstance(s.origin, HeaderId) and (s.group or "").startswith("patient of ") else s.group
        for s in samples
    ]
    for groups in () if dataset.options.group else _guesses(dataset):
        if None not in groups and 1 < len(set(groups)) < len(groups):
            rows = zip(samples, by_hand, respelled(groups), strict=True)
            yield replace(
                dataset,
                samples=tuple(
                    replace(s, group=guess if own in (None, s.origin) else own) for s, own, guess in rows
                ),
            )


def _guesses(dataset: Dataset) -> Iterator[Sequence[str | None]]:
    names = [fold_text(sample.name) for sample in dataset.samples]
    yield [(match := _LETTERED.search(name)) and match[1].upper() + match[2] for name in names]
    yield list(map(_replicated, names))
    folders = [sample.name.partition(": ")[0].split("/")[:-1] for sample in dataset.samples]
    yield from zip(*folders, strict=False)
    for column in column_titles(dataset.samples):
        yield [sample.columns.get(column, "").strip() or None for sample in dataset.samples]


def _replicated(name: str) -> str | None:
    if thing := _THING.search(name):
        return f"{thing[1]} {thing[2]}"
    return match[1] if (match := _REPLICATE.fullmatch(name)) else None
