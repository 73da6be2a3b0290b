"""Setting thresholds, counting a rule's answers, and doing both again after an edit."""

from functools import cached_property

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.threads import single_blas_thread
from ...base.words import listed
from ...io.columns import fold_text
from ...data.simulated import SIMULATED
from .formula import Rule, parse_rule
from .mixtures import Mixtures, grid_amounts, measure_as_if, random_amounts
from .predictor import BATCH, RuleModel
from .run import Counts, RuleScore, RulesRun, put_in_words

_TRAINING, _TESTING = 3000, 1000
_GRID_STEPS = {_TRAINING: 10, _TESTING: 7}


class Bench:
    """The synthetic mixtures of one model and seed, made when first needed."""

    def __init__(self, model: RuleModel, seed: int, monitor: Monitor) -> None:
        self._model, self._seed, self._monitor = model, seed, monitor

    @cached_property
    def training(self) -> Mixtures:
        return self._make(_TRAINING)

    @cached_property
    def testing(self) -> Mixtures:
        return self._make(_TESTING)

    def _make(self, count: int) -> Mixtures:
        model, known, rng = self._model, self._model.references, np.random.default_rng([self._seed, count])
        if model.on_raw_spectra:
            amounts = grid_amounts(len(known.names), _GRID_STEPS[count], rng)
            spectra = model.preparation.transform(amounts @ (known.spectra + known.floors[:, None]))
            return Mixtures(spectra=spectra, amounts=amounts, misfits=np.ones(len(amounts)), fitted=amounts)
        amounts, parts = random_amounts(known, count, model.trace, rng), []
        for at in range(0, count, BATCH):
            self._monitor.check()
            spectra = measure_as_if(known, amounts[at : at + BATCH], rng)
            self._monitor.check()
            scan = model.scan(spectra)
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
    rule: Rule, threshold: float | None, model: RuleModel, sets: list[Mixtures], miss_cost: float
) -> Rule:
    """The rule with its spread, and with the threshold that costs least on `sets` unless one is given."""
    index, weights = model.classes.index(rule.component), rule.weights(model.rows.axis)
    sets = [each if each.stated.all() else each.part(each.stated[:, index]) for each in sets]
    values = [each.spectra @ weights.astype(each.spectra.dtype) for each in sets]
    spread = float(values[0][np.abs(sets[0].amounts[:, index]) < 1e-9].std())
    if threshold is None and not model.on_raw_spectra:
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


def answers_of(model: RuleModel, mixtures: Mixtures) -> np.ndarray:
    return model.values(mixtures.spectra) >= model.thresholds(mixtures.misfits)


def with_scores(run: RulesRun, testing: Mixtures) -> RulesRun:
    model, measured = run.model, run.measured
    margins = model.values(testing.spectra) - model.thresholds(testing.misfits)
    scores = []
    for index in range(len(model.rules)):
        score = RuleScore(
            synthetic=Counts.of(testing.present[:, index], margins[:, index] >= 0),
            detection_limit=_detection_limit(testing.amounts[:, index], margins[:, index]),
        )
        if (
            measured is not None
            and run.measured_answers is not None
            and (stated := measured.stated[:, index]).any()
        ):
            errors = (measured.fitted - measured.amounts)[stated, index]
            score = score.replace(
                measured=Counts.of(measured.present[stated, index], run.measured_answers[stated, index]),
                amount_error=float(np.sqrt(np.mean(errors**2))) if np.isfinite(errors).all() else None,
            )
        scores.append(score)
    return put_in_words(run.replace(scores=tuple(scores)))


def _detection_limit(amounts: np.ndarray, margins: np.ndarray) -> float | None:
    """Where the margin's line, less the scatter that 95% of scant mixtures stay within, reaches zero."""
    slope = np.polyfit(amounts, margins, 1)[0]
    scant = np.abs(amounts) <= max(0.15, np.quantile(np.abs(amounts), 0.3))
    if slope <= 0 or np.mean(margins[amounts <= 0] >= 0) > 0.5:
        return None
    limit = -np.quantile(margins[scant] - slope * amounts[scant], 0.05) / slope
    return float(max(limit, 0)) if limit <= 1 else None


def own_rules(text: str | None, model: RuleModel) -> dict[str, tuple[Rule, float | None]]:
    """The rules and thresholds in "name: formula; name: formula", by component."""
    written = {}
    for entry in filter(str.strip, (text or "").split(";")):
        cuts = [at for at, mark in enumerate(entry) if mark == ":"] or [len(entry)]
        known = {fold_text(name) for name in model.classes}
        cut = next((at for at in cuts if fold_text(entry[:at]) in known), cuts[0])
        name = _component(entry[:cut], model)
        written[name] = parse_rule(name, entry[cut + 1 :], model.rows.axis)
    return written


def _component(name: str, model: RuleModel) -> str:
    for known in model.classes:
        if fold_text(known) == fold_text(name):
            return known
    raise InputError(
        f"There is no component {name.strip()[:40]!r}. The components are: {listed(model.classes)}."
    )


def edit_rule(run: RulesRun, component: str, formula: str, monitor: Monitor | None = None) -> RulesRun:
    """A new run in which one rule is as written, scored on the same mixtures as before.

    A formula without ">= number" gets the threshold that costs least on the training mixtures.
    """
    name = _component(component, run.model)
    index = run.classes.index(name)
    rule, threshold = parse_rule(name, formula, run.model.rows.axis)
    bench = Bench(run.model, run.seed, monitor or Monitor())
    with single_blas_thread():
        learned = [run.measured] if run.learned_from_measured and run.measured is not None else []
        rule = settle(rule, threshold, run.model, [bench.training, *learned], run.miss_cost)
        model = run.model.replace(rules=(*run.model.rules[:index], rule, *run.model.rules[index + 1 :]))
        answers = run.measured_answers
        if run.measured is not None and answers is not None:
            answers = np.where(np.arange(len(run.classes)) == index, answers_of(model, run.measured), answers)
        edited = with_scores(run.replace(model=model, measured_answers=answers), bench.testing)
    written = {
        "rules": "; ".join(f"{each.component}: {each.formula()}" for each in model.rules if each.by_hand)
    }
    origin = run.provenance
    headline = f"{SIMULATED} " * model.card.simulated + edited.headline
    return edited.replace(
        headline=headline,
        model=model.replace(card=model.card.replace(headline=headline)),
        settings=run.settings.replace(**written),
        provenance=origin.replace(
            request=origin.request.replace(method="rules", settings=origin.request.settings | written),
            settings=origin.settings | written,
        ),
    )
