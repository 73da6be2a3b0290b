"""The decision tree and the random forest as wrapped classifiers."""

import math
from typing import Any, ClassVar

import numpy as np

from ...base.threads import map_threads
from ...data.folds import Split, subsample
from ..base import Task
from ..predictors.base import Predictor
from ..predictors.trees import Forest, Tree
from ..svm.final import standardisation
from .cart import add_tree_votes
from .settings import WrapperSettings
from .wrapped import Parameter, Voting, class_weights

_FIT_ROWS = 10_000
_MAX_LEAVES = 1024  # keeps a forest's model file to a few megabytes


class WrappedTree(Voting):
    parameters = (Parameter("leaf_rows", 1, 16, untuned=1, whole=True),)
    wanted_answers = 400
    search_trees: ClassVar[int] = 1
    final_trees: ClassVar[int] = 1

    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None:
        super().__init__(task, splits, settings)
        self._values = np.ascontiguousarray(task.X.T, np.float32)
        self._order = np.argsort(self._values, axis=1, kind="stable").astype(np.int32)
        self._ranks = np.argsort(self._order, axis=1).astype(np.int32)
        self._tests = [test for _, test in splits]
        self._weights = [self._row_weights(task, train, self.search_trees, settings) for train, _ in splits]
        self._seed = int(task.rng.integers(2**31))

    def _shares(self, columns: np.ndarray, value: float) -> np.ndarray:
        rng = np.random.default_rng(self._seed)  # afresh, so that a candidate always gets the same score
        data = self._values, self._order, self._ranks, self.task.y, columns
        votes = np.zeros((len(self.rows), self.task.classes))
        start = 0
        for weights, test in zip(self._weights, self._tests, strict=True):
            self.task.monitor.check()
            part = votes[start : (start := start + len(test))]
            add_tree_votes(*data, weights, test, self._tried(len(columns)), int(value), rng, part)
        return votes / self.search_trees

    @classmethod
    def fit(
        cls, task: Task, columns: np.ndarray, values: list[float], settings: WrapperSettings
    ) -> Predictor:
        from sklearn.tree import DecisionTreeClassifier

        rows = subsample(task.y, task.groups, _FIT_ROWS, task.rng)
        X = task.X[np.ix_(rows, columns)]
        # scikit-learn takes values within 1e-7 as equal, which raw units may not survive.
        centre, scale = standardisation(X)
        X = ((X - centre) / scale).astype(np.float32)
        weights = cls._row_weights(task, rows, cls.final_trees, settings)
        seeds = task.rng.integers(2**31, size=cls.final_trees).tolist()

        def grow(index: int) -> Tree:
            grower = DecisionTreeClassifier(
                min_samples_leaf=int(values[0]),
                max_features=cls._tried(len(columns)),
                max_leaf_nodes=_MAX_LEAVES,
                random_state=seeds[index],
            )
            tree: Any = grower.fit(X, task.y[rows], weights[index, rows]).tree_
            at = np.maximum(tree.feature, 0)
            return Tree(
                feature=np.where(tree.feature >= 0, columns[at], -1).astype(np.int32),
                threshold=tree.threshold * scale[at] + centre[at],
                left=tree.children_left.astype(np.int32),
                right=tree.children_right.astype(np.int32),
                shares=tree.value[:, 0].astype(np.float32),
            )

        return Forest(trees=tuple(map_threads(grow, range(cls.final_trees), task.jobs, task.monitor)))

    @classmethod
    def fit_notes(cls, task: Task) -> tuple[str, ...]:
        if len(task.y) <= _FIT_ROWS:
            return ()
        return (f"Trees are grown on {_FIT_ROWS:,} rows, drawn evenly from the classes and groups.",)

    @classmethod
    def _tried(cls, features: int) -> int:
        """How many features a node compares."""
        return features

    @classmethod
    def _draws(cls, rows: int, trees: int, rng: np.random.Generator) -> np.ndarray:
        """Trees x rows: how often each row is trained on."""
        return np.ones((trees, rows))

    @classmethod
    def _row_weights(cls, task: Task, rows: np.ndarray, trees: int, settings: WrapperSettings) -> np.ndarray:
        y = task.y[rows]
        weights = np.zeros((trees, len(task.y)))
        weights[:, rows] = (
            cls._draws(len(rows), trees, task.rng) * class_weights(y, task.classes, settings)[y]
        )
        return weights


class WrappedForest(WrappedTree):
    """A small forest ranks the candidates nearly as a large one would; the final one is large."""

    wanted_answers = 100
    search_trees = 15
    final_trees = 100

    @classmethod
    def _tried(cls, features: int) -> int:
        return math.isqrt(features)

    @classmethod
    def _draws(cls, rows: int, trees: int, rng: np.random.Generator) -> np.ndarray:
        return rng.multinomial(rows, np.full(rows, 1 / rows), size=trees)
