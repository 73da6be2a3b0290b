"""Linear discriminant analysis with a shrunken covariance (Friedman, 1989), for any number of columns.

scikit-learn's inverts a columns x columns matrix, which takes minutes on a gene table.
"""

from collections.abc import Sequence

import numpy as np

from ..predictors.ensemble import LinearPredictor
from ..svm.final import standardise

_MIN_VARIANCE = 0.05  # of a standardised column within its classes, so that a lucky one cannot dominate


def fit_discriminants(
    X: np.ndarray,
    y: np.ndarray,
    classes: int,
    columns: np.ndarray,
    shrinkages: Sequence[float],
    balance: bool,
) -> list[LinearPredictor]:
    """One for each shrinkage, which is added to the diagonal of the within-class correlations.

    Scores are scaled so that a class's mean leads another class by about 1, as on an SVM's margin.
    """
    X = X[:, columns]
    centre, scale = standardise(X)
    counts = np.bincount(y, minlength=classes)
    present = counts > 0
    means = (y == np.arange(classes)[:, None]) @ X / np.maximum(counts, 1)[:, None]
    X -= means[y]
    spread = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X) + _MIN_VARIANCE)
    X /= spread * np.sqrt(len(X))
    means, scale = (means / spread).T, scale * spread
    wide = X.shape[1] > len(X)
    gram = X @ X.T if wide else X.T @ X
    priors = 0 if balance else np.log(np.maximum(counts, 1) / len(y))

    def fit(shrinkage: float) -> LinearPredictor:
        solved = np.linalg.solve(gram + shrinkage * np.eye(len(gram)), X @ means if wide else means)
        weights = (means - X.T @ solved) / shrinkage if wide else solved
        products = (means.T @ weights)[np.ix_(present, present)]
        lead = max((np.trace(products) - products.sum() / len(products)) / (len(products) - 1), 1e-9)
        intercepts = priors - (means * weights).sum(axis=0) / 2 - centre / scale @ weights
        return LinearPredictor(
            columns=columns,
            weights=weights / scale[:, None] / lead,
            intercepts=np.where(present, intercepts / lead, -2.0),
        )

    return [fit(shrinkage) for shrinkage in shrinkages]
