import pickle
import re
from contextlib import suppress

import numpy as np
import pytest
from made_sweeps import FREQUENCY, line, read, read_text, values, write_ena, write_s2p

from swarmscope.engine.base.errors import InputError, NeedsAnswerError
from swarmscope.engine.data.sweep import decibels
from swarmscope.engine.vna.kind import KIND

ROWS = "1 .1 0 .2 .1 .3 0 .4 0\n2 .5 0 .6 .2 .7 0 .8 0\n"
TWO_PORT = "# GHz S RI R 50\n" + ROWS
VERSION_2 = "[Version] 2.0\n# GHz S RI R 50\n[Number of Ports] 2\n[Two-Port Data Order] {}\n[Number of Frequencies] 2\n"
VERSION_2 += "[Network Data]\n" + ROWS + "[End]\n"
CITI = "CITIFILE A.01.00\nNAME DATA\nVAR FREQ MAG 2\nDATA S[2,1] RI\nDATA S[1,1] DBANGLE\n"
CITI += (
    "SEG_LIST_BEGIN\nSEG 1e9 2e9 2\nSEG_LIST_END\nBEGIN\n0.2,0.1\n0.6,0.2\nEND\nBEGIN\n-20,90\n0,180\nEND\n"
)
PNA = "!CSV A.01.01\n\nBEGIN CH1_DATA\nFreq(Hz),S21(REAL),S21(IMAG)\n1e9,0.2,0.1\n2e9,0.6,0.2\nEND\n"
S21 = np.array([0.2 + 0.1j, 0.6 + 0.2j])


def polar_rows(separator=","):
    rows = zip((1, 2), decibels(S21), np.angle(S21, deg=True), strict=True)
    return "".join(separator.join(f"{cell:.12f}" for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.s2p", TWO_PORT),
        ("upper.S2P", "! note\n  # ri ghz\n" + ROWS.replace("\n", " ! remark\n\n")),
        ("prose.s2p", "# made by a program, version 1\n#\n" + TWO_PORT),
        ("title.s2p", "Measured on Monday\n" + TWO_PORT),
        ("comma.s2p", "# GHz S RI R 50,0\n" + ROWS.replace(".", "0,")),
        ("separated.s2p", "# GHz S RI R 50\n" + ROWS.replace(" ", ",")),
        ("wrapped.s2p", TWO_PORT.replace(" .3", "\n.3").replace(" .7", "\n.7")),
        ("descending.s2p", "# GHz S RI R 50\n" + "".join(reversed(ROWS.splitlines(True)))),
        ("noise.s2p", TWO_PORT + "1 0.7 0.6 69 0.3\n2 0.9 0.5 40 0.3\n"),
        ("renamed.txt", TWO_PORT),
        ("second.ts", VERSION_2.format("21_12")),
        ("wrapped.ts", VERSION_2.format("21_12").replace(" .3", "\n.3")),
        ("descending.ts", VERSION_2.format("21_12").replace(ROWS, "".join(reversed(ROWS.splitlines(True))))),
        ("citi.cti", CITI),
        ("pna.csv", PNA),
        ("pna_regional.csv", PNA.replace(",", ";").replace("0.", "0,")),
        ("rs.csv", "# Version 1.00\n#\nfreq[Hz];re:Trc1_S21;im:Trc1_S21;\n1e9;0.2;0.1;\n2e9;0.6;0.2;\n"),
        ("rs_polar.csv", "freq[GHz];db:Trc1_S21;ang:Trc2_S21\n" + polar_rows(";")),
        ("typed.csv", "Frequency (GHz),S21 (dB),Phase (deg)\n" + polar_rows()),
        ("wordy.csv", "Freq (GHz),S21 Gain (dB),S21 Expanded Phase\n" + polar_rows() + "-,-,-\n"),
        ("unnamed.txt", "Freq/GHz\tMagnitude [dB]\tPhase [°]\n" + polar_rows("\t")),
        ("units_below.csv", "Frequency,S21,S21\nGHz,dB,deg\n" + polar_rows()),
        ("reordered.csv", "S21_im,S21_re,Freq (GHz)\n0.1,0.2,1\n0.2,0.6,2\n"),
        ("annotated.csv", "Point,Freq (GHz),ReS21,ImS21,Remark\n1,1,0.2,0.1,fine\n2,2,0.6,0.2,checked\n"),
        ("complex.csv", "freq_mhz,S21\n1000,0.2+0.1j\n2000,0.6+0.2j\n"),
    ],
)
def test_every_notation_gives_the_same_sweep(tmp_path, name, text):
    sweep = read_text(tmp_path, name, text).content.choose()[0]
    assert sweep.name == "S21"
    np.testing.assert_allclose(sweep.frequency, [1e9, 2e9])
    np.testing.assert_allclose(sweep.values, S21)
    assert KIND.recognise(tmp_path / name) > 0.55


