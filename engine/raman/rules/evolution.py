"""Evolving one rule, after Hennessy et al. (2005), doi:10.1016/j.knosys.2004.10.001."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.monitor import Monitor, Step
from ...data.axes import mean_step
from ..references import References
from . import kernels
from .formula import Rule
from .mixtures import Mixtures
from .settings import RuleSettings

_ELITE = 2
_LINE = 16  # floats
_MAX_BANDS = 1000
_NARROWEST_BAND = 5.0  # cm⁻¹
_LOW_AMOUNT = 0.1
_TINY_GAIN = 2e-3
_ROWS_AT_ONCE = 64  # so that their running sums stay in the processor's cache


@dataclass(frozen=True)
class Fitness:
    """`score` gives higher numbers to better trees, and `shown` turns them into the curve's search score."""

    score: Callable[[np.ndarray], np.ndarray]
    shown: Callable[[np.ndarray], np.ndarray] = np.asarray
    improve: Callable[[np.ndarray], None] | None = None


def candidate_bands(references: References, settings: RuleSettings) -> np.ndarray:
    """The first and last point of each band that a leaf may be, neighbours side by side."""
    points, step = len(references.axis), mean_step(references.axis)
    widths = {1} if settings.widest_band < _NARROWEST_BAND else set()
    width = settings.widest_band
    while width >= _NARROWEST_BAND:
        widths.add(int(np.clip(round(width / step), 1, points // 4)))
        width /= 2
    starts = {width: np.arange(0, points - width + 1, max(width // 3, 1)) for width in sorted(widths)}
    bands = np.concatenate([np.column_stack([own, own + width - 1]) for width, own in starts.items()])
    if settings.form == "paper" or len(bands) <= _MAX_BANDS:
        return bands
    # Where the references differ most, with a fair share for each width.
    contrast = (
        band_means(references.spectra / references.noise, bands).std(axis=0)
        * (np.diff(bands)[:, 0] + 1) ** 0.5
    )
    return bands[np.sort(np.argsort(-contrast, kind="stable")[:_MAX_BANDS])]


def band_means(X: np.ndarray, bands: np.ndarray) -> np.ndarray:
    means = np.empty((len(X), len(bands)), order="F")  # each band's means side by side
    for at in range(0, len(X), _ROWS_AT_ONCE):
        sums = np.pad(np.cumsum(X[at : at + _ROWS_AT_ONCE], axis=1, dtype=np.float64), ((0, 0), (1, 0)))
        means[at : at + _ROWS_AT_ONCE] = sums.take(bands[:, 1] + 1, axis=1) - sums.take(bands[:, 0], axis=1)
    means /= bands[:, 1] + 1 - bands[:, 0]
    return means


def counting_fitness(means: np.ndarray, present: np.ndarray, miss_cost: float) -> Fitness:
    """The paper's: +1 for each right answer, -2 for each wrong one, and the margin once none is wrong."""
    total, bands = means.shape
    # Every row starts on a cache line, which makes the sums a third quicker.
    width = math.ceil(total / _LINE) * _LINE
    memory = np.zeros((bands + 1) * width + _LINE, np.float32)
    rows = memory[-memory.ctypes.data // 4 % _LINE :][: (bands + 1) * width].reshape(-1, width)
    rows[:bands, :total] = means[np.argsort(~present, kind="stable")].T
    holding = int(present.sum())
    return Fitness(
        lambda trees: kernels.score_counts(trees, rows[:bands], rows[bands], holding, total, miss_cost)
    )


def separating_fitness(
    sets: Sequence[tuple[np.ndarray, Mixtures]], component: int, settings: RuleSettings
) -> Fitness:
    """How many standard deviations of its value a rule rises from none of the component to all of it.

    Counts of errors stop telling rules apart once most are right; this goes on, and costs the same however
    many mixtures there are. `sets` pairs mixtures with their band means; the first are the synthetic ones.
    """
    means, synthetic = sets[0]
    amounts = synthetic.amounts[:, component] - synthetic.amounts[:, component].mean()
    slopes = amounts @ means / (amounts @ amounts)
    scatter = np.zeros((len(slopes), len(slopes)))
    for means, mixtures in sets:
        amounts = mixtures.amounts[:, component]
        low = np.nan_to_num(amounts, nan=1) <= _LOW_AMOUNT
        if low.sum() > 2:
            left = means[low] - np.outer(amounts[low], slopes)
            left -= left.mean(axis=0)
            scatter += left.T @ left / (len(left) - 1) / len(sets)
    # Scatter far below the smallest amount of interest is not worth a longer rule.
    unit = np.abs(slopes).max()
    terms = slopes / unit, scatter / unit**2, (settings.trace / 6) ** 2, (1 - settings.length_cost) ** 2
    return Fitness(
        score=lambda trees: kernels.score_separation(trees, *terms),
        shown=lambda scores: np.sqrt(np.maximum(scores, 0)),
        improve=lambda trees: kernels.improve(trees, *terms, 2 ** (settings.depth - 1)),
    )


def random_trees(count: int, levels: int, depth: int, bands: int, rng: np.random.Generator) -> np.ndarray:
    """Full trees of 1 to `levels` levels, in rows long enough for `depth`."""
    trees = np.zeros((count, 2**depth), np.int32)
    shape = [False]
    for level in range(levels):
        rows = trees[level::levels, : len(shape)]
        rows[:] = np.where(
            shape, rng.integers(kernels.MINUS, 0, rows.shape), rng.integers(0, bands, rows.shape)
        )
        shape = [True, *shape, *shape]
    return trees


def evolve(
    component: str,
    fitness: Fitness,
    bands: np.ndarray,
    axis: np.ndarray,
    settings: RuleSettings,
    rng: np.random.Generator,
    monitor: Monitor,
) -> tuple[Rule, float]:
    """The best rule, with no threshold yet, and its search score."""
    size, depth = settings.population, settings.depth
    trees = random_trees(size, depth if fitness.improve is None else 2, depth, len(bands), rng)
    best, rule, stalled = -np.inf, Rule(component=component, terms=()), 0
    for generation in range(settings.generations):
        scores = fitness.score(trees)
        # Copies of one rule would soon be the only parents.
        order = (
            np.unique(-scores.astype(np.float32), return_index=True)[1]
            if fitness.improve
            else np.argsort(-scores, kind="stable")
        )
        stalled += 1
        if scores[order[0]] > best:
            # Polishing finds a tiny gain nearly every time, which must not keep the search going.
            is_tiny = fitness.improve is not None and scores[order[0]] - best < _TINY_GAIN * abs(best)
            stalled = stalled if is_tiny else 0
            best, rule = scores[order[0]], _rule_of(component, trees[order[0]], bands, axis)
        monitor.step(
            Step(
                best=float(fitness.shown(np.asarray(best))),
                mean=float(fitness.shown(scores).mean()),
                evaluations=size * (generation + 1),
                size=len(rule.terms),
                chosen=np.flatnonzero(rule.weights(axis)).astype(np.int32),
                text=rule.expression(),
            ),
            component,
        )
        monitor.progress(generation / settings.generations, f"Evolving the rule for {component}")
        if stalled >= settings.patience:
            break
        parents = trees[order[: max(round(settings.parents * size), 2)]]
        saplings = random_trees(max(size // 10, 2), 2, depth, len(bands), rng)
        trees = kernels.breed(parents, saplings, rng.random((size, 8)), settings.mutation, len(bands), depth)
        trees[:_ELITE] = parents[0], parents[:_ELITE][-1]
        if fitness.improve:
            # Half of the effort polishes the parents, and half lets unlucky children catch up.
            polished = trees[_ELITE : _ELITE + 2 * len(parents)]
            polished[: len(parents)] = parents[: len(polished)]
            fitness.improve(polished)
    monitor.progress(1.0)
    return rule, float(fitness.shown(np.asarray(best)))


def _rule_of(component: str, tree: np.ndarray, bands: np.ndarray, axis: np.ndarray) -> Rule:
    leaves, signs = np.empty(len(tree), np.int32), np.empty(len(tree), np.float32)
    count = kernels.flatten(tree, leaves, signs)
    return Rule.of(
        component, zip(map(tuple, bands[leaves[:count]].tolist()), signs[:count].tolist(), strict=True), axis
    )
