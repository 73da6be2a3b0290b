"""Arrays, DataFrames and MNE objects in place of files."""

import mne
import numpy as np
import pandas as pd
import pytest
from made_eeg import SCALP, brain, values_of
from sklearn.datasets import load_wine

from swarmscope.engine import (
    InputError,
    classify,
    compare,
    evaluate,
    load,
    load_model,
    save_model,
    train,
    write_report,
)

X, Y = load_wine(return_X_y=True)
AXIS = np.linspace(400, 1800, 200)
HERTZ = np.linspace(1e9, 3e9, 60)


def answers(model, *data, **given):
    return [each.verdict for each in classify(model, *data, **given).verdicts]


def spectra(amounts):
    noise = np.random.default_rng(0).normal(0, 0.02, (len(amounts), len(AXIS)))
    return (
        noise + np.exp(-(((AXIS - 700) / 20) ** 2)) + np.outer(amounts, np.exp(-(((AXIS - 1200) / 20) ** 2)))
    )


def sweeps(y):
    noise = np.random.default_rng(0).normal(0, 0.01, (len(y), len(HERTZ)))
    return (0.3 + noise + 0.1 * np.outer(y, np.hanning(len(HERTZ)))) * np.exp(-1e-8j * HERTZ)


def trials(y, seed=0):
    rhythm = 60 * np.sin(2 * np.pi * 10 * np.arange(256) / 128)
    return np.array([brain(2, seed=1000 * seed + at) + own * rhythm for at, own in enumerate(y)])


def epochs(seed=0, **keywords):
    y = np.arange(20) % 2
    events = np.column_stack([300 * np.arange(20), 0 * y, y + 1])
    info = mne.create_info(list(SCALP), 128, "eeg")
    names = {"open": 1, "closed": 2}
    return mne.EpochsArray(1e-6 * trials(y, seed), info, events, event_id=names, verbose=False, **keywords)


@pytest.fixture(scope="module")
def wine_run():
    return train(load(X[::2], Y[::2]), method="svm", jobs=1)


def test_an_array_trains_as_its_file_does(wine_run, tmp_path):
    table = pd.DataFrame(X[::2], columns=[f"feature {at + 1}" for at in range(13)]).assign(label=Y[::2])
    table.to_csv(tmp_path / "wine.csv", index=False)
    from_file = train(load(tmp_path / "wine.csv"), method="svm", jobs=1)
    assert wine_run.model.classes == ("0", "1", "2")
    np.testing.assert_allclose(wine_run.held_out.outputs, from_file.held_out.outputs)


def test_it_is_saved_reported_compared_and_evaluated(wine_run, tmp_path):
    save_model(wine_run.model, tmp_path / "wine.swarmmodel")
    model, new = load_model(tmp_path / "wine.swarmmodel"), load(X[1::2].tolist(), labels=list(Y[1::2]))
    right = np.mean(np.array(answers(model, X[1::2])) == Y[1::2].astype(str))
    assert right > 0.9 and answers(model, new) == answers(model, X[1::2])
    assert (
        evaluate(model, X, Y).figures.accuracy.value == evaluate(model, new).figures.accuracy.value == right
    )
    write_report(wine_run, tmp_path / "wine.html")
    assert wine_run.headline[:15] in (tmp_path / "wine.html").read_text(encoding="utf-8")
    assert len(compare(new, ["svm", "grid"], repeats=1, jobs=1).contenders) == 2


def test_every_row_gets_a_verdict_and_every_column_is_a_feature(wine_run):
    rows = X[:3].copy()
    rows[1] = np.nan
    assert answers(wine_run.model, rows) == ["0", None, "0"]
    counting = np.column_stack([np.arange(len(X)), X])
    assert len(load(counting, Y).samples[0].content.matrix.features) == 14
    with pytest.raises(InputError, match="has 5 columns, but the model needs a table with the 13"):
        classify(wine_run.model, X[:, :5])


