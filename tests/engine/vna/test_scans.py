from pathlib import Path

import numpy as np
import pytest
from made_sweeps import line, write_s2p

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.vna.naming import NamePattern, pair_name, preview_pattern
from swarmscope.engine.workflow.loading import load


def write_study(folder, layout):
    """Two classes of two scans of three pairs. A sweep's delay, in ps, is its scan's and pair's digits."""
    paths = {}
    for scan, label in enumerate(["clot", "clot", "none", "none"], start=1):
        for pair in (1, 2, 3):
            name = layout.format(label=label, scan=scan, pair=pair, number=3 * scan + pair, again=scan % 2)
            write_s2p(folder / name, line(delay=(10 * scan + pair) * 1e-12))
            paths[name] = label, scan, pair
    return paths


def assert_joined(dataset):
    assert dataset.label_counts() == {"clot": 2, "none": 2}
    assert len({sample.group for sample in dataset.samples}) == 4
    assert len({sample.content.pairs for sample in dataset.samples}) == 1
    first = min(dataset.samples, key=lambda sample: -np.angle(sample.content.choose()[0].values[0]))
    for pair, sweep in enumerate(first.content.choose(), start=1):
        np.testing.assert_allclose(sweep.values, line(delay=(10 + pair) * 1e-12))
    assert len(first.content.pairs) == len(first.files) == 3


@pytest.mark.parametrize(
    "layout",
    [
        "{label}/head{scan}/tx1_rx{pair}.s2p",
        "{label}/head{scan}/{pair}.s2p",
        "{label}/head{scan}/head{scan}_{pair}.s2p",
        "{label}/scan{again}/ch{pair}.s2p",
        "{label}/head{scan}_pair{pair}.s2p",
        "{label}/head{scan}_A1-A{pair}.s2p",
        "{label}/scan{scan}_{pair}.s2p",
    ],
)
def test_scans_are_found_unasked(tmp_path, layout):
    write_study(tmp_path, layout)
    assert_joined(load(tmp_path))
    assert len(load(tmp_path, scans="never").samples) == 12


@pytest.mark.parametrize(
    "layout",
    [
        "{label}/{again}{pair}.s2p",
        "{label}/batch{scan}/{pair}.s2p",
        "{label}/block{scan}/repeat{pair}.s2p",
        "{label}/block{scan}/{number}.s2p",
    ],
)
def test_unrelated_sweeps_stay_apart(tmp_path, layout):
    write_study(tmp_path, layout)
    assert load(tmp_path).label_counts() == {"clot": 6, "none": 6}


def test_a_pattern_gives_scan_pair_and_label(tmp_path):
    write_study(tmp_path, "{label}-m_{scan}_{pair}.s2p")
    assert_joined(load(tmp_path, pattern="{label}-{scan}_{pair}"))


@pytest.mark.parametrize(("layout", "columns"), [("m{number}.s2p", 3), ("{scan}-{pair}.s2p", 2)])
def test_the_sheet_gives_scan_and_pair(tmp_path, layout, columns):
    rows = [("file", "Label", "Scan ID", "Antenna pair")]
    rows += [(name, *cells) for name, cells in write_study(tmp_path, layout).items()]
    (tmp_path / "labels.csv").write_text("\n".join(";".join(map(str, row[: columns + 1])) for row in rows))
    assert_joined(load(tmp_path))


def test_a_sheet_may_list_the_folders_of_scans(tmp_path):
    write_study(tmp_path, "head{scan}/{pair}.s2p")
    (tmp_path / "labels.csv").write_text("scan,label\nhead1,clot\nhead2,clot\nhead3,none\nhead4,none\n")
    assert_joined(load(tmp_path))


def test_pairs_have_one_name_however_spelled():
    assert set(
        map(pair_name, ["tx01_rx14", "Rx14-Tx1", "A1-A14", "01_14", "pair 1-14", "ant1 to ant14"])
    ) == {"1-14"}


def test_the_preview_puts_misses_first():
    paths = [Path("x/head_a_1.s2p"), Path("x/head_a_2.s2p"), Path("x/notes.s2p")]
    preview = preview_pattern("{scan}_{pair}.s2p", paths)
    assert preview.table.rows[:2] == [
        ["x/notes.s2p", "no match", "no match"],
        ["x/head_a_1.s2p", "head_a", "1"],
    ]
    assert preview.summary == "2 of 3 files match. Different values: scan 1, pair 2."


@pytest.mark.parametrize("pattern", ["scan_pair", "{scan}{pair}", "{scan}_{scan}", "{scan}_{pair", "{}"])
def test_faulty_patterns_are_refused(pattern):
    with pytest.raises(InputError, match="pattern"):
        NamePattern(pattern)
