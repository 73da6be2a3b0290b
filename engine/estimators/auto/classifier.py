"""The default method: base models and short searches vote, each as far as it proved itself out of fold."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import Value
from ...base.threads import cancellable, map_threads
from ...data.folds import Split, subsample
from ...data.rows import Transform
from ..base import BaseClassifier, Learned, Task
from ..calibration import OutOfFold
from ..centres import centres, clusters, squared_distances
from ..plain import learn_svm
from ..predictors.ensemble import Ensemble, Member
from ..settings import AutoSettings, SvmSettings
from ..svm.final import FIT_ROWS, fit_notes, standardised
from ..wrapper.inner import Shortlist, inner_splits, on_rows
from ..wrapper.svm import WrappedSvm
from .base_models import ModelSpec, fit_spec, model_grid, rank_columns, score_specs
from .searches import SEARCH_ROWS, SearchResult, search_fold
from .selection import CandidateModel, leading_columns, select_members
from .views import fit_views, viewed

_SELECTION_ROWS = 1500
_POOL_ROWS = 3 * FIT_ROWS  # each SVM draws its own rows from these
_CLUSTERED_ROWS = 3000  # a member's time grows with the square of its centres
_SELECTION_VALUES = 6_000_000
_POOL_VALUES = 12_000_000
_TOO_FEW_GROUPS = "There were too few groups to compare models on, so this is one untuned SVM."


@dataclass(frozen=True)
class _MemberSpec:
    """A member that is yet to be fitted."""

    view: int
    spec: ModelSpec
    columns: np.ndarray
    weight: float


class AutoClassifier(BaseClassifier):
    """The `auto` method, described in docs/auto.md. It takes `AutoSettings`."""

    settings_type = AutoSettings

    def _learn(self, task: Task, settings: AutoSettings) -> Learned:
        rows = pool = _sample(task, _SELECTION_ROWS, _SELECTION_VALUES)
        sample = on_rows(task, rows)
        splits = inner_splits(sample, settings.searches)
        if not splits:
            kernel = "rbf" if settings.exact_kernels else "linear"
            learned = learn_svm(task, SvmSettings(kernel=kernel, balance_classes=settings.balance_classes))
            return replace(learned, notes=(*learned.notes, _TOO_FEW_GROUPS))
        searching, scoring, fitting = task.monitor.split(5, 4, 1 + 8 * (len(rows) < len(task.y)))
        tested = np.concatenate([test for _, test in splits])
        views = fit_views(sample.X)
        seen = [viewed(task, view, rows) for view in views]
        ranked = [rank_columns(one) for one in seen]

        results = _search(replace(seen[0], monitor=searching), splits, settings)
        searched = OutOfFold.of(np.vstack([result.test_scores for result in results]), sample.y[tested])
        candidates = _candidates(seen, ranked, splits, settings, scoring)
        kept, shares = select_members(candidates, searched, len(np.unique(sample.groups)))
        held_out = [*(candidate.out_of_fold for candidate in kept), searched]
        weights = shares * [one.inverse_temperature for one in held_out]

        if len(rows) < len(task.y):
            pool = _sample(task, _POOL_ROWS, _POOL_VALUES)
            seen = [viewed(task, view, pool) for view in views]
            ranked = [rank_columns(one) for one in seen]
        members = [
            _MemberSpec(one.view, one.spec, ranked[one.view].columns[: one.spec.size], weight)
            for one, weight in zip(kept, weights, strict=False)
        ]
        members += [_MemberSpec(0, one.spec, one.columns, weights[-1] / len(results)) for one in results]
        search_scores = [one.search_score for one in results if one.search_score is not None]
        selected = leading_columns(
            _reliance(kept, results, ranked, task.X.shape[1]), shares, seen[0].X, seen[0].y
        )
        pooled = None if settings.exact_kernels else _centres(task, pool, seen[0], members)
        return Learned(
            predictor=_fit(members, views, seen, pooled, settings, fitting),
            inner_scores=np.tensordot(weights, [one.scores for one in held_out], 1),
            inner_rows=rows[tested],
            selected=selected,
            parameters=_describe(members),
            search_score=float(np.mean(search_scores)) if search_scores else None,
            notes=_notes(task, sample, seen[0]),
            used=len(np.unique(np.concatenate([member.columns for member in members]))),
        )


def _sample(task: Task, max_rows: int, max_values: int) -> np.ndarray:
    limit = max(min(max_rows, max_values // task.X.shape[1]), SEARCH_ROWS, 10 * task.classes)
    return subsample(task.y, task.groups, limit, task.rng)


def _search(task: Task, splits: list[Split], settings: AutoSettings) -> list[SearchResult]:
    monitors, rngs = task.monitor.split(*[1.0] * len(splits)), task.rng.spawn(len(splits))
    jobs = max(1, task.jobs // len(splits))

    def search(fold: int) -> SearchResult:
        own = replace(task, rng=rngs[fold], jobs=jobs, monitor=monitors[fold].named(f"search {fold + 1}"))
        return search_fold(own, splits[fold], settings)

    return map_threads(search, range(len(splits)), task.jobs, task.monitor)


def _candidates(
    seen: list[Task], ranked: list[Shortlist], splits: list[Split], settings: AutoSettings, monitor: Monitor
) -> list[CandidateModel]:
    """Every base model on every view, with its out-of-fold scores."""
    specs = [model_grid(len(listed.columns)) for listed in ranked]
    pairs = [(view, split) for view in range(len(seen)) for split in splits]
    parts = monitor.split(*[1.0] * len(pairs))

    def run(number: int) -> list[np.ndarray]:
        view, split = pairs[number]
        scores = score_specs(seen[view], split, specs[view], settings.balance_classes)
        parts[number].progress(1.0)
        return scores

    # More threads than folds would seldom save a round, and each keeps tens of megabytes.
    scores = map_threads(run, range(len(pairs)), min(seen[0].jobs, len(splits)), monitor)
    truth = seen[0].y[np.concatenate([test for _, test in splits])]
    return [
        CandidateModel(view, spec, OutOfFold.of(np.vstack(folds, dtype=np.float64), truth))
        for view, own in enumerate(specs)
        for spec, *folds in zip(own, *scores[view * len(splits) : (view + 1) * len(splits)], strict=True)
    ]


def _centres(task: Task, pool: np.ndarray, seen: Task, members: list[_MemberSpec]) -> np.ndarray:
    """One set for all members, since each further set would say more about the rows. `seen` holds the pool."""
    weights = np.zeros(task.X.shape[1])
    for member in members:
        if member.spec.model == "rbf":
            weights[member.columns] += member.weight / len(member.columns)
    rows, columns = subsample(seen.y, seen.groups, _CLUSTERED_ROWS, np.random.default_rng(0)), weights > 0

    def compute() -> np.ndarray:
        distances = squared_distances(standardised(seen.X[np.ix_(rows, columns)]) * np.sqrt(weights[columns]))
        return centres(task.X[pool[rows]], clusters(distances, seen.groups[rows], seen.y[rows]))

    return cancellable(compute, task.monitor)


def _fit(
    members: list[_MemberSpec],
    views: list[Transform],
    seen: list[Task],
    pooled: np.ndarray | None,
    settings: AutoSettings,
    monitor: Monitor,
) -> Ensemble:
    """One member after another, since each may hold a large kernel matrix."""
    used = sorted({member.view for member in members})
    vectors = [None if pooled is None else view.transform(pooled) for view in views]
    fitted = []
    for number, member in enumerate(members):
        monitor.progress(number / len(members))
        predictor = fit_spec(
            seen[member.view], member.spec, member.columns, settings.balance_classes, vectors[member.view]
        )
        fitted.append(Member(view=used.index(member.view), predictor=predictor, weight=member.weight))
    return Ensemble(views=tuple(views[view] for view in used), members=tuple(fitted))


def _reliance(
    kept: list[CandidateModel], results: list[SearchResult], ranked: list[Shortlist], width: int
) -> list[np.ndarray]:
    """A base model relies on its columns by their merit, and the searches on those that they agree on."""
    rows = []
    for candidate in kept:
        listed, size = ranked[candidate.view], candidate.spec.size
        rows.append(np.bincount(listed.columns[:size], listed.merit[:size], width))
    chosen = np.bincount(np.concatenate([result.columns for result in results]), minlength=width)
    return [*rows, chosen * (chosen - 0.9)]


def _describe(members: list[_MemberSpec]) -> dict[str, Value]:
    """C and gamma are those of the RBF member with the largest weight."""
    spec = max(
        (member for member in members if member.spec.model == "rbf"), key=lambda member: member.weight
    ).spec
    return WrappedSvm.describe([spec.strength, spec.gamma or 0.0]) | {"ensemble members": len(members)}


def _notes(task: Task, sample: Task, pool: Task) -> tuple[str, ...]:
    notes = []
    if len(sample.y) < len(task.y):
        notes.append(
            f"Models were compared on {len(sample.y):,} rows and fitted on {len(pool.y):,}, "
            "drawn evenly from the classes and groups."
        )
    return (*notes, *fit_notes(pool))
