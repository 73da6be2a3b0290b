import numpy as np
import pytest
from made_eeg import brain, raw_edf
from pypdf import PdfReader

from swarmscope.engine import inspect, load, train, write_report
from swarmscope.engine.data.dataset import Event
from swarmscope.engine.eeg.readers.patient import Patient

JANE = Patient(["MCH-0234567", "Mueller_Jane"], born="02-MAY-1961")


def shown(patient, label):
    return patient.hidden_in([Event(onset=0, duration=0, label=label)])[0].label


@pytest.mark.parametrize(
    "detail",
    [
        "Jane", "MUELLER", "Müller, Jane", "JaneMuller", "mch 0234567", "0234567", "2.5.61", "05/02/1961",
        "1961-05-02", "May 2nd, 1961", "02-MAY-1961", "19610502", "Mueller_Jane MCH-0234567",
    ],
)  # fmt: skip
def test_the_headers_details_are_hidden_however_they_are_written(detail):
    assert shown(JANE, f"seizure ({detail}) left") == "seizure ([patient]) left"


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("Stone_Mark", "Mark Stone asleep", "[patient] asleep"),
        ("Иванов", "приступ у Иванова", "приступ у [patient]а"),
        ("王伟", "患者王伟发作", "患者[patient]发作"),
        ("O'Brien_Sean", "OBrien moves", "[patient] moves"),
        ("Mueller_Jane", "Müllers Anfall", "[patient] Anfall"),
        ("JaneSmith", "Jane Smith moves", "[patient] moves"),
        ("Mueller1961", "Müller awake", "[patient] awake"),
        ("X", "sz, DOB: 1/2/70", "sz, [patient]"),
    ],
)
def test_other_names(name, label, expected):
    assert shown(Patient([name]), label) == expected


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        (["1", "Stone_Mark"], "Mark 1"),
        (["T1", "Li_Ann"], "T1 Clip Annotation"),
        (["seizure_patient_3"], "seizure 3"),
        (["X", "sleep_study"], "Sleep stage 2"),
        (["1", "Kim_Min_Ho"], "HV 3 min"),
        (["769", "No_Name"], "769 no response"),
    ],
)
def test_ordinary_labels_are_kept(fields, label):
    assert shown(Patient(fields), label) == label


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("Green_Ann", ["green"] * 3 + ["Mrs Green"], ["green"] * 3 + ["Mrs [patient]"]),
        ("P300", ["P300"] * 3, ["P300"] * 3),
        ("0234567", ["0234567"] * 3, ["[patient]"] * 3),
        ("Piano violin", ["piano", "violin", "piano"], ["[patient]", "[patient] (2)", "[patient]"]),
    ],
)
def test_hiding_neither_splits_nor_merges_classes(name, labels, expected):
    events = [Event(onset=0, duration=0, label=label) for label in labels]
    assert [event.label for event in Patient([name]).hidden_in(events)] == expected


def test_no_detail_reaches_a_listing_model_or_report(tmp_path, caplog):
    folder = tmp_path / "data"
    for number, name in enumerate(("Roebuck", "Quillon", "Zabriski")):
        digits = 2 * brain(60, 1, seed=number, seizures=[(20, 20)]).reshape(60, -1)
        notes = [f"+{at}\x14\x14".encode() for at in range(60)]
        notes[20] += f"\0+20\x1520\x14{name} MRN7712{number} 2.5.61 chews\x14".encode()
        patient = f"MRN7712{number} F 02-MAY-1961 {name}"
        raw_edf(folder / f"{'abc'[number]}.edf", [("Cz", "uV", np.round(digits))], notes, patient)
    dataset = load(folder)
    run = train(dataset, method="svm")
    assert run.classes == ("[patient] chews", "background")
    write_report(run, tmp_path / "a.pdf")
    pages = PdfReader(tmp_path / "a.pdf").pages
    seen = str([inspect(folder), run, caplog.text, *(page.extract_text() for page in pages)])
    for detail in ("roebuck", "quillon", "zabriski", "mrn7712", "2.5.61", dataset.samples[0].origin):
        assert detail not in seen.casefold()
