"""Running several methods on the same folds, features and budget."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor, Step
from ..base.settings import build_settings, refuse_unknown
from ..base.threads import cancellable
from ..base.words import joined
from ..data.dataset import Dataset
from ..data.simulated import SIMULATED
from ..kind import kind_named
from ..results.comparison import Comparison, Contender
from ..results.run import FINAL_CURVE, Request, Run
from .planning import make_plan, make_request, method_named, setting_groups
from .problems import pose
from .training import train

DEFAULT_BUDGET = 400
DEFAULT_REPEATS = 3
_SIGN_FLIPS = 9999


def compare(
    dataset: Dataset,
    methods: Sequence[str],
    request: Request | None = None,
    *,
    repeats: int = DEFAULT_REPEATS,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **changes: Any,
) -> Comparison:
    """Keywords are as for `train`; each method takes the settings that it has. Curves are named by method."""
    clock = time.perf_counter()
    monitor, request = monitor or Monitor(), make_request(request, changes)
    if len(methods := list(dict.fromkeys(methods))) < 2:
        raise InputError("A comparison needs at least two different methods.")
    if not 1 <= repeats <= 100:
        raise InputError(f"repeats cannot be {repeats}: it should be from 1 to 100.")
    requests = _requests(dataset.kind, methods, request)
    # Libraries are loaded and features measured here, so that the first method's time does not include them.
    cancellable(_load_libraries, monitor)
    for own in requests:
        posed = pose(dataset, make_plan(dataset.kind, own, jobs), Monitor(cancel=monitor.cancel))
        if posed.problem.outer_folds(2) is None:
            raise InputError("There are too few groups to validate, so methods cannot be compared.")
    seeds = tuple(range(request.seed, request.seed + repeats))
    parts = iter(monitor.split(*[1] * (len(seeds) * len(methods))))
    runs: dict[str, list[Run]] = {method: [] for method in methods}
    for seed in seeds:
        for own in requests:
            watcher = _watcher(
                next(parts), own.method, f"seed {seed - request.seed + 1} of {repeats}", seed == seeds[0]
            )
            run = train(dataset, own, seed=seed, jobs=jobs, monitor=watcher)
            if run.held_out is None:
                raise InputError(f"{own.method} gave no held-out answers to compare. {run.headline}")
            runs[own.method].append(run)

    leader = max(
        methods, key=lambda method: np.mean([_measures(run)["balanced_accuracy"] for run in runs[method]])
    )
    contenders = tuple(
        _contender(own, None if name == leader else runs[leader]) for name, own in runs.items()
    )
    first, headline = runs[leader][0], " ".join(_verdict(leader, contenders))
    budget = request.settings.get("budget", DEFAULT_BUDGET)
    return Comparison(
        headline=f"{SIMULATED} {headline}" if dataset.simulated else headline,
        validation=f"{first.validation} All methods had the same folds, and searches at most {budget} candidates. "
        f"Figures are the mean ± SD over {repeats} seeds. Differences get a sign-flip test over groups.",
        classes=first.classes,
        positive=first.positive,
        seeds=seeds,
        contenders=contenders,
        provenance=first.provenance.replace(request=request, seconds=time.perf_counter() - clock),
        notes=dataset.notes,
    )


def _load_libraries() -> None:
    from ..estimators.plain import warm_up

    warm_up()


def _requests(kind: str, methods: Sequence[str], request: Request) -> list[Request]:
    groups = [setting_groups(kind, method) for method in methods]
    refuse_unknown(request.settings, [groups[0].kind, groups[0].run, *(group.method for group in groups)])
    usual = build_settings(groups[0].kind, request.settings).model_dump()
    requests = []
    for name, group in zip(methods, groups, strict=True):
        method = method_named(name, kind)
        # A general method would otherwise bring its paper's features; a kind's own method needs its own.
        shared = (
            {} if method in kind_named(kind).methods else {k: usual[k] for k in method.defaults if k in usual}
        )
        values = {"budget": DEFAULT_BUDGET, "learning_curve": False} | shared | request.settings
        keys = {*group.kind.model_fields, *group.method.model_fields, *group.run.model_fields}
        if values.get("preset") not in method.presets:
            keys.discard("preset")
        requests.append(request.replace(method=name, settings={k: v for k, v in values.items() if k in keys}))
    return requests


def _watcher(monitor: Monitor, method: str, turn: str, with_curves: bool) -> Monitor:
    def step(curve: str, step: Step) -> None:
        if with_curves and curve.startswith(FINAL_CURVE):
            monitor.step(step, method + curve.removeprefix(FINAL_CURVE))

    return Monitor(lambda fraction, _: monitor.progress(fraction, f"{method}, {turn}"), step, monitor.cancel)


def _measures(run: Run) -> dict[str, float]:
    assert run.figures
    codes = [run.classes.index(run.positive)] if run.positive else range(len(run.classes))
    return {
        "accuracy": run.figures.accuracy.value,
        "balanced_accuracy": run.figures.balanced_accuracy.value,
        "sensitivity": float(np.mean([run.figures.sensitivity[code].value for code in codes])),
        "specificity": float(np.mean([run.figures.specificity[code].value for code in codes])),
        "features": run.feature_count,
        "seconds": run.provenance.seconds,
    } | ({} if run.search_score is None else {"search_score": run.search_score})


def _contender(runs: list[Run], leaders: list[Run] | None) -> Contender:
    measured = [_measures(run) for run in runs]
    method = runs[0].provenance.request.method
    return Contender(
        method=method,
        values={key: tuple(values[key] for values in measured if key in values) for key in measured[0]},
        curves=tuple(
            curve.replace(name=method + curve.name.removeprefix(FINAL_CURVE))
            for curve in runs[0].curves
            if curve.name.startswith(FINAL_CURVE)
        ),
        p_value=None if leaders is None else _p_value(leaders, runs),
    )


def _p_value(leaders: list[Run], others: list[Run]) -> float:
    """A paired sign-flip test over groups. Seeds are averaged first: they are no new evidence."""
    held = leaders[0].held_out
    assert held
    credit = np.zeros(len(held.samples))
    place = {name: index for index, name in enumerate(held.samples)}
    seen = np.zeros(len(credit))
    for sign, runs in ((1, leaders), (-1, others)):
        for own in filter(None, (run.held_out for run in runs)):
            shared = [index for index, name in enumerate(own.samples) if name in place]
            places = [place[own.samples[index]] for index in shared]
            credit[places] += sign * (own.truth == own.predicted)[shared]
            seen[places] += 1
    credit = np.where(seen == len(leaders) + len(others), credit / np.bincount(held.truth)[held.truth], 0)
    by_group = np.bincount(held.groups, credit)
    by_group = by_group[by_group != 0]
    rng = np.random.default_rng(0)
    flipped = np.array([rng.choice((-1.0, 1.0), len(by_group)) @ by_group for _ in range(_SIGN_FLIPS)])
    return float((1 + (np.abs(flipped) >= abs(by_group.sum()) - 1e-12).sum()) / (_SIGN_FLIPS + 1))


def _verdict(leader: str, contenders: Sequence[Contender]) -> list[str]:
    best = next(contender for contender in contenders if contender.method == leader)
    close = [contender.method for contender in contenders if contender.within_noise]
    behind = [
        contender.method for contender in contenders if contender is not best and not contender.within_noise
    ]
    sentences = [
        f"{leader} has the highest held-out balanced accuracy, {best.mean('balanced_accuracy'):.1%}."
    ]
    if close:
        sentences.append(f"Its lead over {joined(close)} is within noise.")
    if behind:
        sentences.append(f"It is clearly ahead of {joined(behind)}.")
    return sentences
