"""The window's exports go through the same guard as the command line's."""

import os

import pytest

from swarmscope import engine


def test_an_export_can_be_repeated_but_may_not_pass_for_a_sheet(user, table, tmp_path):
    user.drop(table)
    for name in ("labels.csv", "table_events.csv", "out.csv"):
        user.will_pick(tmp_path / name)
        user.command("export_features")
    assert {path.name for path in tmp_path.glob("*.csv")} == {"table.csv", "out.csv"}
    os.utime(tmp_path / "out.csv", (0, 0))
    user.command("export_features")
    assert (tmp_path / "out.csv").stat().st_mtime > 0


def test_a_file_named_by_a_setting_is_kept_before_it_is_read(user, table, make_table):
    mixtures = make_table("mix.csv")
    before = mixtures.read_bytes()
    user.drop(table)
    user.use("svm", mixtures=str(mixtures))
    user.will_pick(mixtures)
    user.command("export_numbers")
    assert mixtures.read_bytes() == before


def test_save_as_keeps_another_project(user, table, tmp_path):
    other = tmp_path / "other.swarm"
    engine.Project.create(other).close()
    before = other.read_bytes()
    user.drop(table)
    user.will_pick(other)
    user.command("save_as")
    assert other.read_bytes() == before and user.session.contents.unnamed
    user.will_pick(tmp_path / "own.swarm")
    for _ in range(2):
        user.command("save_as")
    assert user.session.contents.path == tmp_path / "own.swarm"


@pytest.mark.parametrize("in_use", [False, True])
def test_a_saved_model_is_replaced_unless_it_is_in_use(user, table, tmp_path, in_use):
    path = tmp_path / "m.swarmmodel"
    user.drop(table)
    user.train(outer_folds=2)
    user.will_pick(path)
    user.click("Save model")
    before = path.read_bytes()
    held = engine.load_model(path) if in_use else None
    user.train(outer_folds=3)
    user.click("Save model")
    assert (path.read_bytes() == before) == (held is not None)
