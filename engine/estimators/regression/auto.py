"""The default regressor: an average of the models that do best on grouped inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import Value
from ...base.threads import map_threads
from ...data.folds import subsample
from ...data.rows import Transform
from ..centres import MIN_POOLED, centres, clusters, imitate, squared_distances
from ..predictors.ensemble import Ensemble, Member, RobustScaling
from ..quantiles import column_quantiles
from .averaging import weigh
from .base import UNTUNED, BaseRegressor, Fitted
from .importance import importance
from .members import PENALTIES, Model, TrainingRows
from .predictor import Binned, Chain, KernelPredictor
from .settings import AutoRegressorSettings
from .task import Folds, RegressionTask

SPECTRUM_MODELS = (
    Model("equal"),
    Model("correlation"),
    Model("forward"),
    Model("correlation", 0.3),
    Model("coefficient", 0.2),
)
TABLE_MODELS = (
    Model("standard"),
    Model("correlation"),
    Model("coefficient"),
    Model("forward"),
    Model("standard", 0.3),
    Model("correlation", 0.3),
    Model("slope", 0.3),
    Model("slope", 1.5),
    Model("additive", 0.3),
    Model("additive", 1.5),
)
_MAX_BINS = 300  # 6 to 12 cm⁻¹ of a Raman spectrum, which is about one narrow band
_MAX_CHOOSING_ROWS = 600  # the work grows with their cube
_MAX_KERNEL_ROWS = 1500  # one solution then takes under 0.1 s
# Small sets repeat the inner folds, so that one split's luck counts less.
_WANTED_ANSWERS, _MAX_REPEATS = 200, 4
# Lighter members and penalties would add to the model's size and its fitting time, and hardly to its answers.
_MAX_MEMBERS, _MIN_WEIGHT, _MIN_PENALTY_SHARE = 28, 0.005, 0.03
_MAX_LARGE_MEMBERS = 6  # each is fitted four times on all rows, and many rows leave less luck to average out
_MAX_CLUSTERED_ROWS = 3000
_LARGE_REFITS = 3  # with many rows, a fit on two thirds of them is nearly as good


@dataclass(frozen=True)
class Chosen:
    """A member that is yet to be fitted."""

    view: int
    model: Model
    weights: np.ndarray  # in the whole ensemble, of each penalty


class AutoRegressor(BaseRegressor):
    """Averages straight and curved ridge regressions over the preprocessors and over weightings of the features."""

    settings_type = AutoRegressorSettings
    _refits_for_interval = False

    def _learn(self, task: RegressionTask, settings: AutoRegressorSettings) -> Fitted:
        models = [
            model
            for model in (SPECTRUM_MODELS if task.ordered else TABLE_MODELS)
            if model.gamma is None or (settings.curved and len(task.y) >= MIN_POOLED)
        ]
        sample = task.thinned(_MAX_CHOOSING_ROWS)
        views = _views(sample, settings.curved)
        if task.group_count < 2:
            middle = Chosen(0, models[0], np.eye(len(PENALTIES))[len(PENALTIES) // 2])
            return replace(
                _fit(task, views, {0: task.viewed(views[0])}, [middle], settings), notes=(UNTUNED,)
            )
        choosing, fitting = task.monitor.split(3, 1 if sample is task else 6)
        seen = dict(enumerate(map_threads(sample.viewed, views, task.jobs, task.monitor)))
        errors = _inner_errors(sample, list(seen.values()), models, settings.inner_folds, choosing)
        flat = errors.reshape(-1, *errors.shape[2:])
        average = weigh(sample, flat)
        limit = _MAX_MEMBERS if sample is task else _MAX_LARGE_MEMBERS
        chosen = _heaviest(average.weights.reshape(errors.shape[:3]), models, limit)
        if sample is task:
            return replace(_fit(task, views, seen, chosen, settings), errors=average.errors)
        # Errors on a subsample overstate those of the final model, and say only how much luck the choice had.
        lucky = np.tensordot(average.weights, flat, 2)
        optimism = np.linalg.norm(sample.pooled(average.errors)) / (
            np.linalg.norm(sample.pooled(lucky)) or 1.0
        )
        seen = {view: task.viewed(views[view]) for view in sorted({one.view for one in chosen})}
        return replace(
            _fit(task, views, seen, chosen, settings),
            errors=_refitted_errors(task, seen, chosen, fitting) * max(float(optimism), 1.0),
            notes=(f"The members were chosen on {len(sample.y):,} rows, drawn evenly from the groups.",),
        )


def _views(task: RegressionTask, curved: bool) -> list[Transform]:
    """Spectra in bins; other rows as they are, and with their outliers and long tails tamed."""
    if task.ordered:
        points = task.X.shape[1]
        edges = np.append(np.arange(0, points, -(-points // _MAX_BINS)), points)
        return [Binned(first=one, edges=edges) for one in task.preprocessors]
    views = list(task.preprocessors)
    for one in task.preprocessors if curved else ():
        X = task.viewed(one)
        low, centre, high = column_quantiles(X, [0.25, 0.5, 0.75])
        # A column that is mostly one value has no quartile range to speak of.
        scale = np.where(high > low, high - low, np.ptp(X, axis=0))
        views.append(Chain(steps=(one, RobustScaling(centre=centre, scale=np.where(scale > 0, scale, 1.0)))))
    return views


def _inner_errors(
    task: RegressionTask, seen: Sequence[np.ndarray], models: Sequence[Model], folds: int, monitor: Monitor
) -> np.ndarray:
    """Views x models x penalties x repeats x rows, each from a fit that never saw the row's group."""
    inner = Folds.of(task, folds, int(np.clip(round(_WANTED_ANSWERS / len(task.y)), 1, _MAX_REPEATS)))
    predictions = np.zeros((len(seen), len(models), len(PENALTIES), *inner.train.shape))

    def predict(part: tuple[int, ...]) -> None:
        view, split = part
        X, train = seen[view], inner.train[split]
        rows, held_out = TrainingRows(X[train], task.y[train], task.ordered, monitor), X[~train]
        for own, model in zip(predictions[view], models, strict=True):
            own[:, split, ~train] = rows.fit(model).predictions(held_out)

    map_threads(
        predict, list(np.ndindex(len(seen), len(inner.train))), task.jobs, monitor, "Comparing models"
    )
    return inner.held_out(predictions) - task.y


