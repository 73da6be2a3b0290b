"""Files that were saved in format 2 keep opening, and keep their answers."""

import gzip
import json
from pathlib import Path

import pytest

from swarmscope import engine
from swarmscope.engine.store.records import record_type

FOLDER = Path(__file__).parents[2] / "fixtures" / "version-2"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


def unpacked(path, folder):
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


@pytest.mark.parametrize("tag", ANSWERS["fields"])
def test_a_released_record_keeps_its_fields_and_new_ones_have_defaults(tag):
    of, attributes = record_type(tag)
    assert set(ANSWERS["fields"][tag]) <= set(attributes)
    added = [own for stored, own in attributes.items() if stored not in ANSWERS["fields"][tag]]
    assert not [name for name in added if of.model_fields[name].is_required()]


@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_model_gives_the_verdicts_that_it_gave(name, tmp_path):
    given = ANSWERS["models"][name]
    model = engine.load_model(FOLDER / f"{name}.swarmmodel")
    verdicts = engine.classify(model, unpacked(FOLDER / given["input"], tmp_path)).verdicts[:6]
    assert [each.verdict for each in verdicts] == [verdict for verdict, _ in given["verdicts"]]
    assert [each.probability for each in verdicts] == pytest.approx(
        [own for _, own in given["verdicts"]], abs=1e-3
    )


def test_a_project_opens_whole(tmp_path):
    with engine.Project(unpacked(FOLDER / "study.swarm.gz", tmp_path)) as project:
        runs, batches = project.records(engine.Run).values(), project.records(engine.Batch).values()
        assert [run.figures.figure for run in runs] == pytest.approx(ANSWERS["figures"], abs=1e-5)
        assert [len(batch.verdicts) for batch in batches] == [4, 4, 2]
        assert len(project.records(engine.Comparison)) == 1
