"""The mixture rules of format 1: their models and their runs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...data.folds import assign_folds
from ...evaluation.run import Run
from ...evaluation.scoring import held_out, scored
from ...pipeline.caveat import caveat
from ...pipeline.model import Model
from ..records import build
from .runs import stated_caveats

_LIKELY_TOTAL = (0.56, 1.8)
# A run of rules had these fields of a run of classes, and did not use them. Its provenance repeats its settings.
_UNUSED = (
    "noun",
    "positive",
    "figures",
    "untuned",
    "held_out",
    "learning_curve",
    "permutation_test",
    "settings",
)


def _model(
    classes: tuple[str, ...], card: Any, rows: Any, refuses_halving: bool = False, **fields: Any
) -> Model:
    predictor = build(
        "rule-predictor",
        cosmic_rays=rows.settings.cosmic_rays,
        likely_total=_LIKELY_TOTAL if refuses_halving else (0.0, math.inf),
        **fields,
    )
    target = build("mixture", classes=classes)
    return build("model", extractor=rows, steps=(), predictor=predictor, checks=(), target=target, card=card)


def _run(
    *,
    model: Model,
    seed: int,
    miss_cost: float,
    scores: tuple[dict[str, Any], ...],
    measured: Any,
    measured_groups: np.ndarray,
    measured_answers: np.ndarray,
    learned_from_measured: bool,
    **fields: Any,
) -> Run:
    warnings = fields["warnings"]
    caveats = list(stated_caveats(model, fields["headline"], warnings))
    if names := tuple(
        name for name in model.classes if any(f"spectrum of {name} is a repeat" in each for each in warnings)
    ):
        caveats.append(caveat("redundant_reference", names=names))
    evaluation = build("evaluation", noun="measured mixture", caveats=caveats)
    if measured is not None:
        count = len(measured_groups)
        if not count or measured_answers.shape != (count, len(model.classes)):
            raise ValueError("the answers are not those of the mixtures")
        folds = np.zeros(count, np.intp)
        if learned_from_measured:  # the folds were not kept, but follow from the seed
            outer = min(fields["provenance"].settings["outer_folds"], count)
            folds = assign_folds(np.zeros(count), measured_groups, outer, np.random.default_rng(seed))
        held = held_out(
            model.target,
            [f"Mixture {number + 1}" for number in range(count)],
            measured.amounts,
            np.hstack([measured_answers, measured.fitted]),
            [None] * count,
            measured_groups,
            folds,
        )
        design = "folds" if learned_from_measured else "held-out"
        # A mixture that the model refuses in use was counted by its rules' answers, so no figure is strict.
        evaluation = scored(evaluation.replace(design=design), model.target, held).replace(strict=None)
    details = build(
        "rule-details",
        synthetic=[score["synthetic"] for score in scores],
        detection_limits=[score["detection_limit"] for score in scores],
        seed=seed,
        miss_cost=miss_cost,
        measured=measured,
    )
    kept = {key: value for key, value in fields.items() if key not in _UNUSED}
    return build("run", model=model, evaluation=evaluation, details=details, **kept)


UPGRADES: dict[str, Callable[..., Any]] = {
    "rule-model": _model,
    "rules-run": _run,
    "rule-score": dict,
    "rule-settings": dict,
}
