"""Hand edits stay with their samples when the table changes under the window."""

import numpy as np
from made_files import write_csv

X = np.random.default_rng(0).normal(size=(12, 4))


def marked_rows(user):
    return [sample.name for sample in user.session.dataset.samples if sample.label == "mine"]


def test_a_label_and_its_undo_follow_a_sorted_row(user, tmp_path):
    user.drop(write_csv(tmp_path / "t.csv", X))
    user.session.edit("Label", ["row 9"], label="other")
    user.session.edit("Label", ["row 4"], label="mine")
    write_csv(tmp_path / "t.csv", X[::-1])
    user.command("read_again")
    assert marked_rows(user) == ["row 9"]
    user.command("undo")
    assert [(each.name, each.label) for each in user.session.dataset.samples if each.label] == [
        ("row 4", "other")
    ]


def test_an_edit_that_has_lost_its_row_is_said(user, tmp_path):
    user.drop(write_csv(tmp_path / "t.csv", X))
    user.session.edit("Label", ["row 4"], label="mine")
    write_csv(tmp_path / "t.csv", np.delete(X, 3, axis=0))
    user.command("read_again")
    assert marked_rows(user) == []
    assert "row 4" in user.messages


def test_the_selection_follows_a_sorted_row(user, tmp_path):
    user.drop(write_csv(tmp_path / "t.csv", X))
    samples = user.window.pages["data"].samples
    user.click_cell(samples.grid, 3)
    write_csv(tmp_path / "t.csv", X[::-1])
    user.command("read_again")
    assert [each.name for each in samples.selected()] == ["row 9"]
