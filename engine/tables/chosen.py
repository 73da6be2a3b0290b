"""A run's chosen features, as a heat map and as a list."""

import numpy as np

from ..base.monitor import Monitor
from ..data.dataset import Dataset
from ..data.table import Table
from ..evaluation.run import Run
from ..targets.profile import Profile
from .overview import HeatMap, feature_map


def chosen_map(run: Run, dataset: Dataset | None, most: int, monitor: Monitor) -> HeatMap:
    """With a column for each sample or, when the run's files are not open, for each class's mean."""
    features = [run.features.names[column] for column in run.selected[:most]]
    class_of = run.provenance.request.class_of(dataset.label_counts() if dataset else (), run.classes)
    if dataset and class_of:
        samples = [sample for sample in dataset.samples if sample.label in class_of]
        labels = [class_of[sample.label or ""] for sample in samples]
        return feature_map(features, samples, labels, run.classes, monitor)
    profile = run.model.summary(Profile)
    assert profile
    middle, unit = profile_scale(profile)
    scores = (profile.means - middle) / unit
    names = ["Mean"] * len(run.classes)
    return HeatMap(features, scores.T[:most], names, list(run.classes), np.arange(len(names)))


def profile_scale(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """Each key feature's mean and standard deviation, with the classes weighing the same."""
    unit = np.sqrt((profile.spreads**2).mean(axis=0) + profile.means.var(axis=0))
    return profile.means.mean(axis=0), np.where(unit > 0, unit, 1)


def chosen_table(run: Run) -> Table:
    rows = [
        (place, run.features.names[column], None if run.frequency is None else float(run.frequency[column]))
        for place, column in enumerate(run.selected, 1)
    ]
    return Table(("importance", "feature", "share of folds that chose it"), rows)
