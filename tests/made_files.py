"""Small data sets written as files, for the tests of the workflow, the store and the command line."""

import csv

import numpy as np

from swarmscope.engine.kind import kind_named


def write_csv(path, X, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*columns, *(f"gene{i}" for i in range(X.shape[1]))])
        writer.writerows([*cells, *row] for *cells, row in zip(*columns.values(), X.tolist(), strict=True))
    return path


def separable_csv(path, names=("healthy", "ill"), each=20, features=6, seed=0, gap=4.0, **columns):
    """Class k is raised in feature k."""
    codes = np.repeat(np.arange(len(names)), each)
    X = np.random.default_rng(seed).normal(size=(len(codes), features))
    X[np.arange(len(codes)), codes] += gap
    return write_csv(path, X, label=[names[code] for code in codes], **columns)


def write_trace(path, hertz, seed, rate=100, seconds=10):
    """One EEG channel as bare numbers: a rhythm on a drifting background."""
    rng = np.random.default_rng(seed)
    time = np.arange(rate * seconds) / rate
    background = np.convolve(rng.normal(size=len(time)), 0.8 ** np.arange(20), "same")
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, 40 * np.sin(2 * np.pi * hertz * time + rng.uniform(0, 6)) + 8 * background, "%.2f")
    return path


def trace_folder(folder, each=6):
    for name, hertz in (("healthy", 10), ("seizure", 3)):
        for index in range(each):
            write_trace(folder / name / f"{name[0]}{index}.txt", hertz, seed=100 * hertz + index)
    return folder


def verdicts_of(model, dataset):
    """As `classify` gives them, for samples that are in no file."""
    used = kind_named(dataset.kind).configure(model, dataset.options)
    return used.predict(dataset.samples, dataset.options).verdicts
