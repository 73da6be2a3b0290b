"""A decision tree, or a forest of them."""

import numpy as np

from ...base.stored import Stored
from .base import Predictor


class Tree(Stored):
    """One entry a node, the root first. A row goes left when its value is at most the threshold."""

    feature: np.ndarray  # the input column; negative at a leaf
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    shares: np.ndarray  # nodes x classes

    def leaves(self, X: np.ndarray) -> np.ndarray:
        nodes = np.zeros(len(X), np.intp)
        for _ in self.feature:  # a path cannot be longer, even in a damaged file
            rows = np.flatnonzero(self.feature[nodes] >= 0)
            if not len(rows):
                break
            at = nodes[rows]
            nodes[rows] = np.where(
                X[rows, self.feature[at]] <= self.threshold[at], self.left[at], self.right[at]
            )
        return nodes


class Forest(Predictor):
    """Scores are the mean class shares of the leaves that a row reaches."""

    trees: tuple[Tree, ...]

    def scores(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), self.trees[0].shares.shape[1]))
        for tree in self.trees:
            total += tree.shares[tree.leaves(X)]
        return total / len(self.trees)
