import csv
import zipfile

import pytest
from made_files import separable_csv
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from swarmscope import engine
from swarmscope.engine.data.table import Table
from swarmscope.engine.reporting import summaries

NAMES = ("=1+1", "<b>x</b>", "Норма")


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    path = separable_csv(tmp_path_factory.mktemp("private folder") / "t.csv", names=NAMES, each=10)
    data = engine.load(path)
    run = engine.train(data, method="bgsa", budget=40, learning_curve=True, permutations=2, outer_folds=2)
    return {
        "run": run,
        "comparison": engine.compare(data, ["svm", "pso"], repeats=2, budget=20, outer_folds=2),
        "batch": engine.classify(run.model, path).batch,
    }


@pytest.mark.parametrize("name", ["run", "comparison", "batch"])
def test_reports_keep_text_as_text_and_say_what_they_rest_on(subjects, tmp_path, name):
    engine.write_report(subjects[name], tmp_path / "r.pdf")
    engine.write_report(subjects[name], tmp_path / "r.html")
    printed = "\n".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(label in printed for label in NAMES)
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not [
        text for text in ("<b>x</b>", "http", "private folder") if text in page.replace("http-equiv", "")
    ]
    for text in (printed, page):
        assert text.count("not a medical device") == 1
        assert subjects["run"].provenance.file_hashes["t.csv"] in text
        assert "scikit-learn" in text


def test_a_runs_report_has_every_part(subjects, tmp_path):
    engine.write_report(subjects["run"], tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    parts = [
        "Left out",
        "Nested 2-fold",
        "Untuned SVM",
        "ROC curve",
        "Calibration",
        "Convergence",
        "Chosen in folds",
    ]
    assert [
        part for part in [*parts, "Learning curve", "shuffled labels", "Seed: 0"] if part not in page
    ] == []


def test_spreadsheets_hold_no_formulas(tmp_path):
    table = Table(["=head", "n"], [["=1+1", 1.5], ["@x", float("nan")], ["-1", -2], ["Норма", None]])
    engine.write_table(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["'=head", "n"],
            ["'=1+1", "1.5"],
            ["'@x", ""],
            ["-1", "-2"],
            ["Норма", ""],
        ]
    engine.write_table(table, tmp_path / "t.xlsx")
    assert CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_name(
        "Sheet1", load_merged_cells=False
    ).to_python()[1] == [
        "=1+1",
        1.5,
    ]
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def rows():
        yield [1]
        raise OSError(28, "No space left on device")

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(engine.InputError, match="No space left"):
        engine.write_table(Table(["a"], rows()), tmp_path / "t.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]


def test_a_warning_about_one_sample_stands_beside_it():
    verdicts = [
        engine.Verdict(path="", sample="1", verdict="a", warnings=("Of the model.", "Clipped.")),
        engine.Verdict(path="", sample="2", verdict="b", warnings=("Of the model.",)),
        engine.Verdict(path="", sample="3", reason="Empty."),
    ]
    assert summaries.shared_warnings(verdicts) == ["Of the model."]
    assert [row[3] for row in summaries.brief_verdicts_table(verdicts).rows] == ["Clipped.", "", "Empty."]


def test_a_report_names_no_folder_above_a_reference(tmp_path):
    heads = engine.simulate("vna", tmp_path / "Jane Roe" / "heads", scans=3)
    run = engine.train(engine.load(heads), method="svm", reference=str(heads / "new" / "clot_1"))
    engine.write_report(run, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "reference = clot_1" in page and "(setting) " in page
    assert "Jane Roe" not in page
