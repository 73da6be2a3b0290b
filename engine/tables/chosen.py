"""A run's chosen features, as a heat map and as a list."""

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.dataset import Dataset, Sample
from ..data.table import Table
from ..evaluation.run import Run
from ..pipeline.model import Model
from ..targets.display import Legend, training_median
from ..targets.profile import Profile
from .overview import HeatMap, feature_map


def chosen_map(
    run: Run, dataset: Dataset | None, legend: Legend, most: int, monitor: Monitor
) -> HeatMap | None:
    """With a column for each sample or, when the data set cannot give those, for each class's mean.

    None if the model has no class means either.
    """
    features = [run.features.names[column] for column in run.selected[:most]]
    if dataset and legend.name_of and run.model.derived_features is None:
        samples = [sample for sample in dataset.samples if sample.label in legend.name_of]
        return feature_map(features, samples, legend, monitor)
    if (profile := run.model.summary(Profile)) is None:
        return None
    middle, unit = profile_scale(profile)
    scores = (profile.means - middle) / unit
    names = ["Mean"] * len(run.classes)
    return HeatMap(features, scores.T[:most], names, list(run.classes), np.arange(len(names)), legend)


def against_training(sample: Sample, model: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """Each feature's value in the sample, and its training median. None if either is lacking."""
    if (median := training_median(model)) is None:
        return None
    try:
        return np.median(model.transform(model.extractor.extract(sample)), axis=0), median
    except InputError:
        return None


def profile_scale(profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """Each key feature's mean and standard deviation, with the classes weighing the same."""
    unit = np.sqrt((profile.spreads**2).mean(axis=0) + profile.means.var(axis=0))
    return profile.means.mean(axis=0), np.where(unit > 0, unit, 1)


def chosen_table(run: Run) -> Table:
    """With the columns that the run has values for."""
    extra = {"share of folds that chose it": run.frequency, "share of the weight": run.importance}
    extra = {title: values for title, values in extra.items() if values is not None}
    rows = [
        (place, run.features.names[column], *(float(values[column]) for values in extra.values()))
        for place, column in enumerate(run.selected, 1)
    ]
    return Table(("importance", "feature", *extra), rows)
