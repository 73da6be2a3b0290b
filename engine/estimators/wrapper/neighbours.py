"""k nearest neighbours as a wrapped classifier."""

import numpy as np

from ...data.folds import Split, subsample
from ..base import Task
from ..predictors.base import Predictor
from ..predictors.neighbours import Neighbours, remoteness, vote_shares
from ..svm.final import standardisation
from .settings import WrapperSettings
from .wrapped import Parameter, Voting, class_weights

_KEPT_ROWS = 10_000  # each is in the model file, and is compared with every row to classify
_DISTANCES_AT_ONCE = 1_000_000


class WrappedNeighbours(Voting):
    parameters = (Parameter("neighbours", 1, 25, untuned=5, whole=True),)

    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None:
        super().__init__(task, splits, settings)
        self._X = task.X.astype(np.float32)
        self._ballots = _ballots(task.y, task.classes, settings)
        self._barred = np.full((len(splits), len(task.y)), np.inf, np.float32)
        for fold, (train, _) in enumerate(splits):
            self._barred[fold, train] = 0

    def _shares(self, columns: np.ndarray, value: float) -> np.ndarray:
        X = self._X[:, columns]
        distances = remoteness(X, X)  # once, for all folds
        step = max(1, _DISTANCES_AT_ONCE // len(X))
        parts = (slice(start, start + step) for start in range(0, len(self.rows), step))
        return np.vstack(
            [
                vote_shares(
                    distances[self.rows[part]] + self._barred[self.fold_of[part]], self._ballots, int(value)
                )
                for part in parts
            ]
        )

    @classmethod
    def fit(
        cls, task: Task, columns: np.ndarray, values: list[float], settings: WrapperSettings
    ) -> Predictor:
        rows = subsample(task.y, task.groups, _KEPT_ROWS, task.rng)
        X = task.X[np.ix_(rows, columns)]
        centre, scale = standardisation(X)
        return Neighbours(
            columns=columns,
            centre=centre,
            scale=scale,
            vectors=(X - centre) / scale,
            ballots=_ballots(task.y[rows], task.classes, settings),
            neighbours=int(values[0]),
        )

    @classmethod
    def fit_notes(cls, task: Task) -> tuple[str, ...]:
        if len(task.y) <= _KEPT_ROWS:
            return ()
        return (
            f"The model keeps {_KEPT_ROWS:,} rows as neighbours, drawn evenly from the classes and groups.",
        )


def _ballots(y: np.ndarray, classes: int, settings: WrapperSettings) -> np.ndarray:
    return np.diag(class_weights(y, classes, settings)).astype(np.float32)[y]
