"""A column that is meant as numbers is read right or refused, by the reader of every kind."""

import re

import numpy as np
import pytest

from swarmscope import engine
from swarmscope.engine.io.text import parse_grid, parse_number
from swarmscope.engine.kind import kind_named

LEVELS = [-20.5 - 0.25 * row**2 for row in range(24)]
HEADS = {
    "vna": ("Frequency (MHz);S11 (dB);S21 (dB)", {}),
    "raman": ("Raman shift;first;second", {}),
    "eeg": ("time;Fp1;Fp2", {}),
    "table": ("id;first;second", {"samples_in": "rows"}),
}


def load(tmp_path, kind, write):
    header, options = HEADS[kind]
    axis = [row / 100 if kind == "eeg" else 100 + row for row in range(len(LEVELS))]
    rows = [
        f"{at};{-1.5 - row % 5};{write(-level)}"
        for row, (at, level) in enumerate(zip(axis, LEVELS, strict=True))
    ]
    (path := tmp_path / "a.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return engine.load(path, kind=kind, **options)


@pytest.mark.parametrize("kind", HEADS)
def test_a_typeset_minus_is_a_minus(tmp_path, kind):
    data = load(tmp_path, kind, "−{}".format)
    exported = kind_named(kind).export(data.samples)
    np.testing.assert_allclose([row[-1] for row in exported.rows], LEVELS)


@pytest.mark.parametrize("kind", HEADS)
@pytest.mark.parametrize(
    "write",
    [
        *(form.format for form in ["({})", "{}-", "- {}", "-{} dB", "{}µV", "<{}", "'{}", "${}", "{} ± 0.1"]),
        lambda size: size if size > 90 else "OVLD",
    ],
)
def test_other_dress_is_refused_with_its_cell_or_in_a_table_noted(tmp_path, kind, write):
    if kind == "table":
        assert "second" in " ".join(load(tmp_path, kind, write).notes)
        return
    with pytest.raises(engine.InputError, match=f"Line 2, column .*{re.escape(write(20.5))}"):
        load(tmp_path, kind, write)


def test_a_trace_of_words_is_refused(tmp_path):
    with pytest.raises(engine.InputError, match=r"Line 2, column 'S21 \(dB\)': 'off'"):
        load(tmp_path, "vna", lambda _: "off")


def test_a_spectrum_of_words_is_named(tmp_path):
    assert "'second' holds text" in load(tmp_path, "raman", lambda _: "off").notes[0]


def test_classes_ids_and_dates_stay_text():
    rows = [
        f"{10 + row % 2} Hz,{'<>'[row % 2]}40,2024-03-{row + 10},{row}a,{row}-{row},1.5" for row in range(12)
    ]
    assert parse_grid(["a,b,c,d,e,f", *rows]).text_columns == (0, 1, 2, 3, 4)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("(1.234,5)", None),
        ("1e-3-", None),
        ("(12%)", None),
        ("1.5D+03", 1500),
        ("(-2)", None),
        ("(2-)", None),
        ("1-2", None),
        ("1D2", None),
    ],
)
def test_single_cells(text, number):
    assert parse_number(text) == number


def test_signs_settle_no_doubt_about_a_comma():
    for text in ("(12,5)\n13,5\n(4,2)\n", "(12)\n13\n14\n15\n4-\n"):
        with pytest.raises(engine.InputError, match="may or may not be negative"):
            parse_grid(text).numbers([0])
    for text in ("a\tb\n−1,234\t5\n", "12,5-\n17,5\n4,2-\n", "−12,5\n17,5\n−4,2\n"):
        with pytest.raises(engine.InputError, match="could be"):
            parse_grid(text)


@pytest.mark.parametrize(("separator", "marks"), [(",", ",."), (";", " ,")])
def test_shifts_with_thousands_marks_head_their_columns(tmp_path, separator, marks):
    shifts = [990.5 + 2 * at for at in range(24)]
    headings = [f'"{shift:,}"'.translate(str.maketrans(",.", marks)) for shift in shifts]
    rows = [["sample", *headings], *([f"s{row}", *map(str, range(row, row + 24))] for row in range(3))]
    (path := tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)))
    assert engine.load(path).samples[0].content.axis.tolist() == shifts
    rows[0][5] = "oops"
    path.write_text("\n".join(map(separator.join, rows)))
    with pytest.raises(engine.InputError, match=r"Column 6 .* 'oops'"):
        engine.load(path)


@pytest.mark.parametrize("odd", ["4-", "(0.4)"])
def test_a_grade_or_an_estimate_is_never_read_as_negative(odd):
    grid = parse_grid(["a,b", "1,4", "2,5", f"3,{odd}", "4,3"])
    with pytest.raises(engine.InputError, match=r"Line 4.*may or may not be negative"):
        grid.numbers([1])


def test_bands_and_bracketed_ids_stay_text():
    rows = [f"({row}),{10 * (row % 3)}-,{['-19', '20-39', '40-'][row % 3]},1.5" for row in range(12)]
    assert parse_grid(["a,b,c,d", *rows]).text_columns == (0, 1, 2)
