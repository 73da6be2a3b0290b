"""The two-level Kohonen classifier as a scikit-learn estimator."""

import numpy as np

from ...data.folds import grouped_splits
from ...estimators.base import BaseClassifier, Learned, Task
from .maps import KohonenMaps, train_maps
from .settings import KohonenSettings

_INNER_FOLDS = 4


class KohonenClassifier(BaseClassifier):
    """Each run of features as long as the settings' list of electrodes is one column, with a map of its own.

    The maps are trained without labels, by the batch algorithm of Kohonen (2013), "Essentials of the
    self-organizing map". Labels only name the second map's units.
    """

    settings_type = KohonenSettings

    def _learn(self, task: Task, settings: KohonenSettings) -> Learned:
        def fit(rows: np.ndarray | slice, quiet: bool) -> KohonenMaps:
            monitor = task.monitor.quiet() if quiet else task.monitor
            maps = train_maps(task.X[rows], settings, task.classes, task.rng, monitor)
            return maps.named_by_labels(task.X[rows], task.y[rows], task.classes)

        maps = fit(slice(None), quiet=False)
        splits = [
            (train, test)
            for train, test in grouped_splits(task.y, task.groups, _INNER_FOLDS, task.rng)
            if len(np.unique(task.y[train])) == task.classes
        ]
        scores = [fit(train, quiet=True).scores(task.X[test]) for train, test in splits]
        class_means = np.array([task.X[task.y == code].mean(axis=0) for code in range(task.classes)])
        return Learned(
            predictor=maps,
            inner_scores=np.concatenate(scores or [np.empty((0, task.classes))]),
            inner_rows=np.concatenate([test for _, test in splits] or [np.empty(0, np.intp)]),
            selected=np.argsort(-np.ptp(class_means, axis=0) / maps.scale, kind="stable"),
            parameters=maps.describe(),
        )
