"""Reviews as a project keeps them: apart from any one list, so that a recording scanned again gets its own back."""

from collections.abc import Mapping
from typing import Any

from ..pipeline.verdict import Verdict
from .batch import Batch

_PREFIX = "answers/"


def review_memo(verdict: Verdict) -> dict[str, Any]:
    """What `Project.remember` needs to keep this verdict's review."""
    return {_PREFIX + verdict.review_key(): verdict.saved_answers()}


def with_reviews(batch: Batch, memos: Mapping[str, Any]) -> Batch:
    """The batch with the reviews that are among a project's `memos`; the same object if they change nothing."""

    def reviewed(verdict: Verdict) -> Verdict:
        key = verdict.review_key()
        answers = memos.get(_PREFIX + key) if key else None
        return verdict if answers in (None, verdict.saved_answers()) else verdict.with_saved_answers(answers)

    if not any(key.startswith(_PREFIX) for key in memos):
        return batch
    verdicts = tuple(map(reviewed, batch.verdicts))
    same = all(new is old for new, old in zip(verdicts, batch.verdicts, strict=True))
    return batch if same else batch.replace(verdicts=verdicts)
