"""Text exports and workbooks: spectra in rows, in columns or in long form."""

from dataclasses import replace
from pathlib import Path

from ...io.stated import stated_day, stated_instrument
from ...io.text import read_grid
from .block import Block
from .header import read_header
from .in_columns import spectra_in_columns
from .in_rows import spectra_in_rows

_LONGEST_VALUE = 40  # letters; a longer cell in the last row is a remark, such as a JSON record


def read_table(path: Path) -> list[Block]:
    grid = read_grid(path, min_columns=2)
    names = [grid.separator.join(row[:40]) for row in grid.headers]
    remarks = [cell for cell in grid.row(grid.shape[0] - 1) if len(cell) > _LONGEST_VALUE]
    header = read_header([*grid.preamble, *names, *grid.trailer, *remarks], grid.separator)
    blocks = spectra_in_rows(grid, header) or spectra_in_columns(grid)
    # The last row of names heads columns, so "instrument" there is followed by no value.
    stated = "\n".join([*grid.preamble, *names[:-1]])
    instrument, day = stated_instrument(stated), stated_day(stated)
    notes = ()
    if header.points and len(blocks) == 1 and len(blocks[0].axis) != header.points:
        notes = (f"The header speaks of {header.points} points, but the file holds {len(blocks[0].axis)}.",)
    count = sum(len(block.values) for block in blocks)
    listed = len(blocks) == 1 and len(header.exposures) == count
    return [
        replace(
            block,
            source=header.vendor or block.source,
            unit=block.unit or header.unit,
            laser=header.laser,
            instrument=instrument,
            day=day,
            names=block.names if count > 1 else (),
            exposures=block.exposures or (header.exposures if listed else header.exposures[:1]),
            one_specimen=block.positions is not None or header.vendor is not None,
            simulated=header.simulated,
            notes=block.notes + notes,
        )
        for block in blocks
    ]
