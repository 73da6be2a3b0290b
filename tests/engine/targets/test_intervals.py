"""Intervals hold the truth, whatever the groups, and are no wider than the data calls for."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from swarmscope.engine.targets.classification import Classes
from swarmscope.engine.targets.intervals import balanced_interval, share_interval
from swarmscope.engine.targets.mixture import Mixture
from swarmscope.engine.targets.regression import Quantity

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "intervals.py"))


def figures(right, sizes, truth=None):
    """Of groups with so many right. The two classes take turns, unless each group is given one."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    hits = np.concatenate([np.arange(size) < own for own, size in zip(right, sizes, strict=True)])
    y = np.arange(len(hits)) % 2 if truth is None else np.array(truth)[groups]
    outputs = np.eye(2)[np.where(hits, y, 1 - y)]
    return Classes(classes=("a", "b"), costs=np.ones(2)).score(y, outputs, groups)


@pytest.mark.parametrize("simulation", ["share_cases", "quantity_cases"])
def test_coverage_and_false_claims_by_simulation(simulation):
    cases = list(BENCHMARK[simulation](100, np.random.default_rng(0)))
    # A case alone has too few repeats to judge, so they are pooled over all but two of their factors.
    for factor in ("groups", "sizes", "dependence"):
        pools = {}
        for case in cases:
            pools.setdefault((case.title, getattr(case, factor)), []).append(case[-2:])
        for key, pool in pools.items():
            coverage, claims = np.mean(pool, axis=0)
            assert coverage >= 0.93, key
            assert 3 * claims <= 0.05, key  # the truth is chance in a third of the cases


def test_independent_samples_get_wilsons_interval_and_copies_of_them_add_nothing():
    hits = np.arange(100) < 60
    alone = share_interval(hits, np.arange(100))
    wilson = binomtest(60, 100).proportion_ci(method="wilson")
    assert (alone.low, alone.high) == pytest.approx(wilson, abs=1e-6)
    repeated = share_interval(np.repeat(hits, 50), np.repeat(np.arange(100), 50))
    assert (repeated.low, repeated.high) == pytest.approx((alone.low, alone.high))


@pytest.mark.parametrize("right", [(39, 39, 38), (41, 39, 36), (43, 37, 36), (45, 45, 45)])
def test_three_good_runs_beat_chance(right):
    assert figures(right, [45] * 3).beats_chance


def test_a_few_people_who_are_each_of_one_class_prove_nothing():
    assert not figures([80, 80], [80, 80], truth=[0, 1]).beats_chance
    assert not figures([50] * 4, [50] * 4, truth=[0, 1, 0, 1]).beats_chance


def test_groups_that_differ_widen_the_interval():
    alike, unlike = (figures(right * 10, [50] * 20).accuracy for right in ([40, 40], [50, 30]))
    assert alike.value == unlike.value == 0.8
    assert unlike.high - unlike.low > 2 * (alike.high - alike.low)


@pytest.mark.parametrize("right", [[6] * 20, [6, 5] * 10])
def test_a_long_recording_hardly_widens_the_interval(right):
    before = figures(right, [6] * 20).accuracy
    after = figures([*right, 3000], [6] * 20 + [3000]).accuracy
    assert after.low > before.low - 0.06


def test_a_long_bad_recording_counts_in_the_figure_and_its_interval():
    accuracy = figures([6] * 20 + [300], [6] * 20 + [600]).accuracy
    assert accuracy.low < accuracy.value == 420 / 720 < accuracy.high


def test_one_recording_is_judged_by_its_windows():
    metrics = figures([153], [160])
    assert metrics.beats_chance
    assert metrics.accuracy.low == pytest.approx(0.912, abs=0.001)
    assert not figures([84], [160]).beats_chance


def test_classes_that_fail_in_the_same_groups_count_once():
    groups, classes = np.repeat(np.arange(40), 2), np.arange(80) % 2
    together = balanced_interval(groups < 30, classes, groups)
    apart = balanced_interval(groups < 30, classes, np.arange(80))
    assert together.low == pytest.approx(share_interval(np.arange(40) < 30, np.arange(40)).low)
    assert together.low < apart.low - 0.03


def test_a_mixtures_decisions_count_by_how_they_agree():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, (8, 12)).astype(float)
    said = np.where(rng.random(truth.shape) < 0.85, truth, 1 - truth)
    metrics = Mixture(classes=tuple("abcdefghijkl")).score(truth, np.hstack([said, truth]), np.arange(8))
    assert metrics.beats_chance
    assert 0.6 < metrics.accuracy.low < metrics.accuracy.value


@pytest.mark.parametrize("count", [1, 3, 30])
def test_a_quantity_beats_chance_only_where_it_is_predicted(count):
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=(2, 90))
    good, bad = (
        Quantity().score(truth, np.column_stack([values] * 3), np.arange(90) % count)
        for values in (truth + noise / 10, noise / 10)
    )
    assert good.beats_chance and not bad.beats_chance
    assert good.rmse_interval[0] < 0.1 < good.rmse_interval[1]


@pytest.mark.filterwarnings("error")
def test_a_quantity_without_errors_or_without_spread_is_scored():
    truth, groups = np.arange(6.0), np.arange(6) // 2
    exact = Quantity().score(truth, np.column_stack([truth] * 3), groups)
    assert (exact.rmse_interval, exact.r2_interval) == ((0, 0), (1, 1))
    assert not Quantity().score(np.ones(6), np.column_stack([truth] * 3), groups).beats_chance
