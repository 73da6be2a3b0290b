"""Instruments' own formats: made here from their specifications, and the real samples."""

import re
import struct
from contextlib import suppress

import numpy as np
import pytest

from swarmscope.engine import InputError, ReadOptions, load
from swarmscope.engine.raman.kind import KIND

VALUES = [10, 12, 14, 16, 16, 16, -3, 0, 55, 54]
JCAMP = (
    "##TITLE=t\n##JCAMP-DX=4.24\n##DATA TYPE=RAMAN SPECTRUM\n##XUNITS=1/CM\n##FIRSTX=100\n##LASTX=109\n"
    "##YFACTOR=0.5\n##NPOINTS=10\n##XYDATA={}\n##END=\n"
)
TABLES = {
    "plain": "(X++(Y..Y))\n100 10 1.2E+01 1.4E1 16 16\n105 16 -3 0 55 54",
    "packed": "(X++(Y..Y))\n100+10+12+14+16+16\n105+16-3+0+55+54 $$ a remark",
    "squeezed": "(X++(Y..Y))\n100A0A2A4A6U\n106c@E5E4",
    "differences": "(X++(Y..Y))\n100A0KU%T\n105A6j9LN5j\n109E4",
    "pairs": "(XY..XY)\n" + "; ".join(f"{100 + at}, {value}" for at, value in enumerate(VALUES)),
}


def read(path, data=None):
    if data is not None:
        path.write_bytes(data)
    return KIND.read((path,), ReadOptions())


def old_spc():
    header = struct.pack("<BBhfffB", 0, 0x4D, 16, len(VALUES), 100, 109, 13).ljust(256, b"\0")
    return header + b"".join(struct.pack("<hH", value // 2, value % 2 * 0x8000) for value in VALUES)


def new_spc():
    header = struct.pack("<BBBbIddIB", 0, 0x4B, 0, 31, len(VALUES), 100, 109, 1, 13).ljust(512 + 32, b"\0")
    return header + struct.pack("<10i", *VALUES)


def wdf():
    header = bytearray(struct.pack("<4siq", b"WDF1", 1, 512).ljust(512, b"\0"))
    struct.pack_into("<IQQIIII", header, 60, 10, 1, 1, 1, 1, 10, 0)
    struct.pack_into("<if", header, 152, 6, 1e7 / 785)
    data = struct.pack("<4siq10f", b"DATA", 0, 56, *np.divide(VALUES, 2))
    return bytes(header) + data + struct.pack("<4siqii10f", b"XLST", 0, 64, 1, 1, *range(100, 110))


FILES = {f"{name}.jdx": JCAMP.format(table).encode() for name, table in TABLES.items()}
FILES |= {"old.spc": old_spc(), "new.spc": new_spc(), "single.wdf": wdf()}


@pytest.mark.parametrize("name", FILES)
def test_each_encoding_gives_the_same_spectrum(tmp_path, name):
    (sample,) = read(tmp_path / name, FILES[name])
    np.testing.assert_array_equal(sample.content.shifts, range(100, 110))
    np.testing.assert_array_equal(sample.content.values, np.divide(VALUES, 2))


@pytest.mark.parametrize("name", FILES)
def test_cut_files_are_refused_and_damaged_ones_do_not_crash(tmp_path, name):
    data, rng = FILES[name], np.random.default_rng(0)
    for length in range(len(data) - 3, 0, -17):
        with pytest.raises(InputError):
            read(tmp_path / name, data[:length])
    for _ in range(40):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(0, len(data), 3)] = rng.integers(0, 256, 3)
        with suppress(InputError):
            read(tmp_path / name, damaged.tobytes())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NPOINTS=10", "NPOINTS=11", "promises 11 points"),
        ("NPOINTS=10", "NPOINTS=1e12", "limit"),
        ("105A6", "105A7", "own check"),
        ("%T", "%s99999999999", "more points"),
        ("1/CM", "HZ", "not read as a Raman"),
    ],
)
def test_jcamp_is_checked_against_its_header(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "bad.jdx", JCAMP.format(TABLES["differences"]).replace(old, new).encode())


def test_an_empty_wdf_block_does_not_hang(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path / "loop.wdf", wdf() + struct.pack("<4siq", b"TEXT", 0, 0))


def test_real_files_read_with_their_published_values(real_data):
    folder = real_data / "raman"
    row = r"^\| ([^|]+/[^|]+) \| [^|]+ \| (\d+) × (\d+) \| (\S+) → (\S+) \| (\S+) \|"
    listed = re.findall(row, (folder / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert len(listed) > 35
    for name, count, points, first, last, value in listed:
        path = folder / name if (folder / name).exists() else folder / "formats" / name
        if path.suffix == ".spa":
            with pytest.raises(InputError, match="OMNIC"):
                load(path)
            continue
        dataset = load(path)
        samples = dataset.samples[:1] if "compound" in name else dataset.samples
        rows = np.array(list(KIND.export(samples).rows), dtype=float)
        assert (dataset.kind, rows.shape) == ("raman", (int(points), int(count) + 1)), name
        assert rows[[0, -1], 0] == pytest.approx([float(first), float(last)], abs=0.006), name
        assert rows[0, 1] == pytest.approx(float(value), rel=1e-5), name


def test_five_instruments_agree_on_acetonitrile(real_data):
    spectra = [
        sample.content for sample in load(real_data / "raman" / "acetonitrile-five-instruments").samples
    ]
    calibrated = [spectrum for spectrum in spectra if spectrum.shifts is not None]
    assert len(calibrated) == 4
    for spectrum in calibrated:
        near = np.abs(spectrum.shifts - 2255) < 200
        assert spectrum.shifts[near][spectrum.values[near].argmax()] == pytest.approx(2255, abs=4.5)
