import shutil
import zipfile

import pytest
from made_files import separable_csv, trace_folder, write_trace

from swarmscope import engine
from swarmscope.engine.data.labels import named_positive


def labels(dataset):
    return {sample.name: sample.label for sample in dataset.samples}


def traces(folder, *names):
    for seed, name in enumerate(names):
        write_trace(folder / name, 10, seed, seconds=2)
    return folder


def test_the_rate_is_asked_for(tmp_path):
    with pytest.raises(engine.NeedsAnswerError) as raised:
        engine.load(trace_folder(tmp_path, each=1))
    assert raised.value.option == "rate"


def test_unreadable_files_are_listed_and_clutter_is_not(tmp_path):
    traces(tmp_path, "a/1.txt", "b/1.txt", "__MACOSX/a/._1.txt", "a/.DS_Store", "Thumbs.db", "README.txt")
    (tmp_path / "a" / "empty.txt").touch()
    (tmp_path / "b" / "junk.txt").write_bytes(bytes(range(256)) * 9)
    data = engine.load(tmp_path, rate=100)
    assert labels(data) == {"a/1.txt": "a", "b/1.txt": "b"}
    assert [each.name for each in data.unreadable] == ["a/empty.txt", "b/junk.txt"]
    assert "empty" in data.unreadable[0].reason


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["study/raw/ill/1.txt", "study/raw/well/1.txt"], ["ill", "well"]),
        (["test/ill/1.txt", "train/well/1.txt"], ["ill", "well"]),
        (["patient1/ill/1.txt", "patient2/well/1.txt"], ["ill", "well"]),
        (["ill/patient1/1.txt", "well/patient2/1.txt"], ["ill", "well"]),
        (["a/Норма/1.txt", "b/1.txt"], ["a", "b"]),
        (["Very  ill/1.txt", "very ill/2.txt", "健康/3.txt"], ["Very ill", "Very ill", "健康"]),
        (["1.txt", "2.txt"], [None, None]),
    ],
)
def test_folders_name_the_classes(tmp_path, names, expected):
    assert list(labels(engine.load(traces(tmp_path, *names), rate=100)).values()) == expected


def test_several_sources_and_zips(tmp_path):
    folder = traces(tmp_path / "set", "a/1.txt", "b/1.txt")
    assert labels(engine.load([folder / "a", folder / "b"], rate=100)) == {"a/1.txt": "a", "b/1.txt": "b"}
    whole = shutil.make_archive(tmp_path / "whole", "zip", tmp_path, "set")
    assert list(labels(engine.load(whole, rate=100)).values()) == ["a", "b"]
    parts = [shutil.make_archive(tmp_path / "zips" / name, "zip", folder / name) for name in "ab"]
    assert list(labels(engine.load(parts, rate=100)).values()) == ["a", "b"]
    assert list(labels(engine.load(tmp_path / "zips", rate=100)).values()) == ["a", "b"]


def test_a_zip_that_unpacks_huge_or_is_cut_short_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.zip", "w") as archive:
        archive.writestr("a/1.txt", "1")
        archive.filelist[0].file_size = 2**31 - 2
    with pytest.raises(engine.InputError, match="past the limit"):
        engine.load(tmp_path / "huge.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "huge.zip").read_bytes()[:40])
    with pytest.raises(engine.InputError, match="cannot be unpacked"):
        engine.load(tmp_path / "cut.zip")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,label,subject\nx/one.txt,gesund,1\nx/two.txt,Störung,2\n", "utf-8"),
        (
            "My study\n\nFile Name;CLASS;Subject ID;\n\n.\\X\\ONE.TXT;gesund;1;\nx\\two.txt;Störung ;2;\n",
            "cp1252",
        ),
        ("file\tlabel\tsubject\none\tgesund\t1\ntwo.txt\tStörung\t2\n", "utf-16"),
        ("path,label,mouse\nC:\\lab\\x\\one.txt,gesund,1\nC:\\lab\\x\\two.txt,Störung,2\n", "utf-8-sig"),
    ],
)
def test_a_sheet_overrides_folders_and_lists_the_files(tmp_path, text, encoding):
    traces(tmp_path, "x/one.txt", "x/two.txt", "y/unlisted.txt")
    (tmp_path / "Labels.CSV").write_text(text, encoding=encoding)
    data = engine.load(tmp_path, rate=100)
    assert labels(data) == {"x/one.txt": "gesund", "x/two.txt": "Störung"}
    assert [sample.group for sample in data.samples] == ["1", "2"]
    assert not data.unreadable


