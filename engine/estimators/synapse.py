"""`synapse-net`: a network whose synapses are trainable nonlinear functions."""

import itertools
import math

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from ..base.monitor import Monitor, Step
from ..base.threads import map_threads
from ..data.folds import subsample
from .base import BaseClassifier, Learned, Task
from .predictors.synapse import SynapseNet
from .quantiles import column_quantiles
from .settings import SynapseSettings
from .synapse_training import Network
from .wrapper.inner import inner_splits, on_rows
from .wrapper.ranking import f_statistic, strongest

_CALIBRATION_FOLDS = 3
_CALIBRATION_ROWS = 3000
_MAX_EPOCH_ROWS = 4096  # of larger data, an epoch is a fresh random draw of this many rows
_MIN_EPOCH_STEPS = 4
_DECAY_ROWS = 100  # decay is shared among the rows; among fewer it would flatten every synapse
_PATIENCE = 10
_MIN_GAIN = 1e-3
_FARTHEST = 1e4  # spreads from the median; tanh is flat long before, and float32 stays finite


class SynapseNetClassifier(BaseClassifier):
    """Every synapse is weight * tanh(slope * (input - centre)), and all three follow the gradient.

    Slopes and centres start from, and move in steps of, each input's spread and median, so the inputs need
    no scaling. `learned_.predictor.synapse_functions` gives the learned functions.
    """

    settings_type = SynapseSettings

    def _learn(self, task: Task, settings: SynapseSettings) -> Learned:
        rows = subsample(task.y, task.groups, _CALIBRATION_ROWS, task.rng)
        splits = inner_splits(on_rows(task, rows), _CALIBRATION_FOLDS)
        splits = [(rows[train], rows[test]) for train, test in splits]
        parts = [slice(None)] + [train for train, _ in splits]
        rngs, monitors = task.rng.spawn(len(parts)), task.monitor.split(*[1.0] * len(parts))

        def train(index: int) -> tuple[SynapseNet, list[float]]:
            monitor = monitors[index].quiet() if index else monitors[index]
            part = parts[index]
            return _train(task.X[part], task.y[part], task.classes, settings, rngs[index], monitor)

        (net, losses), *inner = map_threads(train, range(len(parts)), task.jobs, task.monitor)
        scores = [fold.scores(task.X[test]) for (fold, _), (_, test) in zip(inner, splits, strict=True)]
        swing = np.array(
            [np.ptp(net.synapse_functions(column, 2)[1], axis=1).sum() for column in net.columns]
        )
        return Learned(
            predictor=net,
            inner_scores=np.vstack(scores or [np.empty((0, task.classes))]),
            inner_rows=np.concatenate([test for _, test in splits] or [rows[:0]]),
            selected=net.columns[strongest(swing, len(swing))],
            parameters={"epochs": len(losses), "loss": losses[-1]},
        )


def _train(
    X: np.ndarray,
    y: np.ndarray,
    classes: int,
    settings: SynapseSettings,
    rng: np.random.Generator,
    monitor: Monitor,
) -> tuple[SynapseNet, list[float]]:
    """The trained net, and its loss in each epoch."""
    columns = np.sort(strongest(f_statistic(X, y, np.ones((1, len(y)), bool))[0], settings.prefilter))
    X = X[:, columns]
    low, lower, median, upper, high = column_quantiles(X, [0.01, 0.16, 0.5, 0.84, 0.99])
    spread = np.where(upper > lower, (upper - lower) / 2, np.ptp(X, axis=0) / 2)
    per_spread = np.divide(1, spread, out=np.zeros(len(columns)), where=spread > 0)
    inputs = np.clip((X - median) * per_spread, -_FARTHEST, _FARTHEST).astype(np.float32)
    network = Network([len(columns), *[settings.neurons] * settings.hidden_layers, classes], rng)
    losses = _run_epochs(network, inputs, y, settings, rng, monitor)
    first, *others = network.layers
    first = first.replace(slope=first.slope * per_spread, centre=median + first.centre * spread)
    return SynapseNet(columns=columns, layers=(first, *others), low=low, high=high), losses


def _run_epochs(
    network: Network,
    X: np.ndarray,
    y: np.ndarray,
    settings: SynapseSettings,
    rng: np.random.Generator,
    monitor: Monitor,
) -> list[float]:
    rows = min(len(y), _MAX_EPOCH_ROWS)
    steps = min(rows, max(math.ceil(rows / settings.batch), _MIN_EPOCH_STEPS))
    batches = itertools.chain.from_iterable(
        np.array_split(rng.permutation(len(y))[:rows], steps) for _ in range(settings.epochs)
    )
    row_weights = compute_sample_weight("balanced", y).astype(np.float32)
    decay = settings.weight_decay / max(len(y), _DECAY_ROWS)
    descent = network.descend(X, y, row_weights, batches, settings.learning_rate, decay)
    losses: list[float] = []
    for epoch in range(1, settings.epochs + 1):
        total = 0.0
        for loss in itertools.islice(descent, steps):
            monitor.check()
            total += loss
        losses.append(total / steps)
        monitor.step(Step(best=min(losses), mean=losses[-1], measure="loss", evaluations=epoch))
        monitor.progress(epoch / settings.epochs)
        stalled = min(losses) > min(losses[:-_PATIENCE], default=np.inf) - _MIN_GAIN
        if stalled or losses[-1] <= settings.target_loss:
            break
    monitor.progress(1.0)
    return losses
