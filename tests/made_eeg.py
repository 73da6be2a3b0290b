"""EEG made for tests: recordings in memory, and EDF files with every oddity that a header can have."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from made_files import verdicts_of

from swarmscope.engine.data.dataset import Dataset, ReadOptions, Sample
from swarmscope.engine.data.recording import ArraySignals, Channel, Recording
from swarmscope.engine.eeg.electrodes import electrode_name
from swarmscope.engine.eeg.simulation.signals import pink_noise

SCALP = ("Fp1", "Fp2", "C3", "C4", "O1", "O2")


def brain(seconds, channels=6, rate=128, seed=0, seizures=()):
    """Background of 20 µV, with a 3 Hz rhythm in each (onset, duration)."""
    values = 20 * pink_noise(np.random.default_rng(seed), (channels, round(seconds * rate)), rate, 1.6)
    times = np.arange(values.shape[1]) / rate
    for onset, duration in seizures:
        values += 90 * np.sin(2 * np.pi * 3 * times) * ((times >= onset) & (times < onset + duration))
    return values.astype(float)


def sample_of(values, names=SCALP, rate=128, name="made", gaps=(), **fields):
    channels = tuple(Channel(each, rate, electrode=electrode_name(each)) for each in names)
    recording = Recording(channels, values.shape[1] / rate, ArraySignals(values, rate), gaps=gaps)
    return Sample(Path(name), recording, name=name, **fields)


def values_of(sample):
    return np.array(sample.content.read(range(len(sample.content.channels))))


def with_values(sample, values):
    signals = ArraySignals(values, sample.content.channels[0].rate)
    return replace(sample, content=replace(sample.content, signals=signals))


def judge(model, *samples, **settings):
    return verdicts_of(model, Dataset("eeg", samples, options=ReadOptions(settings=settings)))


def raw_edf(path, signals, notes=(), patient="X X X X", date="01.02.03", variant="", records=None, width=2):
    """`signals` are (label, unit, records x integers), with a gain of 0.5; `notes` each record's annotation bytes."""
    blocks = [
        np.asarray(digits, "<i4").view(np.uint8).reshape(len(digits), -1, 4)[..., :width]
        for *_, digits in signals
    ]
    rows = [(label, unit, block.shape[1]) for (label, unit, _), block in zip(signals, blocks, strict=True)]
    if notes:
        blocks.append(np.frombuffer(b"".join(note.ljust(60 * width, b"\0") for note in notes), np.uint8))
        rows.append(("EDF Annotations", "", 60))
    count = len(notes) or len(blocks[0])
    cells = [(b"0" if width == 2 else b"\xffBIOSEMI", 8), (patient, 80), ("", 80), (date, 8), ("10.20.30", 8)]
    cells += [(256 * (len(rows) + 1), 8), (variant, 44), (records or count, 8), (1, 8), (len(rows), 4)]
    table = [(label, "", unit, -500, 500, -1000, 1000, "", length, "") for label, unit, length in rows]
    for column, size in enumerate((16, 80, 8, 8, 8, 8, 8, 80, 8, 32)):
        cells += [(row[column], size) for row in table]
    header = b"".join(
        (cell if isinstance(cell, bytes) else str(cell).encode()).ljust(size) for cell, size in cells
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + np.hstack([block.reshape(count, -1) for block in blocks]).tobytes())
    return path
