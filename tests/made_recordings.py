"""Recordings made in memory."""

from pathlib import Path

import numpy as np

from swarmscope.engine.data.dataset import Event, Sample
from swarmscope.engine.data.recording import ArraySignals, Channel, Recording
from swarmscope.engine.eeg.electrodes import electrode_name, stated_role
from swarmscope.engine.eeg.simulation.signals import pink_noise

RATE = 200
TEN_TWENTY = "Fp1 Fp2 F7 F3 Fz F4 F8 T3 C3 Cz C4 T4 T5 P3 Pz P4 T6 O1 O2".split()  # noqa: SIM905


def sine(hertz, size=1.0, seconds=60, rate=RATE):
    return size * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def noise(names=TEN_TWENTY, seconds=60, rate=RATE, seed=0):
    rows = 10 * pink_noise(np.random.default_rng(seed), (len(names), round(seconds * rate)), rate)
    return dict(zip(names, rows.astype(float), strict=True))


def sample_of(signals, rate=RATE, events=(), start=None, gaps=(), **fields):
    channels = tuple(
        Channel(name, rate, stated_role(name) or "eeg", electrode=electrode_name(name)) for name in signals
    )
    values = np.array(list(signals.values()), dtype=float)
    for first, last in gaps:
        values[:, round(first * rate) : round(last * rate)] = np.nan
    recording = Recording(
        channels, np.float64(values.shape[1] / rate), ArraySignals(values, rate), start, gaps
    )
    events = tuple(Event(onset=onset, duration=duration, label=label) for onset, duration, label in events)
    return Sample(Path("made_eeg.edf"), recording, "made", events=events, **fields)
