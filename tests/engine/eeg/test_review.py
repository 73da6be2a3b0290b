import numpy as np
import pytest

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.eeg.display.review import add_event, answer, set_extent
from swarmscope.engine.eeg.scanning.verdict import (
    NEEDS_REVIEW,
    NONE_CONFIRMED,
    Candidate,
    ScanVerdict,
    Stretch,
)
from swarmscope.engine.pipeline.verdict import PARTLY_REVIEWED, REVIEWED
from swarmscope.engine.reporting.summaries import verdicts_table
from swarmscope.engine.store.records import pack, restore


@pytest.fixture
def scan():
    return ScanVerdict(
        path="night.edf",
        sample="night.edf",
        verdict="seizure",
        probability=0.88,
        event_class="seizure",
        times=np.arange(300.0),
        trace=np.linspace(0, 1, 300),
        window=4,
        threshold=0.5,
        candidates=(
            Candidate(onset=10, duration=52, label="seizure", probability=0.88),
            Candidate(onset=100, duration=8, label="seizure", probability=0.6),
        ),
        review=(Stretch(onset=200, duration=4, reason="clipped"),),
    )


@pytest.mark.parametrize(
    ("answers", "verdict", "probability", "state", "onsets"),
    [
        ((False, None, None), "seizure", 0.6, PARTLY_REVIEWED, [100]),
        ((False, False, None), NEEDS_REVIEW, None, PARTLY_REVIEWED, []),
        ((False, False, False), NONE_CONFIRMED, None, REVIEWED, []),
        ((None, True, None), "seizure", None, PARTLY_REVIEWED, [10, 100]),
        ((False, False, True), "seizure", None, REVIEWED, [200]),
    ],
)
def test_the_result_follows_from_the_answers(scan, answers, verdict, probability, state, onsets):
    reviewed = scan
    for place, accepted in enumerate(answers):
        reviewed = answer(reviewed, place, accepted)
    values = restore(*pack(reviewed)).as_dict()
    assert (values["verdict"], values["probability"], values["review_state"]) == (verdict, probability, state)
    assert (values["model_verdict"], values["model_probability"]) == ("seizure", 0.88)
    assert [each["onset"] for each in values["events"]] == onsets
    assert values["model_events"] == scan.as_dict()["events"]
    assert fingerprint(reviewed.unreviewed()) == fingerprint(scan)


def test_taking_the_answers_back_leaves_no_review(scan):
    assert answer(answer(scan, 0, False), 0, None).as_dict() == scan.as_dict()


def test_a_rejection_does_not_clear_what_could_not_be_judged(scan):
    unjudged = scan.replace(verdict=None, probability=None, reason="Mostly flat.", candidates=())
    assert answer(unjudged, 0, False).verdict is None
    assert add_event(unjudged, 5, 25).verdict == "seizure"


def test_a_table_gives_the_model_beside_reviewed_and_unreviewed_rows(scan):
    table = verdicts_table([answer(scan, 0, False), scan])
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    assert [(row["probability"], row["model probability"]) for row in rows] == [(0.6, 0.88), (0.88, 0.88)]


@pytest.mark.parametrize("extent", [(5, 5), (9, 3), (-1, 3), (0, float("nan"))])
def test_an_impossible_extent_is_refused(scan, extent):
    with pytest.raises(InputError):
        set_extent(scan, 0, *extent)
