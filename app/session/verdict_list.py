"""Adding verdicts to a list that may already hold some on the same samples or files."""

import os
from collections.abc import Sequence
from itertools import count

from ...engine.evaluation.batch import Batch
from ...engine.pipeline.verdict import Verdict
from ...engine.workflow.classifying import with_file_names
from ...engine.workflow.watch_history import REUSED
from ...engine.workflow.watching import Arrival

GREW = "This verdict is superseded: the file grew after it was given."
REPLACED = "Another file has since taken this file's name."


def joined(batches: Sequence[Batch]) -> Batch:
    """A later verdict on a sample takes the place of an earlier one."""
    by_key = {verdict_key(each.path, each.sample): each for batch in batches for each in batch.verdicts}
    if len({path for path, _ in by_key}) > 1:
        # Naming is slow, so those are left out whose names cannot have become ambiguous.
        new = {each.path.rpartition(os.sep)[2] for batch in batches[1:] for each in batch.verdicts}
        unclear = {
            key: each
            for key, each in by_key.items()
            if (file := each.path.rpartition(os.sep)[2]) in new or file not in each.sample
        }
        by_key |= zip(unclear, with_file_names(list(unclear.values())), strict=True)
    return batches[0].replace(
        verdicts=tuple(by_key.values()),
        notes=tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
        file_hashes={name: digest for batch in batches for name, digest in batch.file_hashes.items()},
    )


def set_aside(verdicts: Sequence[Verdict], arrivals: Sequence[Arrival]) -> tuple[Verdict, ...]:
    """Verdicts on what a watched file used to hold get names of their own, so that they stay in the list."""
    grew = {verdict_key(row["path"], str(row["sample"])) for each in arrivals for row in each.superseded}
    reused = {row["path"] for each in arrivals for row in each.rows if row["status"] == REUSED}
    names, kept = {verdict_key(each.path, each.sample) for each in verdicts}, list(verdicts)
    for place, each in enumerate(verdicts if grew or reused else ()):
        has_grown = verdict_key(each.path, each.sample) in grew
        if (has_grown or each.path in reused) and not {GREW, REPLACED} & set(each.warnings):
            word, warning = ("superseded", GREW) if has_grown else ("earlier", REPLACED)
            tried = (f"{each.sample} ({word}{f' {number}' * (number > 1)})" for number in count(1))
            name = next(name for name in tried if verdict_key(each.path, name) not in names)
            kept[place] = each.replace(sample=name, warnings=(warning, *each.warnings))
    return tuple(kept)


def verdict_key(path: str, name: str) -> tuple[str, str]:
    """A sample's name starts with more or less of its path, depending on what it was read with."""
    return path, name.rpartition(path.rpartition(os.sep)[2])[2].removeprefix(": ")
