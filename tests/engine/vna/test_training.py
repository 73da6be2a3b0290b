import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from made_files import verdicts_of
from made_sweeps import FREQUENCY, line, write_ena, write_s2p

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.data.sweep import Scan, Sweep, decibels
from swarmscope.engine.store.records import pack, restore
from swarmscope.engine.vna import responses
from swarmscope.engine.vna.display import verdict_bands
from swarmscope.engine.vna.evidence import Evidence
from swarmscope.engine.workflow.classifying import classify
from swarmscope.engine.workflow.loading import load
from swarmscope.engine.workflow.provenance import outdated
from swarmscope.engine.workflow.training import train


def write_materials(folder, write=write_s2p, grid=lambda number: FREQUENCY):
    rng = np.random.default_rng(0)
    for label, notch in (("oak", 1.8e9), ("pine", 2.2e9)):
        for number in range(8):
            frequency = grid(number)
            s21 = line(rng.normal(1e-9, 1e-11), rng.normal(0.5, 0.01), rng.normal(notch, 1e7), frequency)
            s21 += rng.normal(0, 1e-3, len(s21))
            if write is write_s2p:
                write(folder / label / f"{number}.s2p", s21, frequency)
            else:
                write(folder / label / f"{number}.csv", decibels(s21))
    return load(folder, jobs=1)


def test_a_delay_line_shows_its_delay_in_every_form():
    frequency = np.geomspace(1e9, 3e9, 201)
    s21 = np.exp(-2j * np.pi * frequency * 4e-9)[None]
    np.testing.assert_allclose(responses.group_delay(frequency, s21), 4e-9)
    seconds, envelope = responses.time_response(frequency, s21)
    assert (seconds[envelope.argmax()], envelope.max()) == pytest.approx((4e-9, 1), rel=0.02)
    arrival, echoes = responses.echoes(frequency, s21, np.array([0, 2e-9]))
    assert arrival[0] * 1e9 == pytest.approx(4)
    assert echoes[0] == pytest.approx([1, 0], abs=0.01)


def test_resampling_keeps_the_magnitude_of_a_turning_phasor():
    between = FREQUENCY[:-1] + 25e6
    sweep = Sweep(FREQUENCY, np.exp(-2j * np.pi * FREQUENCY * 8e-9))
    np.testing.assert_allclose(responses.values_on(sweep, between), np.exp(-2j * np.pi * between * 8e-9))


def test_resampling_follows_a_sweep_through_a_null():
    def echoed(frequency):
        return np.exp(-2j * np.pi * frequency * 3e-9) + 0.99 * np.exp(-2j * np.pi * frequency * 5e-9)

    fine = np.linspace(FREQUENCY[0], FREQUENCY[-1], 401)
    assert np.abs(responses.values_on(Sweep(FREQUENCY, echoed(FREQUENCY)), fine) - echoed(fine)).max() < 0.001


def test_a_far_coarser_sweep_is_not_judged(tmp_path):
    fine = np.linspace(1e9, 3e9, 401)
    model = train(write_materials(tmp_path / "data", grid=lambda _: fine), method="svm", jobs=1).model
    paths = [
        write_s2p(tmp_path / f"{every}.s2p", line(1e-9, 0.5, 2.2e9, fine[::every]), fine[::every])
        for every in (4, 20)
    ]
    coarse, too_coarse = classify(model, paths).verdicts
    assert coarse.verdict == "pine" and "too coarse" in too_coarse.reason


def test_different_grids_are_resampled_to_their_overlap(tmp_path):
    dataset = write_materials(
        tmp_path, grid=lambda number: np.linspace(1.5e9, 4e9, 99) if number % 2 else FREQUENCY
    )
    run = train(dataset, method="svm", jobs=1)
    assert run.figures.accuracy.value == 1
    assert any("resampled" in note and "1.5 to 3 GHz" in note for note in run.notes)
    narrow = np.linspace(2e9, 3e9, 30)
    verdict = classify(run.model, write_s2p(tmp_path / "n.s2p", line(frequency=narrow), narrow)).verdicts[0]
    assert "covers 2 to 3 GHz" in verdict.reason


def test_nothing_comes_from_phase_where_there_is_none(tmp_path):
    dataset = write_materials(tmp_path, write_ena)
    run = train(dataset, method="svm", band_low=1.5, band_high=2.5, jobs=1)
    assert {name.split()[1] for name in run.features.names} == {"magnitude", "slope"}
    assert (run.features.low.min(), run.features.high.max()) == (1.5, 2.5)
    with pytest.raises(InputError, match="not all sweeps have a phase"):
        train(dataset, features="time")
    with pytest.raises(InputError, match="leave nothing"):
        train(dataset, band_low=1500)