def test_the_callers_data_is_neither_changed_nor_kept():
    for values, given in ((X[:20].copy(), {}), (spectra(range(20)), {"axis": AXIS[::-1].copy()})):
        before, data = values.copy(), load(values, np.arange(20) % 2, **given)
        first = train(data, method="svm", jobs=1).held_out.outputs
        assert values.flags.writeable and (values == before).all()
        values[:] = 0
        again = train(load(before, np.arange(20) % 2, **given), method="svm", jobs=1).held_out.outputs
        np.testing.assert_array_equal(first, again)
        content = data.samples[0].content
        assert (content.values if given else content.matrix.values).any()


def test_a_frame_keeps_its_names_and_roles():
    frame = load_wine(as_frame=True).frame.assign(grower=lambda own: [f"g{at // 2}" for at in own.index])
    data = load(frame, label="target", group="grower")
    assert (data.label_counts(), data.samples[3].group) == ({"0": 59, "1": 71, "2": 48}, "g1")
    run = train(data, method="svm", jobs=1)
    assert run.features.names == tuple(frame.columns[:13]) and run.figures.groups == 89
    assert answers(run.model, frame.iloc[:2, ::-1]) == answers(run.model, X[:2]) == ["0", "0"]
    for quantity in (
        train(data, target="proline", method="ridge", jobs=1),
        train(load(frame, frame["proline"], group="grower"), method="ridge", jobs=1),
    ):
        assert quantity.model.target.column == "proline" and "proline" not in quantity.features.names
        assert 0.4 < quantity.figures.r2 < 0.9


def test_a_frames_index_and_gaps():
    values = {"a": pd.array([1, None, 3], "Int64"), "b": [True, False, True], "class": ["x", None, "y"]}
    data = load(pd.DataFrame(values, index=["p", "q", "r"]))
    assert [(each.name, each.label) for each in data.samples] == [("p", "x"), ("q", None), ("r", "y")]
    np.testing.assert_array_equal(data.samples[0].content.matrix.values, [[1, 1], [np.nan, 0], [3, 1]])


def test_spectra_with_a_continuous_label_are_a_quantity():
    amounts = np.linspace(0.2, 2, 40)
    values = spectra(amounts)
    run = train(load(values[::2], amounts[::2], axis=AXIS), jobs=1)
    assert (run.model.card.kind, run.model.target.name) == ("raman", "quantity")
    assert evaluate(run.model, values[1::2], amounts[1::2], axis=AXIS).figures.r2 > 0.98
    frame = pd.DataFrame(values, columns=AXIS).assign(glucose=amounts)
    assert evaluate(run.model, frame, target="glucose").figures.count == 20
    assert classify(run.model, values[21], axis=AXIS).verdicts[0].value == pytest.approx(amounts[21], abs=0.1)


def test_sweeps_and_scans():
    y = np.arange(30) % 2
    values = sweeps(y)
    run = train(load(values, y, frequency=HERTZ), method="svm", jobs=1)
    assert run.figures.accuracy.value == 1
    assert answers(run.model, values[:2], frequency=HERTZ / 1e9, unit="GHz") == ["0", "1"]
    in_decibels = load(20 * np.log10(np.abs(values)), frequency=HERTZ).samples[0].content.sweeps[0]
    np.testing.assert_allclose(in_decibels.values, np.abs(values[0]))
    scans = load(np.stack([values, values / 2], axis=1), y, frequency=HERTZ, channels=["1-2", "1-3"])
    assert scans.samples[0].content.pairs == ("1-2", "1-3")
    assert train(scans, method="svm", jobs=1).figures.accuracy.value == 1


