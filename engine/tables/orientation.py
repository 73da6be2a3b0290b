"""Whether a plain table's samples are its rows or its columns."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..data.dataset import ReadOptions
from ..io.columns import GROUP_NAMES, LABEL_NAMES, column_key, find_column, fold_text
from ..io.text import Grid, read_sheet
from .formats.gct import read_cls

FEATURE_HEADING = re.compile(
    r"(gene|probe|feature|transcript|protein|metabolite|mirna|variable|ensembl|entrez|hugo|hgnc|symbol|idref)"
    r"(set|gene)?(s|id|ids|name|symbol|accession|accessionnumber|description)?"
)
_FEATURE_NAME = re.compile(
    r".*_[as]t$|AFFX|ENS[A-Z]*[GT]\d|ILMN_|A_\d+_P|[NX][MR]_\d|cg\d{6}|hsa-|(?i:gene|probe|feat|[fgvx]\d+$)"
)
_SAMPLE_NAME = re.compile(
    r"(GSM|[SED]RR)\d|TCGA|(?i:sample|patient|subject|case|control|ctrl|mouse|[sp][-_ ]?\d+$)"
)
_JUDGED_NAMES = 200


def find_orientation(grid: Grid, options: ReadOptions) -> str:
    """The surest sign decides: names of roles, the label sheet, the look of the names, and last the shape."""
    across = [grid.names[column] for column in grid.number_columns]
    corner = grid.names[0]
    heads_features = FEATURE_HEADING.fullmatch(column_key(corner)) is not None
    down = grid.column(grid.text_columns[0] if grid.text_columns else 0)
    asked = [column_key(name) for name in (options.label, options.group) if name]
    roles = (*asked, *LABEL_NAMES)
    row_headings = [
        cells[0] for cells in (*grid.headers, *grid.text_rows.values()) if cells is not grid.names
    ]
    if heads_features and 0 in grid.text_columns:
        return "columns"
    if _has_role(grid.names[1:], roles) or (_has_role([corner], roles) and _repeats(down)):
        return "rows"
    if _has_role(row_headings, (*roles, "group")) or (not _repeats(down) and _has_role(down, roles)):
        return "columns"
    if column_key(down[0]) == "group" and not _repeats(down):
        return "columns"
    if _has_role([corner], roles):
        return "columns" if _repeats(across) else "rows"
    if (
        not grid.text_columns
        and corner
        and not (heads_features and down[0].isdigit())
        and not find_column([corner], ("id",))
    ):
        return "rows"
    if options.labels and (by_sheet := _by_label_sheet(Path(options.labels), across, down)):
        return by_sheet
    if (heads_features and all(map(str.isdigit, down))) or (grid.headers and _repeats(across)):
        return "columns"
    lean = _feature_likeness(down) - _feature_likeness(across)
    if abs(lean) > 0.5:
        return "columns" if lean > 0 else "rows"
    if _has_role(grid.names, ("sample", *GROUP_NAMES)) or _repeats(down) or not grid.text_columns:
        return "rows"
    if len(across) == 1:
        return "columns"
    # Sample names come from one mould, and gene symbols do not.
    return "columns" if len(down) > 2 * len(across) and moulds(down) > max(3, moulds(across)) else "rows"


def _has_role(names: Sequence[str], roles: Sequence[str]) -> bool:
    """Columns with a role stand at either end."""
    return find_column([*names[:_JUDGED_NAMES], *names[-_JUDGED_NAMES:]], roles) is not None


def _repeats(names: Sequence[str]) -> bool:
    return 2 * len(set(names)) <= len(names)


def _by_label_sheet(path: Path, across: Sequence[str], down: Sequence[str]) -> str | None:
    if path.suffix.lower() == ".cls":
        count = len(read_cls(path)[0])
        matches = int(count == len(across)), int(count == len(down))
    else:
        known = {fold_text(cell) for row in read_sheet(path).rows for cell in row}
        matches = tuple(
            sum(fold_text(name) in known for name in names) / len(names) for names in (across, down)
        )
    return None if matches[0] == matches[1] else "columns" if matches[0] > matches[1] else "rows"


def _feature_likeness(names: Sequence[str]) -> float:
    judged = names[:: max(1, len(names) // _JUDGED_NAMES)]
    return sum(bool(_FEATURE_NAME.match(name)) - bool(_SAMPLE_NAME.match(name)) for name in judged) / len(
        judged
    )


def moulds(names: Sequence[str]) -> int:
    return len({re.sub(r"\d+", "0", name) for name in names[:_JUDGED_NAMES]})