def _heaviest(weights: np.ndarray, models: Sequence[Model], limit: int) -> list[Chosen]:
    """From views x models x penalties of weights, heaviest first."""
    weights = weights * (weights >= _MIN_PENALTY_SHARE * weights.sum(axis=2, keepdims=True))
    totals = weights.sum(axis=2).ravel()
    kept = np.argsort(-totals, kind="stable")[:limit]
    kept = kept[totals[kept] >= min(_MIN_WEIGHT, totals.max())]
    places = [divmod(index, len(models)) for index in kept.tolist()]
    return [Chosen(view, models[at], weights[view, at] / totals[kept].sum()) for view, at in places]


def _members(
    task: RegressionTask, seen: dict[int, np.ndarray], chosen: Sequence[Chosen], rows: np.ndarray
) -> list[Member]:
    """Fitted on those rows, in the order of `chosen`."""
    members = {}
    for view in sorted({one.view for one in chosen}):
        training = TrainingRows(seen[view][rows], task.y[rows], task.ordered, task.monitor)
        for place, one in enumerate(chosen):
            if one.view == view:
                used, weight = np.flatnonzero(one.weights), float(one.weights.sum())
                path = training.fit(
                    one.model, used, slice(None, None, 1 + (len(rows) - 1) // _MAX_KERNEL_ROWS)
                )
                members[place] = Member(
                    view=view, predictor=path.predictor(one.weights[used] / weight), weight=weight
                )
    return [members[place] for place in range(len(chosen))]


def _on_centres(
    task: RegressionTask, views: Sequence[Transform], seen: dict[int, np.ndarray], members: list[Member]
) -> list[Member]:
    """With every curved member rebuilt around one shared set of centres, in place of its training rows."""
    kernels = {
        at: one.predictor for at, one in enumerate(members) if isinstance(one.predictor, KernelPredictor)
    }
    if not kernels:
        return members
    rows = subsample(np.zeros(len(task.y)), task.groups, _MAX_CLUSTERED_ROWS, np.random.default_rng(0))
    placed = {at: kernel.placed(seen[members[at].view][rows]) for at, kernel in kernels.items()}
    distances = squared_distances(np.hstack([np.sqrt(members[at].weight) * placed[at] for at in kernels]))
    task.monitor.check()
    pooled = replace(task, X=centres(task.X[rows], clusters(distances, task.groups[rows])))
    viewed = {view: pooled.viewed(views[view]) for view in {members[at].view for at in kernels}}
    rebuilt = list(members)
    for at, kernel in kernels.items():
        view = members[at].view
        values = task.predicted(kernel, seen[view][rows])
        vectors, coefficients, intercept = imitate(values, placed[at], kernel.placed(viewed[view]), 1.0)
        compact = kernel.replace(
            vectors=vectors, coefficients=coefficients, intercept=float(intercept), pooled=True
        )
        rebuilt[at] = members[at].replace(predictor=compact)
    return rebuilt


def _fit(
    task: RegressionTask,
    views: Sequence[Transform],
    seen: dict[int, np.ndarray],
    chosen: Sequence[Chosen],
    settings: AutoRegressorSettings,
) -> Fitted:
    members = _members(task, seen, chosen, np.arange(len(task.y)))
    weights = np.zeros(task.X.shape[1])
    for member in members:
        task.monitor.check()
        view = views[member.view]
        sizes = np.diff(view.edges) if isinstance(view, Binned) else 1
        own = importance(member.predictor, seen[member.view], task.y, task.ordered)
        weights += member.weight * np.repeat(own / sizes, sizes)
    if not settings.exact_kernels:
        members = _on_centres(task, views, seen, members)
    used = sorted({member.view for member in members})
    ensemble = Ensemble(
        views=tuple(views[view] for view in used),
        members=tuple(member.replace(view=used.index(member.view)) for member in members),
    )
    curved = sum(one.weights.sum() for one in chosen if one.model.gamma is not None)
    parameters: dict[str, Value] = {
        "members": len(members),
        "weight of curved members": round(float(curved), 2),
    }
    leader = np.bincount([one.view for one in members], [one.weight for one in members]).argmax()
    if (preparation := views[int(leader)].describe()) != "none":
        parameters["main preparation"] = preparation
    return Fitted(ensemble, weights, parameters=parameters, used=int(np.count_nonzero(weights)))


def _refitted_errors(
    task: RegressionTask, seen: dict[int, np.ndarray], chosen: Sequence[Chosen], monitor: Monitor
) -> np.ndarray:
    """1 x rows: the held-out errors of the chosen members on all of the task."""
    errors = -task.y[None]

    def predict(train: np.ndarray) -> None:
        for member in _members(task, seen, chosen, np.flatnonzero(train)):
            errors[0, ~train] += member.weight * task.predicted(member.predictor, seen[member.view][~train])

    map_threads(predict, list(Folds.of(task, _LARGE_REFITS).train), task.jobs, monitor, "Sizing the interval")
    return errors
