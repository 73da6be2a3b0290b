"""Finding who was measured, and in which batch, from the data itself."""

from ..base.monitor import Monitor
from ..data.dataset import Dataset


def with_found_groups(dataset: Dataset, jobs: int, monitor: Monitor) -> Dataset:
    """With each sample's `group` and `batches`, and the data set's `grouping`."""
    return dataset


def unidentified(dataset: Dataset) -> int:
    """How many samples there are whose person or specimen is not known."""
    return sum(sample.group is None for sample in dataset.samples)
