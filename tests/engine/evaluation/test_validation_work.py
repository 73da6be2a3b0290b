"""Validation does each piece of work once, and in blocks that change no answer."""

import numpy as np
import pytest
from made_files import separable_csv

from swarmscope import engine
from swarmscope.engine.evaluation import cross_validation, resampling
from swarmscope.engine.pipeline import model


@pytest.mark.parametrize(("each", "sizes"), [(3, (4,)), (6, (4, 8)), (30, (6, 12, 24, 40))])
def test_a_learning_curve_trains_each_size_once(tmp_path, monkeypatch, each, sizes):
    trained = []

    def cross_validate(problem, splits, *rest):
        trained.extend(splits)
        return cross_validation.cross_validate(problem, splits, *rest)

    monkeypatch.setattr(resampling, "cross_validate", cross_validate)
    data = engine.load(separable_csv(tmp_path / "t.csv", each=each))
    curve = engine.train(data, method="svm", outer_folds=3, learning_curve=True).evaluation.learning_curve
    assert curve.sizes == sizes
    assert len(trained) == 3 * (len(sizes) - 1)


def test_blocks_of_held_out_rows_keep_each_sample_whole(tmp_path, monkeypatch):
    samples = [f"s{row // 4}" for row in range(80)]
    data = engine.load(separable_csv(tmp_path / "t.csv", each=40, gap=1.0, sample=samples))
    assert len(data.samples) == 20
    at_once = engine.train(data, method="svm").held_out.outputs
    monkeypatch.setattr(model, "_SAMPLES_AT_ONCE", 3)
    np.testing.assert_allclose(engine.train(data, method="svm").held_out.outputs, at_once)
