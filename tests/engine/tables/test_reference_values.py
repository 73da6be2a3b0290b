"""A quantity's values are read as the file's other numbers are."""

import numpy as np
import pytest

from swarmscope import engine

VALUES = [250, 983, 1546, 2100, 3075, 4915, 7730, 9001, 12500, 640, 1200, 5050]


def write(path, cells, separator=",", decimal=".", title="conc", names=("a", "b"), digits=2, seed=0):
    rng, lines = np.random.default_rng(seed), [separator.join(["sample", *names, title])]
    for at, (value, cell) in enumerate(zip(VALUES, cells, strict=True)):
        features = [f"{each:.{digits}f}" for each in value / 100 + 20 + rng.normal(0, 4, len(names))]
        row = [f"s{seed}x{at}", *(each.replace(".", decimal) for each in features), cell]
        lines.append(separator.join(f'"{each}"' if separator in each else each for each in row))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def grouped(mark, unit=""):
    return [f"{value:,}".replace(",", mark) + unit for value in VALUES]


def trained(path, **options):
    return engine.train(engine.load(path, **options), method="pls")


@pytest.mark.parametrize("unit", ["", " mg"])
@pytest.mark.parametrize(("separator", "decimal", "mark"), [",.,", ";,.", "\t,.", ";.,"])
def test_thousands_follow_the_decimal_mark_of_the_file(tmp_path, separator, decimal, mark, unit):
    run = trained(write(tmp_path / "t.csv", grouped(mark, unit), separator, decimal), target="conc")
    assert run.held_out.truth.tolist() == VALUES
    new = write(tmp_path / "new.csv", grouped(mark, unit), separator, decimal, seed=1)
    assert engine.evaluate(run.model, new).held_out.truth.tolist() == VALUES
    assert [each.truth for each in engine.classify(run.model, new).verdicts] == VALUES


@pytest.mark.parametrize(("separator", "decimal"), [",.", ";,"])
def test_three_decimals_stay_decimals(tmp_path, separator, decimal):
    cells = [f"{1 + value / 1000:.3f}".replace(".", decimal) for value in VALUES]
    run = trained(write(tmp_path / "t.csv", cells, separator, decimal), target="conc")
    assert run.held_out.truth == pytest.approx(1 + np.array(VALUES) / 1000)


def test_a_table_of_spectra_and_a_target_named_after_loading(tmp_path):
    shifts = [str(shift) for shift in range(400, 1800, 10)]
    data = engine.load(write(tmp_path / "t.csv", grouped("."), ";", ",", names=shifts), kind="raman")
    run = engine.train(data, target="conc", method="pls")
    assert run.held_out.truth.tolist() == VALUES


def test_a_label_sheet_has_its_own_decimal_mark(tmp_path):
    table, sheet = write(tmp_path / "t.csv", ["x"] * len(VALUES), title="remark"), tmp_path / "sheet.csv"
    rows = [f"s0x{at};{cell}" for at, cell in enumerate(grouped("."))]
    sheet.write_text("\n".join(["sample;conc;weight", *(f"{row};0,5" for row in rows)]))
    assert trained(table, labels=sheet, target="conc").held_out.truth.tolist() == VALUES
    sheet.write_text("\n".join(["sample;conc", *rows]))
    with pytest.raises(engine.InputError, match="1546"):
        trained(table, labels=sheet, target="conc")


def test_values_in_doubt_are_never_guessed(tmp_path):
    path = write(tmp_path / "t.tsv", grouped(",", " mg"), "\t", digits=0, seed=1)
    with pytest.raises(engine.InputError, match="1546"):
        trained(path, target="conc")
    assert trained(path, target="conc", decimal="point").held_out.truth.tolist() == VALUES
    model = trained(write(tmp_path / "plain.csv", grouped("", " mg")), target="conc").model
    with pytest.raises(engine.InputError, match="1546"):
        engine.evaluate(model, path)
    assert all(each.value and each.truth is None for each in engine.classify(model, path).verdicts)


def test_a_few_levels_keep_their_names_as_classes_and_their_size_as_a_quantity(tmp_path):
    data = engine.load(write(tmp_path / "t.csv", ["500", "1,000", "2,000"] * 4, title="label"))
    assert set(data.label_counts()) == {"500", "1,000", "2,000"}
    assert set(engine.train(data, method="pls").held_out.truth) == {500, 1000, 2000}


def test_a_target_that_is_not_found_brings_the_columns_of_numbers(tmp_path):
    many = [f"m{at}" for at in range(15)]
    path = write(tmp_path / "t.csv", grouped(""), title="Glucose (mg/dL)", names=many)
    with pytest.raises(engine.InputError, match=r"Glucose \(mg/dL\).*m0"):
        engine.load(path, target="glucose")


@pytest.mark.parametrize(("title", "unit"), [("conc", " µg/mL"), ("conc (µg/mL)", "")])
def test_units_in_cells_and_headings_are_compared(tmp_path, title, unit):
    model = trained(write(tmp_path / "t.csv", grouped("", unit), title=title), target=title).model
    for heading, own in (("conc", " ng/mL"), ("conc [ng/mL]", "")):
        other = write(tmp_path / "other.csv", grouped("", own), title=heading, seed=1)
        for target in (None, heading):
            with pytest.raises(engine.InputError, match=r"ng/mL.*µg/mL"):
                engine.evaluate(model, other, target=target)
            assert {each.truth for each in engine.classify(model, other, target=target).verdicts} == {None}
    same = write(tmp_path / "same.csv", grouped(""), title="reference (ug/ml)", seed=1)
    assert engine.evaluate(model, same, target="reference (ug/ml)").held_out.truth.tolist() == VALUES


def test_what_can_take_no_effect_is_noted(tmp_path):
    path = write(tmp_path / "t.csv", grouped(""))
    data = engine.load(path, target="conc")
    for option in ({"rate": 100}, {"laser": 785}, {"unit": "mM"}, {"events": tmp_path / "events.csv"}):
        assert len(engine.load(path, target="conc", **option).notes) == len(data.notes) + 1
    fitting, lowered = (engine.train(data, method="pls", components=count) for count in (2, 50))
    assert lowered.parameters["components"] == 2 and len(lowered.notes) == len(fitting.notes) + 1
