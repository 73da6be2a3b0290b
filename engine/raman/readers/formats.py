"""Telling a file's format, and handing it to its reader."""

from pathlib import Path

from ...data.dataset import ReadOptions, Sample
from .block import to_samples
from .text import read_table


def recognise(path: Path) -> float:
    return 0.0


def read_spectra(path: Path, options: ReadOptions) -> list[Sample]:
    return to_samples(path, read_table(path), options)
