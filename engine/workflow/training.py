"""One run: validate a method on held-out groups, and fit the final model on everything."""

import time
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor, Recorder
from ..base.words import counted
from ..data.dataset import Dataset
from ..data.rows import Transform
from ..data.simulated import SIMULATED
from ..evaluation.nested import Outcome, Trial, figures_of, fold_trials, gather, run_trials
from ..evaluation.questions import Across, batch_folds, learning_curve, permutation_test
from ..kind import Kind, Plan, kind_named
from ..results.familiarity import turned_away
from ..results.figures import HeldOut
from ..results.model import Card
from ..results.run import FINAL_CURVE, FROM_SETTING, Provenance, Request, Run
from .account import give_account
from .planning import make_plan, make_request
from .problems import Posed, keep_classes, pose
from .provenance import file_hashes, labelling, outdated, versions


def train(
    dataset: Dataset,
    request: Request | None = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **changes: Any,
) -> Run:
    """Keywords are `Request` fields (method, seed, classes, positive) or settings.

    `train(dataset, run.provenance.request)` repeats a run exactly, with any number of `jobs`.
    """
    started, clock = datetime.now(UTC), time.perf_counter()
    kind = kind_named(dataset.kind)
    plan = make_plan(dataset.kind, make_request(request, changes), jobs)
    recorder = Recorder(monitor or Monitor())
    hashes = file_hashes(dataset, recorder)
    run = kind.study(keep_classes(dataset, plan), plan, recorder) or _validate(dataset, kind, plan, recorder)
    settings = (plan.kind_settings, plan.method_settings, plan.run_settings)
    provenance = Provenance(
        request=plan.request,
        settings={key: value for part in settings for key, value in part.model_dump().items()},
        sources=tuple(str(source.absolute()) for source in dataset.sources),
        read_options=dataset.options,
        file_hashes=hashes | {FROM_SETTING + name: own for name, own in run.provenance.file_hashes.items()},
        labelling=labelling(dataset),
        unreadable=dataset.unreadable,
        versions=versions(),
        started=started.isoformat(timespec="seconds"),
        seconds=time.perf_counter() - clock,
    )
    run = run.replace(
        provenance=provenance,
        curves=run.curves or recorder.curves(),
        notes=tuple(dict.fromkeys((*dataset.notes, *run.notes))),
    )
    recorder.progress(1.0, "Done")
    return _with_card(run, dataset, kind, plan)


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
    monitor = monitor or Monitor()
    if run.held_out is None:
        raise InputError("This run has no held-out answers to examine.")
    if reason := outdated([run], dataset, monitor)[0]:
        raise InputError(f"{reason} Train again first.")
    asked = {"learning_curve": learning_curve, "permutations": permutations}
    plan = make_plan(dataset.kind, make_request(run.provenance.request, asked), jobs)
    posing, asking = monitor.split(1, 19)
    run = _ask_questions(run, pose(dataset, plan, posing), plan, asking)
    added = {key: value for key, value in asked.items() if value}
    origin = run.provenance
    return run.replace(
        provenance=origin.replace(
            request=make_request(origin.request, added), settings=origin.settings | added
        )
    )


