"""Is the accuracy true however the files are named?

    python benchmarks/layouts.py [--tosses N] [--only TEXT] [layouts] [real] [scale]

`layouts` stores real measurements under many naming schemes and gives each person a class by a coin toss, so
the true accuracy is 50%. `real` shows what finding groups does to real labels, and `scale` what it costs.
"""

import argparse
import csv
import gzip
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from swarmscope.engine import Dataset, Monitor, load, train
from swarmscope.engine.eeg.simulation.edf_writer import write_edf
from swarmscope.engine.workflow.grouping import unidentified, with_found_groups

DATA = Path(os.environ.get("SWARMSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
FIRST = ["Anna", "Ben", "Carla", "Dev", "Elif", "Femi", "Goran", "Hana", "Ines"]
LAST = [
    "Abara",
    "Berg",
    "Costa",
    "Diaz",
    "Eze",
    "Fox",
    "Gupta",
    "Holm",
    "Ito",
    "Jung",
    "Kaya",
    "Lund",
    "Moss",
]


@dataclass(frozen=True)
class Take:
    """One measurement of one person."""

    person: int  # from 1
    take: int  # from 1
    ill: bool
    serial: int  # from 1, in random order

    @property
    def label(self) -> str:
        return "ill" if self.ill else "healthy"

    @property
    def name(self) -> str:
        return f"{FIRST[self.person % len(FIRST)]} {LAST[self.person % len(LAST)]}"

    @property
    def code(self) -> str:
        return f"{self.person * 2654435761 % 2**24:06x}"

    def pick(self, words: str) -> str:
        return words.split()[self.take - 1]


Layout = Callable[[Path, np.random.Generator], tuple[Dataset, int]]  # with the true number of people


def tossed(counts: list[int], rng: np.random.Generator) -> list[Take]:
    ill, serials = rng.permutation(len(counts)) % 2, iter(rng.permutation(sum(counts)).tolist())
    return [
        Take(person + 1, take + 1, bool(ill[person]), next(serials) + 1)
        for person, count in enumerate(counts)
        for take in range(count)
    ]


@cache
def recordings() -> list[tuple[list[str], int, np.ndarray]]:
    """Of 26 people, at rest and at work."""
    found = []
    for sample in load(DATA / "eeg" / "eegmat").samples[:52]:
        places = sample.content.eeg_channels()
        channels = [sample.content.channels[at] for at in places]
        found.append(
            ([own.name for own in channels], round(channels[0].rate), np.array(sample.content.read(places)))
        )
    return found


def eeg(
    path: Callable[[Take], str],
    takes: int = 2,
    header: Callable[[Take], str] = lambda _: "X X X X",
    by_hand: bool = False,
) -> Layout:
    def make(folder: Path, rng: np.random.Generator) -> tuple[Dataset, int]:
        for each in tossed([takes] * 26, rng):
            names, rate, values = recordings()[2 * each.person - 2 + (each.take - 1) % 2]
            length = values.shape[1] // rate // (takes // 2) * rate
            file = folder / each.label / f"{path(each)}.edf"
            file.parent.mkdir(parents=True, exist_ok=True)
            write_edf(file, names, rate, [values[:, (each.take - 1) // 2 * length :][:, :length]], "X")
            with file.open("r+b") as edf:
                edf.write(b"0".ljust(8) + header(each).encode().ljust(80) + b"Startdate X X X X".ljust(80))
        data = load(folder, jobs=1)
        first = replace(data.samples[0], group="by hand") if by_hand else data.samples[0]
        return replace(data, samples=(first, *data.samples[1:])), 26

    return make


def table(cells: Callable[[Take], dict[str, Any]], noise: float = 0.7, shuffle: bool = True) -> Layout:
    """Forty people of the colon table, with three noisy visits."""

    def make(folder: Path, rng: np.random.Generator) -> tuple[Dataset, int]:
        people = np.log(np.array([row[2:202] for row in rows_of("tables/colon_alon.csv.gz")[1:41]], float))
        takes = tossed([3] * 40, rng)
        rows = []
        for each in sorted(takes, key=lambda own: own.serial) if shuffle else takes:
            values = people[each.person - 1] + noise * people.std(axis=0) * rng.normal(size=200)
            rows.append([*cells(each).values(), each.label, *values.round(3)])
        write(folder / "study.csv", [[*cells(takes[0]), "label", *(f"g{at}" for at in range(200))], *rows])
        return load(folder / "study.csv", jobs=1), 40

    return make


@cache
def rows_of(name: str) -> list[list[str]]:
    with (gzip.open if name.endswith(".gz") else open)(DATA / name, "rt", encoding="utf-8") as file:
        return list(csv.reader(file))


def write(path: Path, rows: Any, separator: str = ",") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


@cache
def mice() -> tuple[list[str], list[np.ndarray]]:
    """The axis, and the normal spectra of each mouse that has eight."""
    head, *rows = rows_of("raman/mouse-colon/spectra.csv")
    normal = [row for row in rows if row[2] == "Normal"]
    names = [name for name, count in Counter(row[1] for row in normal).items() if count >= 8]
    return head[3:], [np.array([row[3:] for row in normal if row[1] == name], float) for name in names]


def maps(path: Callable[[Take], str]) -> Layout:
    def make(folder: Path, rng: np.random.Generator) -> tuple[Dataset, int]:
        axis, spectra = mice()
        for each in tossed([4] * len(spectra), rng):
            own = np.array_split(spectra[each.person - 1], 4)[each.take - 1]
            rows = [(at, 0, *point) for at, row in enumerate(own) for point in zip(axis, row, strict=True)]
            write(
                folder / each.label / f"{path(each)}.txt", [("#X", "#Y", "#Wave", "#Intensity"), *rows], "\t"
            )
        return load(folder, jobs=1), len(spectra)

    return make


def spectra(path: Callable[[Take], str], copy: Callable[[Take], str] | None = None) -> Layout:
    """With a copy, the coin is tossed for each spectrum."""

    def make(folder: Path, rng: np.random.Generator) -> tuple[Dataset, int]:
        axis, people = mice()
        people = list(np.vstack(people)[::2, None]) if copy else [own[:8] for own in people]
        for each in tossed(list(map(len, people)), rng):
            values = people[each.person - 1][each.take - 1]
            write(folder / each.label / f"{path(each)}.txt", zip(axis, values, strict=True), "\t")
            if copy:
                write(folder / each.label / f"{copy(each)}.csv", zip(axis, values.round(1), strict=True))
        return load(folder, jobs=1, kind="raman"), len(people)

    return make


LAYOUTS: dict[str, Layout] = {
    "ill/2021/Name.edf": eeg(lambda t: f"{2019 + t.take}/{t.name}", 4),
    "patient01_1, control02_1": eeg(lambda t: f"{'patient' if t.ill else 'control'}{t.person:02}_{t.take}"),
    "P02_left": eeg(lambda t: f"P{t.person:02}_{t.pick('left right')}"),
    "AD02_EO": eeg(lambda t: f"{'AD' if t.ill else 'HC'}{t.person:02}_{t.pick('EO EC')}"),
    "103a": eeg(lambda t: f"{100 + t.person}{t.pick('a b')}"),
    "Name 2.edf": eeg(lambda t: t.name + " 2" * (t.take > 1)),
    "header: one name, new exam numbers": eeg(
        lambda t: f"{t.serial}", header=lambda t: f"E{7000 + t.serial} X X {t.name.replace(' ', '_')}"
    ),
    "one sample grouped by hand": eeg(lambda t: f"{100 + t.person}{t.pick('a b')}", by_hand=True),
    "the same, with no ids at all": eeg(lambda t: f"{t.serial}", by_hand=True),
    "MRN and Specimen ID": table(lambda t: {"Specimen ID": f"S{t.serial}", "MRN": 880000 + 37 * t.person}),
    "PID and scan_id": table(lambda t: {"scan_id": t.serial, "PID": t.person}),
    "P1, P001, P-1": table(lambda t: {"patient": t.pick("P{} P{:03} P-{}").format(t.person)}),
    "patient on the first row": table(lambda t: {"patient": f"P{t.person}" * (t.take == 1)}, shuffle=False),
    "T1a/b/c": table(lambda t: {"sample": f"T{t.person}{t.pick('a b c')}"}),
    "TCGA barcodes": table(
        lambda t: {
            "barcode": f"TCGA-A{t.person % 4}-{t.code[:4].upper()}-{t.pick('01A 01B 11A')}-{t.serial:03}R"
        }
    ),
    "numeric RID": table(lambda t: {"RID": 4000 + 13 * t.person}),
    "maps, M10_spot1.txt": maps(lambda t: f"M{t.person}_spot{t.take}"),
    "saved as .txt and .csv": spectra(lambda t: f"s{t.serial}", lambda t: f"s{t.serial}"),
    # Made up after the mechanism was written.
    "date_initials_task": eeg(
        lambda t: (
            f"2023{1 + t.serial % 12:02}{1 + t.serial % 28:02}_{chr(64 + t.person)}K_{t.pick('rest math')}"
        )
    ),
    "id first or last": eeg(lambda t: t.pick("{}_baseline mental_task_{}").format(f"vol{t.person}")),
    "annaAbaraPre": eeg(lambda t: t.name.replace(" ", "") + t.pick("Pre Post")),
    "1031, 1032": eeg(lambda t: f"{100 + t.person}{t.take}"),
    "site/hex/eeg/serial": eeg(lambda t: f"{'north' if t.person % 2 else 'south'}/{t.code}/eeg/{t.serial}"),
    "Last, First or first_last": eeg(
        lambda t: ", ".join(t.name.split()[::-1]) if t.take == 1 else t.name.lower().replace(" ", "_")
    ),
    "serial-hex-v1": eeg(lambda t: f"{t.serial:04}-{t.code}-v{t.take}", 4),
    "Cyrillic, with (2)": eeg(lambda t: f"Пациент {chr(1039 + t.person)}{' (2)' * (t.take > 1)}"),
    "header: one code, names misspelt": eeg(
        lambda t: f"{t.serial}", header=lambda t: f"H{t.person:05} X X {t.name.split()[1]}{'e' * t.take}"
    ),
    "a Finnish heading, weak likeness": table(lambda t: {"koehenkilö": t.code}, noise=3),
    "a number under any heading": table(
        lambda t: {"age": 50 + t.person % 17, "Tier": t.person * 7919 % 1000}
    ),
    "an id inside a remark": table(
        lambda t: {"n": f"x{t.serial}", "note": f"{t.pick('first next last')} draw, no. {t.person}"}
    ),
    "7, P7 and pt 007": table(lambda t: {"patient": t.pick("{} P{} pt_{:03}").format(t.person)}),
    "unique session, ids in names": table(
        lambda t: {"sample": f"{t.code}.{t.take}", "session": f"v{t.serial}"}
    ),
    "maps in folders of names": maps(lambda t: f"{t.name}/area {t.take}"),
    "cage3-m2 x100 pos4": spectra(lambda t: f"cage{t.person // 3}-m{t.person % 3} x100 pos{t.take}"),
    "copies under other names": spectra(lambda t: f"s{t.person}", lambda t: f"export/{t.serial + 500}"),
}


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def group_count(data: Dataset) -> int:
    return len({sample.group or sample.name for sample in data.samples})


def figure(data: Dataset) -> float:
    quantity = data.options.target
    figures: Any = train(data, method="pls" if quantity else "svm", jobs=1).figures
    return figures.r2 if quantity else figures.accuracy.value


def as_loaded(data: Dataset) -> Dataset:
    """With only the groups that loading gave."""
    return replace(data, options=data.options.replace(group="none"))


def layouts(tosses: int, only: str) -> None:
    print_row("layout", "people", "groups", "unknown", "as loaded", "accuracy", "grouped by")
    for title, make in LAYOUTS.items():
        if only not in title:
            continue
        counts, unknown, accuracy, before = set(), set(), [], 0.0
        for toss in range(tosses):
            with tempfile.TemporaryDirectory() as folder:
                data, people = make(Path(folder), np.random.default_rng(toss))
                found = with_found_groups(data, 1, Monitor())
                counts.add(group_count(found))
                unknown.add(unidentified(found))
                accuracy.append(figure(data))
                before = before or figure(as_loaded(data))
            if toss == tosses - 1:
                spread = f"{np.mean(accuracy):.0%} ({min(accuracy):.0%}-{max(accuracy):.0%})"
                print_row(
                    title, people, sorted(counts), max(unknown), f"{before:.0%}", spread, found.grouping
                )


def real_sets(folder: Path) -> Iterator[tuple[str, Dataset]]:
    yield "bonn", load(DATA / "eeg" / "bonn", rate=173.61)
    for path in sorted((DATA / "tables").glob("*.csv.gz")):
        yield path.name.split("_")[0], load(path)
    for name, options in (
        ("raman/chlorinated", {}),
        ("eeg/eegmat", {}),
        ("raman/mouse-colon", {"label": "annotation"}),
        ("vna/materials-s21", {}),
        ("raman/minerals/spectra.zip", {}),
        ("raman/bioprocess/anton_532.csv.gz", {"target": "glucose"}),
        ("raman/tablets", {}),
        ("raman/tablets", {"target": "active_percent"}),
        ("raman/saliva", {}),
    ):
        yield " ".join((name.split("/")[1], *options.values())), load(DATA / name, **options)
    head, *rows = rows_of("raman/saliva/covid.csv.gz")
    for at, (person, label) in enumerate(dict.fromkeys((row[0], row[1]) for row in rows)):
        write(folder / label / f"{at}.csv", [head[2:], *(row[2:] for row in rows if row[0] == person)])
    yield "saliva, a file for each patient", load(folder)


def real(only: str) -> None:
    print_row(
        "data",
        "groups as loaded",
        "found",
        "figure as loaded",
        "with found groups",
        "finding, s",
        "SVM run, s",
    )
    with tempfile.TemporaryDirectory() as folder:
        for title, data in real_sets(Path(folder)):
            if only in title:
                began = time.process_time()
                found = with_found_groups(data, 1, Monitor())
                finding = time.process_time() - began
                after = figure(data)
                run = time.process_time() - began - finding
                counts = group_count(data), group_count(found)
                print_row(
                    title,
                    *counts,
                    f"{figure(as_loaded(data)):.3f}",
                    f"{after:.3f}",
                    f"{finding:.2f}",
                    f"{run:.1f}",
                )


def scale() -> None:
    print_row("samples", "text columns", "groups", "finding, s")
    for count, columns in ((2000, 5), (20_000, 5), (2000, 300), (20_000, 300)):
        rng = np.random.default_rng(0)
        person = np.arange(count) // 4
        values = (rng.normal(size=(count // 4, 200))[person] + rng.normal(size=(count, 200))).round(2)
        texts = rng.integers(0, rng.integers(2, 30, columns), (count, columns))
        head = ["sample", "label", *(f"q{at}" for at in range(columns)), *(f"g{at}" for at in range(200))]
        rows = (
            [f"K{own}_{at % 4}", "ab"[own % 2], *(f"v{cell}" for cell in texts[at]), *values[at]]
            for at, own in enumerate(person)
        )
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder) / "wide.csv", [head, *rows])
            data = load(Path(folder) / "wide.csv")
        began = time.process_time()
        found = with_found_groups(data, 1, Monitor())
        print_row(count, columns, group_count(found), f"{time.process_time() - began:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["layouts", "real", "scale"])
    parser.add_argument("--tosses", type=int, default=5)
    parser.add_argument("--only", default="")
    asked = parser.parse_args()
    if "layouts" in asked.parts:
        layouts(asked.tosses, asked.only)
    if "real" in asked.parts:
        real(asked.only)
    if "scale" in asked.parts:
        scale()
