import numpy as np
import pytest

from swarmscope.engine.raman.simulator import AXIS, measure


def eeg(request, tmp_path):
    return request.getfixturevalue("recordings"), tmp_path / "new" / "seizure.txt"


def raman(request, tmp_path):
    rng = np.random.default_rng(0)
    for folder, component, count in (("spectra/pure", 0, 12), ("spectra/spiked", 2, 12), ("new", 2, 1)):
        (tmp_path / folder).mkdir(parents=True)
        amounts = np.tile(np.eye(5)[0] + np.eye(5)[component], (count, 1)) / 2
        for number, values in enumerate(measure(amounts, 1, rng)):
            table = np.column_stack([AXIS, values])
            np.savetxt(tmp_path / folder / f"{number}.txt", table, "%.2f", header="Raman shift (cm-1)")
    return tmp_path / "spectra", tmp_path / "new" / "0.txt"


def vna(request, tmp_path):
    rng, gigahertz = np.random.default_rng(0), np.linspace(1, 3, 41)
    for folder, loss, count in (("sweeps/dry", 3, 12), ("sweeps/wet", 6, 12), ("new", 6, 1)):
        (tmp_path / folder).mkdir(parents=True)
        for number in range(count):
            through = -loss * gigahertz + rng.normal(0, 0.2, 41), -60 * gigahertz + rng.normal(0, 1, 41)
            back = rng.normal(-20, 0.2, 41), rng.normal(0, 1, 41)
            table = np.column_stack([gigahertz, *back, *through, *through, *back])
            np.savetxt(tmp_path / folder / f"{number}.s2p", table, "%.3f", header="GHz S DB R 50")
    return tmp_path / "sweeps", tmp_path / "new" / "0.s2p"


def table(request, tmp_path):
    make = request.getfixturevalue("make_table")
    return make("study/table.csv").parent, make("later.csv", rows=1, seed=1)


@pytest.mark.parametrize(
    ("write", "rate", "title", "noun", "ids", "verdict"),
    [
        (eeg, "128", "24 recordings", "recordings", "person", "seizure"),
        (raman, None, "24 spectra", "spectra", "specimen", "spiked"),
        (vna, None, "24 measurements", "sweeps", "specimen", "wet"),
        (table, None, "24 samples", "samples", "", "a"),
    ],
    ids=["eeg", "raman", "vna", "table"],
)
def test_from_a_folder_to_a_verdict_in_six_clicks(
    user, request, tmp_path, write, rate, title, noun, ids, verdict
):
    folder, new_file = write(request, tmp_path)
    user.will_pick(folder)
    user.click("Open a folder")
    if rate:
        assert user.dialog.accessibleName() == "What is the sampling rate?"
        user.answer(rate)
    assert user.window.current == "data" and user.dialog is None
    assert user.bench.data_page.title.text() == title

    user.click("Train")
    assert user.window.current == "results"
    assert user.bench.results_page.headline.text() == f"Right on 24 of 24 {noun} it had not seen."
    assert f"{ids} may be on both sides" in user.bench.results_page.caveats.text()

    user.click("Classify new files")
    user.will_pick(new_file)
    user.click("Choose files")
    assert user.bench.classify_page.verdict.text() == verdict
    assert user.bench.classify_page.host.view.isVisible()
    assert user.clicks <= 6 and not user.messages
