"""Simulated gene tables: one with planted genes, and one of pure noise."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import model_validator

from ..base.monitor import Monitor
from ..base.settings import Settings, setting
from ..base.stored import Stored
from ..data.simulated import NEW_FOLDER, SIMULATED_MARK, is_simulated

_PLANTED = "# Planted genes: "
_NEW_SAMPLES = 6
_MODULES = 20  # sets of genes that rise and fall together, whatever the class


class NoiseSettings(Settings):
    samples: int = setting(60, "How many samples to make.", low=10, high=5000)
    genes: int = setting(2000, "How many genes each sample has.", low=10, high=30000)


class GeneSettings(NoiseSettings):
    samples: int = setting(80, "How many samples to make.", low=10, high=5000)
    classes: int = setting(2, "How many classes there are.", low=2, high=8)
    planted: int = setting(10, "How many genes differ between the classes.", low=1, high=1000)
    effect: float = setting(1.5, "How far a planted gene moves.", low=0, high=10, unit="SD")

    @model_validator(mode="after")
    def _planted_fit(self) -> Self:
        if self.planted > self.genes:
            raise ValueError(f"planted cannot be more than the {self.genes} genes.")
        return self


class PlantedGenes(Stored):
    """The truth behind a simulated table, to hold a run's chosen genes against."""

    names: tuple[str, ...]


def write_genes(folder: Path, settings: GeneSettings, seed: int, monitor: Monitor) -> None:
    """Log expression with each gene's own level and spread, shared modules, and a few genes that matter."""
    random = np.random.default_rng(seed)
    count, genes = settings.samples + _NEW_SAMPLES, settings.genes
    codes = np.arange(count) % settings.classes
    activity = random.normal(size=(count, _MODULES))[:, random.integers(_MODULES, size=genes)]
    share = random.uniform(0, 0.3, genes)
    scores = np.sqrt(share) * activity + np.sqrt(1 - share) * random.normal(size=(count, genes))
    planted = np.sort(random.choice(genes, settings.planted, replace=False))
    moved_class = 1 + np.arange(settings.planted) % (settings.classes - 1)
    shifts = settings.effect * random.choice([-1, 1], settings.planted)
    scores[:, planted] += (codes[:, None] == moved_class) * shifts
    values = random.normal(8, 1.5, genes) + random.lognormal(-0.6, 0.3, genes) * scores
    tumours = ["tumour"] if settings.classes == 2 else [f"tumour {letter}" for letter in "ABCDEFG"]
    _write(folder, "genes", values, [["normal", *tumours][code] for code in codes], planted.tolist(), monitor)


def write_noise(folder: Path, settings: NoiseSettings, seed: int, monitor: Monitor) -> None:
    values = np.random.default_rng(seed).normal(8, 1, (settings.samples + _NEW_SAMPLES, settings.genes))
    _write(folder, "noise", values, [("heads", "tails")[row % 2] for row in range(len(values))], [], monitor)


def planted_genes(comments: Sequence[str]) -> PlantedGenes | None:
    """None for a table that was not simulated."""
    listing = next((line for line in comments if line.startswith(_PLANTED)), None)
    if listing is None or not is_simulated("\n".join(comments)):
        return None
    return PlantedGenes(
        names=tuple(name for name in listing.removeprefix(_PLANTED).split() if name != "none")
    )


def _write(
    folder: Path, stem: str, values: np.ndarray, labels: list[str], planted: list[int], monitor: Monitor
) -> None:
    genes = [f"gene{number:0{len(str(values.shape[1]))}}" for number in range(1, values.shape[1] + 1)]
    numbers = ",".join(["%.3f"] * len(genes))
    known = len(values) - _NEW_SAMPLES
    (folder / NEW_FOLDER).mkdir(parents=True, exist_ok=True)
    with (folder / f"simulated_{stem}.csv").open("w", encoding="utf-8") as file:
        file.write(f"# {SIMULATED_MARK}\n{_PLANTED}{' '.join(genes[at] for at in planted) or 'none'}\n")
        file.write(f"sample,label,{','.join(genes)}\n")
        for row in range(known):
            monitor.progress(row / known, "Writing the table")
            file.write(f"sample{row + 1:03},{labels[row]},{numbers % tuple(values[row])}\n")
    with (folder / NEW_FOLDER / f"simulated_new_{stem}.csv").open("w", encoding="utf-8") as file:
        file.write(f"# {SIMULATED_MARK}\nsample,{','.join(genes)}\n")
        for row in range(known, len(values)):
            file.write(f"new{row - known + 1} ({labels[row]}),{numbers % tuple(values[row])}\n")
