"""Folds and subsamples that keep every group whole and the classes in proportion."""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


def _class_counts(y: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group number, and a table of groups x classes."""
    group_of = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    class_of = np.unique(y, return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, class_of.max() + 1))
    np.add.at(counts, (group_of, class_of), 1)
    return group_of, counts


def assign_folds(
    y: np.ndarray, groups: np.ndarray | None, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. There are fewer folds than asked for only when there are fewer groups.

    Groups are dealt in random order, class by class from the rarest, each to the fold that lacks its classes
    most. Unlike scikit-learn's StratifiedGroupKFold this is quick on many groups and never puts all groups of
    a class into one fold while another fold has none of it.
    """
    group_of, counts = _class_counts(y, groups)
    folds = min(folds, len(counts))
    shares = counts / counts.sum(axis=0)
    rarity = np.argsort(np.argsort((counts > 0).sum(axis=0), kind="stable"))
    rarest = np.where(counts > 0, rarity, len(rarity)).min(axis=1)
    order = np.lexsort((rng.random(len(counts)), rarest))
    fold_of = np.empty(len(counts), dtype=np.intp)
    if len(counts) == len(y):
        fold_of[order] = np.arange(len(order)) % folds
        return fold_of[group_of]
    held = np.zeros((folds, counts.shape[1]))
    for group in order:
        has_rarest = held[:, rarity == rarest[group]].ravel() > 0
        load = held.sum(axis=1)
        fold_of[group] = np.lexsort((load, held @ shares[group], has_rarest, load > 0))[0]
        held[fold_of[group]] += shares[group]
    return fold_of[group_of]


def grouped_splits(
    y: np.ndarray, groups: np.ndarray | None, folds: int, rng: np.random.Generator, repeats: int = 1
) -> list[Split]:
    """(train, test) row numbers. A class that lies in one group is absent from one training part."""
    splits = []
    for _ in range(repeats):
        fold_of = assign_folds(y, groups, folds, rng)
        splits += [
            (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of)
        ]
    return splits


def subsample(y: np.ndarray, groups: np.ndarray | None, limit: int, rng: np.random.Generator) -> np.ndarray:
    """At most `limit` row numbers, ascending, spread evenly over the classes and within them over the groups.

    Rare classes are kept whole, and a long recording does not crowd out the other people.
    """
    if len(y) <= limit:
        return np.arange(len(y))
    class_of = np.unique(y, return_inverse=True)[1]
    group_of = np.zeros(len(y), np.intp) if groups is None else np.unique(groups, return_inverse=True)[1]
    turn_in_group = _turns(group_of * (class_of.max() + 1) + class_of, rng.random(len(y)))
    turn_in_class = _turns(class_of, turn_in_group + rng.random(len(y)))
    return np.sort(np.argsort(turn_in_class, kind="stable")[:limit])


def _turns(keys: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Each row's place, by priority, among the rows with its key."""
    order = np.lexsort((priority, keys))
    turns = np.empty(len(keys), dtype=np.intp)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns
