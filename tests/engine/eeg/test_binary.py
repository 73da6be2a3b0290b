"""The binary formats beside EDF, each written here from its layout."""

import struct
from datetime import datetime

import mne
import numpy as np
import pytest
from made_eeg import brain, values_of

from swarmscope.engine import InputError, load

DIGITS = np.round(brain(4, 3, 250) * 4).astype(int)
VALUES = DIGITS / 4
NAMES = ("Fz", "Cz", "O1")


def read(path):
    (sample,) = load(path).samples
    return sample


def events_of(sample):
    return [(each.onset, each.label) for each in sample.events]


def filled(size, *parts):
    raw = bytearray(size)
    for at, form, *values in parts:
        struct.pack_into(form, raw, at, *values)
    return bytes(raw)


def gdf(folder, version=2.51):
    """In mV, ten samples to a record, and with a type of its own for each channel."""
    old = version < 1.9
    head = filled(
        256,
        (0, "40s", f"GDF {version:.2f}MRN77123 Roebuck".encode()),
        (184, "<q", 1024 if old else 5),
        (236, "<q", 100),
        (244, "<II", 1, 25) if old else (244, "<d", 0.04),
        (252, "<H", 3),
    )
    digital = "<3q" if old else "<3d"
    table = filled(
        768,
        (0, "16s" * 3, *map(str.encode, NAMES)),
        (288, "8s" * 3, *[b"mV"] * 3) if old else (306, "<3H", *[4274] * 3),
        (312, "<6d", *[-1] * 3, *[1] * 3),
        (360, digital, *[-4000] * 3),
        (384, digital, *[4000] * 3),
        (648, "<6I", 10, 10, 10, 3, 16, 5),
    )
    rows = zip(DIGITS, ("<i2", "<f4", "<i4"), strict=True)
    data = np.hstack([row.astype(kind).reshape(100, 10).view(np.uint8) for row, kind in rows]).tobytes()
    texts = b"" if old else b"\1\x10\0\0\0Roebuck awake".ljust(256, b"\0")
    counts = struct.pack("<BHxI", 1, 250, 2) if old else struct.pack("<BHxf", 1, 2, 250)
    (folder / "a.gdf").write_bytes(
        head + table + texts + data + counts + struct.pack("<2I2H", 251, 501, 769, 1)
    )
    return folder / "a.gdf"


def bci2000(folder):
    header = (
        "BCI2000V= 1.1 HeaderLen= 500 SourceCh= 3 StatevectorLen= 3\r\n"
        "[ State Vector Definition ]\r\nRunning 1 0 0 0\r\nStimulusCode 16 0 0 1\r\n"
        "[ Parameter Definition ]\r\nSource int SamplingRate= 250Hz 256Hz 1 % // rate\r\n"
        "Source floatlist SourceChOffset= 3 7 7 7 0 % %\r\n"
        "Source floatlist SourceChGain= 3 0.25 0.25muV 0.00025mV 1 % %\r\n"
        "Source list ChannelNames= 3 Fz Cz O1 // names\r\n"
    )
    records = np.zeros(1000, [("values", "<i2", 3), ("states", "<u2"), ("spare", "u1")])
    records["values"], records["states"] = DIGITS.T + 7, 1
    records["states"][500:600] += 2 * 300
    (folder / "a.dat").write_bytes(header.encode().ljust(500) + records.tobytes())
    return folder / "a.dat"


def nihon_kohden(folder):
    """Two blocks, as after a pause, with companions in lower case."""

    def block(digits):
        head = filled(0x27 + 30, (0x1A, "<HI6xB", 0xC000 | 250, 20, 3), (0x27, "B9x" * 3, 16, 17, 26))
        return head + (np.vstack([digits, digits[:1]]).T + 32768).astype("<u2").tobytes()

    first, second = (block(np.round(half * 10.24)) for half in np.hsplit(VALUES, 2))
    index = (0, "16s", b"EEG-1100C V01.00"), (0x91, "<BI", 1, 0x400)
    head = filled(0x800, *index, (0x411, "<BI16xI", 2, 0x800, 0x800 + len(first)))
    (folder / "a.eeg").write_bytes(head + first + second)
    (folder / "a.21e").write_text("[ELECTRODE]\n0026=O1\n[SD_DEF]\n0016=other\n")
    (folder / "a.pnt").write_bytes(
        filled(0x700, (0x40, "14s", b"20190403160016"), (0x62E, "20s", b"Roebuck Jane"))
    )
    note = "Roebuck müde".encode("latin-1").ljust(20, b"\0") + b"000003"
    (folder / "a.log").write_bytes(filled(0x500, *index, (0x412, "Bx45s", 1, note)))
    return folder / "a.eeg"