def test_eeg_arrays():
    y = np.arange(24) % 2
    values = trials(y)
    run = train(load(values, y, groups=np.arange(24) // 4, rate=128, channels=SCALP), method="svm", jobs=1)
    assert run.figures.groups == 6 and run.figures.accuracy.value > 0.9
    assert answers(run.model, values[1], channels=SCALP) == ["1"]
    assert len(load(values[:, 0], y, rate=128).samples) == 24


def test_raw_keeps_its_annotations_and_bad_channels():
    values = brain(30)
    raw = mne.io.RawArray(1e-6 * values, mne.create_info(list(SCALP), 128, "eeg"), 256, verbose=False)
    raw.set_annotations(mne.Annotations([5], [10], ["seizure"]))
    raw.info["bads"] = ["O2"]
    first, second = load([raw, raw], ["ill", "well"]).samples
    assert [(each.onset, each.duration, each.label) for each in first.events] == [(5, 10, "seizure")]
    assert (first.ignored, second.label) == (("O2",), "well")
    np.testing.assert_allclose(values_of(first), values)
    np.testing.assert_allclose(raw.get_data(), 1e-6 * values)


def test_epochs_are_labelled_by_event_and_held_out_together():
    alone = load(epochs())
    assert alone.label_counts() == {"closed": 10, "open": 10}
    assert [each.group for each in alone.samples[:3]] == ["block 1", "block 1", "block 2"]
    several = [epochs(seed) for seed in range(3)]
    run = train(load(several), method="svm", jobs=1)
    assert run.figures.groups == 3 and run.figures.accuracy.value > 0.9
    assert evaluate(run.model, epochs(7)).figures.accuracy.value > 0.9
    assert [each.group for each in load(several, groups=["a", "a", "b"]).samples[::20]] == ["a", "a", "b"]
    described = load(epochs(metadata=pd.DataFrame({"subject": np.arange(20) // 5})))
    assert [each.group for each in described.samples[::5]] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("data", "given", "message"),
    [
        (X, {"labels": Y[:5]}, "5 labels for 178 samples"),
        (X, {"groups": [1]}, "1 group for 178 samples"),
        (X, {"labels": X}, r"their shape is \(178, 13\)"),
        (X, {"labels": "class"}, "use label="),
        (X, {"label": "class"}, "no label column 'class'"),
        (X[0], {}, "A table is samples x features"),
        (X[:0], {}, r"its shape is \(0, 13\)"),
        (pd.DataFrame(), {}, "holds no values"),
        ([[1, 2], [3]], {}, "rows of equal length"),
        ([["a", "b"]], {}, "only numbers"),
        (None, {}, "should be an array"),
        (X * 1j, {}, "Only sweeps can be complex"),
        (X, {"axis": AXIS}, r"axis has the shape \(200,\), but each sample has 13 points"),
        (X, {"kind": "raman"}, "with axis="),
        (X, {"kind": "table", "axis": AXIS}, "given as Raman data, but should be Table data"),
        (X, {"grups": 1}, "no setting 'grups'"),
        (np.ones((2, 3, 99)), {}, "needs its sampling rate"),
        (np.ones((2, 3, 99)), {"rate": 100, "channels": ["C3"]}, "1 name, but the data has 3"),
        ("folder", {"labels": [1, 2]}, "not from a list"),
    ],
)
def test_wrong_input_is_explained(data, given, message):
    with pytest.raises(InputError, match=message):
        load(data, **given)


def test_a_loaded_data_set_must_suit_the_model(wine_run):
    with pytest.raises(InputError, match="The model is for Table data, and this is Raman data"):
        classify(wine_run.model, load(spectra([1, 2]), axis=AXIS))


def test_an_array_must_be_as_wide_as_in_training_even_if_a_column_never_varied():
    X, y = np.random.default_rng(0).normal(size=(40, 6)), np.arange(40) % 2
    X[:, 0] += 4 * y
    X[:, 5] = 1
    model = train(load(X, labels=y), method="svm").model
    assert len(classify(model, X).verdicts) == 40
    for other in (np.column_stack([np.arange(40), X]), X[:, 1:]):
        with pytest.raises(InputError):
            classify(model, other)
