"""Workbooks as people lay them out, in Excel's format and in OpenDocument."""

import zipfile
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter
from made_files import write_trace

from swarmscope import engine
from swarmscope.engine.io.text import read_grid

MERGED = ["a", "", "", "", "b", "", "", ""]
LABELS = list("aaaabbbb")
NAMES = [f"s{at}" for at in range(8)]
VALUES = np.random.default_rng(0).normal(size=(20, 8)).round(2).tolist()
GENES = [[f"g{at}", *row] for at, row in enumerate(VALUES)]
ROWS = [[name, label, *row[:4]] for name, label, row in zip(NAMES, MERGED, VALUES, strict=False)]


def write_xlsx(folder, rows, merges=()):
    with xlsxwriter.Workbook(path := folder / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for top, left, bottom, right in merges:
            sheet.merge_range(top + 2, left + 1, bottom + 2, right + 1, "")
        for at, row in enumerate(rows):
            sheet.write_row(at + 2, 1, row)
    return path


def write_ods(folder, rows, merges=(), repeats=1):
    spans = {(top, left): (bottom - top + 1, right - left + 1) for top, left, bottom, right in merges}

    def cell(place, value):
        span = 'table:number-rows-spanned="{}" table:number-columns-spanned="{}"'.format(
            *spans.get(place, (1, 1))
        )
        text = (
            f'<table:table-cell office:value-type="string" {span}><text:p>{value}</text:p></table:table-cell>'
        )
        return "<table:covered-table-cell/>" if value == "" else text

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    body = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    for top, row in enumerate(rows):
        cells = "".join(cell((top, left), value) for left, value in enumerate(row))
        body += f'<table:table-row table:number-rows-repeated="{repeats}">{margin}{cells}</table:table-row>'
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path := folder / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.fixture(params=[write_xlsx, write_ods])
def book(request, tmp_path):
    return lambda *layout: request.param(tmp_path, *layout)


def across(row):
    return [(row, 1, row, 4), (row, 5, row, 8)]


def down(row, column, width=1):
    return [(row, column, row + 3, column + width - 1), (row + 4, column, row + 7, column + width - 1)]


@pytest.mark.parametrize(
    ("rows", "merges"),
    [
        ([["gene", *NAMES], ["label", *MERGED], *GENES], across(1)),
        ([["", *MERGED], ["gene", *NAMES], *GENES], across(0)),
        ([["gene", *MERGED], *GENES], across(0)),
        ([["", *MERGED], ["gene", *range(1, 9)], *GENES], across(0)),
        ([["", *MERGED], ["gene", *[1, 2, 3, 4] * 2], *GENES], across(0)),
        (
            [["Study"], ["By", "Ann"], ["Class", *MERGED], ["gene", *NAMES], *GENES],
            [(0, 0, 0, 8), (1, 1, 1, 8), *across(2)],
        ),
    ],
)
def test_classes_merged_across_samples(book, rows, merges):
    samples = engine.load(book(rows, merges)).samples
    assert [sample.label for sample in samples] == LABELS
    assert samples[0].content.matrix.values.T.tolist() == VALUES


def test_classes_merged_down_and_headings_across(book):
    rows = [["Study"], ["id", "label", "Blood", "", "Urine"], ["", "", *"xyxy"], *ROWS]
    merges = [(0, 0, 0, 5), (1, 0, 2, 0), (1, 1, 2, 1), (1, 2, 1, 3), (1, 4, 1, 5), *down(3, 1)]
    samples = engine.load(book(rows, merges)).samples
    assert [sample.label for sample in samples] == LABELS
    assert samples[0].content.matrix.features == ("Blood x", "Blood y", "Urine x", "Urine y")


def test_a_merged_number_or_total_stands_for_one_column(book):
    rows = [["id", "label", *"wxyz"], *([f"s{at}", "ab"[at % 2], 0.5, at, 1.5, at / 4] for at in range(6))]
    rows[3][2:4] = [7.5, ""]
    samples = engine.load(
        book([*rows, ["Largest", "", 7.5, 5, 1.5, 1.25]], [(3, 2, 3, 3), (7, 0, 7, 1)])
    ).samples
    assert [sample.label for sample in samples] == [*"ababab", None]
    assert str(samples[0].content.matrix.values[2].tolist()) == "[7.5, nan, 1.5, 0.5]"


def test_a_heading_over_numbered_columns(book):
    rows = [["id", "label", "Day"], ["", "", 1, 3, 7, 14], *ROWS]
    samples = engine.load(book(rows, [(0, 0, 1, 0), (0, 1, 1, 1), (0, 2, 0, 5), *down(2, 1)])).samples
    assert [sample.label for sample in samples] == LABELS
    assert samples[0].content.matrix.features == ("1", "3", "7", "14")


@pytest.fixture
def traces(tmp_path):
    for seed, name in enumerate(NAMES):
        write_trace(tmp_path / "data" / f"{name}.txt", 10, seed, seconds=1)
    return lambda labels: engine.load(tmp_path / "data", rate=100, labels=labels)


@pytest.mark.parametrize(
    ("rows", "merges"),
    [
        ([["label", "file"], *zip(MERGED, NAMES, strict=True)], down(1, 0)),
        ([["file", "label", "", "note"], *zip(NAMES, MERGED, strict=True)], [(0, 1, 0, 2), *down(1, 1, 2)]),
        ([["file", *NAMES], ["label", *MERGED]], across(1)),
    ],
)
def test_label_sheets_with_merged_classes(book, traces, rows, merges):
    assert [sample.label for sample in traces(book(rows, merges)).samples] == LABELS


def test_files_listed_under_their_classes_are_refused(book, traces):
    with pytest.raises(engine.InputError, match="side by side"):
        traces(book([["a", "b"], ["s0.txt", "s4.txt"], ["s1.txt", "s5.txt"]]))


@pytest.mark.parametrize(
    "rows", [[["id", "label", *"wxyz"], *ROWS], [["gene", *NAMES], ["label", *MERGED], *GENES]]
)
def test_merges_lost_by_saving_as_csv_are_noted(tmp_path, rows):
    (path := tmp_path / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    data = engine.load(path)
    assert [(sample.name, sample.label or "") for sample in data.samples] == list(
        zip(NAMES, MERGED, strict=True)
    )
    assert "merged cells" in data.notes[0]


def test_a_hidden_sheet_is_not_chosen(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Data").write_column(0, 0, [1, 2])
        (hidden := book.add_worksheet("Lists")).write_column(0, 0, range(50))
        hidden.hide()
    assert read_grid(path).values.tolist() == [[1], [2]]


def test_a_small_file_that_repeats_its_cells_is_refused(tmp_path):
    with pytest.raises(engine.InputError, match="limit"):
        read_grid(write_ods(tmp_path, [range(90)], repeats=1_000_000))


def test_a_workbook_cut_or_damaged_anywhere_gives_its_numbers_or_a_message(book):
    path = book([list("abcdefgh"), *VALUES])
    whole = path.read_bytes()
    for at in range(4, len(whole), len(whole) // 60):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with suppress(engine.InputError):
                assert read_grid(path).values.tolist() == VALUES


def test_lines_of_a_csv_file_in_one_column(book):
    grid = read_grid(book([["a,b"], ["1.5,2"], ["3,4"]]))
    assert (grid.names, grid.values.tolist()) == (["a", "b"], [[1.5, 2], [3, 4]])


def test_a_far_cell_counts_only_if_it_is_filled(tmp_path):
    for far in (None, 1):
        with xlsxwriter.Workbook(path := tmp_path / f"{far}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, [1, 2])
            sheet.write(999_999, 89, far, book.add_format({"bold": True}))
    assert read_grid(tmp_path / "None.xlsx").values.tolist() == [[1], [2]]
    with pytest.raises(engine.InputError, match="1,000,000 x 90 values"):
        read_grid(path)


def test_long_text_in_many_cells_is_refused(tmp_path):
    with pytest.raises(engine.InputError, match="GB of text"):
        read_grid(write_xlsx(tmp_path, [["x" * 32_000] * 100] * 320))
