"""The default learner: plain models and short searches vote, each as far as it proved itself out of fold."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import Value
from ...base.threads import map_threads
from ...data.folds import Split, subsample
from ..base import Learned, Learner, Task
from ..calibration import Record
from ..core_methods import AutoSettings, SvmSettings
from ..plain import learn_svm
from ..predictors.committee import Committee, Member, View
from ..svm.final import FIT_ROWS, fit_notes
from ..wrapper.inner import Shortlist, inner_splits, on_rows
from ..wrapper.svm import WrappedSvm
from .plain_models import Recipe, fit_recipe, rank_columns, recipes_for, try_recipes
from .searches import SEARCH_ROWS, Finding, search_fold
from .seats import Entrant, elect, leading_columns
from .views import fit_views, viewed

_TRIAL_ROWS = 1500
_POOL_ROWS = 3 * FIT_ROWS  # each SVM draws its own rows from these
_TRIAL_VALUES = 6_000_000
_POOL_VALUES = 12_000_000
_TOO_FEW_GROUPS = "There were too few groups to compare models on, so this is one untuned SVM."


@dataclass(frozen=True)
class _Seat:
    """A member that is yet to be fitted."""

    view: int
    recipe: Recipe
    columns: np.ndarray
    weight: float


class AutoClassifier(Learner):
    """The `auto` method, described in docs/auto.md. It takes `AutoSettings`."""

    settings_type = AutoSettings

    def _learn(self, task: Task, settings: AutoSettings) -> Learned:
        rows = _sample(task, _TRIAL_ROWS, _TRIAL_VALUES)
        sample = on_rows(task, rows)
        splits = inner_splits(sample, settings.searches)
        if not splits:
            learned = learn_svm(task, SvmSettings(balance_classes=settings.balance_classes))
            return replace(learned, notes=(*learned.notes, _TOO_FEW_GROUPS))
        searching, trying, fitting = task.monitor.split(5, 4, 1 + 8 * (len(rows) < len(task.y)))
        tested = np.concatenate([test for _, test in splits])
        views = fit_views(sample.X)
        seen = [viewed(task, view, rows) for view in views]
        ranked = [rank_columns(one) for one in seen]

        findings = _search(replace(seen[0], monitor=searching), splits, settings)
        searched = Record.of(np.vstack([finding.test_scores for finding in findings]), sample.y[tested])
        entrants = _enter(seen, ranked, splits, settings, trying)
        seated, shares = elect(entrants, searched, len(np.unique(sample.groups)))
        records = [*(entrant.record for entrant in seated), searched]
        weights = shares * [record.sharpness for record in records]

        if len(rows) < len(task.y):
            pool = _sample(task, _POOL_ROWS, _POOL_VALUES)
            seen = [viewed(task, view, pool) for view in views]
            ranked = [rank_columns(one) for one in seen]
        seats = [
            _Seat(one.view, one.recipe, ranked[one.view].columns[: one.recipe.size], weight)
            for one, weight in zip(seated, weights, strict=False)
        ]
        seats += [_Seat(0, one.recipe, one.columns, weights[-1] / len(findings)) for one in findings]
        search_scores = [one.search_score for one in findings if one.search_score is not None]
        selected = leading_columns(
            _reliance(seated, findings, ranked, task.X.shape[1]), shares, seen[0].X, seen[0].y
        )
        return Learned(
            predictor=_fit(seats, views, seen, settings, fitting),
            inner_scores=np.tensordot(weights, [record.scores for record in records], 1),
            inner_rows=rows[tested],
            selected=selected,
            parameters=_describe(seats),
            search_score=float(np.mean(search_scores)) if search_scores else None,
            notes=_notes(task, sample, seen[0]),
            used=len(np.unique(np.concatenate([seat.columns for seat in seats]))),
        )


def _sample(task: Task, most_rows: int, most_values: int) -> np.ndarray:
    limit = max(min(most_rows, most_values // task.X.shape[1]), SEARCH_ROWS, 10 * task.classes)
    return subsample(task.y, task.groups, limit, task.rng)


def _search(task: Task, splits: list[Split], settings: AutoSettings) -> list[Finding]:
    monitors, rngs = task.monitor.split(*[1.0] * len(splits)), task.rng.spawn(len(splits))
    jobs = max(1, task.jobs // len(splits))

    def search(fold: int) -> Finding:
        own = replace(task, rng=rngs[fold], jobs=jobs, monitor=monitors[fold].named(f"search {fold + 1}"))
        return search_fold(own, splits[fold], settings)

    return map_threads(search, range(len(splits)), task.jobs, task.monitor)


def _enter(
    seen: list[Task], ranked: list[Shortlist], splits: list[Split], settings: AutoSettings, monitor: Monitor
) -> list[Entrant]:
    """Every plain recipe on every view, with its record."""
    recipes = [recipes_for(len(listed.columns)) for listed in ranked]
    trials = [(view, split) for view in range(len(seen)) for split in splits]
    parts = monitor.split(*[1.0] * len(trials))

    def run(number: int) -> list[np.ndarray]:
        view, split = trials[number]
        scores = try_recipes(seen[view], split, recipes[view], settings.balance_classes)
        parts[number].progress(1.0)
        return scores

    # More threads than folds would seldom save a round, and each keeps tens of megabytes.
    scores = map_threads(run, range(len(trials)), min(seen[0].jobs, len(splits)), monitor)
    truth = seen[0].y[np.concatenate([test for _, test in splits])]
    return [
        Entrant(view, recipe, Record.of(np.vstack(folds, dtype=np.float64), truth))
        for view, own in enumerate(recipes)
        for recipe, *folds in zip(own, *scores[view * len(splits) : (view + 1) * len(splits)], strict=True)
    ]


def _fit(
    seats: list[_Seat], views: list[View], seen: list[Task], settings: AutoSettings, monitor: Monitor
) -> Committee:
    """One member after another, since each may hold a large kernel matrix."""
    used = sorted({seat.view for seat in seats})
    members = []
    for number, seat in enumerate(seats):
        monitor.progress(number / len(seats))
        predictor = fit_recipe(seen[seat.view], seat.recipe, seat.columns, settings.balance_classes)
        members.append(Member(view=used.index(seat.view), predictor=predictor, weight=seat.weight))
    return Committee(views=tuple(views[view] for view in used), members=tuple(members))


def _reliance(
    seated: list[Entrant], findings: list[Finding], ranked: list[Shortlist], width: int
) -> list[np.ndarray]:
    """A plain model relies on its columns by their merit, and the searches on those that they agree on."""
    rows = []
    for entrant in seated:
        listed, size = ranked[entrant.view], entrant.recipe.size
        rows.append(np.bincount(listed.columns[:size], listed.merit[:size], width))
    chosen = np.bincount(np.concatenate([finding.columns for finding in findings]), minlength=width)
    return [*rows, chosen * (chosen - 0.9)]


def _describe(seats: list[_Seat]) -> dict[str, Value]:
    """C and gamma are those of the RBF member with the most say."""
    recipe = max((seat for seat in seats if seat.recipe.model == "rbf"), key=lambda seat: seat.weight).recipe
    return WrappedSvm.describe([recipe.strength, recipe.gamma or 0.0]) | {"committee members": len(seats)}


def _notes(task: Task, sample: Task, pool: Task) -> tuple[str, ...]:
    notes = []
    if len(sample.y) < len(task.y):
        notes.append(
            f"Models were compared on {len(sample.y):,} rows and fitted on {len(pool.y):,}, "
            "drawn evenly from the classes and groups."
        )
    return (*notes, *fit_notes(pool))
