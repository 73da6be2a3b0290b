"""Tables, sheets, folders and zips as laboratories keep them."""

import zipfile

import numpy as np
import pytest
from made_files import write_trace

from swarmscope import engine
from swarmscope.engine.data.labels import named_positive, uniform_labels
from swarmscope.engine.workflow.grouping import with_found_groups

ROWS = 24
NOISE = np.random.default_rng(0).normal(5, size=(4, ROWS)).round(3).tolist()
LABELS = ["a"] * 12 + ["b"] * 12
PAIRS = [row // 2 + 50 for row in range(ROWS)]


def write(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def table(path, **columns):
    columns = columns | {"u": NOISE[0], "v": NOISE[1]}
    return write(path, [columns, *zip(*columns.values(), strict=True)])


def traces(folder, names):
    for seed, name in enumerate(names):
        write_trace(folder / name, 10, seed, seconds=1)
    return folder


def feature_names(dataset):
    return [name for name in engine.features(dataset)[0].columns if name not in ("sample", "label", "group")]


def group_count(dataset):
    return len({sample.group for sample in with_found_groups(dataset, 1, engine.Monitor()).samples} - {None})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("is_b", [0] * 12 + [1] * 12),
        ("dose", [0.5] * 11 + [""] + [2.5] * 12),
        ("Visit date", [20230101 + row // 3 for row in range(ROWS)]),
        ("timestamp", [1.6e9 + 100.5 * row for row in range(ROWS)]),
        ("Lab No.", [2023001 + row * row for row in range(ROWS)]),
    ],
)
def test_a_column_that_gives_the_class_away_is_no_feature_unless_kept(tmp_path, name, cells):
    path = table(tmp_path / "t.csv", label=LABELS, w=NOISE[2], **{name: cells})
    assert feature_names(engine.load(path)) == ["w", "u", "v"]
    assert feature_names(engine.load(path, keep=name)) == ["w", name, "u", "v"]


def test_a_perfect_marker_and_a_copy_number_are_features(tmp_path):
    marker = [row / 100 + 9 * (label == "b") for row, label in enumerate(LABELS)]
    path = table(tmp_path / "t.csv", label=LABELS, marker=marker, copy_number=[1, 2, 4] * 8)
    assert feature_names(engine.load(path)) == ["marker", "copy_number", "u", "v"]


@pytest.mark.parametrize("name", ["subj", "pid", "pt_id", "Volunteer", "user", "case", "cow_id", "TreeID"])
def test_an_id_that_repeats_is_the_group(tmp_path, name):
    data = engine.load(table(tmp_path / "t.csv", site_id=[1, 2, 3] * 8, **{name: PAIRS}, label=LABELS))
    assert (group_count(data), feature_names(data)) == (12, ["u", "v"])


def test_names_under_any_heading_are_groups_but_subtypes_are_not(tmp_path):
    subtypes = [f"{label}{row % 3}" for row, label in enumerate(LABELS)]
    assert not group_count(engine.load(table(tmp_path / "t.csv", label=LABELS, stage=subtypes)))
    data = engine.load(table(tmp_path / "t.csv", label=LABELS, Kuh=[f"K{pair}" for pair in PAIRS]))
    assert group_count(data) == 12


def test_missing_ids_are_noted(tmp_path):
    data = engine.load(table(tmp_path / "t.csv", patient=["", *PAIRS[1:]], label=LABELS))
    assert "empty for 1 sample" in data.notes[-1]


def test_labels_are_compared_as_people_mean_them():
    assert uniform_labels(["1", "1.0", "1.5", "Na", "NA", "None"]) == ["1", "1", "1.5", "Na", None, "None"]
    assert uniform_labels(["ill", "Ill.", "1.", "1"]) == ["ill", "ill", "1.", "1"]
    assert [named_positive(pair) for pair in [("+", "-"), ("ko", "wt")]] == ["+", "ko"]


def test_the_label_column_is_the_one_with_classes(tmp_path):
    data = engine.load(table(tmp_path / "t.csv", label=[f"t{row}" for row in range(ROWS)], Class=LABELS))
    assert data.label_counts() == {"a": 12, "b": 12}
    with pytest.raises(engine.InputError, match="could be the label column: diet, sex"):
        engine.train(engine.load(table(tmp_path / "t.csv", diet=LABELS, sex=["f", "m"] * 12)))


@pytest.mark.parametrize("classes", ["abab", "0101"])
def test_a_row_headed_group_turns_the_table(tmp_path, classes):
    rows = [["Name", *"wxyz"], ["Group", *classes], ["Ala", *NOISE[0][:4]], ["Gly", *NOISE[1][:4]]]
    data = engine.load(write(tmp_path / "t.csv", rows))
    assert {sample.name: sample.label for sample in data.samples} == dict(zip("wxyz", classes, strict=True))


def test_a_table_without_a_header_ends_in_its_classes(tmp_path):
    data = engine.load(write(tmp_path / "t.data", zip(*NOISE, LABELS, strict=True)))
    assert (data.kind, data.label_counts()) == ("table", {"a": 12, "b": 12})


def test_a_row_that_is_passed_over_is_noted(tmp_path):
    path = table(tmp_path / "t.csv", sample=[*(f"s{row}" for row in range(23)), "SD"], label=LABELS)
    assert "passed over" in engine.load(path).notes[0]


def test_features_named_after_electrodes_stay_a_table(tmp_path):
    header = ["Fp1", "Fp2", "Cz", "O1"]
    rows = zip(PAIRS, LABELS, *NOISE, strict=True)
    data = engine.load(write(tmp_path / "t.csv", [["subject", "label", *header], *rows]))
    new = write(tmp_path / "new.csv", [header, *zip(*NOISE, strict=True)])
    verdicts = engine.classify(engine.train(data, method="svm").model, new).verdicts
    assert data.kind == "table"
    assert [verdict.reason for verdict in verdicts] == [None] * ROWS


@pytest.mark.parametrize("header", [[], ["label"]])
def test_a_bare_column_of_labels_is_taken_in_order(tmp_path, header):
    path, sheet = table(tmp_path / "X.csv"), tmp_path / "y.csv"
    sheet.write_text("\n".join([*header, *LABELS]))
    assert [sample.label for sample in engine.load(path, labels=sheet).samples] == LABELS
    sheet.write_text("\n".join([*header, *LABELS[1:]]))
    with pytest.raises(engine.InputError, match="23 labels for 24 samples"):
        engine.load(path, labels=sheet)


@pytest.mark.parametrize("heading", ["", "file"])
def test_a_sheet_names_the_samples_of_a_table(tmp_path, heading):
    names = [f"s{row}.CEL" for row in range(ROWS)]
    sheet = write(tmp_path / "y.csv", [[heading, "x"], *reversed(list(zip(names, LABELS, strict=True)))])
    data = engine.load(table(tmp_path / "X.csv", sample=names), labels=sheet)
    assert [sample.label for sample in data.samples] == LABELS


@pytest.mark.parametrize(
    "text",
    [
        "1.txt,a\n2.txt,b\n",
        "Datei;Klasse\n1.txt;a\n2.txt;b\n",
        "file label\n1.txt a\n2.txt b\n",
        "```csv\nfile,label\n1.txt,a\n2.txt,b\n```\n",
        "| file | label |\n|---|---|\n| 1.txt | a |\n| 2.txt | b |\n",
        "file,label\n1.txt,a\n2.txt,b\n\nMeasured in March\n",
    ],
)
def test_a_typed_sheet_labels_what_it_lists_and_nothing_else(tmp_path, text):
    traces(tmp_path, ["raw/1.txt", "raw/2.txt", "raw/3.txt"])
    (tmp_path / "labels.csv.txt").write_text(text)
    data = engine.load(tmp_path, rate=100)
    assert {s.name: s.label for s in data.samples if s.label} == {"raw/1.txt": "a", "raw/2.txt": "b"}
    assert not data.unreadable


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [
        ("P0{person}/{label}/{take}.txt", 0),
        ("{label}/{name} {label}/{take}.txt", 6),
        ("{label}/donor{person}_{take}.txt", 3),
        ("2024-03-0{person}/{label}/{take}.txt", 0),
        ("{label}/session{person}/{take}.txt", 0),
        ("{label}/{person}{take}.txt", 0),
    ],
)
def test_folders_and_names_give_classes_and_plain_groups(tmp_path, pattern, groups):
    names = [
        pattern.format(label=label, person=person, name=name, take=take)
        for label in ("control", "ill")
        for person, name in enumerate(["ash", "elm", "oak"], 1)
        for take in (1, 2)
    ]
    data = engine.load(traces(tmp_path, names), rate=100)
    assert (data.label_counts(), group_count(data)) == ({"control": 6, "ill": 6}, groups)


def test_a_folder_named_test_is_a_class_beside_one_other(tmp_path):
    data = engine.load(traces(tmp_path, ["control/1.txt", "test/1.txt"]), rate=100)
    assert data.label_counts() == {"control": 1, "test": 1}


def test_a_sheets_repeated_sample_is_a_group(tmp_path):
    traces(tmp_path, [f"{row}.txt" for row in range(12)])
    rows = [[f"{row}.txt", "ab"[row // 6], row // 2] for row in range(12)]
    write(tmp_path / "labels.csv", [["file", "label", "sample"], *rows])
    assert group_count(engine.load(tmp_path, rate=100)) == 6


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("utf-8", ["сухой", "湿"]),
        ("cp866", ["Норма", "Опухоль"]),
        ("cp850", ["Störung", "gesund"]),
        ("cp850", ["lésion", "âge"]),
        ("cp852", ["złośliwy", "łagodny"]),
        ("cp932", ["正常", "腫瘍"]),
    ],
)
def test_names_in_a_zip_that_does_not_state_its_encoding(tmp_path, encoding, classes):
    trace = (traces(tmp_path, ["1.txt"]) / "1.txt").read_bytes()
    stand_ins = {
        name: letter * len(name.encode(encoding)) for name, letter in zip(classes, "QZ", strict=True)
    }
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        archive.writestr("Icon\r", "")
        for stand_in in stand_ins.values():
            archive.writestr(f"{stand_in}/1.txt", trace)
    for name, stand_in in stand_ins.items():
        path.write_bytes(path.read_bytes().replace(f"{stand_in}/".encode(), f"{name}/".encode(encoding)))
    data = engine.load(path, rate=100)
    assert (list(data.label_counts()), data.unreadable) == (classes, ())


def test_an_instruments_file_outweighs_a_table_beside_it(tmp_path):
    rows = "".join(f"{at},{at / 100},0.2\n" for at in range(1, 9))
    (tmp_path / "sweep.csv").write_text(
        "!CSV A.01.01\nBEGIN CH1_DATA\nFreq(GHz),S21(REAL),S21(IMAG)\n" + rows + "END\n"
    )
    table(tmp_path / "weights.csv", sample=[f"s{row}" for row in range(ROWS)], label=LABELS)
    assert engine.load(tmp_path).kind == "vna"


def feature_values(dataset):
    table = engine.features(dataset)[0]
    return dict(zip(table.columns, map(list, zip(*table.rows, strict=True)), strict=True))


@pytest.mark.parametrize("words", [("FALSE", "TRUE"), ("no", "Yes")])
def test_yes_and_no_are_features_unless_they_are_the_classes(tmp_path, words):
    codes = [row % 3 % 2 for row in range(ROWS)]
    cells = [words[code] for code in codes]
    dataset = engine.load(
        table(tmp_path / "t.csv", smokes=cells, label=LABELS, w=NOISE[2], drinks=cells[::-1])
    )
    found = feature_values(dataset)
    assert feature_names(dataset) == ["smokes", "w", "drinks", "u", "v"]
    assert (found["smokes"], found["w"], found["drinks"]) == (codes, NOISE[2], codes[::-1])
    for name in ("label", "ill"):
        alone = engine.load(table(tmp_path / f"{name}.csv", **{name: cells}), kind="table")
        assert set(alone.label_counts()) == set(words)
        assert alone.samples[0].content.matrix.features == ("u", "v")


def test_a_new_table_whose_only_text_is_yes_and_no_is_judged_by_it(tmp_path):
    cells = ["no"] * 11 + ["yes"] * 13
    model = engine.train(
        engine.load(table(tmp_path / "t.csv", label=LABELS, smokes=cells), keep="smokes"), method="svm"
    ).model
    judged = engine.classify(model, table(tmp_path / "new.csv", smokes=cells))
    assert [each.verdict for each in judged.verdicts] == ["a"] * 11 + ["b"] * 13


@pytest.mark.parametrize(
    ("names", "are_classes"),
    [("healthy ill", True), ("class1 class2", True), ("plate1 plate2", False), ("x_train x_test", False)],
)
def test_one_table_for_each_class(tmp_path, names, are_classes):
    for name in names.split():
        table(tmp_path / f"{name}.csv", w=NOISE[2])
    counts = engine.load(tmp_path).label_counts()
    assert counts == (dict.fromkeys(names.split(), ROWS) if are_classes else {})


def test_file_names_come_before_a_lone_column_of_yes_and_no(tmp_path):
    for name in ("healthy", "ill"):
        table(tmp_path / f"{name}.csv", smokes=["yes", "no"] * 12)
    dataset = engine.load(tmp_path)
    assert (list(dataset.label_counts()), feature_names(dataset)) == (
        ["healthy", "ill"],
        ["smokes", "u", "v"],
    )


@pytest.mark.parametrize("name", ["% fat", "%fat"])
def test_a_first_column_keeps_its_percent_sign(tmp_path, name):
    dataset = engine.load(table(tmp_path / "t.csv", **{name: NOISE[2], "fat": NOISE[3]}, label=LABELS))
    assert feature_names(dataset) == [name, "fat", "u", "v"]


def test_a_percent_sign_may_head_both_the_names_and_the_units(tmp_path):
    rows = [["% fat", "label", "weight"], ["%", "", "kg"], *zip(NOISE[0], LABELS, NOISE[1], strict=True)]
    assert feature_names(engine.load(write(tmp_path / "t.csv", rows))) == ["% fat", "weight"]


def test_a_table_may_be_named_like_a_list_of_frequencies(tmp_path):
    path = table(tmp_path / "freq.csv", diagnosis=LABELS)
    assert feature_names(engine.load(path)) == feature_names(engine.load(tmp_path)) == ["u", "v"]


def test_full_width_digits_in_a_heading_are_a_raman_shift(tmp_path):
    shifts = [*range(400, 600, 2)]
    headings = [str(shift).translate({ord("0") + n: 0xFF10 + n for n in range(10)}) for shift in shifts]
    values = np.random.default_rng(0).normal(100, size=(6, len(shifts))).round(2).tolist()
    for header in (headings, [*shifts[:7], headings[7], *shifts[8:]]):
        path = write(tmp_path / "t.csv", [["label", *header], *(["ab"[n % 2], *values[n]] for n in range(6))])
        assert engine.load(path).samples[0].content.axis.tolist() == shifts


@pytest.mark.parametrize(
    "text",
    [
        'file,label\n\'a/1.txt\',ill\n"""C:\\data\\b\\2.txt""",well\n',
        "file,label\n\u202aa/1.txt,ill\u200b\n\ufefffile,label\nb/2.txt,well\n",
        "file,label,label\na/1.txt,ill,\nb/2.txt,well,\n",
    ],
)
def test_sheets_that_were_pasted_together(tmp_path, text):
    (traces(tmp_path, ["a/1.txt", "b/2.txt"]) / "labels.csv").write_text(text, encoding="utf-8")
    data = engine.load(tmp_path, rate=100)
    assert ([sample.label for sample in data.samples], data.unreadable) == (["ill", "well"], ())


def test_a_sheet_that_gives_no_classes_says_so(tmp_path):
    rows = [["Datei", "Befund", "Proband"], ["1.txt", "krank", "P1"], ["2.txt", "gesund", "P2"]]
    write(traces(tmp_path, ["a/1.txt", "b/2.txt"]) / "labels.csv", rows)
    assert engine.load(tmp_path, rate=100).notes[0].endswith("label column: Befund.")
