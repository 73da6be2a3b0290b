import gzip
import subprocess
import sys

import numpy as np
import pytest
import xlsxwriter

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.io import limits
from swarmscope.engine.io.text import (
    lines,
    parse_grid,
    parse_number,
    read_grid,
    read_head,
    read_text,
    source,
)

NAN = np.nan
VALUES = [[1.5, -20], [2.25, 300], [3, 4.5]]


def holds(grid, expected):
    np.testing.assert_array_equal(grid.values, expected)


@pytest.mark.parametrize(
    "text",
    [
        "time,volts\n1.5,-20\n2.25,300\n3,4.5",
        "time;volts\r\n1,5;-20\r\n2,25;300\r\n3;4,5\r\n",
        "time;volts\r1.5;-20\r2.25;300\r3;4.5\r",
        "time\tvolts\n1,5\t-20\n2,25\t300\n3\t4,5\n",
        "time | volts\n1.5 | -20\n2.25 | 300\n3 | 4.5\n",
        "  time   volts\n  1.5   -20\n 2.25   300\n    3   4.5\n",
        "time volts\n1,5 -20\n2,25 300\n3 4,5\n",
        '"time","volts"\n"1,5","-20"\n"2,25","300"\n"3","4,5"\n',
        "sep=;\ntime;volts\n1,5;-20\n2,25;300\n3;4,5\n",
        "Export, March\n\ntime,volts\n1.5,-20\n2.25,300\n3,4.5\n\nEnd of data\n",
        "Export,,\n,,\ntime,volts,\n1.5,-20,\n,,\n2.25,300,\n3,4.5,\n,,\n",
        ",,\n,time,volts\n,1.5,-20\n,2.25,300\n,3,4.5\n",
        "# rate: 5\n#time\t\t#volts\n1.5\t-20\n# paused\n2.25\t300\n3\t4.5\n",
        "Rate,250\nGain,2\nOperator,Ann\nMode,1\n\ntime,volts\n1.5,-20\n2.25,300\n3,4.5\n",
        "time,volts\n１．５,-20\n2.25,300\n3,4.5\nTotal,284.5\n",
        "3\ntime, volts\n+1.5E0, −20\n2.25, 3e2\n3., 4.5\n",
    ],
)
def test_one_table_however_it_was_saved(text):
    grid = parse_grid(text)
    assert grid.names == ["time", "volts"]
    holds(grid, VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("packed", [False, True])
def test_encodings_and_gzip(tmp_path, encoding, packed):
    data = ("Fp1 (µV),Phase (°)\r\n" + "1.5,2\r\n" * 3000).encode(encoding)
    (path := tmp_path / "данные.csv").write_bytes(gzip.compress(data) if packed else data)
    assert read_head(path).startswith("Fp1 (µV),Phase (°)\n1.5,2\n")
    grid = read_grid(path)
    assert (grid.names, grid.shape) == (["Fp1 (µV)", "Phase (°)"], (3000, 2))


def test_parts_and_line_numbers():
    grid = parse_grid('"# Trace 1"\n\nshift,counts\n1/cm,cts\n1,2\n\n3,4\nEND\n', first_line=11)
    assert (grid.preamble, grid.trailer) == (["# Trace 1"], ["END"])
    assert grid.headers == [["shift", "counts"], ["1/cm", "cts"]]
    assert grid.lines.tolist() == [15, 17]


def test_text_columns_keep_their_text():
    grid = parse_grid(
        'id,note,x,y\n007,"a, ""b""\nc",1,NA\n008,plain,,n/a\n009,more,inf,#N/A\n010,last,4,5\n'
    )
    assert grid.column(0) == ["007", "008", "009", "010"]
    assert grid.column(1)[0] == 'a, "b" c'
    assert (grid.text_columns, grid.lines.tolist()) == ((1,), [2, 4, 5, 6])
    np.testing.assert_array_equal(grid.numbers([2, 3]), [[1, NAN], [NAN, NAN], [np.inf, NAN], [4, 5]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\tb\n1,234\t0.5\n12,345,678\t1\n", [[1234, 0.5], [12345678, 1]]),
        ("a;b\n1.234;0,5\n2.000,5;1\n", [[1234, 0.5], [2000.5, 1]]),
        ("a;b\n1 234,5;1\n2;3\n", [[1234.5, 1], [2, 3]]),
        ("a;b\n1,234;5,678\n2,000;1,001\n", [[1.234, 5.678], [2, 1.001]]),
        ('a,b\n"1,234.5",2\n7,8\n', [[1234.5, 2], [7, 8]]),
        ("12,5\n13,05\n-4,25\n", [[12.5], [13.05], [-4.25]]),
        ("12,5\n13\n-4,25\n", [[12.5], [13], [-4.25]]),
        ("Fp1\n12,5\n17,5\n-4,2\n", [[12.5], [17.5], [-4.2]]),
        ("a,b\n12,5\n17,5\n", [[12, 5], [17, 5]]),
        ("12,5\n17,-5\n", [[12, 5], [17, -5]]),
        ("1,5\n2,7\n3,2\n4,9\n", [[1, 5], [2, 7], [3, 2], [4, 9]]),
        ("a,b\n,1\nNA,NA\n2,3\n4,\n", [[NAN, 1], [NAN, NAN], [2, 3], [4, NAN]]),
        ("a,b,c\nNA,NA,NA\n1,2,3\n", [[NAN] * 3, [1, 2, 3]]),
        ("1\u00a0234,5\n7,5\n8\n", [[1234.5], [7.5], [8]]),
        ("30000, -35.4\n26029970, -48.9\n", [[30000, -35.4], [26029970, -48.9]]),
        ("12, 5\n17, 5\n", [[12, 5], [17, 5]]),
        ("a;b\n12,5%;1\n50 %;2\n", [[0.125, 1], [0.5, 2]]),
        ("5\n", [[5]]),
    ],
)
def test_right_values(text, expected):
    holds(parse_grid(text), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\n1,234\t5\n2,500\t6\n", "Line 2: '1,234' could be 1.234 or 1234"),
        ("a;b\n1.234;5\n999;6\n", "Line 2: '1.234' could be"),
        ("12,5\n17,5\n-4,2\n", "Line 1: '12,5' could be one number"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells, but the header has 2"),
        ("a,b\n1,2\n3,oops\n5,6\n", "Line 3, column 'b': 'oops' is not a number"),
        ("a,b\n1,oops\n3,4\n5,6\n", "Line 2, column 'b': 'oops'"),
        ("a,b\n1,2\n3,4\n5,oops\n", "Line 4, column 'b': 'oops'"),
        ("id,a,b\nx,<5,<5\ny,3,4\nz,5,6\nw,7,8\n", "Line 2"),
        ("id,a\ns1,oops\ns2,3\ns3,5\ns4,7\n", "Line 2"),
        ("1,2\n3,4.5\nerror,error\n5,6\n7,8\n", "Line 3, column 1: 'error'"),
        ("1\n2\noops\n4\n", "Line 3, column 1: 'oops'"),
        ("a;b\n1,5;2,5\n3.5;4,5\n", "Line 3, column 'a': '3.5' does not have the decimal mark"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 .* has 2 cells, but the table has 3"),
        ("a,b,c\n1,2\n4,5,6\n6,7,8\n", "Line 2 .* has 2 cells"),
        ("a,b,c\n1,2,3\n6,7,8\n4", "Line 4 .* has 1 cell,"),
        ("a,b\n1,2\n4,5,6\n6,7\n", "Line 3 .* has 3 cells"),
        ("", "empty"),
        ("only words\nhere\n", "no table of numbers"),
    ],
)
def test_doubt_and_damage_are_named(text, message):
    with pytest.raises(InputError, match=message):
        _ = parse_grid(text).values


def test_options_settle_doubt():
    holds(parse_grid("12,5\n17,5\n", min_columns=2), [[12, 5], [17, 5]])
    holds(parse_grid("12,5\n17,5\n", decimal=","), [[12.5], [17.5]])
    holds(parse_grid("1,234\t5\n", decimal="."), [[1234, 5]])
    holds(parse_grid("1 2 3\n4 5 6\n7\n", ragged=True), [[1, 2, 3], [4, 5, 6], [7, NAN, NAN]])


def test_numbers_as_names():
    text = "name,400,402\na,1,2\nb,3,4\n"
    assert parse_grid(text).row(0) == ["name", "400", "402"]
    assert parse_grid("Title,,\n" + text, header=True).names == ["name", "400", "402"]
    assert parse_grid("400,402,404,class\n1,2,3,0\n4,5,6,1\n").names == ["400", "402", "404", "class"]


def test_r_row_names_have_no_heading():
    grid = parse_grid('"a" "b"\n"first one" 1 2\n"second" 3 4\n')
    assert (grid.names, grid.column(0)) == (["", "a", "b"], ["first one", "second"])


def test_a_fault_far_into_a_large_table():
    rows = [",".join(["1.5"] * 100)] * 3000
    rows[2500] = ",".join(["1.5"] * 60 + ["x"] + [""] * 39)
    grid = parse_grid(rows)
    assert np.isnan(grid.numbers(range(61, 100))).sum() == 39
    with pytest.raises(InputError, match="Line 2501, column 61: 'x'"):
        _ = grid.values


def test_workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate(
            [["Title"], [], ["id", "x"], ["007", 1.234], ["a\tb", 2], ["c", "3.5"]], 1
        ):
            sheet.write_row(row, 1, cells)
    grid = read_grid(path)
    assert (grid.column(0), grid.lines.tolist()) == (["007", "a b", "c"], [5, 6, 7])
    assert grid.numbers([1]).ravel().tolist() == [1.234, 2, 3.5]
    with pytest.raises(InputError, match="The sheets are: Notes, Data"):
        read_grid(path, sheet="Other")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        read_grid(path)


def test_text_named_like_a_workbook(tmp_path):
    (path := tmp_path / "export.xls").write_text("a\tb\n1\t2\n")
    holds(read_grid(path), [[1, 2]])


def test_binary_damaged_and_oversized_files(tmp_path, monkeypatch):
    (path := tmp_path / "file").write_bytes(np.arange(5000, dtype="<i4").tobytes())
    assert read_head(path) == ""
    with pytest.raises(InputError, match="not a text file"):
        read_text(path)
    path.write_bytes(gzip.compress(b"1\n" * 50_000)[:-20])
    with pytest.raises(InputError, match="cut short"):
        read_text(path)
    monkeypatch.setattr(source, "MAX_TEXT_BYTES", 10_000)
    for data in (b"1\n" * 50_000, gzip.compress(b"1\n" * 50_000)):
        path.write_bytes(data)
        with pytest.raises(InputError, match="limit"):
            read_text(path)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("784,82", 784.82),
        (" 1.5e3 ", 1500),
        ("1.234,5", 1234.5),
        ("1,234", 1.234),
        ("1_0", None),
        ("NA", None),
    ],
)
def test_single_numbers(text, number):
    assert parse_number(text) == number


