"""Groups on the Data page, and the figures and verdicts that rest on them."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from swarmscope.engine.evaluation.expectation import expectation
from swarmscope.widgets.results.summary import Summary

PEOPLE, VISITS = 16, 3


@pytest.fixture
def write_visits(tmp_path):
    """Only the names, such as `ill_Q3_v1`, say who was measured. `extra` makes more columns from a row's place."""

    def write(name="visits.csv", seed=0, shift=3.0, **extra):
        rng, rows = np.random.default_rng(seed), []
        for person in range(PEOPLE):
            label, own = ("healthy", "ill")[person % 2], rng.normal(0, 1, 8) + shift * (person % 2)
            for visit in range(VISITS):
                cells = {title: make(person, visit) for title, make in extra.items()}
                values = {f"f{at}": f"{x:.3f}" for at, x in enumerate(own + rng.normal(0, 0.3, 8))}
                who = f"{'xy'[person // 8]}_Q{person}_v{visit}"
                rows.append({"sample": who, "label": label, **cells, **values})
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


def group_by(user, source):
    page = user.bench.data_page
    user.click_tab(page.tabs, "Groups")
    offered = [None, "none", *(each.value for each in page.groups.grouping.sources)]
    user.choose(page.groups.source, page.groups.source.itemText(offered.index(source)))


def listed_groups(user, cells):
    return cells(user.bench.data_page.samples.grid).get("Group")


def tiles(user):
    return {each.key: each for each in user.bench.results_page.findChild(Summary).tiles if each.isVisible()}


def test_the_groups_shown_are_those_that_training_uses(user, write_visits, cells):
    user.drop(write_visits())
    page = user.bench.data_page
    assert not any(sample.group for sample in user.session.dataset.samples)
    user.click_tab(page.tabs, "Groups")
    assert cells(page.groups.grid)["Samples"] == [str(VISITS)] * PEOPLE
    assert page.groups.grouping.reasons and not page.groups.unknown.isVisible()
    user.click_cell(page.groups.grid, 2)
    members = [f"x_Q2_v{visit}" for visit in range(VISITS)]
    assert [*cells(page.groups.members).values()] == [members]
    assert [each.name for each in page.samples.selected()] == members

    shown, held = listed_groups(user, cells), user.train().held_out
    assert (
        len(set(zip(shown, held.groups, strict=True))) == len(set(shown)) == len(set(held.groups)) == PEOPLE
    )


def test_a_choice_of_groups_can_be_undone_and_is_saved(new_user, write_visits, cells, tmp_path):
    user = new_user()
    user.drop(write_visits())
    panel = user.bench.data_page.groups
    group_by(user, "none")
    assert listed_groups(user, cells) is None
    assert panel.unknown.isVisible() and panel.grouping.unknown == PEOPLE * VISITS
    group_by(user, "name:1")
    assert set(listed_groups(user, cells)) == {"x", "y"}
    for command, source in (("undo", "none"), ("undo", None), ("redo", "none"), ("redo", "name:1")):
        user.command(command)
        assert user.session.dataset.options.group == panel.source.value() == source
    assert not user.session.contents.redo

    user.will_pick(tmp_path / "study.swarm")
    user.command("save_as")
    user.leave()
    user = new_user()
    user.drop(tmp_path / "study.swarm")
    assert set(listed_groups(user, cells)) == {"x", "y"}
    assert user.bench.data_page.groups.source.value() == "name:1" and not user.session.contents.undo


def test_a_sample_joins_a_found_group_by_hand(user, write_visits, cells):
    user.drop(write_visits())
    before = listed_groups(user, cells)
    user.click_cell(user.bench.data_page.samples.grid, 2 * VISITS)
    user.click("Group")
    user.answer(before[0])
    after = listed_groups(user, cells)
    assert after[0] == after[1] == after[2 * VISITS]
    user.command("undo")
    assert listed_groups(user, cells) == before


def test_labels_come_from_a_part_of_the_name(user, write_visits):
    user.drop(write_visits())
    user.command("column")
    user.answer("word 1 of the name")
    assert user.session.dataset.options.label == "name:1"
    assert user.session.contents.labels == {"x": 24, "y": 24}
    assert user.bench.data_page.labels.source.text() == user.bench.state.groups.found.labels_from != ""
    user.command("undo")
    assert list(user.session.contents.labels) == ["healthy", "ill"]


