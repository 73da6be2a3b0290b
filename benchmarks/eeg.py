"""EEG speed beside its peers: features, reading, a day-long scan, and a thousand small files.

Run `python benchmarks/eeg.py`, or name any of features, reading, day, files and accuracy (not run by default).
Needs `pip install mne-features edfio`, and 1.1 GB of free temporary space for the simulated day.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from study_data import DATA, print_header, print_row

from swarmscope.engine import ReadOptions, load, save_model, simulate, train
from swarmscope.engine.base.threads import single_blas_thread
from swarmscope.engine.data.dataset import Sample
from swarmscope.engine.data.recording import ArraySignals, Channel, Recording
from swarmscope.engine.eeg.features.extractor import EegExtractor
from swarmscope.engine.eeg.kind import KIND
from swarmscope.engine.eeg.simulation.edf_writer import write_edf
from swarmscope.engine.eeg.simulation.signals import pink_noise

RATE = 256
EEG = DATA / "eeg"
COMMAND = """
import pathlib, re, sys, time
from swarmscope.app.cli import main
main()
status = pathlib.Path("/proc/self/status")
peak = re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1] if status.exists() else "nan"
print(time.process_time(), peak, file=sys.stderr)
"""


def compare(job: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> None:
    """The best processor time of each, in turns, after one run that compiles and imports."""
    times: list[list[float]] = [[], []]
    with single_blas_thread(), contextlib.redirect_stdout(None):  # mne prints
        while len(times[0]) < 6 or sum(times[1][1:]) < 0.5:
            for work, taken in zip((ours, theirs), times, strict=True):
                start = time.process_time()
                work()
                taken.append(time.process_time() - start)
    own, other = (min(taken[1:]) for taken in times)
    print_row(job, f"{own * 1e3:.1f} ms", f"{peer}: {other * 1e3:.1f} ms", f"{other / own:.1f}x")


def command(*arguments: object) -> tuple[str, str, list[dict]]:
    """The time and peak memory of a whole process, and its JSON."""
    start = time.perf_counter()
    line = [sys.executable, "-c", COMMAND, *map(str, arguments), "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    processor, kilobytes = map(float, done.stderr.split()[-2:])
    seconds = f"{time.perf_counter() - start:.1f} s ({processor:.1f} s of processor)"
    return seconds, f"{kilobytes / 1024:.0f} MB", json.loads(done.stdout)


def features(folder: Path) -> None:
    """The peer gets only the features that both have; ours are the whole set, with the quality checks."""
    from mne_features.feature_extraction import extract_features

    count, channels, seconds = 150, 23, 4
    values = 20 * pink_noise(np.random.default_rng(0), (channels, count * seconds * RATE), RATE).astype(float)
    epochs = np.ascontiguousarray(values.reshape(channels, count, -1).swapaxes(0, 1))
    names = tuple(f"E{number}" for number in range(channels))
    recording = Recording(
        tuple(Channel(name, RATE) for name in names), count * seconds, ArraySignals(values, RATE)
    )
    matching = {
        "standard": "variance skewness kurtosis line_length hjorth_mobility hjorth_complexity pow_freq_bands "
        "spect_entropy spect_edge_freq",
        "wavelet": "wavelet_coef_energy",
    }
    for name, theirs in matching.items():
        extractor = EegExtractor(feature_set=name, channels=names, window=seconds, rate=RATE, top=45)  # pyright: ignore[reportArgumentType]
        leads, starts = extractor.leads(recording, ()), np.arange(count) * float(seconds)
        compare(
            f"{name} features, 10 min x 23",
            lambda extractor=extractor, leads=leads, starts=starts: extractor.measure(
                recording, leads, starts
            ),
            "mne-features",
            lambda theirs=theirs: extract_features(epochs, float(RATE), theirs.split()),
        )


def reading(folder: Path) -> None:
    import edfio
    import mne

    def ours(path: Path) -> list[np.ndarray]:
        sample: Sample = KIND.read((path,), ReadOptions(rate=100))[0]
        return sample.content.read(range(len(sample.content.channels)))

    long = folder / "ten minutes.edf"
    noise = 20 * pink_noise(np.random.default_rng(0), (23, 600 * RATE), RATE)
    write_edf(long, [f"E{number}" for number in range(23)], RATE, [noise], "X")
    peers = {".edf": edfio.read_edf, ".bdf": edfio.read_bdf}
    mne.io.read_raw(long, verbose="error").export(long.with_suffix(".bdf"), verbose="error")
    for path in (long, long.with_suffix(".bdf"), EEG / "eegmmidb" / "S001R01.edf"):
        compare(
            f"read {path.name}",
            lambda path=path: ours(path),
            "edfio",
            lambda path=path: [signal.data for signal in peers[path.suffix](path).signals],
        )
    fif = folder / "ten minutes_raw.fif"
    mne.io.read_raw(long, verbose="error").save(fif, verbose="error")
    small = ("*/test.vhdr", "*/*.set", "*/*.EEG", "*/*.lay")
    for path in (fif, *(next((EEG / "formats").glob(pattern)) for pattern in small)):
        compare(
            f"read {path.suffix}, {len(ours(path)[0]):,} samples",
            lambda path=path: ours(path),
            "mne",
            lambda path=path: mne.io.read_raw(path, verbose="error").get_data(),
        )


def day(folder: Path) -> None:
    """An hour of a simulated new patient with two seizures, 24 times over."""
    people = simulate("eeg-seizure", folder / "people", electrodes=23)
    save_model(train(load(people)).model, folder / "scanner")
    patient = simulate("eeg-seizure", folder / "hour", seed=1, electrodes=23, subjects=1, minutes=60)
    hour = load(patient).samples[0]
    values = np.array(hour.content.read(range(23)), np.float32)
    path = folder / "day.edf"
    write_edf(path, [channel.name for channel in hour.content.channels[:23]], RATE, [values] * 24, "X")
    rows = [f"{each.onset + 3600 * at}\t{each.duration}\tseizure" for at in range(24) for each in hour.events]
    (folder / "day_events.tsv").write_text("\n".join(["onset\tduration\ttrial_type", *rows]))
    start = time.perf_counter()
    load(path).samples[0].content.read(range(23), 43200, 43210)
    print_row(
        "open 24 h x 23 x 256 Hz and read a page", f"{(time.perf_counter() - start) * 1e3:.0f} ms", "", ""
    )
    seconds, memory, (verdict,) = command("classify", folder / "scanner", path, "--jobs", 2)
    found = "{events_found} of {true_events} simulated seizures, {false_alarms} false alarms".format(
        **verdict
    )
    print_row("scan it, whole process", seconds, memory, found)


def files(folder: Path) -> None:
    save_model(train(load(EEG / "bonn", rate=173.61)).model, folder / "bonn")
    (folder / "small").mkdir()
    for number, path in enumerate(sorted((EEG / "bonn").glob("*/*")) * 2):
        (folder / "small" / f"{number}.txt").write_bytes(path.read_bytes())
    seconds, memory, verdicts = command("classify", folder / "bonn", folder / "small")
    print_row(f"classify {len(verdicts):,} small files, whole process", seconds, memory, "")


def accuracy(folder: Path) -> None:
    """Held out, with `auto`, over three seeds."""
    eegmat, michigan = load(EEG / "eegmat"), load(EEG / "michigan-seizure", rate=100)
    shares = [run.figures.accuracy.value for seed in range(3) if (run := train(eegmat, seed=seed)).figures]
    print_row(
        "eegmat, by subject", f"{np.mean(shares):.3f}", "", ", ".join(f"{share:.3f}" for share in shares)
    )
    for seed in range(3):
        print_row(f"Michigan, seed {seed}", train(michigan, seed=seed).findings[0].text, "", "")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (features, reading, day, files, accuracy)}
    print_header("Job", "Swarmscope", "Peer or memory", "Result")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or list(parts)[:-1]:
            parts[name](Path(scratch))
