"""Plain tables, in the layouts that people give them."""

import numpy as np
import pytest
import xlsxwriter

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.workflow.loading import load

GENES = ("TP53", "BRCA1", "IDS")
VALUES = [[1.5, 20, 3], [2.5, 10, 7], [0.5, 40, 5], [4.5, 30, 1]]
ROWS = "s1,A,1.5,20,3\ns2,B,2.5,10,7\ns3,A,0.5,40,5\ns4,B,4.5,30,1\n"
COLUMNS = "TP53,1.5,2.5,0.5,4.5\nBRCA1,20,10,40,30\nIDS,3,7,5,1\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **answers):
        (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return load(path, kind="table", **answers)

    return read


def matrix_of(dataset):
    return dataset.samples[0].content.matrix


def labels_of(dataset):
    return "".join(sample.label or "-" for sample in dataset.samples)


@pytest.mark.parametrize(
    "text",
    [
        "sample,label,TP53,BRCA1,IDS\n" + ROWS,
        "Sample ID, Class ,TP53,BRCA1,IDS\n" + ROWS,
        ",Tissue type,TP53,BRCA1,IDS\n" + ROWS,
        "sample,label,TP53,BRCA1,IDS\n,,mg,mg,mg\n" + ROWS,
        "sample,label,TP53,BRCA1,IDS\n" + ROWS.replace("s3", "sample,label,TP53,BRCA1,IDS\ns3"),
        "sample,label,TP53,BRCA1,IDS\n" + ROWS + "Total,,9,100,16\nMean,,2.25,25,4\n",
        "gene,s1,s2,s3,s4\nlabel,A,B,A,B\n" + COLUMNS,
        "sample,s1,s2,s3,s4\nclass,A,B,A,B\n" + COLUMNS,
        "class,A,B,A,B\nprobe_id,s1,s2,s3,s4\n" + COLUMNS,
        ",A,B,A,B\n,s1,s2,s3,s4\n" + COLUMNS,
        ",s1,s2,s3,s4\n" + COLUMNS + "label,A,B,A,B\n",
        "gene,s1,s2,s3,s4\nbatch,1,1,2,2\nlabel,A,B,A,B\n" + COLUMNS,
    ],
)
def test_one_table_in_many_layouts(read, text):
    dataset = read(text)
    assert [sample.name for sample in dataset.samples] == ["s1", "s2", "s3", "s4"]
    assert (labels_of(dataset), matrix_of(dataset).features) == ("ABAB", GENES)
    np.testing.assert_array_equal(matrix_of(dataset).values, VALUES)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (",A,B,A,B\n" + COLUMNS, "ABAB"),
        ("gene,A,B,A.1,B.1\n" + COLUMNS, "ABAB"),
        ("label,A,B,A,B\n" + COLUMNS, "ABAB"),
        ("gene,0,1,0,1\n" + COLUMNS, "0101"),
        ("id,a,b,c,d\nlabel,0,1,0,1\n" + COLUMNS, "0101"),
        (
            "Geneid,Length,a,b,c,d\n"
            + COLUMNS.replace("3,1.5", "3,900,1.5").replace("1,20", "1,70,20").replace("S,", "S,8,"),
            "----",
        ),
        (",GSM1,GSM2,GSM3,GSM4\n" + COLUMNS, "----"),
        ("TP53,BRCA1,IDS,y\n1.5,20,3,0\n2.5,10,7,1\n0.5,40,5,0\n4.5,30,1,1\n", "0101"),
        ("TP53,BRCA1,IDS,group\n1.5,20,3,A\n2.5,10,7,B\n0.5,40,5,A\n4.5,30,1,B\n", "ABAB"),
    ],
)
def test_labels_in_other_places(read, text, labels):
    dataset = read(text)
    assert (labels_of(dataset), matrix_of(dataset).features, dataset.grouping) == (labels, GENES, "")
    np.testing.assert_array_equal(matrix_of(dataset).values, VALUES)


def test_no_header_at_all(read):
    dataset = read("1.5,20,3,A\n2.5,10,7,B\n0.5,40,5,A\n4.5,30,1,B\n")
    assert (labels_of(dataset), matrix_of(dataset).features[0]) == ("ABAB", "feature 1")
    np.testing.assert_array_equal(matrix_of(dataset).values, VALUES)


def test_numbers_as_feature_names(read):
    assert matrix_of(read("sample,label,7157,672,3423\n" + ROWS)).features == ("7157", "672", "3423")


def test_identifiers_never_become_features(read):
    header = ",Patient No,record_id,counter,note,label,age,score\n"
    rows = "".join(
        f"{3 * n},{n // 2:03},{900 - 7 * n},{n + 1},ok{n % 3},{n % 2},{n * 37 % 50},{n % 5}.5\n"
        for n in range(12)
    )
    dataset = read(header + rows)
    assert matrix_of(dataset).features == ("age", "score")
    assert [sample.group for sample in dataset.samples[:3]] == ["000", "000", "001"]
    assert "record_id (an identifier), counter (a running number), note (text)" in dataset.notes[0]
    corrected = read(header + rows, keep="counter", leave_out="Age")
    assert matrix_of(corrected).features == ("counter", "score")


