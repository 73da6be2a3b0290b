"""Reading text tables against pandas.read_csv, side by side on one core.

Run: python benchmarks/tables.py [--large]      (needs pandas)

pandas is told the separator, decimal mark and header, and ends with a float matrix. Swarmscope finds them itself.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmscope.engine.io.text import read_grid

Case = tuple[str, list[Path], dict[str, Any]]


def write_table(path: Path, rows: int, columns: int, separator: str = ",", gaps: float = 0) -> list[Path]:
    random = np.random.default_rng(0)
    # A hundred different rows are as slow to read as any, and much quicker to write.
    values = random.normal(8, 2, (100, columns))
    values[random.random(values.shape) < gaps] = np.nan
    lines = [separator.join(f"{value:.4f}" for value in row).replace("nan", "NA") for row in values.tolist()]
    lines = [line.replace(".", ",") for line in lines] if separator == ";" else lines
    with path.open("w") as file:
        file.write(separator.join(["sample", "label", *(f"g{at}" for at in range(columns))]) + "\n")
        for row in range(rows):
            file.write(separator.join([f"s{row}", "AB"[row % 2], lines[row % len(lines)]]) + "\n")
    return [path]


def cases(folder: Path, large: bool) -> Iterator[Case]:
    signals = [folder / f"{number}.txt" for number in range(500)]
    for name, scale in (("whole numbers", 1), ("decimals", 100)):
        values = np.random.default_rng(0).integers(-300 * scale, 300 * scale, (500, 4097)) / scale
        for path, signal in zip(signals, values.tolist(), strict=True):
            path.write_text("".join(f"{value:g}\n" for value in signal), newline="\r\n")
        yield f"500 files of 4,097 {name}", signals, {"header": None}
    table, tall = folder / "table.csv", 50_000 if large else 10_000
    yield "72 x 7,129", write_table(table, 72, 7129), {}
    yield "100 x 50,000", write_table(table, 100, 50_000), {}
    yield f"{tall:,} x 500", write_table(table, tall, 500), {}
    yield "10,000 x 500, 2% NA", write_table(table, 10_000, 500, gaps=0.02), {}
    yield "10,000 x 500, decimal commas", write_table(table, 10_000, 500, ";"), {"sep": ";", "decimal": ","}


def with_swarmscope(path: Path, _options: dict[str, Any]) -> np.ndarray:
    grid = read_grid(path)
    return grid.values[:, len(grid.text_columns) :]


def with_pandas(path: Path, options: dict[str, Any]) -> np.ndarray:
    return pd.read_csv(path, **options).select_dtypes("number").to_numpy(float)


def timed(case: Case) -> tuple[float, float]:
    """The least CPU time of five turns each, for pandas and for Swarmscope, once they are seen to agree."""
    _, paths, options = case
    np.testing.assert_allclose(with_swarmscope(paths[0], options), with_pandas(paths[0], options), rtol=1e-12)
    seconds = {with_pandas: [], with_swarmscope: []}
    for read in [*seconds] * 5:
        start = time.process_time()
        for path in paths:
            read(path, options)
        seconds[read].append(time.process_time() - start)
    return min(seconds[with_pandas]), min(seconds[with_swarmscope])


def main() -> None:
    parser = argparse.ArgumentParser(description="Time reading text tables against pandas.")
    parser.add_argument("--large", action="store_true", help="make the tall table 50,000 rows")
    print("| table | pandas (s) | Swarmscope (s) | speed-up |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(Path(folder), parser.parse_args().large):
            theirs, ours = timed(case)
            print(f"| {case[0]} | {theirs:.3f} | {ours:.3f} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