def test_version_2_follows_its_data_order(tmp_path):
    np.testing.assert_allclose(values(read_text(tmp_path, "a.ts", VERSION_2.format("12_21")), "S12"), S21)


@pytest.mark.parametrize("triangle", ["Lower", "Upper"])
def test_a_triangular_two_port_is_filled(tmp_path, triangle):
    text = VERSION_2.format(f"21_12\n[Matrix Format] {triangle}").replace(" .3 0", "").replace(" .7 0", "")
    sample = read_text(tmp_path, "a.ts", text)
    np.testing.assert_allclose([values(sample, "S21"), values(sample, "S12")], [S21, S21])


@pytest.mark.parametrize(("matrix", "reflection"), [("Z", 1 / 3), ("Y", -1 / 3)])
def test_impedance_and_admittance_become_scattering(tmp_path, matrix, reflection):
    sample = read_text(tmp_path, "load.s1p", f"# MHz {matrix} RI R 50\n100 2 0\n")
    np.testing.assert_allclose(values(sample, "S11"), [reflection])


def test_a_many_port_file_is_a_scan_in_row_order(tmp_path):
    rows = [
        " ".join(f"0.{to}{source}{point} 0" for source in (1, 2, 3)) for point in (1, 2) for to in (1, 2, 3)
    ]
    text = "# GHz S RI\n1 " + "\n".join(rows[:3]) + "\n2 " + "\n".join(rows[3:]) + "\n"
    scan = read_text(tmp_path, "array.s3p", text).content
    assert {sweep.name: sweep.values[0] for sweep in scan.choose()} == {
        "1-2 S21": 0.211,
        "1-3 S31": 0.311,
        "2-3 S32": 0.321,
    }
    assert [sweep.parameter for sweep in scan.choose("reflection")] == ["S11", "S22", "S33"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("empty.s2p", "! nothing\n# Hz S RI R 50\n", "no rows"),
        ("bare.s2p", ROWS, "no option line"),
        ("one_port.s2p", "# GHz S RI\n1 .1 0\n2 .2 0\n3 .3 0\n", "Line 2 .* 3 numbers"),
        ("cut.s2p", TWO_PORT + "3 .5 0 .6 .2", "Line 4"),
        ("gap.s2p", TWO_PORT.replace(".6", "nan"), "Line 3: S21 has no value"),
        ("word.s2p", TWO_PORT.replace(".6", "six"), "Line 3: 'six'"),
        ("twice.s2p", TWO_PORT + ROWS, "several sweeps"),
        ("huge.s9999p", TWO_PORT, "9999 ports"),
        ("huge.ts", VERSION_2.format("21_12").replace("Ports] 2", "Ports] 99999999"), "99999999 ports"),
        ("short.ts", VERSION_2.format("21_12").replace("cies] 2", "cies] 3"), "cut short"),
        ("huge.cti", CITI.replace("2e9 2", "2e9 1e13"), "do not match"),
        ("short.cti", CITI[: CITI.rindex("BEGIN")], "cut short"),
        ("short.csv", PNA.removesuffix("END\n"), "cut short"),
        ("swr.csv", "Freq(Hz),S11 SWR\n1e9,1.5\n2e9,1.7\n", "no column of dB"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, name, text)


def test_a_cut_inside_the_last_number_is_noticed(tmp_path):
    text = write_s2p(tmp_path / "whole.s2p", line()).read_text()
    assert len(values(read_text(tmp_path, "unended.s2p", text.rstrip()))) == len(FREQUENCY)
    with pytest.raises(InputError, match="cut short"):
        read_text(tmp_path, "cut.s2p", text.rstrip()[:-1])


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.s2p", TWO_PORT), ("a.ts", VERSION_2.format("21_12")), ("a.cti", CITI), ("a.csv", PNA)],
)
def test_damage_gives_finite_numbers_or_a_message(tmp_path, name, text):
    rng = np.random.default_rng(0)
    damaged = [text[:end] for end in range(1, len(text), 3)]
    for at in rng.integers(len(text), size=150):
        damaged.append(
            text[:at] + rng.choice([*"\n ,;-.e9#![]x", "", "1e999"]) + text[at + rng.integers(3) :]
        )
    for variant in damaged:
        with suppress(InputError):
            sweeps = read_text(tmp_path, name, variant).content.sweeps
            assert all(
                np.isfinite(sweep.values).all() and (np.diff(sweep.frequency) > 0).all() for sweep in sweeps
            )


