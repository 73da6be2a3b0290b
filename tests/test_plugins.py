"""A plug-in, found through real entry points and used from the command line."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from made_eeg import SCALP, brain, values_of

from swarmscope.engine import Reader, kind, load, make_samples

PLUG_IN = """
import sys, numpy as np
from sklearn.linear_model import LogisticRegression
from swarmscope.engine import Reader, Transform, foreign_method, make_samples

class NpzReader(Reader):
    kind, suffixes = "raman", (".npz",)
    def read(self, files, options): return make_samples(options=options, **np.load(files[0]))

class Centre(Transform):
    mean: np.ndarray
    @classmethod
    def fit(cls, x, y, groups): return print("saw", *groups, file=sys.stderr) or cls(mean=x.mean(axis=0))
    def transform(self, X): return X - self.mean

LOGISTIC = foreign_method(LogisticRegression(), "logistic")
"""
ENTRY_POINTS = """
[swarmscope.readers]
npz = my_lab:NpzReader
broken = my_lab:Missing
[swarmscope.steps]
centre = my_lab:Centre
[swarmscope.methods]
logistic = my_lab:LOGISTIC
"""
AXIS = np.linspace(400, 1800, 200)


@pytest.fixture
def swarmscope(tmp_path):
    """Runs a command beside a folder of 20 spectra, one of which is in a format of our own."""
    info = tmp_path / "site" / "my_lab-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (info.parent / "my_lab.py").write_text(PLUG_IN)
    for at, noise in enumerate(np.random.default_rng(0).normal(0, 0.02, (20, len(AXIS)))):
        folder = tmp_path / "study" / ("salt", "sugar")[at // 10]
        folder.mkdir(parents=True, exist_ok=True)
        counts = noise + np.exp(-(((AXIS - 700 - 500 * (at // 10)) / 20) ** 2))
        if at == 19:
            np.savetxt(folder / "19.txt", np.column_stack([AXIS, counts]), header="shift counts", comments="")
        else:
            np.savez(folder / f"{at}.npz", data=counts, axis=AXIS)

    def run(*words, plugged=True):
        command = [sys.executable, "-c", "import sys, swarmscope.app.cli as cli; sys.exit(cli.main())"]
        paths = [os.environ.get("PYTHONPATH", ""), str(info.parent) * plugged]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONUTF8": "1"}
        return subprocess.run(
            [*command, *words], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )

    return run


def test_a_reader_a_step_and_a_method_work_together(swarmscope, tmp_path):
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "study")
    words = ["train", "packed.zip", "--method", "logistic", "--set", "steps=centre", "--jobs", "1", "--json"]
    done = swarmscope(*words)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["classes"], result["confusion"]) == (["salt", "sugar"], [[10, 0], [0, 10]])
    # The final fit sees all. Each fold's sees all but its own samples, and every sample is held out once.
    seen = {frozenset(line.split()[1:]) for line in done.stderr.splitlines() if line.startswith("saw ")}
    everything = max(seen, key=len)
    held_out = [everything - own for own in seen - {everything}]
    assert list(map(len, held_out)) == [4] * 5 and frozenset().union(*held_out) == everything


def test_a_model_with_its_step_is_saved_and_needs_it(swarmscope):
    done = swarmscope("train", "study", "--method", "svm", "--set", "steps=centre", "--model", "m.swarmmodel")
    assert done.returncode == 0, done.stderr
    done = swarmscope("classify", "m.swarmmodel", "study/salt/0.npz", "study/sugar/19.txt", "--json")
    found = [(os.path.split(each["path"])[1], each["verdict"]) for each in json.loads(done.stdout)]
    assert found == [("0.npz", "salt"), ("19.txt", "sugar")]
    without = swarmscope("classify", "m.swarmmodel", "study/sugar/19.txt", plugged=False)
    assert without.returncode == 2 and "plug-in" in without.stderr


def test_a_reader_of_eeg_gets_the_events_beside_its_files(tmp_path, monkeypatch):
    class LabReader(Reader):
        kind, suffixes = "eeg", (".npz",)

        def read(self, files, options):
            with np.load(files[0]) as file:
                return make_samples(file["mv"], options, rate=128, channels=SCALP, unit="mV")

    monkeypatch.setitem(kind._readers(), "lab", LabReader())
    np.savez(tmp_path / "night.npz", mv=brain(20) / 1000)
    (tmp_path / "night_events.tsv").write_text("onset\tduration\ttrial_type\n3\t5\tseizure\n")
    data = load(tmp_path)
    (sample,) = data.samples
    assert (data.unreadable, sample.name, sample.events[0].onset) == ((), "night.npz", 3)
    np.testing.assert_allclose(values_of(sample), brain(20))
