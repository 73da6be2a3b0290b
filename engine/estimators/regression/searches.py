"""Every search method for a quantity: the classifiers' strategies, run on bands and a regressor."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from ...base.monitor import Monitor, Step
from ..wrapper import estimators as strategies
from ..wrapper.inner import Shortlist
from ..wrapper.search import Search, SearchClassifier
from . import settings as declared
from .bands import OBJECTIVES, Bands
from .base import UNTUNED, BaseRegressor, Fitted
from .families import centre_and_scale
from .plain import Choice, choose, final_fit, standardises, untuned
from .task import Folds, RegressionTask


class SearchRegressor(BaseRegressor):
    """Picks a preprocessor on all columns, searches bands and parameters on it, and fits the best.

    Bands that were picked on some rows look good on any folds of them, even in noise. So the interval comes from
    running the whole search again on inner folds.
    """

    strategy: ClassVar[type[SearchClassifier]]

    def _learn(self, task: RegressionTask, settings: declared.GridRegressorSettings) -> Fitted:
        kind, standardise = OBJECTIVES[settings.regressor], standardises(task, settings)
        family, free = kind.family(task.monitor, task.jobs), [None] * len(kind.parameters)
        if task.group_count < 2:
            everything = np.arange(task.X.shape[1])
            found = final_fit(task, family, untuned(task, family, free), everything, standardise)
            return replace(found, notes=(UNTUNED,))
        choosing, searching = task.monitor.split(1, 9)
        sample, view = replace(task.thinned(settings.search_rows), monitor=choosing), task.preprocessors[0]
        if len(task.preprocessors) > 1:
            view = choose(sample, family, family.grid(free), standardise, settings.inner_folds).view
        centred = centre_and_scale(sample.viewed(view), standardise)[0]
        bands = _bands(sample, centred, settings)
        folds = Folds.of(sample, settings.inner_folds, settings.inner_repeats or kind.repeats(len(sample.y)))
        listed = Shortlist(np.arange(len(bands.sizes)), bands.merit, len(bands.sizes))
        search = Search(kind(sample, centred, bands, folds), listed, task.rng, _in_columns(searching, bands))
        best = self.strategy()._search(search, settings)
        choice = Choice(view, np.concatenate(kind.values(best.candidate)), None)
        found = final_fit(task, family, choice, bands.columns_of(best.candidate.masks[0]), standardise)
        subsampled = f"The search used {len(sample.y):,} rows, drawn evenly from the groups."
        return replace(
            found,
            parameters={"regressor": settings.regressor, **found.parameters},
            search_score=best.score,
            notes=(subsampled,) if len(sample.y) < len(task.y) else (),
        )


def _bands(task: RegressionTask, centred: np.ndarray, settings: declared.GridRegressorSettings) -> Bands:
    if not isinstance(settings, declared.BandSettings):  # it only tunes
        return Bands.runs(centred, task.y, 1)
    if task.ordered:
        return Bands.runs(centred, task.y, settings.search_bands)
    return Bands.singles(centred, task.y, settings.prefilter)


def _in_columns(monitor: Monitor, bands: Bands) -> Monitor:
    """The same monitor, which hears of columns where the search speaks of bands."""

    def report(curve: str, step: Step) -> None:
        assert step.chosen is not None
        chosen = bands.columns_of(step.chosen).astype(np.int32)
        monitor.step(step.replace(chosen=chosen, size=len(chosen)), curve)

    return Monitor(monitor.progress, report, monitor.cancel)


class BgsaRegressor(SearchRegressor):
    """Binary gravitational search for bands and parameters together."""

    settings_type = declared.BgsaRegressorSettings
    strategy = strategies.BgsaClassifier


class StepwiseBgsaRegressor(SearchRegressor):
    """Binary gravitational search for bands under an untuned regressor, and then for its parameters."""

    settings_type = declared.BgsaRegressorSettings
    strategy = strategies.StepwiseBgsaClassifier


class PsoRegressor(SearchRegressor):
    """A particle swarm tunes the regressor's parameters on all features."""

    settings_type = declared.SwarmRegressorSettings
    strategy = strategies.PsoClassifier


class TpmRegressor(SearchRegressor):
    """Fuzzy multi-swarm PSO finds a core of bands, and then what to add to it."""

    settings_type = declared.TpmRegressorSettings
    strategy = strategies.TpmClassifier


class BpsoRegressor(SearchRegressor):
    """A binary particle swarm searches bands and parameters."""

    settings_type = declared.BandSettings
    strategy = strategies.BpsoClassifier


class GaRegressor(SearchRegressor):
    """A genetic algorithm searches bands and parameters."""

    settings_type = declared.GaRegressorSettings
    strategy = strategies.GaClassifier


class AcoRegressor(SearchRegressor):
    """An ant colony searches bands and parameters."""

    settings_type = declared.AcoRegressorSettings
    strategy = strategies.AcoClassifier


class SaRegressor(SearchRegressor):
    """Simulated annealing searches bands and parameters."""

    settings_type = declared.BandSettings
    strategy = strategies.SaClassifier


class RandomSearchRegressor(SearchRegressor):
    """The best of random bands and parameters."""

    settings_type = declared.BandSettings
    strategy = strategies.RandomSearchClassifier


class GridRegressor(SearchRegressor):
    """The best point of a grid of parameters, on all features."""

    settings_type = declared.GridRegressorSettings
    strategy = strategies.GridClassifier
