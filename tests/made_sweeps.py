"""Writing small sweep files with known values."""

import numpy as np

from swarmscope.engine.data.dataset import ReadOptions
from swarmscope.engine.vna.kind import KIND

FREQUENCY = np.linspace(1e9, 3e9, 41)


def line(delay=1e-9, level=0.5, notch=2e9, frequency=FREQUENCY):
    """A delay line with one resonance."""
    return level * np.exp(-2j * np.pi * frequency * delay) * (1 - 0.8 / (1 + 1j * (frequency - notch) / 1e8))


def write_s2p(path, s21, frequency=FREQUENCY):
    path.parent.mkdir(parents=True, exist_ok=True)
    parts = np.column_stack([0.3 * s21[::-1], s21, 0.9 * s21, 0.2 * s21[::-1]]).astype(complex).view(float)
    np.savetxt(path, np.column_stack([frequency, parts]), "%.10e", header="Hz S RI R 50")
    return path


def write_ena(path, first, second=0.0, frequency=FREQUENCY):
    path.parent.mkdir(parents=True, exist_ok=True)
    header = '"# Channel 1"\n"# Trace 1"\nFrequency, Formatted Data, Formatted Data'
    table = np.column_stack(np.broadcast_arrays(frequency, first, second))
    np.savetxt(path, table, "%+.11E", ", ", header=header, comments="")
    return path


def read(path, unit=None, **settings):
    return KIND.read(KIND.bundle([path])[0], ReadOptions(unit=unit, settings=settings))[0]


def read_text(folder, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    return read(folder / name, **options)


def values(sample, parameter="S21", pair=""):
    return sample.content.find(pair, parameter).values
