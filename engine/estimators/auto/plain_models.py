"""The committee's plain models: SVMs and discriminants on the few, some or all best-ranked columns."""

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

MOST_COLUMNS = 10_000
_SIZES: dict[Model, tuple[int, ...]] = {
    "linear": (50, 200, MOST_COLUMNS),
    "rbf": (10, 50, 200, 2000),
    "discriminant": (50, 200, MOST_COLUMNS),
}
# C or the shrinkage, and gamma. The linear C and gamma are divided by the number of columns.
_SETTINGS: dict[Model, tuple[tuple[float, float], ...]] = {
    "linear": ((3, 0), (30, 0)),
    "rbf": ((3, 1), (30, 0.3), (30, 2)),
    "discriminant": ((0.1, 0), (1, 0), (10, 0)),
}


@dataclass(frozen=True)
class Recipe:
    model: Model
    size: int  # how many of the best-ranked columns
    strength: float  # C, or a discriminant's shrinkage
    gamma: float | None

    @property
    def family(self) -> tuple[Model, int]:
        """Only the best recipe of a family sits on the committee."""
        return self.model, self.size


def recipes_for(columns: int) -> list[Recipe]:
    """Family by family."""
    return [
        Recipe(model, size, strength / size if model == "linear" else strength, gamma / size or None)
        for model, sizes in _SIZES.items()
        for size in sorted({min(size, columns) for size in sizes})
        for strength, gamma in _SETTINGS[model]
    ]


def rank_columns(task: Task, rows: np.ndarray | slice = slice(None)) -> Shortlist:
    """The columns that vary, by falling F statistic."""
    return shortlist(task, SelectionSettings(prefilter=MOST_COLUMNS), rows)


def try_recipes(task: Task, split: Split, recipes: list[Recipe], balance: bool) -> list[np.ndarray]:
    """Each recipe's class scores on the test rows. Only the training rows rank the columns."""
    train, test = split
    X = on_columns(task, rank_columns(task, train).columns).X
    columns = np.arange(X.shape[1])
    scores: list[np.ndarray] = []
    for model in _SIZES:
        alike = [recipe for recipe in recipes if recipe.model == model]
        if model == "discriminant":
            for size, family in groupby(alike, lambda recipe: recipe.size):
                task.monitor.check()
                shrinkages = [recipe.strength for recipe in family]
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
            masks = [columns[:widest] < recipe.size for recipe in alike]
            C, gamma = [recipe.strength for recipe in alike], [recipe.gamma for recipe in alike]
            scores += list(scorer.held_out(masks, C, gamma).class_scores)
    return scores


def fit_recipe(task: Task, recipe: Recipe, columns: np.ndarray, balance: bool) -> Predictor:
    if recipe.model != "discriminant":
        return fit_svm(task, columns, recipe.strength, recipe.gamma, "balanced" if balance else None)
    fit = partial(fit_discriminants, task.X, task.y, task.classes, columns, [recipe.strength], balance)
    return cancellable(fit, task.monitor)[0]
