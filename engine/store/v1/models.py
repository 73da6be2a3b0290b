"""The models of format 1 that answer with a class, and their parts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...data.rows import Transform
from ...pipeline.model import Model
from ...pipeline.novelty import NoveltyCheck
from ...pipeline.sketch import TrainingSketch
from ..records import build

# The novelty check kept this many training rows at most, clipped to this many standard deviations.
_MAX_KNOWN_ROWS, _CLIP = 1500, 12.0


def _model(
    target: str,
    of_target: dict[str, Any],
    own_check: Any = None,
    own_summary: Any = None,
    /,
    *,
    classes: tuple[str, ...],
    card: Any,
    extractor: Any,
    recipe: Any,
    classifier: Any,
    familiarity: NoveltyCheck,
    profile: Any,
    costs: np.ndarray,
) -> Model:
    # Only the class to detect could be given a cost, or be scanned for alone.
    named = [name for name, cost in zip(classes, costs, strict=True) if cost != 1]
    named = named or (rules.classes if (rules := of_target.get("rules")) else ())
    positive = named[0] if len(named) == 1 else None
    return build(
        "model",
        extractor=extractor,
        steps=() if type(recipe) is Transform else (recipe,),
        predictor=classifier,
        checks=_present(familiarity, own_check),
        target=build(target, classes=classes, costs=costs, positive=positive, **of_target),
        summaries=_present(profile, own_summary, _sketch(familiarity)),
        card=card,
    )


def _present(*parts: Any) -> tuple[Any, ...]:
    return tuple(part for part in parts if part is not None)


def _sketch(check: NoveltyCheck) -> TrainingSketch | None:
    if not 0 < len(check.known) < _MAX_KNOWN_ROWS:
        return None
    exact = (np.abs(check.known) < _CLIP).all(axis=0)
    if not exact.any():
        return None
    centre, scale = check.centre[exact], check.scale[exact]
    with np.errstate(all="raise", under="ignore"):
        return TrainingSketch.of(check.known[:, exact] * scale + centre, check.columns[exact], centre, scale)


def _screened_model(screen: Any, **fields: Any) -> Model:
    return _model("classes", {}, screen, **fields)


def _sweep_model(means: np.ndarray, spreads: np.ndarray, screen: Any = None, **fields: Any) -> Model:
    return _model("classes", {}, screen, build("sweep-summary", means=means, spreads=spreads), **fields)


def _eeg_model(gain: Any, rules: Any, longest: float | None, seeks_seizures: bool, **fields: Any) -> Model:
    scanning = {"rules": rules, "longest": longest, "seeks_seizures": seeks_seizures}
    return _model("eeg-events", scanning, gain, **fields)


def _classifier(sharpness: float, **fields: Any) -> Any:
    return build("classifier", temperature=1 / sharpness if sharpness else math.inf, **fields)


def _figures(confusion: np.ndarray, **fields: Any) -> Any:
    if confusion.shape != (len(fields["sensitivity"]),) * 2:
        raise ValueError("the confusion counts are not those of the classes")
    return build("class-metrics", confusion=confusion, counts=confusion.sum(axis=1).tolist(), **fields)


UPGRADES: dict[str, Callable[..., Any]] = {
    "class-model": partial(_model, "classes", {}),
    "unlabelled-alpha-model": partial(_model, "classes", {"calibrated": False}),
    "screened-model": _screened_model,
    "sweep-model": _sweep_model,
    "eeg-model": _eeg_model,
    "classifier": _classifier,
    "figures": _figures,
    "card": lambda figures, **fields: build("card", metrics=figures, **fields),
    "familiarity": lambda least_spread, **fields: build("novelty-check", min_spread=least_spread, **fields),
    # These models were trained on stretches marked as bad too, and on all the power in the alpha band.
    "eeg-extractor": partial(build, "eeg-extractor", skips_marked=False),
    "alpha-extractor": partial(build, "alpha-extractor", peak_margin=math.inf),
}
