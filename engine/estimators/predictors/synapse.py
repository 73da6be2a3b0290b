"""A network in which every input of a neuron passes through a nonlinear function of its own."""

import numpy as np

from ...base.stored import Stored
from .base import Predictor

_SYNAPSES_AT_ONCE = 2_000_000


class SynapseLayer(Stored):
    """A neuron sums bias + weight * tanh(slope * (input - centre)). The matrices are neurons x inputs."""

    slope: np.ndarray
    centre: np.ndarray
    weight: np.ndarray
    bias: np.ndarray

    def responses(self, inputs: np.ndarray) -> np.ndarray:
        """Rows x neurons x inputs, before the weights."""
        return np.tanh(self.slope * (inputs[:, None, :] - self.centre))

    def sums(self, responses: np.ndarray) -> np.ndarray:
        return np.einsum("rni,ni->rn", responses, self.weight) + self.bias


class SynapseNet(Predictor):
    """Hidden neurons apply tanh to their sums; the last layer's sums are the class scores."""

    columns: np.ndarray  # the input columns that the first layer reads
    layers: tuple[SynapseLayer, ...]
    low: np.ndarray  # for each of `columns`, the range that most training values lay in
    high: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        step = max(1, _SYNAPSES_AT_ONCE // self.layers[0].weight.size)
        scores = np.empty((len(X), len(self.layers[-1].bias)))
        for start in range(0, len(X), step):
            inputs = X[start : start + step, self.columns]
            for layer in self.layers[:-1]:
                inputs = np.tanh(layer.sums(layer.responses(inputs)))
            scores[start : start + step] = self.layers[-1].sums(self.layers[-1].responses(inputs))
        return scores

    def synapse_functions(self, column: int, points: int = 101) -> tuple[np.ndarray, np.ndarray]:
        """Values of one of `columns`, in its own unit, and what each adds to every first-layer neuron.

        The second array is neurons x points.
        """
        index = self.columns.tolist().index(column)
        values = np.linspace(self.low[index], self.high[index], points)
        first = self.layers[0]
        slope, centre, weight = (matrix[:, [index]] for matrix in (first.slope, first.centre, first.weight))
        return values, weight * np.tanh(slope * (values - centre))
