import csv
import io
import random
from contextlib import suppress

import numpy as np
import pytest

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.io.text import body, parse_grid, parse_sheet, read_grid, source


def saved_table(rng):
    """A random table, written in a random one of the ways that programs write them."""
    separator = rng.choice(",;\t|")
    decimal = rng.choice(".,")
    height, width = rng.choice([2, 3, 5, 40]), rng.choice([2, 3, 8, 70])
    values = np.array([[round(rng.gauss(0, 50), 2) for _ in range(width)] for _ in range(height)])
    if height > 3 and rng.random() < 0.4:
        for row in range(height):
            values[row, rng.randrange(width)] = np.nan
    gap = rng.choice(["", "NA", "n/a", "NaN"])
    ids = rng.choice([[], ["id"], ["id", "note"]])
    names = [*ids, *(f"gene {at}" for at in range(width))]
    rows = [names]
    for at, row in enumerate(values.tolist()):
        cells = [gap if value != value else str(value).replace(".", decimal) for value in row]
        rows.append([f"s{at}", rng.choice(["a, b", "c; d", 'e "f"', "g 12"])][: len(ids)] + cells)
    titles = rng.choice([[], [["Study 12"]], [["Study 12"], []], [["Exported", "2024"], ["# note"], []]])
    rows = titles + rows + rng.choice([[], [[]], [[], ["End of report"]]])
    if rng.random() < 0.3:
        rows.insert(rng.randrange(len(titles) + 1, len(rows)), [])
    if rng.random() < 0.5:
        margin, full = [""] * rng.randrange(2), len(names) + rng.randrange(3)
        rows = [margin + row + [""] * (full - len(row)) for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(
        rows
    )
    return text.getvalue(), names, values


@pytest.mark.parametrize("seed", range(4))
def test_written_tables_come_back_exactly(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text, names, values = saved_table(rng)
        grid = parse_grid(text)
        assert grid.names == names, text
        np.testing.assert_array_equal(grid.values[:, -values.shape[1] :], values, err_msg=text)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_text_gives_a_table_or_a_message(seed):
    rng = random.Random(seed)
    outcomes = set()
    for _ in range(150):
        text = list(saved_table(rng)[0][: rng.choice([20, 100, 400])])
        for _ in range(rng.randrange(8)):
            at = rng.randrange(len(text))
            text[at : at + rng.randrange(3)] = rng.choice(
                [*',;\t|"\n\r #.-e1x\x01\x0c\u2028\u00a0', "NA", "\n\n"]
            )
        with suppress(InputError):
            sheet = parse_sheet("".join(text))
            assert {len(row) for row in sheet.rows} <= {len(sheet.columns)}
        try:
            options = {"header": rng.choice([None, True, False]), "text_rows": rng.random() < 0.5}
            grid = parse_grid("".join(text), ragged=rng.random() < 0.5, **options)
            assert len(grid.names) == len(grid.row(0)) == grid.values.shape[1]
            assert len(grid.column(grid.shape[1] - 1)) == len(grid.lines) == len(grid.values)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.fixture
def all_tables_large(monkeypatch):
    monkeypatch.setattr(body, "_LARGE_CELLS", 0)


def test_the_scanner_reads_the_same_tables(all_tables_large):
    test_written_tables_come_back_exactly(10)
    test_damaged_text_gives_a_table_or_a_message(10)


@pytest.mark.parametrize("form", ["{!r}", "{:.3f}", "{:+.11E}", " {:.0f} ", "{:.17g}"])
def test_the_scanner_rounds_like_float(form):
    rng = np.random.default_rng(0)
    cells = [
        form.format(value)
        for value in (rng.uniform(1, 9, 20_000) * rng.choice([-1e-4, 1, 1e6], 20_000)).tolist()
    ]
    assert body.scanned_matrix(cells, ",", 1, (), ".").ravel().tolist() == list(map(float, cells))


@pytest.mark.parametrize("cell", ["1e", "-", "1.2.3", "1 2", "nab", "1e400", "18446744073709551616", "1,2"])
def test_the_scanner_gives_up_on_the_unusual(cell):
    assert body.scanned_matrix([cell], ",", 1, (), ".") is None


def test_the_short_cut_for_bare_columns_changes_nothing():
    rng = random.Random(0)
    odd = [
        "-",
        "",
        "1-2",
        "--3",
        "-0",
        "-.5",
        "5.",
        ".-5",
        "1.2.3",
        ".",
        "-0.07",
        "0." + "0" * 20 + "1",
        "123456.789012",
        "007",
        "1.5",
        "1e3",
        "e",
        "+4",
        "9" * 25,
        "-" + "9" * 25,
        "1,5",
        "1 2",
        "٣",
    ]

    def outcome(given):
        try:
            grid = parse_grid(given, first_line=3)
            return (
                str((grid.values + 0).tolist()),
                grid.lines.tolist(),
                grid.column(0),
                grid.names,
                grid.corner,
            )
        except InputError as error:
            return str(error)

    for _ in range(400):
        cells = [rng.choice(odd) if rng.random() < 0.15 else str(rng.randrange(-99, 99)) for _ in range(6)]
        assert outcome("\n".join(cells)) == outcome(cells)


def test_reading_in_pieces_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_PIECES_FROM_BYTES", 0)
    monkeypatch.setattr(source, "_PIECE_BYTES", 37)
    rng = random.Random(0)
    for _ in range(100):
        text, names, values = saved_table(rng)
        (path := tmp_path / "a.csv").write_bytes(text.encode(rng.choice(["utf-8-sig", "utf-8", "utf-16-le"])))
        grid = read_grid(path)
        assert (grid.names, grid.lines.tolist()) == (names, parse_grid(text).lines.tolist())
        np.testing.assert_array_equal(grid.values[:, -values.shape[1] :], values, err_msg=text)