def test_a_result_without_groups_leads_to_them(user, write_visits):
    user.drop(write_visits())
    group_by(user, "none")
    user.use()
    user.click("Train")
    assert user.session.shown_run.evaluation.has("no_groups")
    user.click("Choose the groups")
    assert user.bench.data_page.groups.isVisible()


def test_the_large_figure_is_the_one_across_sessions(user, tmp_path, cells):
    rng, lines = np.random.default_rng(0), ["label,session,f1,f2,f3"]
    for at in range(60):  # the classes swap places on the second day
        code, day = at % 2, at // 30
        values = rng.normal((5 * (code ^ day), 5 * day, 0), 0.5)
        lines.append(",".join(["ab"[code], f"day{day}", *map("{:.3f}".format, values)]))
    (tmp_path / "days.csv").write_text("\n".join(lines), encoding="utf-8")
    user.drop(tmp_path / "days.csv")
    assert user.bench.data_page.groups.grouping.batches
    user.use()
    user.click("Train")
    evaluation, shown = user.session.shown_run.evaluation, tiles(user)
    expected = expectation(evaluation)
    assert expected.basis == "across" and expected.figure < 0.6 < evaluation.strict.figure
    assert shown["expected"].value.text() == f"{expected.figure:.1%}"
    assert shown["plain"].value.text() == f"{evaluation.strict.figure:.1%}"
    assert [key for key, each in shown.items() if each.value.property("role") == "display"] == ["expected"]
    user.click_tab(user.bench.results_page.tabs, "All runs")
    grid = user.bench.results_page.tabs.currentWidget().findChild(type(user.bench.data_page.samples.grid))
    assert f"{expected.figure:.1%}" in list(cells(grid).values())[1][0]


@pytest.mark.parametrize("copies", [1, 2])
def test_a_column_that_was_set_aside_is_kept(user, write_visits, copies):
    leaks = {f"stage{at}": lambda person, _, at=at: (at + 1) * (person % 2) for at in range(copies)}
    user.drop(write_visits(shift=0.5, **leaks))
    user.use()
    user.click("Train")
    page = user.bench.results_page
    assert "stage0" not in user.session.shown_run.features.names
    user.click(page.set_aside.button)
    if menu := QApplication.activePopupWidget():
        user.qtbot.mouseClick(
            menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[0]).center()
        )
        user.settle()
    run = user.session.shown_run
    assert "stage0" in run.features.names and user.session.dataset.options.settings["keep"] == "stage0"
    assert page.set_aside.isVisible() == run.evaluation.has("label_leak") == (copies > 1)


def test_each_person_gets_one_verdict(user, write_visits, cells, tmp_path):
    user.drop(write_visits())
    user.use()
    user.click("Train")
    assert tiles(user)["by_group"].value.text() == f"{user.session.shown_run.evaluation.by_group.figure:.1%}"
    user.click("Classify new files")
    user.drop(write_visits("new.csv", seed=1))
    page, groups = user.bench.classify_page, user.bench.classifying.shown.record.by_group
    assert page.by_group.isVisible() and len(groups) == PEOPLE
    assert cells(page.by_group)["Group"] == [each.group for each in groups]
    user.click_cell(page.by_group, 3)
    assert page.grid.chosen_verdict().of_group == groups[3]
    user.will_pick(tmp_path / "people.csv")
    user.click("Export the verdicts by group")
    assert len((tmp_path / "people.csv").read_text(encoding="utf-8").splitlines()) == 1 + PEOPLE


@pytest.mark.parametrize(("method", "holds_rows"), [("svr", True), ("ridge", False)])
def test_saving_a_model_of_rows_says_so(user, table, tmp_path, method, holds_rows):
    user.drop(table)
    user.command("column")
    user.answer("f1")
    user.use(method)
    user.click("Train")
    user.will_pick(tmp_path / "m.swarmmodel")
    user.click("Save model")
    assert user.window.messages.notices[-1].property("role") == ("caution" if holds_rows else "good")
