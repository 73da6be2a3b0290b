"""Gaussian naive Bayes as a wrapped classifier."""

import numpy as np

from ...data.folds import Split
from ..base import Task
from ..predictors.base import Predictor, softmax
from ..predictors.bayes import NaiveBayes, log_likelihoods
from ..svm.final import standardisation
from .settings import WrapperSettings
from .wrapped import Parameter, Voting, class_weights


class WrappedBayes(Voting):
    """Smoothing is added to every variance of the standardised columns, so a class of one row has a width."""

    parameters = (Parameter("smoothing", 1e-4, 1, untuned=1e-3),)

    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None:
        super().__init__(task, splits, settings)
        folds = [_gaussians(task.X[train], task.y[train], task.classes, settings) for train, _ in splits]
        means, variances, log_priors = zip(*folds, strict=True)
        self._means, self._variances = np.vstack(means), np.vstack(variances)
        self._log_priors = np.array(log_priors)[self.fold_of]

    def _shares(self, columns: np.ndarray, value: float) -> np.ndarray:
        # Every row against every fold's classes is one matrix product, and quicker than a loop over folds.
        X = self.task.X[:, columns]
        fits = log_likelihoods(X, self._means[:, columns], self._variances[:, columns] + value)
        by_fold = fits.reshape(len(X), -1, self._log_priors.shape[1])
        return softmax(by_fold[self.rows, self.fold_of] + self._log_priors)

    @classmethod
    def fit(
        cls, task: Task, columns: np.ndarray, values: list[float], settings: WrapperSettings
    ) -> Predictor:
        X = task.X[:, columns]
        centre, scale = standardisation(X)
        means, variances, log_priors = _gaussians((X - centre) / scale, task.y, task.classes, settings)
        return NaiveBayes(
            columns=columns,
            centre=centre,
            scale=scale,
            means=means,
            variances=variances + values[0],
            log_priors=log_priors,
        )


def _gaussians(
    X: np.ndarray, y: np.ndarray, classes: int, settings: WrapperSettings
) -> tuple[np.ndarray, ...]:
    """Means, variances and log priors; a class without rows gets the prior 0."""
    counts = np.bincount(y, minlength=classes)
    averaging = (y == np.arange(classes)[:, None]) / np.maximum(counts, 1)[:, None]
    means = averaging @ X
    priors = counts * class_weights(y, classes, settings)
    log_priors = np.log(priors, out=np.full(classes, -np.inf), where=counts > 0)
    return means, averaging @ (X - means[y]) ** 2, log_priors
