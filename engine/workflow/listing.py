"""The files and the label sheet of each source, named so that several sources do not clash."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.dataset import ReadOptions
from ..data.inputs import is_earlier_output, is_own_table, note_inputs
from ..data.labels import shared_depth
from ..eeg.events.table import EVENT_COLUMNS
from .reading import Reading
from .sources import Found, is_collection, list_files


@dataclass(frozen=True)
class Listing:
    source: Path
    files: list[Found]
    sheet: Found | None
    outputs: list[Found]  # tables of our own that were passed over


def list_sources(
    sources: Sequence[Path], options: ReadOptions, monitor: Monitor
) -> tuple[list[Listing], list[Reading]]:
    side_files = {Path(path).resolve() for path in (options.labels, options.events) if path}
    side_names = {path.name for path in side_files}
    note_inputs([*sources, *side_files])
    prefixes = _distinct_endings([source.absolute().parts for source in sources])
    listings, failures = [], []
    for source, prefix in zip(sources, prefixes, strict=True):
        try:
            files = list_files(source, monitor)
            note_inputs(found.path for found in files)
            zipped = (found.shown for found in files if found.path != found.shown)
            note_inputs({above for member in zipped for above in member.parents})  # among them, its zip
            sheet, outputs = None, []
            if is_collection(source):
                depth = shared_depth([found.parts[:-1] for found in files])
                sheets = (found for found in files if found.is_label_sheet and len(found.parts) == depth + 1)
                sheet = None if options.labels else next(sheets, None)
                files = [
                    found
                    for found in files
                    if not found.is_label_sheet
                    and not is_earlier_output(found.path)
                    and not (found.path.name in side_names and found.path.resolve() in side_files)
                ]
                files, outputs = _without_outputs(files)
                if not files:
                    raise InputError("It holds no data files.")
        except InputError as error:
            failures.append(Reading(Found(source, (str(source),), source), error=error))
            continue
        if len(sources) > 1:
            own_name = 0 if is_collection(source) else 1  # which the prefix of a lone file ends in
            files = [replace(found, parts=prefix + found.parts[own_name:]) for found in files]
        listings.append(Listing(source, files, sheet, outputs))
    return listings, failures


def _without_outputs(files: list[Found]) -> tuple[list[Found], list[Found]]:
    """Results and exports beside the data would be counted as more of it. With nothing else, they are the data."""
    outputs = [
        found
        for found in files
        if found.path.suffix.casefold() in (".csv", ".tsv", ".xlsx")
        and is_own_table(found.path)
        and not is_own_table(found.path, EVENT_COLUMNS)
    ]
    skipped = set(outputs) if len(outputs) < len(files) else set()
    return [found for found in files if found not in skipped], outputs if skipped else []


def _distinct_endings(paths: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The same, smallest number of last parts that tells all paths apart."""
    longest = max(map(len, paths))
    count = next((n for n in range(1, longest) if len({path[-n:] for path in paths}) == len(paths)), longest)
    return [path[-count:] for path in paths]
