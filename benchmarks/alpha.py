"""Alpha typing: eyes open against eyes closed on real recordings, pink noise, and simulated patients.

Run `python benchmarks/alpha.py`. A training time includes reading the files and both comparisons.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from study_data import DATA, print_header, print_row

from swarmscope.engine import load, simulate, train
from swarmscope.engine.data.dataset import Sample
from swarmscope.engine.data.recording import ArraySignals, Channel, Recording
from swarmscope.engine.eeg.alpha import AlphaSettings, alpha_report
from swarmscope.engine.eeg.simulation.signals import pink_noise

EYES = DATA / "eeg" / "eegmmidb"


def occipital_index() -> None:
    samples = load(EYES).samples
    index = {(sample.group, sample.label): alpha_report(sample).regions[0].index for sample in samples}
    people = sorted({str(sample.group) for sample in samples})
    print_header("Occipital alpha index", *people)
    for label in ("eyes_open", "eyes_closed"):
        print_row(label.replace("_", " "), *(f"{index[person, label]:.0%}" for person in people))


def false_bits() -> None:
    rng, rate = np.random.default_rng(0), 256
    channels = tuple(Channel(name, rate, electrode=name) for name in AlphaSettings().electrode_names)
    noises = (ArraySignals(20 * pink_noise(rng, (len(channels), 60 * rate), rate), rate) for _ in range(100))
    shares = [
        alpha_report(Sample(Path(), Recording(channels, 60, each))).matrix.bits.mean() for each in noises
    ]
    print(
        f"\nPink noise sets {np.mean(shares):.1%} of the bits, and {max(shares):.1%} in the worst of 100.\n"
    )


def band_edges() -> None:
    rng, rate = np.random.default_rng(0), 256
    channels = tuple(Channel(name, rate, electrode=name) for name in ("O1", "O2"))
    noise = 10 * pink_noise(rng, (len(channels), 60 * rate), rate)
    frequencies = (7, 7.5, 7.8, 8, 10, 13, 13.2, 13.5, 14)
    print_header("Index of a sine in 10 µV of pink noise", *(f"{hertz:g} Hz" for hertz in frequencies))
    for size in (30, 100):
        waves = (size / 2 * np.sin(2 * np.pi * hertz * np.arange(60 * rate) / rate) for hertz in frequencies)
        samples = (
            Sample(Path(), Recording(channels, 60, ArraySignals(noise + each, rate))) for each in waves
        )
        print_row(f"{size} µV peak to peak", *(f"{alpha_report(s).regions[0].index:.0%}" for s in samples))
    print()


def validate(name: str, folder: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    run = train(load(folder), method="kohonen")
    times = f"{time.perf_counter() - wall:.1f}", f"{time.process_time() - cpu:.1f}"
    print_row(name, *(f"{share:.3f}" for share in run.findings[0].values.values()), *times)


def main() -> None:
    occipital_index()
    false_bits()
    band_edges()
    print_header("Held out by person", "kohonen", "Threshold", "auto", "Seconds", "CPU seconds")
    validate("Eyes open or closed, 10 recordings", EYES)
    for patients in (40, 200):
        with tempfile.TemporaryDirectory() as folder:
            validate(f"{patients} simulated patients", simulate("eeg-alpha", folder, patients=patients))


if __name__ == "__main__":
    main()
