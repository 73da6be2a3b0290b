"""A search's history, arranged for replay. Time is counted in frames, and runs on between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...engine.base.monitor import Step
from ...engine.data.dataset import Dataset
from ...engine.data.spectrum import SHIFT
from ...engine.evaluation.comparison import Comparison, Contender
from ...engine.evaluation.expectation import expectation
from ...engine.evaluation.run import FINAL_CURVE, Run
from ...engine.pipeline.model import Target
from ...engine.raman.display import by_class, trace_of
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.tables.simulate import PlantedGenes
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.regression import Quantity

Curves = Mapping[str, Sequence[Step]]
Spectra = Mapping[str, tuple[np.ndarray, np.ndarray]]  # each component's shifts and intensities

SEARCH_SCORE = Step.model_fields["measure"].default

_SEPARATOR = " · "
_RULES_AT_ONCE = 5


@dataclass(frozen=True, eq=False)
class Track:
    """One search from start to end, through all its stages."""

    name: str
    steps: list[Step]
    tried: np.ndarray  # candidates so far at each step, or epochs; ascending
    stages: dict[int, str]  # by first step
    outcome: str = ""  # how it did on held-out data

    @classmethod
    def of(cls, name: str, stages: Curves) -> Track:
        steps: list[Step] = []
        tried: list[int] = []
        starts = {}
        for stage, growing in stages.items():
            own, before = list(growing), tried[-1] if tried else 0
            if not steps or own[0].measure == steps[0].measure:
                starts[len(steps)] = stage
                tried += [before + (step.evaluations or at) for at, step in enumerate(own, 1)]
                steps += own
        return cls(name, steps, np.array(tried, dtype=float), starts)

    @cached_property
    def best(self) -> np.ndarray:
        return np.array([step.best for step in self.steps])

    @cached_property
    def mean(self) -> np.ndarray:
        return np.array([step.mean for step in self.steps])

    def between(self, at: float) -> tuple[int, int, float]:
        """The steps before and after a moment, and how far it is from one to the other."""
        last = len(self.steps) - 1
        return min(int(at), last), min(int(at) + 1, last), at % 1 if at < last else 0.0

    def best_after(self, tried: float) -> float:
        return float(np.interp(tried, self.tried, self.best))


@dataclass(frozen=True, eq=False)
class SearchHistory:
    """One track, or several that run side by side: methods in a race, or the rules of a mixture."""

    name: str
    tracks: tuple[Track, ...]
    racing: bool = False
    growing: bool = False  # the search is still running
    features: int | None = None  # how many there are to choose from
    planted: tuple[int, ...] = ()  # the features that a simulator made matter
    spectra: Spectra = field(default_factory=dict)
    levels: Mapping[str, float] = field(default_factory=dict)  # to hold against the score

    @cached_property
    def clock(self) -> np.ndarray:
        """The candidates tried at each frame."""
        longest = max(self.tracks, key=lambda track: len(track.steps))
        if not self.racing:
            return longest.tried
        first, last = min(each.tried[0] for each in self.tracks), max(each.tried[-1] for each in self.tracks)
        return np.linspace(first, last, len(longest.steps))

    @property
    def end(self) -> int:
        return len(self.clock) - 1

    @property
    def first_step(self) -> Step:
        return self.tracks[0].steps[0]

    def tried(self, at: float) -> float:
        return float(np.interp(at, np.arange(len(self.clock)), self.clock))


def histories_of(record: Run | Comparison) -> list[SearchHistory]:
    """The final model's search or the race comes first. Empty if nothing was searched."""
    if isinstance(record, Comparison):
        curves = {curve.name: curve.steps for each in record.contenders for curve in each.curves}
        outcomes = {each.method: _outcome(each, record.target) for each in record.contenders}
        return _race(curves, outcomes) + _histories(curves, {})
    spectra = {}
    if isinstance(predictor := record.model.predictor, RulePredictor):
        references = zip(record.classes, predictor.prepared_references, strict=True)
        spectra = {name: (predictor.axis, values) for name, values in references}
    levels = {}
    expected = expectation(record.evaluation)
    if expected and isinstance(figures := record.figures, ClassMetrics) and not figures.beats_chance:
        levels = {"Held-out accuracy": expected.figure}
    names = record.features.names
    listed = record.details.names if isinstance(record.details, PlantedGenes) else ()
    planted = tuple(column for column, name in enumerate(names) if name in listed)
    return [
        replace(history, features=len(names), planted=planted, levels=levels)
        for history in _histories({curve.name: curve.steps for curve in record.curves}, spectra)
    ]


def live_histories(curves: Curves, racing: bool, spectra: Spectra) -> list[SearchHistory]:
    """Of curves that another thread is still adding to."""
    histories = (_race(curves, {}) if racing else []) + _histories(curves, spectra)
    return [replace(history, growing=True) for history in histories]


def spectra_in(dataset: Dataset | None) -> Spectra:
    """One spectrum of each class, to draw rules on before there is a model."""
    if dataset is None or dataset.kind != "raman":
        return {}
    traces = {name: trace_of(own[0]) for name, own in by_class(dataset.samples, SHIFT).items()}
    return {name: (trace.axis, trace.values) for name, trace in traces.items()}


def _outcome(contender: Contender, target: Target) -> str:
    if isinstance(target, Quantity):
        return f"RMSE {target.error_text(contender.mean('rmse'))} held out"
    return f"{contender.mean('balanced_accuracy'):.0%} held out"


def _by_fit(curves: Curves) -> dict[str, dict[str, Sequence[Step]]]:
    fits: dict[str, dict[str, Sequence[Step]]] = {}
    for name, steps in curves.items():
        if steps:
            fit, _, stage = name.partition(_SEPARATOR)
            fits.setdefault(fit, {})[stage] = steps
    return dict(sorted(fits.items(), key=lambda item: item[0] != FINAL_CURVE))


def _race(curves: Curves, outcomes: Mapping[str, str]) -> list[SearchHistory]:
    tracks = [Track.of(method, stages) for method, stages in _by_fit(curves).items()]
    runners = tuple(
        replace(track, outcome=outcomes.get(track.name, ""))
        for track in tracks
        if track.steps[0].measure == SEARCH_SCORE
    )
    return [SearchHistory("All methods", runners, racing=True)] if runners else []


def _histories(curves: Curves, spectra: Spectra) -> list[SearchHistory]:
    histories = []
    for fit, stages in _by_fit(curves).items():
        if not all(steps[0].text for steps in stages.values()):
            histories.append(SearchHistory(fit, (Track.of(fit, stages),)))
            continue
        rules = [Track.of(component, {"": stages[component]}) for component in sorted(stages)]
        for first in range(0, len(rules), _RULES_AT_ONCE):
            own = tuple(rules[first : first + _RULES_AT_ONCE])
            name = fit if len(own) == len(rules) else f"{own[0].name} to {own[-1].name}"
            histories.append(SearchHistory(name, own, spectra=spectra))
    return histories
