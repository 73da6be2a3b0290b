"""The hash that a model had before its format was upgraded."""

from typing import Self

import numpy as np

from ..pipeline.data import TrainingData
from ..pipeline.model import Model, Summary


class Alias(Summary):
    """Projects find the model behind a verdict by its hash, even in a model file that they cannot see yet."""

    former: str
    current: str  # of the model without this record, so that an edited model does not pass for the original

    @classmethod
    def fit(cls, model: Model, data: TrainingData, x: np.ndarray, selected: np.ndarray) -> Self:
        raise TypeError("Only an upgrade makes an alias.")
