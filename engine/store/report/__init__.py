"""Reports on a run, a comparison or a batch of verdicts: one outline, rendered as PDF or as HTML."""

from pathlib import Path

from ...base.errors import InputError
from ...results.batch import Batch
from ...results.comparison import Comparison
from ...results.run import Run
from ..files import replacing
from .contents import outline


def write_report(subject: Run | Comparison | Batch, path: str | Path) -> None:
    """The ending picks the format: .pdf, or .html for one self-contained page."""
    match Path(path).suffix.casefold():
        case ".pdf":
            from .as_pdf import render
        case ".html" | ".htm":
            from .as_html import render
        case _:
            raise InputError(f"The report cannot be {Path(path).name}: it should end in .pdf or .html.")
    content = render(outline(subject))
    with replacing(path) as draft:
        draft.write_bytes(content)
