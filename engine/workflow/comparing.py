"""Running several methods on the same folds, features and budget."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor, Step
from ..base.settings import Value, build_settings, refuse_unknown
from ..base.threads import cancellable
from ..data.dataset import Dataset
from ..estimators.method import Method
from ..evaluation.comparison import Comparison, Contender
from ..evaluation.resampling import paired_p_value
from ..evaluation.run import FINAL_CURVE, Request, Run
from ..evaluation.settings import RunSettings
from ..reporting.sentences import worded_comparison
from .loading import with_target
from .planning import as_method, make_plan, make_request, setting_groups, target_of
from .problems import set_up
from .training import train

DEFAULT_BUDGET = 400
DEFAULT_REPEATS = 3


def compare(
    dataset: Dataset,
    methods: Sequence[Any],
    request: Request | None = None,
    *,
    target: str | None = None,
    repeats: int = DEFAULT_REPEATS,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **changes: Any,
) -> Comparison:
    """Validate several methods on the same folds, features and budget, and test the leader against each.

    Parameters
    ----------
    methods
        Names of methods, or scikit-learn estimators.
    repeats
        How many seeds to run.
    target, **changes
        As for `train`. Each method takes the settings that it has.

    Returns
    -------
    Comparison
        With a `Contender` for each method.

    Examples
    --------
    >>> compare(load("genes.csv"), ["auto", "ga", LogisticRegression()]).leader.method
    """
    clock, monitor, request = time.perf_counter(), monitor or Monitor(), make_request(request, changes)
    dataset = with_target(dataset, target, jobs, monitor)
    entered = _named_apart([as_method(each, dataset.kind) for each in methods])
    if len(entered) < 2:
        raise InputError("A comparison needs at least two different methods.")
    if not 1 <= repeats <= 100:
        raise InputError(f"repeats cannot be {repeats}: it should be from 1 to 100.")
    requests = _requests(dataset, entered, request)
    plans = [make_plan(dataset, own, jobs, method) for method, own in zip(entered, requests, strict=True)]
    if len({plan.target for plan in plans}) > 1:
        raise InputError("These methods predict different things, so they cannot be compared.")
    # Libraries are loaded and features measured here, so that the first method's time does not include them.
    cancellable(_load_libraries, monitor)
    for plan in plans:
        problem = set_up(dataset, plan, Monitor(cancel=monitor.cancel)).problem
        if problem.folds(plan.run_settings.outer_folds) is None:
            cause = "too few groups" if problem.tested.any() else "no labelled samples or measured mixtures"
            raise InputError(f"There are {cause} to validate on, so methods cannot be compared.")

    seeds = tuple(range(request.seed, request.seed + repeats))
    parts = iter(monitor.split(*[1] * (len(seeds) * len(entered))))
    runs: list[list[Run]] = [[] for _ in entered]
    for turn, seed in enumerate(seeds, 1):
        for method, own, done in zip(entered, requests, runs, strict=True):
            watcher = _watcher(next(parts), method.name, f"seed {turn} of {repeats}", turn == 1)
            done.append(train(dataset, own, method=method, seed=seed, jobs=jobs, monitor=watcher))
            if done[-1].held_out is None:
                raise InputError(f"{method.name} gave no held-out answers to compare. {done[-1].headline}")
    leader = max(runs, key=lambda own: np.mean([run.figures.merit for run in own if run.figures]))
    comparison = Comparison(
        target=leader[0].model.target,
        seeds=seeds,
        contenders=tuple(_contender(own, None if own is leader else leader) for own in runs),
        provenance=leader[0].provenance.replace(request=request, seconds=time.perf_counter() - clock),
        notes=dataset.notes,
    )
    budget = next((own.settings["budget"] for own in requests if "budget" in own.settings), None)
    return worded_comparison(comparison, leader[0], budget)


def _named_apart(methods: Sequence[Method]) -> list[Method]:
    """Two estimators of one class, with other parameters, are numbered."""
    named: dict[str, Method] = {}
    for method in methods:
        if named.setdefault(method.name, method) is not method:
            name = f"{method.name} ({len(named) + 1})"
            named[name] = replace(method, name=name, title=name)
    return list(named.values())


def _load_libraries() -> None:
    from ..estimators.plain import warm_up

    warm_up()


def _requests(dataset: Dataset, methods: Sequence[Method], request: Request) -> list[Request]:
    asked = build_settings(RunSettings, request.settings)
    if asked.learning_curve or asked.permutations:
        raise InputError("A comparison has no learning curve or permutation test. Set those when training.")
    presets = [asked.preset if asked.preset in method.presets else None for method in methods]
    if asked.preset and not any(presets):
        raise InputError(f"preset cannot be {asked.preset!r}: none of these methods has it.")
    groups = [
        setting_groups(dataset.kind, method, preset, target_of(dataset, request, method))
        for method, preset in zip(methods, presets, strict=True)
    ]
    refuse_unknown(request.settings, [groups[0].kind, RunSettings, *(group.method for group in groups)])
    # No method brings features of its own. Those of a preset go to all.
    features: dict[str, Value] = groups[0].kind().model_dump()
    for preset, group in zip(presets, groups, strict=True):
        features |= {key: value for key, value in group.defaults.items() if preset and key in features}
    budget = {} if "iterations" in request.settings else {"budget": DEFAULT_BUDGET}
    requests = []
    for method, preset, group in zip(methods, presets, groups, strict=True):
        shared = {} if method.prepare else features
        values = budget | shared | request.settings | {"learning_curve": False, "preset": preset}
        keys = {*group.kind.model_fields, *group.method.model_fields, *RunSettings.model_fields}
        requests.append(
            request.replace(method=method.name, settings={k: v for k, v in values.items() if k in keys})
        )
    return requests


def _watcher(monitor: Monitor, method: str, turn: str, with_curves: bool) -> Monitor:
    def step(curve: str, step: Step) -> None:
        if with_curves and curve.startswith(FINAL_CURVE):
            monitor.step(step, method + curve.removeprefix(FINAL_CURVE))

    return Monitor(lambda fraction, _: monitor.progress(fraction, f"{method}, {turn}"), step, monitor.cancel)


def _measures(run: Run) -> dict[str, float]:
    assert run.figures
    cost = {
        "refused": run.evaluation.refused,
        "features": run.feature_count,
        "seconds": run.provenance.seconds,
    }
    search = {} if run.search_score is None else {"search_score": run.search_score}
    return run.model.target.measures(run.figures) | cost | search


def _contender(runs: list[Run], leaders: list[Run] | None) -> Contender:
    measured = [_measures(run) for run in runs]
    method = runs[0].provenance.request.method
    held, leading = ([run.held_out for run in own if run.held_out] for own in (runs, leaders or []))
    return Contender(
        method=method,
        values={key: tuple(values[key] for values in measured if key in values) for key in measured[0]},
        curves=tuple(
            curve.replace(name=method + curve.name.removeprefix(FINAL_CURVE))
            for curve in runs[0].curves
            if curve.name.startswith(FINAL_CURVE)
        ),
        p_value=paired_p_value(runs[0].model.target, leading, held) if leading else None,
    )
