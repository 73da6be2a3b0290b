"""Cross-validated SVM scores for many candidates (feature mask, C, gamma) at once."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from queue import Empty, SimpleQueue
from typing import Any, Literal

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.threads import map_threads, thread_count
from ..predictors.svm import class_scores
from .batch import Layout, advance, new_workspace, vote
from .simd import LANES, aligned_zeros

MAX_ROWS = 16_000  # the kernel matrix then takes 1 GB, and simd.rank_ratios has no bits for more
TOLERANCE = 1e-3  # as in SVC
# For smooth scores, which it moves by about 0.0001 while it saves a third of the time. A count of errors could jump.
ROUGH_TOLERANCE = 0.02
_MATRIX_BYTES = 2**30  # for all threads together
_BATCH_DECISIONS = 2**22
_LARGEST_VALUE = 1e15  # its square, summed over the columns, still fits float32

ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


@dataclass(frozen=True)
class HeldOut:
    """The answers of some candidates on the scorer's `rows`. Every array has one entry per candidate."""

    scorer: SvmScorer
    # Candidates x pairs x rows, positive for a pair's first class, with pairs in scikit-learn's "ovo" order.
    # Infinite where the fold's training part lacked one of the two.
    decisions: np.ndarray

    @cached_property
    def predicted(self) -> np.ndarray:
        """Candidates x rows: places in the scorer's `classes`."""
        return vote(self.decisions, self.scorer.pairs, len(self.scorer.classes))

    @cached_property
    def class_scores(self) -> np.ndarray:
        """Candidates x rows x classes, on the scale of `SvmPredictor.scores`."""
        return class_scores(self.decisions, len(self.scorer.classes))

    @property
    def accuracy(self) -> np.ndarray:
        """The mean of the folds' accuracies."""
        ends = self.scorer.fold_ends
        right = np.add.reduceat(self.predicted == self.scorer.truth, ends[:-1], axis=1, dtype=np.intp)
        return (right / np.diff(ends)).mean(axis=1)

    @property
    def balanced_accuracy(self) -> np.ndarray:
        """The mean of the classes' recalls, over all folds together."""
        return self._class_mean(self.predicted == self.scorer.truth)

    @property
    def margins(self) -> np.ndarray:
        """Candidates x rows: the decision value of the true class's worst duel; positive when it won all."""
        truth = self.scorer.truth
        return 2 * self.class_scores[:, np.arange(len(truth)), truth]

    @property
    def margin_score(self) -> np.ndarray:
        """Balanced accuracy with its step softened: a row counts 0.5 on the boundary, 0.98 on the margin."""
        return self._class_mean(0.5 + 0.5 * np.tanh(2 * self.margins))

    def _class_mean(self, values: np.ndarray) -> np.ndarray:
        sizes = np.bincount(self.scorer.truth)
        weighted = np.ascontiguousarray(values / sizes[self.scorer.truth])
        return np.minimum(weighted.sum(axis=1) / np.count_nonzero(sizes), 1.0)


