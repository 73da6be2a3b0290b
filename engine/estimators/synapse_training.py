"""The gradient of a network with nonlinear synapses, and its descent by Adam (Kingma and Ba, 2015)."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from .predictors.base import softmax
from .predictors.synapse import SynapseLayer

_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.999


class Network:
    """All parameters in one vector, `values`, of which the layers are views."""

    def __init__(self, widths: Sequence[int], rng: np.random.Generator, dtype: type = np.float32) -> None:
        """`widths` runs from the inputs to the classes. Inputs should spread by about 1 around 0."""
        self._shapes = [(neurons, inputs) for inputs, neurons in itertools.pairwise(widths)]
        self.values = np.zeros(sum(neurons * (3 * inputs + 1) for neurons, inputs in self._shapes), dtype)
        self.layers = self._views(self.values)
        self._gradient = np.zeros_like(self.values)
        self._layer_gradients = self._views(self._gradient)
        for layer in self.layers:
            layer.slope[:] = 0.5
            layer.centre[:] = rng.normal(0, 0.5, layer.centre.shape)
            layer.weight[:] = rng.normal(0, layer.weight.shape[1] ** -0.5, layer.weight.shape)

    def gradient(
        self, X: np.ndarray, y: np.ndarray, row_weights: np.ndarray, decay: float
    ) -> tuple[float, np.ndarray]:
        """The weighted mean cross-entropy, and the gradient of that + decay / 2 * (weights² + slopes²)."""
        inputs, responses = [X], []
        sums = X
        for layer in self.layers:
            responses.append(layer.responses(inputs[-1]))
            sums = layer.sums(responses[-1])
            inputs.append(np.tanh(sums))
        by_sum = softmax(sums)
        rows = np.arange(len(y))
        loss = -float(row_weights @ np.log(np.maximum(by_sum[rows, y], 1e-30))) / len(y)
        by_sum[rows, y] -= 1
        by_sum *= row_weights[:, None] / len(y)
        for depth in reversed(range(len(self.layers))):
            layer, into, response = self.layers[depth], self._layer_gradients[depth], responses[depth]
            into.bias[:] = by_sum.sum(axis=0)
            into.weight[:] = np.einsum("rn,rni->ni", by_sum, response) + decay * layer.weight
            steepness = (1 - response * response) * by_sum[:, :, None]
            total = steepness.sum(axis=0)
            along = np.einsum("rni,ri->ni", steepness, inputs[depth]) - layer.centre * total
            into.slope[:] = layer.weight * along + decay * layer.slope
            into.centre[:] = -layer.weight * layer.slope * total
            if depth:
                by_sum = np.einsum("rni,ni->ri", steepness, layer.weight * layer.slope)
                by_sum *= 1 - inputs[depth] ** 2
        return loss, self._gradient

    def descend(
        self,
        X: np.ndarray,
        y: np.ndarray,
        row_weights: np.ndarray,
        batches: Iterator[np.ndarray],
        rate: float,
        decay: float,
    ) -> Iterator[float]:
        """Take one step for each batch of row numbers, and yield the loss before it."""
        mean, square = np.zeros_like(self.values), np.zeros_like(self.values)
        for count, batch in enumerate(batches, 1):
            loss, gradient = self.gradient(X[batch], y[batch], row_weights[batch], decay)
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _SQUARE_MOMENTUM) * (gradient * gradient - square)
            size = rate * (1 - _SQUARE_MOMENTUM**count) ** 0.5 / (1 - _MOMENTUM**count)
            self.values -= size * mean / (np.sqrt(square) + 1e-8)
            yield loss

    def _views(self, vector: np.ndarray) -> list[SynapseLayer]:
        layers = []
        for neurons, inputs in self._shapes:
            matrices, bias, vector = np.split(vector, [3 * neurons * inputs, 3 * neurons * inputs + neurons])
            slope, centre, weight = matrices.reshape(3, neurons, inputs)
            layers.append(SynapseLayer(slope=slope, centre=centre, weight=weight, bias=bias))
        return layers
