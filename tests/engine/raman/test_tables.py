"""Spectra in text, in every layout that people keep them in."""

import numpy as np
import pytest

from swarmscope.engine import InputError, NeedsAnswerError, ReadOptions, load, train
from swarmscope.engine.raman.kind import KIND

X = np.round(400 + np.arange(30) * 2.5 + np.arange(30) ** 2 * 0.01, 2)
Y = np.random.default_rng(0).uniform(100, 2000, (12, 30)).round(2)
NAMES = [f"s{n}" for n in range(12)]
LABELS = ["a", "b"] * 6
POINTS = [(n, at) for n in range(12) for at in range(30)]

LAYOUTS = {
    "rows": [["sample", "label", "round", *X], *([NAMES[n], LABELS[n], n, *Y[n]] for n in range(12))],
    "rows, label last": [[*X, "label"], *([*Y[n], n % 2] for n in range(12))],
    "rows, descending": [["sample", *X[::-1]], *([NAMES[n], *Y[n, ::-1]] for n in range(12))],
    "rows, no names": [X, *Y],
    "rows, numbered": [["id", *X], *([100 + 3 * n, *Y[n]] for n in range(12))],
    "rows, from pandas": [["", *X], *([n, *Y[n]] for n in range(12))],
    "rows, from R": [["sample", *(f"X{x}" for x in X)], *([NAMES[n], *Y[n]] for n in range(12))],
    "rows, with units": [["sample", *(f"{x} cm-1" for x in X)], *([NAMES[n], *Y[n]] for n in range(12))],
    "rows, with units in brackets": [[f"Raman shift {x} (cm-1)" for x in X], *Y],
    "rows, with a prefix": [["sample", *(f"w{x}" for x in X)], *([NAMES[n], *Y[n]] for n in range(12))],
    "rows, a map": [["", "", *X], *([n % 4, n // 4, *Y[n]] for n in range(12))],
    "columns": [["Raman shift", *NAMES], *zip(X, *Y, strict=True)],
    "columns, no header": list(zip(X, *Y, strict=True)),
    "columns, numbered": [["wavenumber", *range(1, 13)], *zip(X, *Y, strict=True)],
    "columns, timed": [["", *range(0, 120, 10)], *zip(X, *Y, strict=True)],
    "columns, labelled": [["shift", *NAMES], ["label", *LABELS], *zip(X, *Y, strict=True)],
    "columns, from pandas": [["", "shift", *NAMES], *zip(range(30), X, *Y, strict=True)],
    "columns, named by laser": [["cm-1", *(f"{n} 785 nm" for n in NAMES)], *zip(X, *Y, strict=True)],
    "columns, in pairs": [
        [cell for name in NAMES for cell in ("cm-1", name)],
        *([cell for n in range(12) for cell in (X[at], Y[n, at])] for at in range(30)),
    ],
    "long": [
        ["sample", "label", "shift", "intensity"],
        *([NAMES[n], LABELS[n], X[at], Y[n, at]] for n, at in POINTS),
    ],
    "long, by shift": [
        ["wavenumber", "id", "counts"],
        *([X[at], n, Y[n, at]] for n, at in sorted(POINTS, key=lambda point: point[1])),
    ],
    "long, with units": [
        ["sample", "shift", "intensity"],
        ["", "-", "-"],
        *([NAMES[n], X[at], Y[n, at]] for n, at in POINTS),
    ],
    "long, a bare map": [[n % 4, n // 4, X[at], Y[n, at]] for n, at in POINTS],
    "long, one after another": [[X[at], Y[n, at]] for n, at in POINTS],
}


def write(path, rows, separator=",", decimal="."):
    lines = (separator.join(str(cell).replace(".", decimal) for cell in row) for row in rows)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def read(path, **options):
    return KIND.read((path,), ReadOptions(**options))


@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_spectra(tmp_path, layout, marks):
    path = write(tmp_path / "spectra.csv", LAYOUTS[layout], *marks)
    samples = read(path)
    assert all(np.array_equal(sample.content.shifts, X) for sample in samples)
    np.testing.assert_array_equal([sample.content.values for sample in samples], Y)
    assert KIND.recognise(path) > 0.55


@pytest.mark.parametrize("layout", ["rows", "columns, labelled", "long"])
def test_names_and_labels_are_found(tmp_path, layout):
    dataset = load(write(tmp_path / "spectra.csv", LAYOUTS[layout]))
    assert dataset.kind == "raman"
    assert [(sample.name, sample.label) for sample in dataset.samples] == list(
        zip(NAMES, LABELS, strict=True)
    )


@pytest.mark.parametrize("layout", ["rows, a map", "long, a bare map"])
def test_maps_keep_their_places_and_one_origin(tmp_path, layout):
    samples = read(write(tmp_path / "map.txt", LAYOUTS[layout], "\t"))
    assert samples[6].content.position == (2, 1)
    assert len({sample.origin for sample in samples}) == 1 and samples[0].origin


def test_an_axis_in_nm_waits_for_the_laser_only_when_training(tmp_path):
    nanometres = (800 + np.arange(30) * 0.5).tolist()
    path = write(
        tmp_path / "nm.csv",
        [["Wavelength (nm)", *NAMES], ["label", *LABELS], *zip(nanometres, *Y, strict=True)],
    )
    dataset = load(path)
    assert dataset.samples[0].content.shifts is None
    with pytest.raises(NeedsAnswerError) as question:
        train(dataset, method="svm")
    assert question.value.option == "laser"
    converted = read(path, laser=785)
    assert converted[0].content.shifts[0] == pytest.approx(238.8535)
    table = KIND.export(converted)
    assert table.columns[0] == "wavelength_nm" and next(iter(table.rows))[:2] == [800, Y[0, 0]]


def test_a_bare_axis_just_above_the_laser_is_in_nm(tmp_path):
    path = write(tmp_path / "nm.csv", zip(800 + np.arange(30) * 0.25, Y[0], strict=True))
    assert read(path, laser=785)[0].content.shifts[0] == pytest.approx(238.8535)
    assert read(path, laser=532)[0].content.shifts[0] == 800


@pytest.mark.parametrize(("title", "seconds"), [("exposure", 500), ("Integration time (ms)", 0.5)])
def test_a_column_gives_the_exposure(tmp_path, title, seconds):
    in_rows = [[title, *X], [500, *Y[0]]]
    long = [["id", title, "shift", "intensity"], *([NAMES[n], 500, X[at], Y[n, at]] for n, at in POINTS)]
    for rows in (in_rows, long):
        assert read(write(tmp_path / "timed.csv", rows))[0].content.exposure == seconds


@pytest.mark.parametrize("header", [[], [["Pixel", "Intensity"]]])
def test_pixels_are_never_taken_for_shifts(tmp_path, header):
    spectrum = read(write(tmp_path / "pixels.csv", [*header, *enumerate(Y[0])]), laser=785)[0].content
    assert spectrum.unit == "pixel" and spectrum.shifts is None


@pytest.mark.parametrize(
    "rows",
    [
        [["label", *(f"X{n}" for n in range(1, 31))], *([LABELS[n], *Y[n]] for n in range(12))],
        [["time", "Fp1"], *zip(np.arange(30) / 256, Y[0], strict=True)],
        [["Freq (MHz)", "S21 (dB)"], *zip(range(1000, 1150, 5), -Y[0], strict=True)],
        Y,
    ],
)
def test_other_data_is_not_taken_for_spectra(tmp_path, rows):
    assert KIND.recognise(write(tmp_path / "other.csv", rows)) < 0.3


def test_a_table_without_an_axis_is_refused(tmp_path):
    with pytest.raises(InputError, match="axis"):
        read(write(tmp_path / "bare.csv", Y))


def test_long_form_spectra_may_each_have_their_own_axis(tmp_path):
    rows = [["name", "shift", "intensity"], *([NAMES[n], X[at] + n / 100, Y[n, at]] for n, at in POINTS)]
    samples = read(write(tmp_path / "long.csv", rows))
    np.testing.assert_array_equal([sample.content.values for sample in samples], Y)


def test_one_point_of_a_map_is_one_spectrum(tmp_path):
    rows = [["#X", "#Y", "#Wave", "#Intensity"], *([1.5, 2.5, x, y] for x, y in zip(X, Y[0], strict=True))]
    (sample,) = read(write(tmp_path / "point.txt", rows, "\t"))
    np.testing.assert_array_equal(sample.content.values, Y[0])
