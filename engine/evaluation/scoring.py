"""From a model's outputs on unseen samples to the `Evaluation`, whatever the design."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..pipeline.caveat import Caveat, caveat
from ..pipeline.metrics import Metrics
from ..pipeline.model import Target
from .confounds import chance_of
from .control import is_worse
from .record import Confound, Evaluation, HeldOut

_FOUND_HERE = ("chance", "refused", "unusable", "confounded", "worse_across")


def held_out(
    target: Target,
    samples: Sequence[str],
    truth: np.ndarray,
    outputs: np.ndarray,
    reasons: Sequence[str | None],
    groups: np.ndarray,
    folds: np.ndarray,
) -> HeldOut:
    return HeldOut(
        samples=tuple(samples),
        truth=truth,
        predicted=target.decide(outputs),
        outputs=outputs,
        reasons={name: reason for name, reason in zip(samples, reasons, strict=True) if reason},
        groups=groups,
        folds=folds,
    )


def scored(evaluation: Evaluation, target: Target, held: HeldOut) -> Evaluation:
    """The evaluation with these answers, their figures, and the caveats that follow from them."""
    answered = np.where(held.refused[:, None], np.nan, held.outputs)
    as_scored = held.outputs if evaluation.design == "folds" else answered
    metrics = strict = target.score(held.truth, as_scored, held.groups)
    lost = held.truth[:0] if evaluation.unusable is None else evaluation.unusable
    if len(lost) or (held.reasons and as_scored is not answered):
        strict = target.score(
            np.concatenate([held.truth, lost]),
            np.concatenate([answered, np.full((len(lost), target.width), np.nan)]),
            np.concatenate([held.groups, held.groups.max() + 1 + np.arange(len(lost))]),
        )
    evaluation = evaluation.replace(
        held_out=held.replace(outputs=as_scored, predicted=target.decide(as_scored)),
        refused=len(held.reasons),
        metrics=metrics,
        strict=strict,
        by_group=_by_group(target, held.truth, answered, held.groups) if evaluation.grouping else None,
    )
    others = (each for each in evaluation.caveats if each.code not in _FOUND_HERE)
    return evaluation.replace(caveats=(*_caveats(evaluation), *others))


def _by_group(target: Target, truth: np.ndarray, outputs: np.ndarray, groups: np.ndarray) -> Metrics | None:
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    if truth.ndim > 1 or 2 * len(first) > len(truth) or (truth != truth[first][group_of]).any():
        return None
    return target.score(truth[first], group_means(outputs, group_of)[0], np.arange(len(first)))


def group_means(outputs: np.ndarray, group_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean over the samples that got an answer, and how many did."""
    judged = ~np.isnan(outputs[:, 0])
    sums = np.column_stack([np.bincount(group_of, np.where(judged, own, 0)) for own in outputs.T])
    counts = np.bincount(group_of, judged).astype(int)
    return sums / np.where(counts, counts, np.nan)[:, None], counts


def _caveats(evaluation: Evaluation) -> Iterator[Caveat]:
    metrics = evaluation.metrics
    assert metrics
    if evaluation.refused:
        yield caveat("refused", count=evaluation.refused)
    if evaluation.unusable is not None and len(evaluation.unusable):
        yield caveat("unusable", count=len(evaluation.unusable))
    if not (metrics.beats_chance or math.isnan(metrics.merit)):
        yield caveat("chance")
    assert evaluation.held_out
    chance = chance_of(evaluation.held_out.truth)

    def may_be_all_it_learned(column: str, found: Confound) -> bool:
        """Unless the model works with the factor's levels held out, or about as well within them."""
        across, within = evaluation.across.get(column), found.within
        works_within = within and within.low > chance and within.high >= metrics.merit
        return found.alone >= (chance + metrics.merit) / 2 and not (
            works_within or (across and across.pooled.beats_chance)
        )

    confounded = [each for each, found in evaluation.confounds.items() if may_be_all_it_learned(each, found)]
    for column in dict.fromkeys(
        [*confounded, *(name for name, own in evaluation.across.items() if own is None)]
    ):
        yield caveat("confounded", column=column)
    for column, other in evaluation.across.items():
        if other and is_worse(other.pooled, other.control or metrics):
            yield caveat("worse_across", column=column)
