import pytest

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.io.text import parse_sheet

ROWS = [["a 1.edf", "007", "eyes, open"], ["b.edf", "008", "rest"]]


@pytest.mark.parametrize("expect", [(), ("file", "label")])
@pytest.mark.parametrize(
    "text",
    [
        'File,Subject ID,label\na 1.edf,007,"eyes, open"\nb.edf,008,rest',
        "File;Subject ID;label\r\na 1.edf;007;eyes, open\r\nb.edf;008;rest\r\n",
        "File;Subject\u00a0ID;label\n-;-;-\na 1.edf;007;eyes, open\nb.edf;008;rest\nTotal;2;\n",
        "Labels, March\n\n File \tSubject ID\tlabel\na 1.edf\t007\teyes, open\n\nb.edf\t008\trest\n",
        "Labels;;;\n;;;\n;File;Subject ID;label\n;a 1.edf;007;eyes, open\n;b.edf;008;rest;;\n;;;\n",
        'sep=,\n# by hand\nFile,Subject ID,label,\na 1.edf,="007","eyes, open",\n# skip\nb.edf,="008",rest,\n',
    ],
)
def test_one_sheet_however_it_was_saved(text, expect):
    sheet = parse_sheet(text, expect=expect)
    assert (sheet.columns, sheet.rows) == (["File", "Subject ID", "label"], ROWS)
    assert (sheet.find("patient", "subject_id"), sheet.find("file"), sheet.find("age")) == (1, 0, None)


def test_expected_names_find_the_header_under_a_title_as_wide():
    sheet = parse_sheet("Study,March\nfile,label\na,x\n", expect=("file", "label"))
    assert (sheet.preamble, sheet.rows, sheet.lines) == (["Study,March"], [["a", "x"]], [3])


def test_short_rows_are_padded_and_long_ones_refused():
    assert parse_sheet("file,label,note\na,x\nb,y\nc,z,late\n").column(2) == ["", "", "late"]
    with pytest.raises(InputError, match="Line 3 has 3 cells, but the header has 2"):
        parse_sheet("file,label\na,x\nb,eyes, open\nc,y\n")


def test_one_column_and_no_rows():
    assert parse_sheet("file\nmy file.edf\nb.edf\n").rows == [["my file.edf"], ["b.edf"]]
    assert parse_sheet("onset\tduration\n").rows == []


def test_numbers():
    sheet = parse_sheet("onset;duration\n1,5;n/a\n2;soon\n")
    assert sheet.numbers(0).tolist() == [1.5, 2]
    with pytest.raises(InputError, match="Line 3, column 'duration': 'soon'"):
        sheet.numbers(1)


def test_rows_named_like_comments_or_summaries_stay():
    assert parse_sheet("file,label,note\n#1.edf,x,\n# remark\ntotal,y,\n").column(0) == ["#1.edf", "total"]


def test_usual_names_find_the_header_but_one_alone_does_not():
    assert parse_sheet("Labels,v2\nfile,label,note\na,x\nb,y\n").columns == ["file", "label", "note"]
    assert parse_sheet("Datei,Klasse\na,target\nb,other\n").columns == ["Datei", "Klasse"]