def test_reading_imports_nothing_heavy():
    code = "import sys; from swarmscope.engine.io.text import parse_grid; parse_grid('1\\n2'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "scipy", "numba", "sklearn"} & set(loaded.split())


@pytest.mark.parametrize(("limit", "text"), [("MAX_LINES", "\n" * 200), ("MAX_LINE_LENGTH", "," * 200)])
def test_limits_come_before_any_splitting(monkeypatch, limit, text):
    monkeypatch.setattr(lines, limit, 100)
    with pytest.raises(InputError, match="limit"):
        parse_grid(text + "1")


@pytest.mark.parametrize(
    "names", [["#1", "#2", "#3"], ["#1", "b", "%c"], ["low", "average", "average"], ["a", "b", "c"]]
)
def test_rows_named_like_comments_or_summaries_stay(names):
    text = "name,x\n" + "".join(f"{name},{at}\n# remark, {at}\n" for at, name in enumerate(names))
    assert parse_grid(text).column(0) == names


def test_rows_with_only_a_name_stay():
    assert parse_grid("id,label,a,b\nann,x,,\nbob,y,1,2\ncy,x,3,4\ndi,y,,\n").column(0) == [
        "ann",
        "bob",
        "cy",
        "di",
    ]


@pytest.mark.parametrize("word", ["灯操搓抵灯操搓", "Modu 👩\u200d🔧 ✅"])
def test_valid_utf8_is_never_taken_for_a_code_page(tmp_path, word):
    text = f"file,onset,duration,label\na.edf,10.5,20.25,{word}\n"
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize("text", ["#f\tdB\n#------\n1\t-2\n3\t-4\n", "f   dB\n-------\n1   -2\n3   -4\n"])
def test_a_rule_under_the_header(text):
    grid = parse_grid(text)
    assert (grid.names, grid.values.tolist()) == (["f", "dB"], [[1, -2], [3, -4]])


def test_a_comma_and_a_space_after_whole_numbers():
    holds(
        parse_grid(["30000, -35.4006", "26029970, -48.9887"], min_columns=2),
        [[3e4, -35.4006], [26029970, -48.9887]],
    )


def test_a_gzip_file_that_packs_too_well_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED_BYTES", 10_000)
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(b"0\n" * 500_000))
    with pytest.raises(InputError, match="limit for a file of its size"):
        read_text(path)
