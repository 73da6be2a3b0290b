"""Reports on a run, a comparison or a batch of verdicts: one outline, rendered as PDF or as HTML."""

from pathlib import Path

from ...base.errors import InputError
from ...evaluation.batch import Batch
from ...evaluation.comparison import Comparison
from ...evaluation.run import Run
from ...store.files import replacing
from .contents import outline


def write_report(subject: Run | Comparison | Batch, path: str | Path) -> None:
    """The ending picks the format: .pdf, or .html for one self-contained page."""
    check_report_name(Path(path))
    if Path(path).suffix.casefold() == ".pdf":
        from .as_pdf import render
    else:
        from .as_html import render
    with replacing(path) as draft:
        draft.write_bytes(render(outline(subject)))


def check_report_name(path: Path) -> None:
    if path.suffix.casefold() not in (".pdf", ".html", ".htm"):
        raise InputError(f"The report cannot be {path.name}: it should end in .pdf or .html.")