def test_a_sheets_faults_are_named(tmp_path):
    traces(tmp_path, "a/1.txt", "b/1.txt")
    sheet = tmp_path / "labels.csv"
    sheet.write_text("file,label\na/1.txt,x\nc/1.txt,y\n")
    assert [each.name for each in engine.load(tmp_path, rate=100).unreadable] == ["c/1.txt"]
    for text, cause in [
        ("1.txt,x\n", "could be"),
        ("1,x\n", "could be"),
        ("a/1.txt,x\na/1.txt,y\n", "twice"),
    ]:
        sheet.write_text("file,label\n" + text)
        with pytest.raises(engine.InputError, match=cause):
            engine.load(tmp_path, rate=100)


def test_a_sheet_may_label_subjects(tmp_path):
    traces(tmp_path / "d", "sub-01_run-1.txt", "sub-01_run-2.txt", "sub-02_run-1.txt")
    (tmp_path / "people.tsv").write_text("participant_id\tgroup\nsub-01\till\nsub-02\twell\n")
    data = engine.load(tmp_path / "d", rate=100, labels=tmp_path / "people.tsv")
    assert [(s.label, s.group) for s in data.samples] == [("ill", "sub-01")] * 2 + [("well", "sub-02")]


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["a/sub-01_eeg.txt", "b/sub-01_eeg.txt", "b/sub-x2_eeg.txt"], 2),
        (["a/Subject01_1.txt", "b/subject 1 task.txt", "b/Subject02_1.txt"], 2),
        (["a/S001.txt", "b/S001.txt", "b/S002.txt"], 0),
        (["a/rec_1.txt", "b/rec_1.txt", "b/rec_2.txt"], 0),
    ],
)
def test_subject_ids_in_names_but_not_running_numbers(tmp_path, names, groups):
    data = engine.load(traces(tmp_path, *names), rate=100)
    assert len({sample.group for sample in data.samples} - {None}) == groups


@pytest.mark.parametrize(
    "classes", [("healthy", "seizure"), ("tumour", "Normal"), ("1", "0"), ("ictal", "non-ictal")]
)
def test_the_positive_class_is_not_the_healthy_one(classes):
    assert named_positive(classes) in {"seizure", "tumour", "1", "ictal"}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"classes": {"x": "healthy"}}, "at least two classes"),
        ({"classes": {"x": "healthy", "y": "sick"}}, "No sample has the label 'sick'"),
        ({"positive": "sick"}, "The classes are: healthy, ill"),
        ({"method": "magic"}, "it should be one of auto"),
        ({"method": "kohonen"}, "is for EEG"),
        ({"outer_fold": 3}, "Did you mean 'outer_folds'"),
        ({"outer_folds": 1}, "outer_folds cannot be 1"),
    ],
)
def test_a_wrong_request_gets_a_plain_message(tmp_path, asked, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.train(engine.load(separable_csv(tmp_path / "t.csv")), **asked)


def test_a_watched_file_is_offered_once_it_is_quiet_and_again_if_it_changes(tmp_path):
    now = [0.0]
    watch = engine.FolderWatch(tmp_path, "eeg", clock=lambda: now[0])

    def later():
        now[0] += 3
        return watch.poll()

    path = tmp_path / "a.txt"
    path.write_text("1\n")
    assert later() == []
    path.write_text("1\n2\n")
    assert [later(), later(), later()] == [[], [path], []]
    path.write_text("1\n2\n3\n")
    assert [later(), later()] == [[], [path]]
