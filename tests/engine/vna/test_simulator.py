from dataclasses import replace

import numpy as np
import pytest

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.vna import phantom as head_phantom
from swarmscope.engine.vna.responses import group_delay
from swarmscope.engine.vna.settings import PhantomSettings
from swarmscope.engine.vna.simulator import FREQUENCY, draw_head
from swarmscope.engine.workflow.simulating import simulate

AVERAGE = draw_head(PhantomSettings(variation=0), False, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("tissue", "permittivity", "conductivity"),
    [
        ("BLOOD", 59.0, 2.19),
        ("SKIN", 38.6, 1.27),
        ("SKULL", 11.7, 0.31),
        ("FLUID", 66.9, 3.07),
        ("GREY_MATTER", 49.7, 1.51),
        ("WHITE_MATTER", 36.7, 1.00),
    ],
)
def test_tissues_have_their_published_values_at_2_ghz(tissue, permittivity, conductivity):
    value = getattr(head_phantom, tissue).permittivity(np.array(2e9))
    assert value.real == pytest.approx(permittivity, abs=0.06)
    assert -value.imag * 2 * np.pi * 2e9 * 8.854e-12 == pytest.approx(conductivity, abs=0.006)


def test_the_head_is_passive_and_as_slow_as_its_tissues():
    transmission, reflection = head_phantom.scattering(AVERAGE, FREQUENCY)
    assert np.abs(reflection).max() < 1
    assert np.abs(transmission).max() < 0.01
    # 13 to 21 cm at about a sixth of the speed of light.
    delays = np.median(group_delay(FREQUENCY, transmission), axis=1)
    assert delays.min() > 2e-9 and delays.max() < 4.6e-9


def test_a_small_faint_sphere_scatters_as_born_predicts():
    radius, wavenumber, contrast = 1e-3, np.array([250 - 30j]), np.array([2 - 1j])
    starts, ends = np.array([[-0.05, 0]]), np.array([[0.1, 0]])
    factor = head_phantom.sphere_factor(starts, ends, np.zeros(2), radius, wavenumber, contrast)
    born = 2 * wavenumber * contrast * radius**3 / 3 * 0.15 / (0.05 * 0.1)
    assert factor[0] - 1 == pytest.approx(born, rel=0.02)


def test_a_clot_changes_the_pairs_that_cross_it():
    sender, receiver = head_phantom.antenna_places()[list(head_phantom.PAIRS[0])]
    healthy = head_phantom.scattering(AVERAGE, FREQUENCY)[0]

    def change(radius):
        head = replace(AVERAGE, clot_centre=(sender + receiver) / 2, clot_radius=radius)
        return np.abs(head_phantom.scattering(head, FREQUENCY)[0] / healthy - 1).mean(axis=1)

    assert change(0.01)[0] > 10 * np.quantile(change(0.01), 0.2)
    assert change(0.01)[0] > 4 * change(0.005)[0]


def test_the_study_is_the_papers_and_says_that_it_is_simulated(phantom):
    assert phantom.label_counts() == {"clot": 10, "healthy": 10}
    sweeps = phantom.samples[0].content.choose()
    assert len(sweeps) == 26
    np.testing.assert_array_equal(sweeps[0].frequency, np.linspace(1e9, 3e9, 401))
    assert all(sample.simulated for sample in phantom.samples)
    assert phantom.samples[0].files[0].read_text().startswith("! Simulated")


def test_a_seed_repeats_and_the_clot_can_be_placed(tmp_path):
    folders = [
        simulate("vna", tmp_path / name, scans=1, clot_radius=8, clot_x=-30, clot_y=12) for name in "ab"
    ]
    first, second = ((folder / "clot/scan01/tx01_rx05.s2p").read_text() for folder in folders)
    assert first == second
    assert "radius 8 mm at x = -30.0 mm, y = 12.0 mm" in first
    with pytest.raises(InputError, match="does not fit"):
        simulate("vna", tmp_path / "c", clot_x=60)