def brainvision(folder, facts="BinaryFormat=INT_16", data=None, order="MULTIPLEXED", kind="BINARY"):
    (folder / "a.vhdr").write_text(
        f"[Common Infos]\nDataFile=a.eeg\nMarkerFile=a.vmrk\nDataFormat={kind}\nDataOrientation={order}\n"
        f"NumberOfChannels=3\nSamplingInterval=4000\n[Binary Infos]\n{facts}\n[Channel Infos]\n"
        "; Ch1=Name\nCh1=Fz,,0.25\nCh2=Cz,,0.25,\nCh3=O1,,250,nV\n"
    )
    markers = "Mk1=New Segment,,1,1,0,20131113161403000000\nMk2=Comment,Augen geöffnet\\1 müde,501,1,0\n"
    (folder / "a.vmrk").write_bytes(markers.encode("cp1252"))
    (folder / "a.eeg").write_bytes(data or DIGITS.T.astype("<i2").tobytes())
    return folder / "a.eeg"


def fif(folder):
    raw = mne.io.RawArray(VALUES / 1e6, mne.create_info(list(NAMES), 250, "eeg"), verbose="error")
    raw.save(folder / "a_raw.fif", verbose="error")
    return folder / "a_raw.fif"


def nicolet(folder):
    (folder / "a.head").write_text(
        "start_ts=2020-03-04 05:06:07.000\nnum_samples=1000\nsample_freq=250\nconversion_factor=0.25\n"
        "num_channels=3\nelec_names=[Fz,Cz,O1]\n"
    )
    DIGITS.T.astype("<i2").tofile(folder / "a.data")
    return folder / "a.data"


WRITERS = (gdf, bci2000, nihon_kohden, brainvision, fif, nicolet)


@pytest.mark.parametrize("write", WRITERS)
def test_values_are_right_in_any_slice(tmp_path, write, capsys):
    recording = read(write(tmp_path)).content
    assert [(each.electrode, each.rate) for each in recording.channels] == [(name, 250) for name in NAMES]
    assert np.array(recording.read([0, 1, 2])) == pytest.approx(VALUES, abs=0.06)
    assert np.array(recording.read([2, 0], 1.012, 3.004)) == pytest.approx(VALUES[[2, 0], 253:751], abs=0.06)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("write", WRITERS)
def test_any_cut_gives_the_start_of_the_values_or_a_message(tmp_path, write):
    path = write(tmp_path)
    whole = path.read_bytes()
    for length in range(1, len(whole), 211):
        path.write_bytes(whole[:length])
        try:
            values = values_of(read(path))
        except InputError as error:
            assert "known layout" not in str(error)
        else:
            assert values == pytest.approx(VALUES[:, : values.shape[1]], abs=0.06)


@pytest.mark.parametrize(("version", "label"), [(1.25, "1"), (2.51, "[patient] awake")])
def test_gdf_of_both_versions(tmp_path, version, label):
    sample = read(gdf(tmp_path, version))
    assert values_of(sample) == pytest.approx(VALUES)
    assert events_of(sample) == [(1, "769"), (2, label)]


def test_a_bci2000_stimulus_is_an_event(tmp_path):
    assert events_of(read(bci2000(tmp_path))) == [(2, "Marker 300")]


def test_nihon_kohdens_companions_are_read(tmp_path):
    sample = read(nihon_kohden(tmp_path))
    assert (events_of(sample), sample.content.start) == (
        [(3, "[patient] müde")],
        datetime(2019, 4, 3, 16, 0, 16),
    )
    assert "paused" in sample.notes[0]


@pytest.mark.parametrize(
    "form",
    [
        ("BinaryFormat=INT_16\nUseBigEndianOrder=YES", DIGITS.T.astype(">i2").tobytes()),
        ("BinaryFormat=INT_32", DIGITS.astype("<i4").tobytes(), "VECTORIZED"),
        (
            "",
            "\n".join(["Fz Cz O1", *(f"{a} {b} {c}" for a, b, c in DIGITS.T)]).encode(),
            "MULTIPLEXED",
            "ASCII",
        ),
        (
            "SkipLines=1",
            "\n".join(["1 2 3", *(f"{a} {b} {c}" for a, b, c in DIGITS.T)]).encode(),
            "MULTIPLEXED",
            "ASCII",
        ),
        (
            "SkipColumns=1",
            "\n".join(" ".join(map(str, [9, *row])) for row in DIGITS).encode(),
            "VECTORIZED",
            "ASCII",
        ),
    ],
    ids=["big-endian", "vectorised", "text", "text under numbers", "text beside numbers"],
)
def test_brainvision_in_each_form_with_markers_in_a_code_page(tmp_path, form):
    sample = read(brainvision(tmp_path, *form))
    assert np.array(sample.content.read([0, 1, 2], 1, 3)) == pytest.approx(VALUES[:, 250:750])
    assert events_of(sample) == [(2, "Comment/Augen geöffnet, müde")]
    assert sample.content.start == datetime(2013, 11, 13, 16, 14, 3)


@pytest.mark.parametrize(
    ("write", "at", "patch", "message"),
    [
        (gdf, 252, b"\xff\xff", "limit"),
        (gdf, 256 + 648, b"\xff\xff\xff\x7f", "impossible"),
        (gdf, -19, b"\xff\xff\xff", "limit"),
        (fif, 68, struct.pack(">i", 36), "damaged"),  # a tag that names an earlier one as the next
    ],
)
def test_a_header_that_promises_too_much_is_refused(tmp_path, write, at, patch, message):
    path = write(tmp_path)
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + patch + whole[at + len(patch) :])
    with pytest.raises(InputError, match=message):
        load(path)
