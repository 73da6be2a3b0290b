"""A run's chosen features, as a heat map and as a list."""

import numpy as np

from ..base.monitor import Monitor
from ..data.columns import fold_text
from ..data.dataset import Dataset
from ..data.table import Table
from ..results.class_model import ClassModel, Profile
from ..results.run import Run
from .overview import HeatMap, feature_map


def chosen_map(run: Run, dataset: Dataset | None, most: int, monitor: Monitor) -> HeatMap:
    """With a column for each sample or, when the run's files are not open, for each class's mean."""
    features = [run.features.names[column] for column in run.selected[:most]]
    members = run.provenance.request.classes or {name: (name,) for name in run.classes}
    class_of = {fold_text(label): name for name in run.classes for label in members.get(name, ())}
    samples = [
        sample for sample in (dataset.samples if dataset else ()) if fold_text(sample.label or "") in class_of
    ]
    if samples:
        labels = [class_of[fold_text(sample.label or "")] for sample in samples]
        return feature_map(features, samples, labels, run.classes, monitor)
    assert isinstance(run.model, ClassModel)
    middle, unit = profile_scale(run.model.profile)
    scores = (run.model.profile.means - middle) / unit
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
