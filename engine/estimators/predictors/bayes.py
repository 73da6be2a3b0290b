"""Gaussian naive Bayes."""

import numpy as np

from .base import Predictor, softmax

_FARTHEST = 1e6  # standard deviations; squares of wilder values could overflow


class NaiveBayes(Predictor):
    """Scores are the posterior probabilities: their logarithms are far too extreme to calibrate."""

    columns: np.ndarray
    centre: np.ndarray  # of those columns
    scale: np.ndarray
    means: np.ndarray  # classes x columns, standardised
    variances: np.ndarray
    log_priors: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        rows = ((X[:, self.columns] - self.centre) / self.scale).clip(-_FARTHEST, _FARTHEST)
        return softmax(log_likelihoods(rows, self.means, self.variances) + self.log_priors)


def log_likelihoods(rows: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Rows x Gaussians, up to a constant."""
    pull = means / variances
    return rows @ pull.T - (rows**2 @ (1 / variances).T + (means * pull + np.log(variances)).sum(axis=1)) / 2