def test_chosen_label_and_group_are_no_features(read):
    dataset = read("label,stage,site,x\n0,1,7,1.5\n1,2,7,2.5\n0,1,8,0.1\n", label="Stage", group="site")
    assert (labels_of(dataset), matrix_of(dataset).features) == ("121", ("x",))
    assert [sample.group for sample in dataset.samples] == ["7", "7", "8"]


def test_rows_of_one_name_are_one_sample(read):
    dataset = read("sample,label,x\n007,A,1.5\n8,A,2\n007,A,3\n9,A,4\n9,B,9\n")
    assert {sample.name: sample.content.rows for sample in dataset.samples} == {
        "007": [0, 2],
        "8": [1],
        "9 (A)": [3],
        "9 (B)": [4],
    }
    assert dataset.samples[2].group == dataset.samples[3].group is not None


def test_repeated_and_blank_feature_names(read):
    assert matrix_of(read("label,g,g,,h\nA,1,2,3,4\nB,5,6,7,9\n")).features == ("g", "g (2)", "column 4", "h")


def test_a_label_sheet_shows_which_way_the_table_lies(read, tmp_path):
    (sheet := tmp_path / "classes.csv").write_text("sample,label\nd,B\nc,A\nb,B\na,A\n")
    dataset = read(",a,b,c,d\n" + COLUMNS, labels=sheet)
    assert (labels_of(dataset), matrix_of(dataset).features) == ("ABAB", GENES)


def test_settings_correct_the_reading(read):
    dataset = read("x;a;b\nu;1.234;5\nv;2;6\n", samples_in="columns", decimal="comma")
    assert [sample.name for sample in dataset.samples] == ["a", "b"]
    np.testing.assert_array_equal(matrix_of(dataset).values, [[1234, 2], [5, 6]])


@pytest.mark.parametrize(
    ("text", "answers", "message"),
    [
        ("sample,label,TP53,BRCA1,IDS\n" + ROWS.replace("40", "4O"), {}, "Line 4, column 'BRCA1': '4O'"),
        ("sample,label,TP53,BRCA1,IDS\n" + ROWS.replace("0.5,40,5", "bad,bad,bad"), {}, "Line 4 has words"),
        ("sample,label,TP53,BRCA1,IDS\n" + ROWS, {"label": "kind"}, "no label column 'kind'"),
        ("sample,label\n1,0\n2,1\n", {}, "no columns of measurements"),
    ],
)
def test_faults_are_named(read, text, answers, message):
    with pytest.raises(InputError, match=message):
        read(text, **answers)


def test_workbook_of_several_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "study.xlsx") as book:
        for name, count in (("Pilot", 2), ("Main", 4)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["sample", "label", *GENES])
            for row in range(count):
                sheet.write_row(row + 1, 0, [100 + row, "AB"[row % 2], *VALUES[row]])
    dataset = load(path)
    assert (dataset.samples[0].name, labels_of(dataset)) == ("100", "ABAB")
    assert "'Main'" in dataset.notes[0]
    assert labels_of(load(path, sheet="Pilot")) == "AB"


def test_one_file_of_counts_for_each_sample(tmp_path):
    for number, values in enumerate(VALUES):
        (folder := tmp_path / "AB"[number % 2]).mkdir(exist_ok=True)
        lines = (f"ENSG{at:05}\t{value}\n" for at, value in enumerate(values))
        (folder / f"{number}.txt").write_text("".join(lines))
    dataset = load(tmp_path, kind="table")
    assert (labels_of(dataset), dataset.samples[0].name) == ("AABB", "A/0.txt")
    assert matrix_of(dataset).values.tolist() == VALUES[:1]


def test_folders_come_before_a_guessed_label(tmp_path):
    for label in "AB":
        (tmp_path / label).mkdir()
        (tmp_path / label / "t.csv").write_text("sex,x,y\nF,1.5,2\nM,3,9.5\nF,2,4\nM,0,3\n")
    assert labels_of(load(tmp_path, kind="table")) == "AAAABBBB"
    alone = load(tmp_path / "A" / "t.csv", kind="table")
    assert labels_of(alone) == "FMFM" and "taken from 'sex'" in alone.notes[0]


def test_a_row_of_dashes_is_no_sample(read):
    assert labels_of(read("sample,label,TP53,BRCA1,IDS\n,,-,-,-\n" + ROWS)) == "ABAB"


def test_names_of_counters_are_features_when_they_hold_fractions(read):
    assert matrix_of(read("label,NO,fold,MRN,x\nA,0.5,1,8812,7\nB,2,2,1307,3\n")).features == ("NO", "x")


def test_a_transposed_data_frame_is_known_as_a_table(tmp_path):
    (path := tmp_path / "t.csv").write_text(",0,1,2,3\n" + COLUMNS + "label,A,B,A,B\n")
    assert (labels_of(load(path)), matrix_of(load(path)).features) == ("ABAB", GENES)
