"""From a data set and a plan to a pipeline and the data to validate it on."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.plugins import plugins
from ..base.words import listed
from ..data.dataset import Dataset, LeftOut
from ..data.groups import number_groups
from ..data.rows import Rows, extract_rows
from ..estimators.methods import PLS, SVM
from ..evaluation.cross_validation import Problem
from ..evaluation.plan import Baseline, Plan, Prepared, Truth
from ..evaluation.record import Evaluation
from ..kind import kind_named
from ..pipeline.caveat import caveat
from ..pipeline.data import TrainingData
from ..pipeline.pipeline import Pipeline, SklearnEstimator, Step
from ..pipeline.simple_models import SIMPLE_MODELS, fit_simple
from ..pipeline.sketch import TrainingSketch
from ..targets.classification import Classes
from ..targets.profile import Profile
from ..targets.regression import Quantity
from .grouping import with_found_groups
from .truth import at_prevalence, keep_classes, make_target, require_labels, truth_of


@dataclass(frozen=True)
class Setup:
    problem: Problem
    prepared: Prepared
    evaluation: Evaluation  # all that is known before testing
    notes: tuple[str, ...]
    excluded: tuple[LeftOut, ...]


def prepare(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    """The samples in their kind's common form, or in that which the method needs."""
    own = (
        pkgutil.resolve_name(plan.method.prepare) if plan.method.prepare else kind_named(dataset.kind).prepare
    )
    grouping, preparing = monitor.split(1, 1)
    return own(keep_classes(with_found_groups(dataset, plan.jobs, grouping), plan), plan, preparing)


def set_up(dataset: Dataset, plan: Plan, monitor: Monitor) -> Setup:
    if not plan.method.prepare:
        require_labels(dataset)
    preparing, extracting, others = monitor.split(2, 6, 1)
    prepared = prepare(dataset, plan, preparing)
    truth, unlabelled = prepared.truth, []
    if truth is None:
        truth, unlabelled = truth_of(make_target(dataset, prepared, plan), prepared.dataset)
        dropped = {
            sample.name for sample in prepared.dataset.samples if sample.label and plan.request.classes
        }
        unlabelled = [each for each in unlabelled if each.name not in dropped]
    else:
        truth = replace(truth, target=at_prevalence(truth.target, plan.run_settings.prevalence))
    rows = extract_rows(prepared.extractor, list(truth.y), plan.jobs, extracting)
    y = np.array([truth.y[sample] for sample in rows.samples])
    if prepared.truth is None:
        _check_rows(rows, y, truth)
    monitor.check()
    groups, copies = number_groups([sample.group for sample in rows.samples], rows.X, rows.sample_of)
    problem = Problem(
        pipeline=_pipeline(truth, prepared, plan),
        data=TrainingData.of(rows, y, groups, truth.target.strata(y)),
        tested=np.array([sample not in truth.given for sample in rows.samples]),
        learned=np.array([sample not in truth.set_aside for sample in rows.samples]),
        options=prepared.dataset.options,
        seed=plan.request.seed,
        jobs=plan.jobs,
    )
    unusable = np.array([truth.y[sample] for sample, _ in rows.refused])
    baselines, notes = _baselines(problem, prepared, others)
    return Setup(
        problem=replace(problem, baselines=baselines),
        prepared=prepared,
        evaluation=untested(prepared, rows, copies).replace(unusable=unusable if len(unusable) else None),
        notes=(*plan.notes, *prepared.notes, *notes),
        excluded=(*prepared.excluded, *unlabelled, *rows.left_out),
    )


def untested(prepared: Prepared, rows: Rows, copies: int) -> Evaluation:
    dataset = prepared.dataset
    grouped = any(sample.group for sample in dataset.samples)
    return Evaluation(
        noun=prepared.noun or kind_named(dataset.kind).noun,
        grouping=(dataset.grouping or "the groups given by hand") if grouped else "",
        copies=copies,
        has_parts=len(rows.X) > len(rows.samples),
        caveats=(*[caveat("simulated")] * dataset.simulated, *prepared.caveats),
    )


