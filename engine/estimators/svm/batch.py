"""Cross-validating a batch of candidates without the GIL, in short spells so that it can be cancelled."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .kernel import SCRATCH, fill_distances, fill_kernel, pack_columns
from .simd import LANES, aligned_zeros, compiled
from .smo import Table, finish_duel, new_table, solve_duels, start_duel

_SPELL = 10_000_000  # in vectors worked on: about 20 ms
_MAX_STEPS = 2_000_000  # of one duel; only a huge C on hopeless data gets here


class Layout(NamedTuple):
    """The data and folds. Rows are sorted by class and padded to whole vectors."""

    panels: np.ndarray  # strips x columns x LANES, flat
    variances: np.ndarray
    y: np.ndarray  # -1 in the padding
    weights: np.ndarray  # folds x rows: what multiplies C, and 0 outside the training part
    trained: np.ndarray  # folds x classes: whether the training part has the class
    held: np.ndarray  # the held-out rows of all folds
    held_from: np.ndarray  # where each fold's begin, then the end
    pairs: np.ndarray  # pairs x 2 classes
    blocks: np.ndarray  # for all pairs, the first rows of the vectors that cover the two classes
    starts: np.ndarray  # the same as float32
    blocks_from: np.ndarray


class Workspace(NamedTuple):
    """One thread's memory."""

    columns: np.ndarray
    packed: np.ndarray
    squared: np.ndarray  # may be `matrix` itself, when no distances are to be kept
    matrix: np.ndarray
    scratch: np.ndarray


def new_workspace(layout: Layout, keep_distances: bool) -> tuple[Workspace, Table]:
    size = len(layout.y)
    matrix = aligned_zeros(size * size)
    squared = aligned_zeros(size * size) if keep_distances else matrix
    columns = np.zeros(len(layout.variances) + 1, np.intp)
    packed = aligned_zeros(len(layout.panels))
    space = Workspace(columns, packed, squared, matrix, aligned_zeros(SCRATCH))
    return space, new_table(size, len(layout.weights))


@compiled
def advance(
    layout: Layout,
    space: Workspace,
    table: Table,
    masks: np.ndarray,
    C: np.ndarray,
    gamma: np.ndarray,
    reuse: np.ndarray,
    tolerance: float,
    cursor: np.ndarray,
    decisions: np.ndarray,
) -> bool:
    """Work for one spell on `decisions` (candidates x pairs x held-out rows), and say whether all is done.

    `cursor` starts at zeros and holds the candidate, its stage (first the strips, then the rounds of duels)
    and the steps taken in that round. `reuse` marks the candidates whose distances are in the workspace.
    """
    strips, folds, seats = len(layout.y) // LANES, len(layout.weights), len(table.solved)
    rounds = -(-folds // seats)
    candidate, stage, taken = cursor[0], cursor[1], cursor[2]
    work = 0
    while candidate < len(masks) and work < _SPELL:
        if stage < strips:
            stage, work = _build(
                layout, space, masks[candidate], gamma[candidate], reuse[candidate], stage, work
            )
            continue
        pair, turn = divmod(stage - strips, rounds)
        if pair == len(layout.pairs):
            candidate, stage = candidate + 1, 0
            continue
        first, second = layout.pairs[pair, 0], layout.pairs[pair, 1]
        covered = slice(layout.blocks_from[pair], layout.blocks_from[pair + 1])
        blocks, kept = layout.blocks[covered], range(turn * seats, min(folds, (turn + 1) * seats))
        if taken == 0:
            for fold in kept:
                if layout.trained[fold, first] and layout.trained[fold, second]:
                    weights = layout.weights[fold]
                    start_duel(table, fold % seats, blocks, layout.y, weights, C[candidate], first, second)
        cost = seats * (2 * len(blocks) + 20)
        end = taken + _SPELL // cost
        reached = solve_duels(table, blocks, layout.starts[covered], space.matrix, tolerance, taken, end)
        taken, work = reached, work + (reached - taken + len(layout.held) // folds) * cost
        if reached == end and taken < _MAX_STEPS:
            continue
        for fold in kept:
            held = slice(layout.held_from[fold], layout.held_from[fold + 1])
            answers = decisions[candidate, pair][held]
            if layout.trained[fold, first] and layout.trained[fold, second]:
                finish_duel(table, fold % seats, blocks, space.matrix, layout.held[held], answers)
            else:
                for place in range(len(answers)):
                    answers[place] = np.inf if layout.trained[fold, first] else -np.inf
        stage, taken = stage + 1, 0
    cursor[0], cursor[1], cursor[2] = candidate, stage, taken
    return candidate == len(masks)


@compiled
def _build(
    layout: Layout, space: Workspace, mask: np.ndarray, gamma: float, reuse: bool, strip: int, work: int
) -> tuple[int, int]:
    """Fill the matrix from `strip` on until the spell ends; give the next strip and the work done."""
    size = len(layout.y)
    count, spread = 0, 0.0
    for column in range(len(mask)):
        space.columns[count] = column
        count += mask[column]
    for place in range(count):
        spread += layout.variances[space.columns[place]]
    # Kernel values are kept as their distance from 1 or from 0, whichever most of them lie near.
    offset = 1.0 if gamma * spread < 1 else 0.0
    if strip == 0 and not reuse:
        pack_columns(layout.panels, space.columns[:count], size // LANES, space.packed)
    while strip < size // LANES and work < _SPELL:
        if not reuse:
            fill_distances(space.packed, count, strip, size, space.squared)
        fill_kernel(space.squared, gamma, offset, strip, size, space.matrix, space.scratch)
        strip += 1
        work += strip * LANES * (count // 4 + 8)
    return strip, work


@njit(cache=True, nogil=True)
def vote(decisions: np.ndarray, pairs: np.ndarray, classes: int) -> np.ndarray:
    """The class with the most duels won, for each candidate and row. As in libsvm, the first wins a tie."""
    candidates, _, rows = decisions.shape
    winners = np.zeros((candidates, rows), np.int32)
    wins = np.zeros((classes, rows), np.int32)
    for candidate in range(candidates):
        for pair in range(len(pairs)):
            first, second = wins[pairs[pair, 0]], wins[pairs[pair, 1]]
            for row in range(rows):
                won = decisions[candidate, pair, row] > 0
                first[row] += won
                second[row] += not won
        for row in range(rows):
            most = -1
            for label in range(classes):
                winners[candidate, row] = label if wins[label, row] > most else winners[candidate, row]
                most = max(most, wins[label, row])
                wins[label, row] = 0
    return winners
