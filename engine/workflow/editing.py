"""Replacing one of a run's mixture rules with one written by hand."""

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.threads import single_blas_thread
from ..evaluation.run import Run
from ..evaluation.scoring import scored
from ..pipeline.caveat import caveat
from ..raman.rules.details import RuleDetails
from ..raman.rules.formula import parse_rule
from ..raman.rules.predictor import RulePredictor
from ..raman.rules.scoring import Bench, answers_of, component_named, settle, synthetic_scores
from ..raman.rules.settings import RULES
from ..reporting.sentences import worded


def edit_rule(run: Run, component: str, formula: str, monitor: Monitor | None = None) -> Run:
    """A new run in which one rule is as written, scored on the same mixtures as before.

    A formula without ">= number" gets the threshold that costs least on the training mixtures.
    """
    predictor, details, evaluation, monitor = (
        run.model.predictor,
        run.details,
        run.evaluation,
        monitor or Monitor(),
    )
    if not (isinstance(predictor, RulePredictor) and isinstance(details, RuleDetails)):
        raise InputError("Only a training run of mixture rules has rules to edit.")
    name = component_named(component, predictor)
    index, (rule, threshold) = run.classes.index(name), parse_rule(name, formula, predictor.axis)
    with single_blas_thread():
        learned = [details.measured] if evaluation.design == "folds" and details.measured else []
        sets = [Bench(predictor, details.seed, monitor).training, *learned]
        rule = settle(rule, threshold, predictor, sets, details.miss_cost)
        predictor = predictor.replace(rules=(*predictor.rules[:index], rule, *predictor.rules[index + 1 :]))
        details = details.replace(**synthetic_scores(predictor, details.seed, monitor))
    # The learning curve and the permutation test were those of the old rule.
    caveats = (*evaluation.caveats, *[caveat("edited_rules")] * (not evaluation.has("edited_rules")))
    evaluation = evaluation.replace(caveats=caveats, learning_curve=None, permutation_test=None)
    if (held := run.held_out) and details.measured:
        outputs, judged = held.outputs.copy(), ~held.refused
        outputs[judged, index] = answers_of(predictor, details.measured)[judged, index]
        target = run.model.target
        evaluation = scored(
            evaluation, target, held.replace(outputs=outputs, predicted=target.decide(outputs))
        )
    written = {
        "rules": "; ".join(f"{each.component}: {each.formula()}" for each in predictor.rules if each.by_hand)
    }
    origin = run.provenance
    request = origin.request.replace(method=RULES.name, settings=origin.request.settings | written)
    return worded(
        run.replace(
            model=run.model.replace(predictor=predictor),
            evaluation=evaluation,
            details=details,
            selected=tuple(predictor.leading_points().tolist()),
            provenance=origin.replace(request=request, settings=origin.settings | written),
        )
    )
