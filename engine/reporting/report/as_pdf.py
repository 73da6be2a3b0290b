"""A report as an A4 PDF, made without Qt or a display."""

import io
import re
from collections.abc import Iterator
from functools import cache
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from ...data.table import Table
from .charts import draw
from .parts import Chart, Outline, Section, cell_text

_PLAIN, _BOLD = "DejaVuSans", "DejaVuSans-Bold"
# DejaVu has no East Asian letters; every PDF reader supplies these two fonts.
_FALLBACKS = {
    "STSong-Light": re.compile("[\u2e80-\u9fff\uff00-\uffef]+"),
    "HYGothic-Medium": re.compile("[\uac00-\ud7af]+"),
}
_MARGIN = 50
_WIDTH = A4[0] - 2 * _MARGIN - 12
_GAP = 10
_LONGEST_CELL = 600
# ReportLab lays a table out again for every page that it spans, so long ones are cut into pieces.
_ROWS_AT_ONCE = 300
_INK, _MUTED, _RULE = HexColor("#1B2430"), HexColor("#5A6675"), HexColor("#D5DBE3")


def render(outline: Outline) -> bytes:
    _register_fonts()
    story = [
        _paragraph(outline.title, 20, fontName=_BOLD),
        _paragraph(outline.subtitle, 9, textColor=_MUTED, spaceAfter=18),
        _paragraph(outline.headline, 12, backColor=HexColor("#E8F2F9"), borderPadding=6, spaceAfter=16),
        *(
            _paragraph(text, 9, backColor=HexColor("#FDF1DA"), borderPadding=6, spaceAfter=16)
            for text in outline.warnings
        ),
        *(flowable for section in outline.sections for flowable in _section(section)),
        _paragraph(outline.footer, 9, textColor=_MUTED, spaceBefore=18),
    ]

    def number_page(canvas: Any, document: Any) -> None:
        canvas.setFont(_PLAIN, 7)
        canvas.setFillColor(_MUTED)
        canvas.drawRightString(
            A4[0] - _MARGIN, _MARGIN / 2, f"Swarmscope · {outline.title} · {document.page}"
        )

    output = io.BytesIO()
    margins: dict[str, Any] = {f"{side}Margin": _MARGIN for side in ("left", "right", "top", "bottom")}
    document = platypus.SimpleDocTemplate(
        output, pagesize=A4, title=outline.title, author="Swarmscope", **margins
    )
    document.build(story, onFirstPage=number_page, onLaterPages=number_page)
    return output.getvalue()


@cache
def _register_fonts() -> None:
    """Matplotlib ships DejaVu on every system, and is not imported just for that."""
    package = find_spec("matplotlib")
    assert package and package.origin
    for name in (_PLAIN, _BOLD):
        registerFont(
            TTFont(name, str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"))
        )
    for name in _FALLBACKS:
        registerFont(UnicodeCIDFont(name))


def _markup(text: str) -> str:
    text = escape(text, quote=False)
    for font, letters in _FALLBACKS.items():
        text = letters.sub(rf'<font face="{font}">\g<0></font>', text)
    return text


def _style(size: float, **changes: Any) -> ParagraphStyle:
    usual = {"fontName": _PLAIN, "fontSize": size, "leading": 1.35 * size, "textColor": _INK, "spaceAfter": 4}
    return ParagraphStyle("text", **usual | changes)


def _paragraph(text: str, size: float, **changes: Any) -> platypus.Paragraph:
    return platypus.Paragraph(_markup(text), _style(size, **changes))


def _section(section: Section) -> Iterator[Any]:
    size = 7 if section.small else 9
    yield platypus.CondPageBreak(260 if isinstance(section.parts[0], list) else 80)
    yield _paragraph(section.title, 11, fontName=_BOLD, textColor=HexColor("#0067A5"), spaceBefore=12)
    for part in section.parts:
        if isinstance(part, str):
            yield _paragraph(part, size)
        elif isinstance(part, Table):
            yield from _table(part, size - 1)
        else:
            yield platypus.Table(
                [[_chart(chart) for chart in part]], _WIDTH / 2, hAlign="LEFT", style=_cells()
            )


def _cells() -> list[Any]:
    return [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ("RIGHTPADDING", (0, 0), (-1, -1), 0),
    ]


def _chart(chart: Chart) -> list[Any]:
    legend = " ".join(
        f'<font color="{colour}">■</font>&nbsp;{_markup(name)}' for name, colour in chart.legend()
    )
    return [_paragraph(chart.title, 9, fontName=_BOLD), draw(chart), platypus.Paragraph(legend, _style(7))]


def _table(table: Table, size: float) -> Iterator[Any]:
    header = [text[:_LONGEST_CELL] for text in table.columns]
    body = [[cell_text(cell)[:_LONGEST_CELL] for cell in row] for row in table.rows]
    size = min(size, _WIDTH / len(header) / 4)
    gap = min(_GAP, size)
    needed = [
        gap
        + max([stringWidth(title, _BOLD, size), *(stringWidth(row[column], _PLAIN, size) for row in body)])
        for column, title in enumerate(header)
    ]
    widths = _fit(needed)

    def cell(text: str, width: float, font: str) -> Any:
        fits = text.isascii() and stringWidth(text, font, size) <= width - gap + 0.01
        return text if fits else _paragraph(text, size, fontName=font, rightIndent=gap / 2)

    style = [
        *_cells(),
        ("FONT", (0, 0), (-1, -1), _PLAIN, size, 1.35 * size),
        ("FONT", (0, 0), (-1, 0), _BOLD, size, 1.35 * size),
        ("TEXTCOLOR", (0, 0), (-1, -1), _INK),
        ("TOPPADDING", (0, 0), (-1, -1), size / 4),
        ("BOTTOMPADDING", (0, 0), (-1, -1), size / 4),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, _RULE),
    ]
    for start in range(0, len(body), _ROWS_AT_ONCE):
        rows = [(header, _BOLD), *((row, _PLAIN) for row in body[start : start + _ROWS_AT_ONCE])]
        cells = [
            [cell(text, width, font) for text, width in zip(row, widths, strict=True)] for row, font in rows
        ]
        yield platypus.LongTable(
            cells, widths, style=style, repeatRows=1, hAlign="LEFT", spaceAfter=8, splitInRow=1
        )


def _fit(needed: list[float]) -> list[float]:
    """Narrow columns get what they need; the wide ones share the rest and wrap."""
    left = _WIDTH
    for done, width in enumerate(sorted(needed)):
        if width > (share := left / (len(needed) - done)):
            return [min(each, share) for each in needed]
        left -= width
    return needed
