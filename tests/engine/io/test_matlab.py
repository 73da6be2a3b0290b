import struct
import zlib

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from swarmscope.engine import InputError
from swarmscope.engine.io.matlab import read_variables, refuse_damaged

VARIABLES = {
    "X": np.arange(6.0).reshape(2, 3),
    "z": np.array([1j, 2]),
    "info": {"names": np.array(["a", "bc"], dtype=object), "rate": np.int16(7), "none": np.empty((0, 0))},
    "few": csc_array(np.eye(2)),
}


@pytest.mark.parametrize("compressed", [False, True])
def test_sound_files_open_within_the_limit(tmp_path, compressed):
    savemat(tmp_path / "a.mat", VARIABLES, do_compression=compressed)
    variables = read_variables(tmp_path / "a.mat", 100)
    assert variables["X"].tolist() == VARIABLES["X"].tolist()
    assert variables["info"]["names"] == ["a", "bc"]
    with pytest.raises(InputError, match="more than 5 values"):
        read_variables(tmp_path / "a.mat", 5)


def test_a_damaged_byte_never_crashes_the_process(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, VARIABLES)
    whole, refused = path.read_bytes(), 0
    for at in range(128, len(whole), 8):
        for place, change in ((at, 0x07), (at, 0x80), (at + 1, 0x08), (at + 2, 0x01), (at + 4, 0x08)):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ change]) + whole[place + 1 :])
            try:
                read_variables(path, 100)
            except InputError:
                refused += 1
    assert refused > 200


def packed_cell(path, shape, claimed=0):
    """A compressed cell array that has that shape and no cells."""
    head = struct.pack("<4I4I2I", 6, 8, 1, 0, 5, 8, *shape, 1, 0)
    packed = zlib.compress(struct.pack("<II", 14, claimed or len(head)) + head)
    path.write_bytes(b"MATLAB".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(packed)) + packed)
    return path


def test_huge_promises_are_refused_before_loading(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        refuse_damaged(packed_cell(tmp_path / "a.mat", (40_000, 40_000)))
    with pytest.raises(InputError, match=r"unpacks to 3\.0 GB"):
        refuse_damaged(packed_cell(tmp_path / "a.mat", (1, 1), claimed=3_000_000_000))