def test_the_reference_lives_on_in_the_model_without_its_name(tmp_path):
    dataset = write_materials(tmp_path / "data")
    reference = write_s2p(tmp_path / "Jones empty.s2p", line(notch=2.8e9))
    model = train(dataset, method="svm", reference=str(reference), jobs=1).model
    reference.unlink()
    tree, arrays = pack(model)
    assert "Jones" not in json.dumps(tree)
    model, scan = restore(tree, arrays), dataset.samples[0].content
    np.testing.assert_allclose(model.extractor.values(scan)[0], scan.choose()[0].values - line(notch=2.8e9))
    assert classify(model, dataset.samples[0].path).verdicts[0].verdict == "oak"


def test_a_changed_reference_is_noticed_and_a_moved_one_is_not(tmp_path):
    dataset = write_materials(tmp_path / "old" / "data")
    reference = write_s2p(tmp_path / "old" / "empty.s2p", line(notch=2.8e9))
    run = train(dataset, method="svm", reference="empty.s2p", jobs=1)
    assert hashlib.sha256(reference.read_bytes()).hexdigest() in run.provenance.file_hashes.values()
    assert outdated([run], dataset) == [None]
    moved = load((tmp_path / "old").rename(tmp_path / "new") / "data", jobs=1)
    assert outdated([run], moved) == [None]
    write_s2p(tmp_path / "new" / "empty.s2p", line(notch=2.7e9))
    assert outdated([run], moved) == ["empty.s2p changed or went missing after this run."]
    (tmp_path / "new" / "empty.s2p").unlink()
    assert "empty.s2p" in outdated([run], moved)[0]


def test_a_loaded_reference_is_not_trained_on(phantom):
    run = train(phantom, method="svm", reference="healthy/scan11", jobs=1)
    assert run.class_counts == (10, 9)
    assert [left_out.name for left_out in run.excluded] == ["healthy/scan11"]


def test_features_are_bands_of_pairs(phantom_run):
    extractor, features = phantom_run.model.extractor, phantom_run.features
    pairs, bands = extractor.places(np.arange(len(features.names)))
    assert [extractor.pairs[at] for at in pairs] == list(features.channels)
    placed = np.isfinite(features.low)
    assert (placed == (bands < extractor.bands)).all()
    assert (extractor.band_edges()[bands[placed]] <= features.low[placed]).all()
    assert (extractor.band_edges()[bands[placed] + 1] >= features.high[placed]).all()


def test_pso_has_the_papers_layout_and_counts_scans(phantom, phantom_folder):
    run = train(phantom, method="pso", budget=20, jobs=1)
    assert len(run.features.names) == 401
    assert run.figures.confusion.sum() == 20
    assert run.evaluation.learning_curve.sizes[-1] == 16
    (verdict,) = classify(run.model, phantom_folder / "new" / "clot_1").verdicts
    assert verdict.row_probabilities.shape == (26, 2)
    winner = run.classes.index(verdict.verdict)
    assert [share > 0 for share in verdict.pair_evidence.values()] == list(
        verdict.row_probabilities[:, winner] > 0.5
    )


def test_a_scans_folder_gets_one_verdict_with_each_pairs_evidence(phantom_run, phantom_folder, tmp_path):
    verdicts = classify(restore(*pack(phantom_run.model)), phantom_folder / "new").verdicts
    assert [verdict.sample for verdict in verdicts] == ["clot_1", "clot_2", "healthy_1", "healthy_2"]
    evidence = verdicts[0].as_dict()["pairs"]
    assert len(evidence) == 26
    assert sum(map(abs, evidence.values())) == pytest.approx(1)
    folder = shutil.copytree(phantom_folder / "new" / "clot_1", tmp_path / "scan")
    (folder / "tx01_rx05.s2p").unlink()
    (verdict,) = classify(phantom_run.model, folder).verdicts
    assert verdict.reason == "It lacks 1 of the 26 antenna pairs: 1-5 S21."


@pytest.mark.parametrize("settings", [{}, {"rows": "sweep", "features": "magnitude"}])
def test_a_pairs_bands_add_up_to_its_bar(phantom, settings):
    model, sample = train(phantom, method="svm", jobs=1, **settings).model, phantom.samples[3]
    (verdict,) = verdicts_of(model, replace(phantom, samples=(sample,)))
    sums = Evidence(model, model.extractor.extract(sample), verdict).by_stretch()[1].sum(axis=1)
    bars = list(verdict.pair_evidence.values())
    assert sums / np.abs(sums).sum() == pytest.approx(bars)
    for bar, bands in zip(bars, verdict_bands(model, sample, verdict), strict=True):
        assert np.sign(bar) in [side for _, _, side in bands]


