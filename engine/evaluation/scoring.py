"""From a model's outputs on unseen samples to the `Evaluation`, whatever the design."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..pipeline.caveat import Caveat, caveat
from ..pipeline.model import Target
from .record import Evaluation, HeldOut

# A drop in balanced accuracy or R² smaller than this is the ordinary scatter between two sets of folds.
NOTABLY_WORSE = 0.01
_FOUND_HERE = ("chance", "refused", "confounded", "worse_across")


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
    metrics = strict = target.score(held.truth, answered, held.groups)
    if evaluation.design != "folds":
        held = held.replace(outputs=answered, predicted=target.decide(answered))
    elif held.reasons:
        metrics = target.score(held.truth, held.outputs, held.groups)
    evaluation = evaluation.replace(held_out=held, refused=len(held.reasons), metrics=metrics, strict=strict)
    others = (each for each in evaluation.caveats if each.code not in _FOUND_HERE)
    return evaluation.replace(caveats=(*_caveats(evaluation), *others))


def _caveats(evaluation: Evaluation) -> Iterator[Caveat]:
    metrics = evaluation.metrics
    assert metrics
    if evaluation.refused:
        yield caveat("refused", count=evaluation.refused)
    if not (metrics.beats_chance or math.isnan(metrics.figure)):
        yield caveat("chance")
    for column, other in evaluation.across.items():
        if other is None:
            yield caveat("confounded", column=column)
        elif other.pooled.merit < metrics.merit - NOTABLY_WORSE:
            yield caveat("worse_across", column=column)