def _pipeline(truth: Truth, prepared: Prepared, plan: Plan) -> Pipeline:
    target, steps, preprocessors = truth.target, _steps(plan.run_settings.steps), prepared.preprocessors
    summaries = (*prepared.summaries, partial(TrainingSketch.fit, landmarks=prepared.landmarks))
    if steps and plan.method.prepare:
        raise InputError(f"The method {plan.method.name!r} reads its data as it is, so it takes no steps.")
    if prepared.estimator:
        return Pipeline(target, prepared.estimator, checks=prepared.checks, summaries=summaries)
    steps = (*prepared.steps, *steps)
    parameters = {}

    def make(seed: int, jobs: int) -> Any:
        estimator = plan.method.estimator(target.name, plan.method_settings, seed, jobs)
        if hasattr(estimator, "class_names"):  # one that needs more than the classes' numbers
            estimator.set_params(class_names=target.classes)
        return estimator

    if isinstance(target, Classes):
        summaries = (Profile.fit, *summaries)
    elif steps:
        preprocessors = preprocessors[:1]
    else:  # a regressor chooses among them, or averages over them, on its own closed-form folds
        parameters, preprocessors = {"preprocessors": preprocessors, "ordered": prepared.ordered}, ()
    return Pipeline(
        target, SklearnEstimator(make, parameters), preprocessors, steps, prepared.checks, summaries
    )


def _steps(names: str | None) -> Sequence[Step]:
    asked = [name.strip() for name in (names or "").split(",") if name.strip()]
    for name in asked:
        if name not in plugins("steps"):
            raise InputError(f"There is no step {name!r}. The steps are: {listed(list(plugins('steps')))}.")
    return [plugins("steps")[name] for name in asked]


def _baselines(
    problem: Problem, prepared: Prepared, monitor: Monitor
) -> tuple[dict[str, Problem], list[str]]:
    """An untuned SVM on the preprocessed rows, or plain PLS on the raw ones; then the kind's own, and simple models."""
    pipeline, data = replace(problem.pipeline, checks=(), summaries=()), problem.data
    wanted, target = dict(prepared.baselines), pipeline.target
    if prepared.estimator is None:
        method = PLS if isinstance(target, Quantity) else SVM
        wanted = {
            method.name: Baseline(SklearnEstimator(partial(method.estimator, target.name, None)))
        } | wanted
        if isinstance(target, Classes):
            wanted |= {name: Baseline(partial(fit_simple, name)) for name in SIMPLE_MODELS}
    baselines, notes = {}, []
    for name, baseline in wanted.items():
        rows = baseline.extractor and extract_rows(baseline.extractor, data.samples, problem.jobs, monitor)
        if rows and rows.refused:
            sample, reason = rows.refused[0]
            notes.append(
                f"The method {name} could not be compared, since it cannot use {sample.name}. {reason}"
            )
            continue
        own = TrainingData.of(rows, data.y, data.groups, data.strata) if rows else data
        baselines[name] = replace(problem, pipeline=replace(pipeline, estimator=baseline.estimator), data=own)
    return baselines, notes


def _check_rows(rows: Rows, y: np.ndarray, truth: Truth) -> None:
    classes = truth.target.classes
    if not truth.target.can_learn(y):
        for sample, reason in rows.refused:
            if not classes:
                raise InputError(f"Too few samples can be used. {sample.name}: {reason}")
            if truth.y[sample] not in y:
                name = classes[truth.y[sample]]
                raise InputError(f"No sample of the class {name!r} can be used. {sample.name}: {reason}")
        raise InputError("There are too few samples with a value to learn from.")
    if not (_varies(rows.X[:100]) or _varies(rows.X)):
        raise InputError("Every feature is constant or missing, so there is nothing to learn from.")


def _varies(X: np.ndarray) -> bool:
    finite = np.isfinite(X)
    return bool(
        (X.max(axis=0, where=finite, initial=-np.inf) > X.min(axis=0, where=finite, initial=np.inf)).any()
    )