@pytest.mark.parametrize("settings", [{}, {"rows": "sweep", "features": "magnitude"}])
def test_one_dead_pair_is_named(phantom, phantom_folder, settings):
    run, genuine = train(phantom, method="svm", jobs=1, **settings), phantom.samples[0]
    sweeps = [replace(s, values=s.values / 30) if s.pair == "1-5" else s for s in genuine.content.sweeps]
    model, faulty = restore(*pack(run.model)), replace(genuine, content=Scan(tuple(sweeps)))
    assert verdicts_of(model, replace(phantom, samples=(faulty,)))[0].reason.startswith("Pair 1-5 is 29 dB")
    assert all(verdict.verdict for verdict in classify(model, phantom_folder / "new").verdicts)


def test_the_model_knows_whether_a_lone_folder_is_one_scan(tmp_path):
    rng = np.random.default_rng(0)
    for scan in range(8):
        for pair in (1, 2):
            s21 = line(notch=rng.normal(2e9 + scan % 2 * pair * 1e8, 1e7))
            write_s2p(tmp_path / "ab"[scan % 2] / f"head{scan}" / f"{pair}.s2p", s21)
    as_scans = train(load(tmp_path), method="svm", jobs=1).model
    assert [verdict.verdict for verdict in classify(as_scans, tmp_path / "b" / "head1").verdicts] == ["b"]
    as_sweeps = train(load(tmp_path, scans="never"), method="svm", jobs=1).model
    assert len(classify(as_sweeps, tmp_path / "b").verdicts) == 8


@pytest.mark.parametrize("settings", [{}, {"rows": "sweep", "features": "magnitude"}])
def test_noise_a_flat_line_and_too_much_gain_cannot_be_judged(phantom, settings):
    model = train(phantom, method="svm", jobs=1, **settings).model
    rng, genuine = np.random.default_rng(0), phantom.samples[0]
    faults = [
        lambda values: rng.normal(size=2 * len(values)).view(complex) * np.abs(values).std(),
        lambda values: np.full_like(values, values[0]),
        lambda values: 50 * values,
    ]
    scans = [
        Scan(tuple(replace(s, values=fault(s.values)) for s in genuine.content.sweeps)) for fault in faults
    ]
    samples = (genuine, *(replace(genuine, content=scan) for scan in scans))
    verdicts = verdicts_of(model, replace(phantom, samples=samples))
    assert [verdict.verdict is None for verdict in verdicts] == [False, True, True, True]
    assert "flat" in verdicts[2].reason


def test_real_materials_are_grouped_and_the_fall_across_sessions_is_told(real_data):
    dataset = load(real_data / "vna" / "materials-s21", jobs=1)
    assert "specimen" in dataset.grouping
    run = train(dataset, jobs=1)
    assert run.figures.accuracy.value >= 0.95
    verdict = classify(run.model, dataset.samples[0].path).verdicts[0]
    assert all(
        "session" in text for text in (run.headline, run.model.card.headline, " ".join(verdict.warnings))
    )


def test_the_real_breast_phantom_is_split_by_scan(real_data):
    dataset = load(real_data / "vna" / "breast-phantom-manitoba", jobs=1)
    classes = {"tumour": ("glycerin_tumour", "saline_tumour"), "none": ("adipose_only",)}
    run = train(dataset, classes=classes, reference="scan8.csv", method="svm", rows="sweep", jobs=1)
    assert (run.figures.confusion.sum(), run.figures.groups) == (7, 7)
    assert "grouped by scan" in run.validation
    assert not run.figures.beats_chance


def test_no_real_breast_scan_is_turned_away_but_the_empty_chamber(real_data):
    dataset = load(real_data / "vna" / "breast-phantom-manitoba", jobs=1)
    classes = {"tumour": ("glycerin_tumour", "saline_tumour"), "none": ("adipose_only",)}
    run = train(dataset, classes=classes, method="svm", jobs=1)
    assert [each.values["share"] for each in run.findings if each.key == "unfamiliar"] == [0]
    assert [each.verdict is None for each in verdicts_of(run.model, dataset)] == [False] * 7 + [True]


def test_real_matrices_load_with_their_side_files(real_data):
    dataset = load(real_data / "vna" / "breast-phantom-merit", jobs=1)
    assert (len(dataset.samples), dataset.unreadable) == (8, ())
    first = dataset.samples[0].content.choose()
    assert (len(first), first[0].pair, first[0].frequency[0]) == (96, "1-2", 1.5e9)
    assert first[0].values[0] == -0.025697 - 0.0043991j
