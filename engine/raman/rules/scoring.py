"""Setting a rule's threshold, and counting its answers on synthetic mixtures."""

from functools import cached_property
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.words import listed
from ...io.columns import fold_text
from ...targets.mixture import Counts
from .formula import Rule, parse_rule
from .mixtures import Mixtures, grid_amounts, measure_as_if, random_amounts
from .predictor import BATCH, RulePredictor

_TRAINING, _TESTING = 3000, 1000
_GRID_STEPS = {_TRAINING: 10, _TESTING: 7}


class Bench:
    """The synthetic mixtures of one predictor and seed, made when first needed."""

    def __init__(self, predictor: RulePredictor, seed: int, monitor: Monitor) -> None:
        self._model, self._seed, self._monitor = predictor, seed, monitor

    @cached_property
    def training(self) -> Mixtures:
        return self._make(_TRAINING)

    @cached_property
    def testing(self) -> Mixtures:
        return self._make(_TESTING)

    def _make(self, count: int) -> Mixtures:
        predictor, known, rng = (
            self._model,
            self._model.references,
            np.random.default_rng([self._seed, count]),
        )
        if predictor.on_raw_spectra:
            amounts = grid_amounts(len(known.names), _GRID_STEPS[count], rng)
            spectra = predictor.preparation.transform(amounts @ (known.spectra + known.floors[:, None]))
            return Mixtures(spectra=spectra, amounts=amounts, misfits=np.ones(len(amounts)), fitted=amounts)
        amounts, parts = random_amounts(known, count, predictor.trace, rng), []
        for at in range(0, count, BATCH):
            self._monitor.check()
            spectra = measure_as_if(known, amounts[at : at + BATCH], rng)
            self._monitor.check()
            scan = predictor.scan(spectra)
            parts.append(
                (scan.spectra.astype(np.float32), scan.misfits, scan.amounts, scan.unmixed.evidence > 3)
            )
        self._monitor.check()
        spectra, misfits, fitted, sound = map(np.concatenate, zip(*parts, strict=True))
        if sound.mean() < 0.5:
            raise InputError(
                "The pure spectra are too noisy for rules. Measure them longer, or crop to their bands."
            )
        made = Mixtures(spectra=spectra, amounts=amounts, misfits=misfits, fitted=fitted)
        return made if sound.all() else made.part(sound)


def settle(
    rule: Rule, threshold: float | None, predictor: RulePredictor, sets: list[Mixtures], miss_cost: float
) -> Rule:
    """The rule with its spread, and with the threshold that costs least on `sets` unless one is given."""
    index, weights = predictor.names.index(rule.component), rule.weights(predictor.axis)
    sets = [each if each.stated.all() else each.part(each.stated[:, index]) for each in sets]
    values = [each.spectra @ weights.astype(each.spectra.dtype) for each in sets]
    spread = float(values[0][np.abs(sets[0].amounts[:, index]) < 1e-9].std())
    if threshold is None and not predictor.on_raw_spectra:
        # Each set counts the same, however many mixtures it has.
        costs = [
            np.where(each.present[:, index], miss_cost, -1) / len(each.amounts)
            for each in sets
            if len(each.amounts)
        ]
        threshold = _cheapest_cut(np.concatenate(values), np.concatenate(costs), spread)
    return rule.replace(threshold=threshold or 0.0, spread=spread)


def _cheapest_cut(values: np.ndarray, costs: np.ndarray, spread: float) -> float:
    """`costs` is what calling a mixture absent adds. Blurring the values keeps one stray from placing the cut."""
    from scipy.special import expit

    blur = max(spread, 1e-6 * np.ptp(values), 1e-30) / 4
    absent, present = values[costs < 0], values[costs > 0]
    cuts = np.linspace(
        np.median(absent) - 3 * spread, max(np.quantile(present, 0.3), np.median(absent) + 6 * spread), 400
    )
    best = cuts[(expit((cuts[:, None] - values) / blur) @ costs).argmin()]
    return round(float(best), 1 - int(np.floor(np.log10(blur))))


def answers_of(predictor: RulePredictor, mixtures: Mixtures) -> np.ndarray:
    return predictor.values(mixtures.spectra) >= predictor.thresholds(mixtures.misfits)


def synthetic_scores(predictor: RulePredictor, seed: int, monitor: Monitor) -> dict[str, tuple[Any, ...]]:
    """Those fields of `RuleDetails`, on mixtures that training did not use."""
    testing = Bench(predictor, seed, monitor).testing
    margins = predictor.values(testing.spectra) - predictor.thresholds(testing.misfits)
    rules = range(len(predictor.rules))
    return {
        "synthetic": tuple(Counts.of(testing.present[:, at], margins[:, at] >= 0) for at in rules),
        "detection_limits": tuple(_detection_limit(testing.amounts[:, at], margins[:, at]) for at in rules),
    }


def _detection_limit(amounts: np.ndarray, margins: np.ndarray) -> float | None:
    """Where the margin's line, less the scatter that 95% of scant mixtures stay within, reaches zero."""
    slope = np.polyfit(amounts, margins, 1)[0]
    scant = np.abs(amounts) <= max(0.15, np.quantile(np.abs(amounts), 0.3))
    if slope <= 0 or np.mean(margins[amounts <= 0] >= 0) > 0.5:
        return None
    limit = -np.quantile(margins[scant] - slope * amounts[scant], 0.05) / slope
    return float(max(limit, 0)) if limit <= 1 else None


def own_rules(text: str | None, predictor: RulePredictor) -> dict[str, tuple[Rule, float | None]]:
    """The rules and thresholds in "name: formula; name: formula", by component."""
    written = {}
    for entry in filter(str.strip, (text or "").split(";")):
        cuts = [at for at, mark in enumerate(entry) if mark == ":"] or [len(entry)]
        known = {fold_text(name) for name in predictor.names}
        cut = next((at for at in cuts if fold_text(entry[:at]) in known), cuts[0])
        name = component_named(entry[:cut], predictor)
        written[name] = parse_rule(name, entry[cut + 1 :], predictor.axis)
    return written


def component_named(name: str, predictor: RulePredictor) -> str:
    for known in predictor.names:
        if fold_text(known) == fold_text(name):
            return known
    raise InputError(
        f"There is no component {name.strip()[:40]!r}. The components are: {listed(predictor.names)}."
    )