class SvmScorer:
    """Gives what `cross_val_score(SVC(C=c, gamma=g), X[:, mask], y, cv=splits).mean()` gives, far faster.

    Nothing is scaled and gamma is absolute. `class_weight`, `kernel` and `tol` are as in `SVC`. Results do
    not depend on `jobs` or on the other candidates of a call, and several threads may share one scorer.

    `rows` holds the test rows of all splits, one split after another, and `truth` their places in `classes`.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        splits: Iterable[tuple[Any, Any]],
        jobs: int | None = 1,
        class_weight: ClassWeight = None,
        *,
        kernel: Literal["rbf", "linear"] = "rbf",
        tol: float = TOLERANCE,
        monitor: Monitor | None = None,
    ) -> None:
        X, y = _checked_data(X, y)
        if kernel not in ("rbf", "linear"):
            raise InputError(f"kernel cannot be {kernel!r}: it should be 'rbf' or 'linear'.")
        self.classes, codes = np.unique(y, return_inverse=True)
        if len(self.classes) < 2:
            raise InputError("y holds only one class, but scoring needs at least two.")
        trains, tests = _checked_splits(splits, len(y))
        self.rows = np.concatenate(tests)
        self.truth = codes[self.rows]
        self.fold_ends = np.cumsum([0, *map(len, tests)])
        self.pairs = np.array(list(combinations(range(len(self.classes)), 2)))
        self._linear = kernel == "linear"
        self._tolerance = float(_positive("tol", tol, 1)[0])
        self._monitor = monitor or Monitor()
        self._layout = self._lay_out(X, codes, trains, class_weight)
        matrices = max(1, _MATRIX_BYTES // (4 * len(self._layout.y) ** 2))
        self._jobs = min(thread_count(jobs), matrices)
        self._can_keep_distances = matrices >= 2 * self._jobs
        self._idle: dict[bool, SimpleQueue[Any]] = {False: SimpleQueue(), True: SimpleQueue()}

    def score(self, masks: Any, C: Any, gamma: Any = None) -> np.ndarray:
        """Each candidate's accuracy. `masks` is candidates x features; one mask, C or gamma serves all."""
        return self.measure(masks, C, gamma, lambda held_out: held_out.accuracy)

    def held_out(self, masks: Any, C: Any, gamma: Any = None) -> HeldOut:
        """The candidates' held-out decision values, and the scores made from them."""
        return HeldOut(self, self.measure(masks, C, gamma, lambda held_out: held_out.decisions))

    def measure(self, masks: Any, C: Any, gamma: Any, of: Callable[[HeldOut], np.ndarray]) -> np.ndarray:
        """`of(self.held_out(...))`, worked out in batches: on all threads, and in little memory."""
        masks, C, gamma = self._checked_candidates(masks, C, gamma)
        repeats = np.zeros(len(masks), bool)
        if self._can_keep_distances:
            repeats[1:] = (masks[1:] == masks[:-1]).all(axis=1)
        keep = bool(repeats.any())
        shape = (len(self.pairs), len(self.rows))

        def run(batch: slice) -> np.ndarray:
            reuse = repeats[batch].copy()
            reuse[:1] = False
            decisions = np.empty((len(reuse), *shape), np.float32)
            try:
                memory = self._idle[keep].get_nowait()
            except Empty:
                memory = new_workspace(self._layout, keep)
            job = (masks[batch], C[batch], gamma[batch], reuse, self._tolerance, np.zeros(3, np.intp))
            while not advance(self._layout, *memory, *job, decisions):
                self._monitor.check()
            self._idle[keep].put(memory)
            return of(HeldOut(self, decisions))

        batches = _batches(len(masks), self._jobs, max(1, _BATCH_DECISIONS // math.prod(shape)))
        return np.concatenate(map_threads(run, batches, self._jobs, self._monitor))

    def _lay_out(
        self, X: np.ndarray, y: np.ndarray, trains: list[np.ndarray], class_weight: ClassWeight
    ) -> Layout:
        size = math.ceil(len(y) / LANES) * LANES
        order = np.argsort(y, kind="stable")
        place = np.argsort(order)
        centred = np.zeros((size, X.shape[1]), np.float32)
        few = np.sort(X[:: 1 + len(X) // 16], axis=0)
        centred[place] = X - few[len(few) // 2]  # or an offset would use up float32
        panels = aligned_zeros(size // LANES, X.shape[1], LANES)
        panels[:] = centred.reshape(-1, LANES, X.shape[1]).transpose(0, 2, 1)
        weights = np.zeros((len(trains), size))
        trained = np.zeros((len(trains), len(self.classes)), bool)
        for fold, train in enumerate(trains):
            counts = np.bincount(y[train], minlength=len(self.classes))
            of_class = _class_weights(class_weight, self.classes, counts)
            weights[fold, place] = np.bincount(train, minlength=len(y)) * of_class[y]
            trained[fold] = counts * of_class > 0
        covers = [set((place[y == label] // LANES * LANES).tolist()) for label in range(len(self.classes))]
        blocks = [sorted(covers[first] | covers[second]) for first, second in self.pairs]
        return Layout(
            panels=panels.ravel(),
            variances=centred[: len(y)].var(axis=0, dtype=np.float64),
            y=np.concatenate([y[order], np.full(size - len(y), -1)]),
            weights=weights,
            trained=trained,
            held=place[self.rows],
            held_from=self.fold_ends,
            pairs=self.pairs,
            blocks=np.concatenate(blocks),
            starts=np.concatenate(blocks).astype(np.float32),
            blocks_from=np.cumsum([0, *map(len, blocks)]),
        )

    def _checked_candidates(self, masks: Any, C: Any, gamma: Any) -> tuple[np.ndarray, ...]:
        masks, features = np.atleast_2d(masks), len(self._layout.variances)
        if masks.ndim != 2 or masks.shape[1] != features:
            raise InputError(f"masks has the shape {masks.shape}: it should be candidates x {features}.")
        if masks.dtype != bool and not np.isin(masks, (0, 1)).all():
            raise InputError("masks should hold True or False for every feature, not column numbers.")
        if not (filled := masks.any(axis=1)).all():
            raise InputError(f"Mask {filled.argmin()} selects no feature: each needs at least one.")
        count = len(masks) if len(masks) != 1 else max(np.size(C), np.size(gamma))
        gamma = np.zeros(count) if self._linear else _positive("gamma", gamma, count)
        masks = np.array(np.broadcast_to(masks, (count, features)), bool, order="C")
        return masks, _positive("C", C, count), gamma


def _batches(count: int, jobs: int, most: int) -> list[slice]:
    """Ever smaller batches, so that there are few and the threads still end together."""
    batches, start = [], 0
    while start < count or not batches:
        share = count if jobs == 1 else math.ceil((count - start) / (2 * jobs))
        batches.append(slice(start, start := start + min(share, most)))
    return batches


def _checked_data(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    try:
        X, y = np.asarray(X, dtype=np.float64), np.asarray(y)
    except TypeError, ValueError:
        raise InputError("X should be a dense table of numbers, and y one label per row.") from None
    if X.ndim != 2 or not X.size:
        raise InputError(f"X has the shape {X.shape}: it should be rows x features.")
    if y.shape != (len(X),):
        raise InputError(f"y has the shape {y.shape}: it should be one label for each of the {len(X)} rows.")
    if len(X) > MAX_ROWS:
        raise InputError(f"X has {len(X):,} rows, but the scorer takes at most {MAX_ROWS:,}: subsample it.")
    if not np.isfinite(X).all():
        raise InputError("X holds missing or infinite values: fill or drop them first.")
    if np.ptp(X, axis=0).max() > _LARGEST_VALUE:
        raise InputError(f"A column of X spans more than {_LARGEST_VALUE:g}: scale it first.")
    return X, y


def _checked_splits(splits: Any, rows: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    numbers = np.arange(rows)
    try:
        parts = [(numbers[np.asarray(train)], numbers[np.asarray(test)]) for train, test in splits]
    except TypeError, ValueError, IndexError:
        parts = []
    if not parts or any(part.ndim != 1 or not len(part) for split in parts for part in split):
        raise InputError(
            f"splits should give (train, test) pairs of row numbers below {rows}, none of them empty, "
            "as StratifiedKFold().split(X, y) does."
        )
    return [train for train, _ in parts], [test for _, test in parts]


def _positive(name: str, value: Any, count: int) -> np.ndarray:
    try:
        values = np.full(count, value, np.float64)
    except TypeError, ValueError:
        raise InputError(f"{name} should be one number, or one for each of the {count} candidates.") from None
    if not (good := (values > 0) & (values < np.inf)).all():
        given = value if np.ndim(value) == 0 else values[good.argmin()]
        raise InputError(f"{name} cannot be {given}: it should be a positive number.")
    return values


def _class_weights(class_weight: ClassWeight, classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        labels = classes.tolist()
        if (unknown := set(class_weight) - set(labels)) and not set(labels) <= set(class_weight):
            raise InputError(f"class_weight names {unknown.pop()!r}, but the classes are {labels}.")
        weights = np.array([class_weight.get(label, 1.0) for label in labels], np.float64)
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise InputError(f"class_weight cannot be {class_weight}: weights should be 0 or more.")
        return weights
    if not isinstance(class_weight, str) or class_weight != "balanced":
        raise InputError(f"class_weight cannot be {class_weight!r}: it should be None, 'balanced' or a dict.")
    return counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))


def warm_up() -> None:
    """Compile the scorer, or load it from numba's cache."""
    rows = np.arange(4)
    SvmScorer(np.eye(4), rows % 2, [(rows, rows)]).score(np.ones(4, bool), 1.0, 1.0)
