import numpy as np
import pytest

from swarmscope.engine import load
from swarmscope.engine.base.errors import InputError

ANRITSU = """MS46122B
!Date 1/2/2024 10:00
!TRACE:,TR.1,TR.2,TR.3,TR.4
!PARAMETER:,S11,S21,S21,S22
PNT,FREQ1.GHZ,REAL1,IMAG1,FREQ2.GHZ,LOGMAG2,FREQ3.GHZ,PHASE3.DEG,TIME4.SEC,LOGMAG4
1,1.0,0.1,0.2,1.0,-20,1.0,90,1e-9,-3
2,2.0,0.3,0.4,2.0,-40,2.0,180,2e-9,-4
3,3.0,0.5,0.6,3.0,-20,3.0,0,3e-9,-5
"""
S21 = [0.1j, -0.01, 0.1]


def sweeps(path, text):
    path.write_text(text, encoding="utf-8")
    dataset = load(path)
    assert dataset.kind == "vna"
    return {sweep.parameter: sweep for sweep in dataset.samples[0].content.sweeps}


@pytest.mark.parametrize("separator", [",", "\t"])
def test_anritsu_traces_take_their_names_from_the_header(tmp_path, separator):
    found = sweeps(tmp_path / "a.csv", ANRITSU.replace(",", separator))
    assert set(found) == {"S11", "S21"}
    assert found["S21"].frequency.tolist() == [1e9, 2e9, 3e9]
    np.testing.assert_allclose(found["S11"].values, [0.1 + 0.2j, 0.3 + 0.4j, 0.5 + 0.6j])
    np.testing.assert_allclose(found["S21"].values, S21)


def test_anritsu_traces_without_names_are_not_guessed(tmp_path):
    with pytest.raises(InputError, match="PARAMETER"):
        sweeps(tmp_path / "a.csv", ANRITSU.replace("!PARAMETER", "!OTHER"))


def test_an_ena_trace_may_have_its_frequencies_last(tmp_path):
    text = "Formatted Data, Formatted Data, Frequency\n-20,90,1e5\n-40,180,2e5\n-20,0,3e5\n"
    sweep = sweeps(tmp_path / "a.csv", text)["S21"]
    assert sweep.frequency.tolist() == [1e5, 2e5, 3e5]
    np.testing.assert_allclose(sweep.values, S21)


def test_full_width_titles_mean_the_same(tmp_path):
    def wide(text):
        return "".join(chr(ord(character) + 0xFEE0) for character in text)

    header = ",".join(map(wide, ["freq(GHz)", "dB(S(1,2))", "phase(S(1,2))"]))
    found = sweeps(tmp_path / "a.csv", f"{header}\n1,-20,90\n2,-40,180\n3,-20,0\n")
    np.testing.assert_allclose(found["S12"].values, S21)
