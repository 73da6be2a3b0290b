"""The ensemble's base models: SVMs and discriminants on the few, some or all best-ranked columns."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Literal

import numpy as np

from ...base.threads import cancellable
from ...data.folds import Split
from ..base import Task
from ..predictors.base import Predictor
from ..svm.final import fit_svm
from ..svm.scorer import ROUGH_TOLERANCE, SvmScorer
from ..wrapper.inner import Shortlist, on_columns, shortlist
from ..wrapper.settings import SelectionSettings
from .discriminant import fit_discriminants

Model = Literal["linear", "rbf", "discriminant"]

MAX_COLUMNS = 10_000
_SIZES: dict[Model, tuple[int, ...]] = {
    "linear": (50, 200, MAX_COLUMNS),
    "rbf": (10, 50, 200, 2000),
    "discriminant": (50, 200, MAX_COLUMNS),
}
# C or the shrinkage, and gamma. The linear C and gamma are divided by the number of columns.
_SETTINGS: dict[Model, tuple[tuple[float, float], ...]] = {
    "linear": ((3, 0), (30, 0)),
    "rbf": ((3, 1), (30, 0.3), (30, 2)),
    "discriminant": ((0.1, 0), (1, 0), (10, 0)),
}


@dataclass(frozen=True)
class ModelSpec:
    """A base model and its hyperparameters."""

    model: Model
    size: int  # how many of the best-ranked columns
    strength: float  # C, or a discriminant's shrinkage
    gamma: float | None

    @property
    def family(self) -> tuple[Model, int]:
        """Only the best spec of a family joins the ensemble."""
        return self.model, self.size


def model_grid(columns: int) -> list[ModelSpec]:
    """Family by family."""
    return [
        ModelSpec(model, size, strength / size if model == "linear" else strength, gamma / size or None)
        for model, sizes in _SIZES.items()
        for size in sorted({min(size, columns) for size in sizes})
        for strength, gamma in _SETTINGS[model]
    ]


def rank_columns(task: Task, rows: np.ndarray | slice = slice(None)) -> Shortlist:
    """The columns that vary, by falling F statistic."""
    return shortlist(task, SelectionSettings(prefilter=MAX_COLUMNS), rows)


def score_specs(task: Task, split: Split, specs: list[ModelSpec], balance: bool) -> list[np.ndarray]:
    """Each spec's class scores on the test rows. Only the training rows rank the columns."""
    train, test = split
    X = on_columns(task, rank_columns(task, train).columns).X
    columns = np.arange(X.shape[1])
    scores: list[np.ndarray] = []
    for model in _SIZES:
        alike = [spec for spec in specs if spec.model == model]
        if model == "discriminant":
            for size, family in groupby(alike, lambda spec: spec.size):
                task.monitor.check()
                shrinkages = [spec.strength for spec in family]
                fits = fit_discriminants(
                    X[train], task.y[train], task.classes, columns[:size], shrinkages, balance
                )
                scores += [fit.scores(X[test]) for fit in fits]
        else:
            widest, weighting = alike[-1].size, "balanced" if balance else None
            scorer = SvmScorer(
                X[:, :widest],
                task.y,
                [split],
                1,
                weighting,
                kernel=model,
                tol=ROUGH_TOLERANCE,
                monitor=task.monitor,
            )
            masks = [columns[:widest] < spec.size for spec in alike]
            C, gamma = [spec.strength for spec in alike], [spec.gamma for spec in alike]
            scores += list(scorer.held_out(masks, C, gamma).class_scores)
    return scores


def fit_spec(
    task: Task, spec: ModelSpec, columns: np.ndarray, balance: bool, centres: np.ndarray | None
) -> Predictor:
    if spec.model != "discriminant":
        return fit_svm(task, columns, spec.strength, spec.gamma, "balanced" if balance else None, centres)
    fit = partial(fit_discriminants, task.X, task.y, task.classes, columns, [spec.strength], balance)
    return cancellable(fit, task.monitor)[0]