def _validate(dataset: Dataset, kind: Kind, plan: Plan, monitor: Monitor) -> Run:
    settings = plan.run_settings
    extra = 8 * settings.learning_curve + 14 * settings.permutations
    posing, fitting, asking, finishing = monitor.split(2, 17, extra, 1)
    posed = pose(dataset, plan, posing)
    problem = posed.problem
    folds = problem.outer_folds(settings.outer_folds)
    outer = [] if folds is None else fold_trials(folds, named=True, with_untuned=True)
    batches = {} if folds is None else batch_folds(problem)
    across = {column: [] if own is None else fold_trials(own) for column, own in batches.items()}
    everything = np.ones(len(problem.y), dtype=bool)
    trials = [
        Trial(everything, ~everything, FINAL_CURVE),
        *outer,
        *(t for own in across.values() for t in own),
    ]
    outcome_of = dict(zip(trials, run_trials(problem, trials, fitting, "Training and testing"), strict=True))
    final, outcomes = outcome_of[trials[0]], [outcome_of[trial] for trial in outer]

    figures = figures_of(problem, outcomes) if outcomes else None
    across_figures = {
        c: Across.of(problem, [outcome_of[t] for t in own]) if own else None for c, own in across.items()
    }
    account = give_account(posed, kind, figures, len(outer), across_figures)
    recipe = final.model.recipe
    run = Run(
        model=final.model,
        headline=account.headline,
        validation=account.validation,
        noun=posed.prepared.noun or kind.noun,
        positive=posed.positive,
        class_counts=tuple(np.bincount(problem.y).tolist()),
        figures=figures,
        features=problem.extractor.features(),
        selected=tuple(final.learned.selected.tolist()),
        used=final.learned.used,
        parameters=({} if type(recipe) is Transform else {"preparation": recipe.describe()})
        | final.learned.parameters,
        search_score=final.learned.search_score,
        findings=account.findings,
        notes=(*posed.prepared.notes, *final.learned.notes, *_gaps_note(problem.rows.X)),
        warnings=account.warnings,
        excluded=posed.excluded,
    )
    if folds is not None:
        run = _ask_questions(_with_held_out(run, posed, folds, outcomes), posed, plan, asking)
    return kind.finish(run, posed.prepared, [outcome.model for outcome in outcomes], plan, finishing)


def _gaps_note(X: np.ndarray) -> list[str]:
    gaps = X.size - int(np.isfinite(X).sum())
    note = f"{counted(gaps, 'missing or infinite value')} took the feature's median in the training data."
    return [note] if gaps else []


def _with_held_out(run: Run, posed: Posed, folds: np.ndarray, outcomes: list[Outcome]) -> Run:
    problem = posed.problem
    chosen = np.concatenate([outcome.learned.selected for outcome in outcomes]).astype(np.intp)
    unfamiliar = int(gather(outcomes, "unfamiliar").sum())
    finding = turned_away(unfamiliar, len(folds), run.noun)
    return run.replace(
        untuned=figures_of(problem, outcomes, untuned=True),
        held_out=HeldOut(
            samples=tuple(sample.name for sample in problem.rows.samples),
            truth=problem.y,
            predicted=gather(outcomes, "predicted"),
            probabilities=gather(outcomes, "probabilities"),
            groups=problem.groups,
            folds=folds,
        ),
        frequency=np.bincount(chosen, minlength=problem.rows.X.shape[1]) / len(outcomes),
        findings=(*run.findings, finding),
    )


def _ask_questions(run: Run, posed: Posed, plan: Plan, monitor: Monitor) -> Run:
    assert run.figures and run.untuned and run.held_out
    settings, observed = plan.run_settings, run.figures.balanced_accuracy.value
    growing, shuffling = monitor.split(settings.learning_curve, 2 * settings.permutations)
    if settings.learning_curve:
        full = (run.figures.accuracy.value, run.untuned.accuracy.value)
        run = run.replace(learning_curve=learning_curve(posed.problem, run.held_out.folds, full, growing))
    if settings.permutations:
        test = permutation_test(
            posed.problem, settings.outer_folds, observed, settings.permutations, shuffling
        )
        run = run.replace(permutation_test=test)
    return run


def _with_card(run: Run, dataset: Dataset, kind: Kind, plan: Plan) -> Run:
    if dataset.simulated:
        warning = "This model was trained on simulated data."
        run = run.replace(headline=f"{SIMULATED} {run.headline}", warnings=(warning, *run.warnings))
    options = dataset.options
    lasting = {key: value for key, value in options.settings.items() if key in kind.lasting_read_settings}
    if settled := run.model.card.read_options:
        lasting = settled.settings | lasting
    card = Card(
        kind=kind.name,
        method=run.model.card.method or plan.method.name,
        headline=run.headline,
        figures=run.figures,
        warnings=run.warnings,
        simulated=dataset.simulated,
        read_options=type(options)(
            rate=options.rate, unit=options.unit, laser=options.laser, settings=lasting
        ),
    )
    return run.replace(model=run.model.replace(card=card))