@pytest.mark.parametrize("suffix", [".s2p", ".ts", ".ntwk", ".csv", ".cti"])
def test_loading_never_unpickles(tmp_path, suffix):
    witness = tmp_path / "unpickled"

    class Payload:
        def __reduce__(self):
            return witness.touch, ()

    path = tmp_path / f"sweep{suffix}"
    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        path.write_bytes(pickle.dumps(Payload(), protocol) + b"\n" + VERSION_2.format("21_12").encode())
        KIND.recognise(path)
        with suppress(InputError):
            read(path)
    assert not witness.exists()
    pickle.loads(path.read_bytes())
    assert witness.exists()


@pytest.mark.parametrize("filler", ["0 0", "1 0", "1e-10 0", "nan nan", None])
def test_unmeasured_parameters_are_not_offered(tmp_path, filler):
    rows = [
        f"{n} .{n} 0 .{n} .1 " + (f"{filler} {filler}" if filler else f".{n} .1 .{n} 0") for n in (1, 2, 3)
    ]
    assert read_text(tmp_path, "a.s2p", "\n".join(["# GHz S RI", *rows])).content.parameters == ("S11", "S21")


def test_angles_of_zero_are_no_phase(tmp_path):
    sample = read_text(tmp_path, "a.s1p", "# GHz S DB\n1 -20 0\n2 -40 0\n")
    assert KIND.export([sample]).columns == ["frequency_hz", "S11_db"]


def test_untitled_columns_are_settled_by_their_numbers(tmp_path):
    s21, path = line(), tmp_path / "trace.csv"
    in_db = read(write_ena(path, decibels(s21)))
    np.testing.assert_allclose(values(in_db), np.abs(s21))
    assert KIND.export([in_db]).columns == ["frequency_hz", "S21_db"]
    np.testing.assert_allclose(values(read(write_ena(path, s21.real, s21.imag))), s21)
    np.testing.assert_allclose(values(read(write_ena(path, decibels(s21), np.angle(s21, deg=True)))), s21)
    assert read(path, trace_name="s11").content.parameters == ("S11",)


@pytest.mark.parametrize("second", [0.0, np.linspace(0.1, 0.3, 41)])
def test_it_asks_where_the_numbers_do_not_settle_it(tmp_path, second):
    first = np.linspace(-0.9, -0.2, 41)
    path = write_ena(tmp_path / "trace.csv", first, second)
    with pytest.raises(NeedsAnswerError) as asked:
        read(path)
    assert asked.value.option in KIND.read_settings.model_fields
    np.testing.assert_allclose(decibels(values(read(path, **{asked.value.option: "db"}))), first)
    np.testing.assert_allclose(values(read(path, trace_format="real-imaginary")), first + 1j * second)


def test_it_asks_for_a_missing_frequency_unit(tmp_path):
    text = "Frequency,S21 dB\n1.5,-3\n2.5,-4\n"
    with pytest.raises(NeedsAnswerError) as asked:
        read_text(tmp_path, "a.csv", text)
    assert asked.value.option == "unit"
    assert read(tmp_path / "a.csv", unit="GHz").content.sweeps[0].frequency[0] == 1.5e9


def test_blocks_with_different_frequencies_export_side_by_side(tmp_path):
    block = "! DATA Freq,{}\n! FREQ UNIT MHz\n! DATA UNIT dB\nBEGIN\n1,-20\n{},-40\nEND\n"
    sample = read_text(
        tmp_path, "a.csv", "! FILETYPE CSV\n" + block.format("S11", 2) + block.format("S21", 3)
    )
    table = KIND.export([sample])
    assert table.columns == ["frequency_hz", "S11_db", "S21_db"]
    assert list(table.rows) == [[1e6, -20, -20], [2e6, -40, None], [3e6, None, -40]]


