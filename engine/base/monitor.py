"""Progress, live convergence and cancelling, passed down through all slow work."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from .errors import CancelledError
from .stored import Stored


class Step(Stored):
    """One iteration of a search or of training: a point of its curve and a frame of its replay."""

    best: float
    mean: float
    measure: str = "search score"  # what `best` and `mean` are; never "accuracy"
    evaluations: int = 0  # candidates scored so far
    size: int | None = None  # features in the best candidate
    swarms: int | None = None
    chosen: np.ndarray | None = None  # the best candidate's columns, as numbered in the learner's input
    positions: np.ndarray | None = None  # candidates x (log10 C, log10 gamma)
    scores: np.ndarray | None = None  # of each candidate
    swarm_of: np.ndarray | None = None  # each candidate's swarm, by an id that the swarm keeps for life
    text: str = ""  # the best candidate in words, such as a rule's formula


class Curve(Stored):
    """The history of one search."""

    name: str
    steps: tuple[Step, ...]


class Monitor:
    """Reports to two callbacks, from any thread, and raises `CancelledError` once `cancel` is set.

    `on_progress` gets the fraction done and what is being done; `on_step` a curve's name and its next step.
    """

    def __init__(
        self,
        on_progress: Callable[[float, str], None] | None = None,
        on_step: Callable[[str, Step], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self._on_progress = on_progress
        self._on_step = on_step
        self.cancel = cancel or threading.Event()

    def check(self) -> None:
        """Call at least every 0.1 s of work."""
        if self.cancel.is_set():
            raise CancelledError("Cancelled.")

    def progress(self, fraction: float, text: str = "") -> None:
        """Report this monitor's own work as 0 to 1 done. Empty text keeps the last."""
        self.check()
        if self._on_progress:
            self._on_progress(fraction, text)

    def step(self, step: Step, curve: str = "") -> None:
        self.check()
        if self._on_step:
            self._on_step(curve, step)

    def split(self, *weights: float) -> list[Monitor]:
        """One monitor for each part of the work. The parts may run at the same time."""
        total = sum(weights) or 1.0
        done = [0.0] * len(weights)

        def part(index: int) -> Monitor:
            def report(fraction: float, text: str) -> None:
                done[index] = max(done[index], min(fraction, 1.0) * weights[index] / total)
                self.progress(sum(done), text)

            return Monitor(report, self._on_step, self.cancel)

        return [part(index) for index in range(len(weights))]

    def named(self, name: str) -> Monitor:
        """The same monitor, with `name` put before the names of its curves."""

        def report(curve: str, step: Step) -> None:
            self.step(step, f"{name} · {curve}" if curve else name)

        return Monitor(self._on_progress, report, self.cancel)

    def quiet(self) -> Monitor:
        """The same monitor, with its curves dropped."""
        return Monitor(self._on_progress, None, self.cancel)


class Recorder(Monitor):
    """Passes everything on to another monitor and keeps the curves."""

    def __init__(self, monitor: Monitor) -> None:
        self._steps: dict[str, list[Step]] = {}

        def keep(curve: str, step: Step) -> None:
            self._steps.setdefault(curve, []).append(step)
            monitor.step(step, curve)

        super().__init__(monitor.progress, keep, monitor.cancel)

    def curves(self) -> Sequence[Curve]:
        """By name, since the order in which threads report is not repeatable."""
        return tuple(Curve(name=name, steps=tuple(self._steps[name])) for name in sorted(self._steps))
