"""One run: validate a method on held-out groups, and fit the final model on everything."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor, Recorder
from ..base.words import counted
from ..data.dataset import Dataset, ReadOptions
from ..evaluation.confounds import across, across_folds, confound, factors_of, telling_factors
from ..evaluation.control import with_control
from ..evaluation.cross_validation import (
    NOT_TESTED,
    FoldResult,
    Problem,
    Split,
    cross_validate,
    gather,
    score,
    splits_of,
)
from ..evaluation.plan import Plan
from ..evaluation.record import Evaluation
from ..evaluation.resampling import learning_curve, permutation_test
from ..evaluation.run import FINAL_CURVE, Request, Run
from ..evaluation.scoring import held_out, scored
from ..kind import kind_named
from ..pipeline.caveat import Caveat, caveat
from ..pipeline.model import Card
from ..reporting.sentences import worded
from .group_verdicts import group_source
from .grouping import unidentified
from .loading import with_target
from .planning import as_method, make_plan, make_request
from .problems import Setup, set_up
from .provenance import Origin, outdated

_QUESTIONS = ("learning_curve", "permutations")


def train(
    dataset: Dataset,
    request: Request | None = None,
    *,
    method: Any = None,
    target: str | None = None,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **changes: Any,
) -> Run:
    """Fit a model and estimate its accuracy by nested, grouped cross-validation.

    Parameters
    ----------
    dataset
        What `load` returned.
    request
        An earlier run's `provenance.request` repeats it exactly, with any number of `jobs`.
    method
        A method's name, or any scikit-learn classifier or regressor. The default is "auto".
    target
        A column of numbers to predict as a quantity.
    **changes
        `seed`, `classes`, `positive`, or any setting.

    Returns
    -------
    Run
        With the final `model` and its `evaluation`.

    Examples
    --------
    >>> run = train(load("spectra.csv"), target="glucose", seed=1)
    >>> run.figures.rmse
    """
    recorder = Recorder(monitor or Monitor())
    dataset = with_target(dataset, target, jobs, recorder)
    origin = Origin(dataset, recorder)
    own = None if method is None else as_method(method, dataset.kind)
    plan = make_plan(dataset, make_request(request, changes | {"method": own and own.name}), jobs, own)
    settings = plan.run_settings
    preparing, fitting, asking = recorder.split(
        2, 18, 8 * settings.learning_curve + 14 * settings.permutations
    )
    setup = set_up(dataset, plan, preparing)
    folds = _outer_folds(setup.problem, plan)
    run = _validate(setup, folds, fitting)
    if folds is not None:
        run = run.replace(evaluation=_ask_questions(run.evaluation, setup.problem, folds, plan, asking))
    parts = (plan.kind_settings, plan.method_settings, settings)
    values = {key: value for part in parts for key, value in part.model_dump().items()}
    run = run.replace(
        model=run.model.replace(card=_card(dataset, setup, plan)),
        curves=recorder.curves(),
        notes=tuple(dict.fromkeys((*dataset.notes, *run.notes))),
        provenance=origin.provenance(plan.request, values, setup.prepared.file_hashes),
    )
    recorder.progress(1.0, "Done")
    return worded(run)


def examine(
    run: Run,
    dataset: Dataset,
    *,
    learning_curve: bool = False,
    permutations: int = 0,
    jobs: int | None = None,
    monitor: Monitor | None = None,
) -> Run:
    """The run with a learning curve or a permutation test added, as if it had been asked for at the start."""
    monitor, origin = monitor or Monitor(), run.provenance
    if run.held_out is None or run.evaluation.design == "outside":
        raise InputError("Only a training run with held-out answers can be examined.")
    dataset = with_target(dataset, origin.read_options and origin.read_options.target, jobs, monitor)
    if reason := outdated([run], dataset, monitor)[0]:
        raise InputError(f"{reason} Train again first.")
    asked: dict[str, Any] = dict(zip(_QUESTIONS, (learning_curve, permutations), strict=True))
    plan = make_plan(dataset, make_request(origin.request, asked), jobs)
    preparing, asking = monitor.split(1, 19)
    problem = set_up(dataset, plan, preparing).problem
    if plan.target != run.model.target.name or problem.tested.sum() != len(run.held_out.samples):
        raise InputError("An earlier version of Swarmscope made this run in another way. Train again first.")
    folds = np.full(len(problem.data), NOT_TESTED)
    folds[problem.tested] = run.held_out.folds
    added = {key: value for key, value in asked.items() if value}
    return run.replace(
        evaluation=_ask_questions(run.evaluation, problem, folds, plan, asking),
        provenance=origin.replace(
            request=make_request(origin.request, added), settings=origin.settings | added
        ),
    )


def _outer_folds(problem: Problem, plan: Plan) -> np.ndarray | None:
    """Settings that could take no effect are refused before the work starts."""
    folds, settings = problem.folds(plan.run_settings.outer_folds), plan.run_settings
    for key in _QUESTIONS if folds is None else ():
        if key in plan.request.settings and getattr(settings, key):
            raise InputError(f"There is nothing to test this model on, so {key} cannot be set.")
    if "outer_folds" in plan.request.settings and not (problem.tested.any() and problem.learned.all()):
        raise InputError("This run is not validated in folds, so outer_folds cannot be set.")
    return folds


def _validate(setup: Setup, folds: np.ndarray | None, monitor: Monitor) -> Run:
    problem, prepared, data = setup.problem, setup.prepared, setup.problem.data
    fitting, scanning, describing = monitor.split(17, prepared.scan is not None, 0.5)
    # With samples set aside, the model that is tested is the very one that is saved.
    last = Split(problem.learned, ~problem.learned, FINAL_CURVE, final=True)
    outer = (
        splits_of(folds, True, list(problem.baselines)) if folds is not None and problem.learned.all() else []
    )
    factors = factors_of(data, kind_named(prepared.dataset.kind).conditions) if outer else []
    telling = telling_factors(data, factors)
    batches = across_folds(problem, factors, telling)
    by_batch = {column: [] if own is None else splits_of(own) for column, own in batches.items()}
    splits = [last, *outer, *(split for own in by_batch.values() for split in own)]
    result_of = dict(
        zip(splits, cross_validate(problem, splits, fitting, "Training and testing"), strict=True)
    )
    final, evaluation = result_of[last], setup.evaluation
    model, fitted, results = final.model, final.fitted, [result_of[split] for split in outer] or [final]
    if folds is None:
        evaluation = _not_validated(evaluation, problem)
    else:
        places, outputs, reasons = gather(results)
        names = [data.samples[place].name for place in places]
        held = held_out(
            model.target, names, data.y[places], outputs, reasons, data.groups[places], folds[places]
        )
        plain, by_factor = score(problem, results), dict.fromkeys(batches)
        for column, own in batches.items():
            if own is not None:
                found = across(problem, [result_of[split] for split in by_batch[column]])
                by_factor[column] = with_control(found, own, plain, problem, Monitor(cancel=monitor.cancel))
        evaluation = evaluation.replace(
            design="folds" if outer else "held-out",
            baselines={name: score(problem, results, name) for name in results[0].baselines},
            across=by_factor,
            confounds={
                each.title: confound(telling[each.title], each.levels[places], held)
                for each in factors
                if each.title in telling
            },
            scan=prepared.scan
            and prepared.scan(held, [each.model for each in results], problem.jobs, scanning),
            caveats=(*evaluation.caveats, *_unknown_people(setup) * bool(outer)),
        )
        evaluation = scored(evaluation, model.target, held)
    preparation = ", ".join(text for step in model.steps if (text := step.describe()) != "none") or "none"
    return Run(
        model=model,
        evaluation=evaluation.replace(caveats=(*evaluation.caveats, *fitted.caveats)),
        class_counts=model.target.counts(data.y[problem.learned]),
        features=model.features(),
        selected=tuple(fitted.selected.tolist()),
        used=fitted.used,
        importance=fitted.importance,
        frequency=_frequency(final, results) if outer else None,
        parameters=({"preparation": preparation} if model.steps else {}) | fitted.parameters,
        search_score=fitted.search_score,
        details=prepared.details and prepared.details(model, data, describing),
        notes=(*setup.notes, *fitted.notes, *_gaps_note(data.all_rows.X)),
        excluded=setup.excluded,
    )


def _unknown_people(setup: Setup) -> list[Caveat]:
    """Epochs say for themselves whose they are, and so do mixtures."""
    prepared = setup.prepared
    if prepared.whole_of or prepared.truth:
        return []
    count = unidentified(replace(prepared.dataset, samples=setup.problem.data.samples))
    return [caveat("no_groups", count=count)] * bool(count)


def _not_validated(evaluation: Evaluation, problem: Problem) -> Evaluation:
    if not problem.tested.any():  # the method has said why
        return evaluation
    data, classes = problem.data, problem.pipeline.target.classes
    lone = [
        name for at, name in enumerate(classes) if data.y.ndim == 1 and np.ptp(data.groups[data.y == at]) == 0
    ]
    return evaluation.replace(caveats=(caveat("too_few_groups", classes=tuple(lone)), *evaluation.caveats))


def _frequency(final: FoldResult, results: Sequence[FoldResult]) -> np.ndarray:
    """Columns that a step makes are matched by their names."""
    names = final.model.features().names
    if final.model.derived_features is None:
        chosen = np.concatenate([each.fitted.selected for each in results]).astype(np.intp)
        return np.bincount(chosen, minlength=len(names)) / len(results)
    counts = Counter(each.model.features().names[at] for each in results for at in each.fitted.selected)
    return np.array([counts[name] for name in names]) / len(results)


def _gaps_note(X: np.ndarray) -> list[str]:
    gaps = X.size - int(np.isfinite(X).sum())
    note = f"{counted(gaps, 'missing or infinite value')} took the feature's median in the training data."
    return [note] if gaps else []


def _ask_questions(
    evaluation: Evaluation, problem: Problem, folds: np.ndarray, plan: Plan, monitor: Monitor
) -> Evaluation:
    settings = plan.run_settings
    growing, shuffling = monitor.split(settings.learning_curve, 2 * settings.permutations)
    if settings.learning_curve:
        evaluation = evaluation.replace(learning_curve=learning_curve(problem, folds, evaluation, growing))
    if count := settings.permutations:
        test = permutation_test(problem, settings.outer_folds, evaluation, count, shuffling)
        evaluation = evaluation.replace(permutation_test=test)
    return evaluation


def _card(dataset: Dataset, setup: Setup, plan: Plan) -> Card:
    options, kind = dataset.options, kind_named(dataset.kind)
    lasting = {key: value for key, value in options.settings.items() if key in kind.lasting_read_settings}
    settings = {**setup.prepared.read_settings, **lasting}
    return Card(
        kind=kind.name,
        method=plan.method.name,
        simulated=dataset.simulated,
        group_source=group_source(setup.prepared.dataset),
        read_options=ReadOptions(
            rate=options.rate, unit=options.unit, laser=options.laser, settings=settings
        ),
    )