def test_matrices_have_a_pair_in_each_column(tmp_path):
    named = read_text(tmp_path, "a.csv", "freq_ghz,tx1_rx2,tx1_rx3\n1,-20,-0.5\n2,-40,-1\n")
    assert named.content.pairs == ("1-2", "1-3")
    np.testing.assert_allclose(decibels(values(named, "", "1-3")), [-0.5, -1])
    (tmp_path / "frequencies.csv").write_text("1e9\n2e9\n")
    (tmp_path / "channel_names.csv").write_text("1,2\n2,3\n")
    bare = read_text(tmp_path, "b.csv", "0.2+0.1i,1-2e-05i\n0.6+0.2i,0+1i\n")
    assert bare.content.pairs == ("1-2", "2-3")
    np.testing.assert_allclose(values(bare, "", "1-2"), S21)
    assert [bundle[0].name for bundle in KIND.bundle(sorted(tmp_path.iterdir()))] == ["a.csv", "b.csv"]


@pytest.mark.parametrize(
    "text",
    [
        "12\n22\n35\n45\n",
        "time,Fp1,S21\n0,1,2\n0.004,3,4\n",
        "# Raman shift, intensity\n400,1200\n402,1300\n404,1250\n",
        "".join(f"{1_700_000_000_000 + 4 * n},1.5,2.5\n" for n in range(9)),
        "id,gene1,gene2\n100000,1,2\n200000,3,4\n300000,5,6\n400000,5,6\n",
    ],
)
def test_other_kinds_of_data_are_not_claimed(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert KIND.recognise(tmp_path / "a.csv") == 0


def test_real_formats_give_their_listed_values(real_data):
    folder = real_data / "vna" / "formats"
    rows = [row.split(" | ") for row in (folder.parent / "README.md").read_text("utf-8").splitlines()]
    listed = {row[0][2:]: row[3:] for row in rows if len(row) == 7 and (folder / row[0][2:]).is_file()}
    assert len(listed) == len(list(folder.iterdir()))
    for name, (ports, points, span, first) in listed.items():
        parameter, in_db, value = re.fullmatch(r"(S\d\d)( dB)? (\S+) \|", first).groups()
        scan = read(folder / name, trace_name=parameter).content
        sweep = scan.choose()[0]
        assert (sweep.parameter, len(sweep.values), str(scan.ports or "-")) == (
            parameter,
            int(points),
            ports,
        ), name
        assert sweep.frequency[[0, -1]] == pytest.approx(list(map(float, span.split(" to "))), rel=1e-3), name
        assert (decibels(sweep.values) if in_db else sweep.values)[0] == pytest.approx(
            complex(value), rel=1e-5
        ), name
    ri, *others = (values(read(folder / f"attenuator_{notation}.s2p")) for notation in ("RI", "MA", "DB"))
    np.testing.assert_allclose(others, [ri, ri], atol=2e-6)


def test_real_files_of_every_kind_are_told_apart(real_data):
    for path in real_data.rglob("*"):
        if path.is_file() and path.name not in ("labels.csv", "README.md"):
            assert (KIND.recognise(path) > 0.55) == (real_data / "vna" in path.parents), path


def test_a_phase_that_wraps_at_pi_is_in_radians(tmp_path):
    angles = [2.5, 3.1, -2.9, -2.0]
    rows = "".join(f"{at},{at + 1},-20,{angle},21.5\n" for at, angle in enumerate(angles))
    (path := tmp_path / "script.csv").write_text("Point,Freq (GHz),S21 (dB),S21 phase,Temp (C)\n" + rows)
    (sweep,) = read(path).content.sweeps
    np.testing.assert_allclose(sweep.values, 0.1 * np.exp(1j * np.array(angles)))


def test_a_sweep_is_recognised_behind_a_row_number(tmp_path):
    (path := tmp_path / "frame.csv").write_text(",Frequency (GHz),Magnitude (dB)\n0,1,-20\n1,2,-30\n")
    assert KIND.recognise(path) > 0.6
