"""What each kind says of how a sample was measured."""

from datetime import date

import numpy as np
import pytest
from made_eeg import raw_edf

from swarmscope.engine.io.stated import stated_day
from swarmscope.engine.kind import kind_named
from swarmscope.engine.workflow.loading import load


def conditions(path):
    dataset = load(path, jobs=1)
    return [kind_named(dataset.kind).conditions(sample) for sample in dataset.samples]


def edf(path, names):
    digits = np.random.default_rng(0).integers(-99, 99, (6, 100))
    return raw_edf(path, [(name, "uV", digits) for name in names], patient="P7 F 02-MAY-1951 Ada_Byron")


def test_a_window_has_the_conditions_of_its_recording(tmp_path):
    path = edf(tmp_path / "a.edf", ["EEG C4-LE", "EEG C3-LE", "ECG"])
    expected = {"day": "2003-02-01", "rate": 100, "reference": "ears", "channels": "C3 C4"}
    assert conditions(path) == [expected | {"file format": "EDF", "duration": 6}]
    (sample,) = load(path, jobs=1).samples
    window = type(sample)(path, sample.content.cropped(1, 5).cropped(1, 2))
    assert [kind_named("eeg").conditions(window)] == conditions(path)


@pytest.mark.parametrize(
    ("names", "reference"),
    [
        ("C3-AVG C4-AVG", "average"),
        ("C3-REF C4-REF A1-REF", "common"),
        ("C3-A2 C4-A1 Cz-A1", "A2 and A1"),
        ("C3-Cz C4-Cz", "Cz"),
        ("Fp1-F7 F7-T3", "bipolar"),
        ("C3 C4 A2-A1", None),
    ],
)
def test_references(tmp_path, names, reference):
    assert conditions(edf(tmp_path / "a.edf", names.split()))[0].get("reference") == reference


def test_a_spectrum(tmp_path):
    header = "#Acq. time (s)=\t10\n#Instrument=\tLabRAM\n#Laser (nm)=\t532\n#Date=\t14.02.2019 10:03\n"
    (path := tmp_path / "a.txt").write_text(header + "".join(f"{400 + 2 * n}\t{n % 7}\n" for n in range(50)))
    expected = {"day": "2019-02-14", "instrument": "LabRAM", "laser": 532, "exposure": 10}
    assert conditions(path) == [
        expected | {"axis": "50 points from 400 to 498", "file format": "Horiba LabSpec"}
    ]


def test_a_sweep(tmp_path):
    header = "!Maker Inc,E5071B,JP100,A.09.10\n!Date: Thu Apr 05 13:49:22 2012\n# GHz S RI R 50\n"
    (path := tmp_path / "a.s1p").write_text(header + "".join(f"{n} 0.{n} 0.1\n" for n in range(1, 9)))
    (found,) = conditions(path)
    assert (found["day"], found["instrument"], found["channels"]) == ("2012-04-05", "E5071B,JP100", "S11")


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("Timestamp,2024-12-10 12:47:59.81", date(2024, 12, 10)),
        ("! VAR DATE=6/13/2018 12:01:58 PM", date(2018, 6, 13)),
        ("! TIMESTAMP Thursday, 11 April 2024 16:51:02", date(2024, 4, 11)),
        ("Date of birth: 02.05.1981", None),
        ("Birth date: 02.05.1981", None),
        ("Date: unknown", None),
    ],
)
def test_days(line, day):
    assert stated_day(line) == day


@pytest.mark.parametrize(("columns", "most", "has_total"), [(30, 900, True), (6, 900, False), (60, 3, False)])
def test_only_counts_and_intensities_have_a_total(tmp_path, columns, most, has_total):
    values = np.random.default_rng(0).integers(0, most, (12, columns))
    cells = values.astype(str)
    cells[1:3, 2] = cells[3, 4] = ""
    lines = [["label", *(f"g{at}x" for at in range(columns))], *(["AB"[n % 2], *cells[n]] for n in range(12))]
    (path := tmp_path / "t.csv").write_text("\n".join(map(",".join, lines)))
    found = conditions(path)
    assert found[0].get("row total") == (pytest.approx(values[0].sum(), rel=1e-3) if has_total else None)
    patterns = [each["pattern of missing values"] for each in found]
    assert "none" == patterns[0] != patterns[1] == patterns[2] != patterns[3]
