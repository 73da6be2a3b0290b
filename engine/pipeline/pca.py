"""Principal component analysis as a step."""

from typing import Self

import numpy as np

from ..data.rows import Features, Transform
from ..data.thinning import spread_places

EXPLAINED_SHARE = 0.95
MAX_COMPONENTS = 50
_MAX_ROWS = 2000  # more hardly turn the leading components


class Pca(Transform):
    """The fewest components that explain 95% of the variance of the standardised columns, and at most 50.

    A missing value counts as its column's training mean. Signals are flattened first.
    """

    centre: np.ndarray
    weights: np.ndarray  # columns x components, with the scaling in them

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Self:
        values = np.ma.masked_invalid(x.reshape(len(x), -1)[spread_places(len(x), _MAX_ROWS)])
        centre, spread = (np.ma.filled(part, 0.0) for part in (values.mean(axis=0), values.std(axis=0)))
        scale = np.where(spread > 1e-12 * np.abs(centre), spread, np.inf)
        rows = np.ma.filled(values - centre, 0.0) / scale
        wide = rows.shape[1] > len(rows)  # the smaller of the two products has the same eigenvalues
        variances, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
        explained = np.cumsum(variances[::-1])
        count = min(int(np.argmax(explained >= EXPLAINED_SHARE * explained[-1])) + 1, MAX_COMPONENTS)
        axes = vectors[:, ::-1][:, :count]
        if wide:
            axes = rows.T @ axes
            axes /= np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny)
        # An axis may come out pointing either way, which would differ between machines.
        signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
        return cls(centre=centre, weights=axes * signs / scale[:, None])

    def transform(self, X: np.ndarray) -> np.ndarray:
        centred = X.reshape(len(X), len(self.centre)) - self.centre
        return np.where(np.isfinite(centred), centred, 0.0) @ self.weights

    def describe(self) -> str:
        return f"PCA ({self.weights.shape[1]} of {len(self.centre):,} dimensions)"

    def features(self, features: Features) -> Features:
        return Features(names=tuple(f"PC {number + 1}" for number in range(self.weights.shape[1])))
