"""A report as one HTML page that needs nothing else."""

import base64
from importlib.resources import files

from jinja2 import Environment
from reportlab.graphics import renderSVG

from .... import resources
from .charts import draw
from .parts import Chart, Outline, cell_text


def render(outline: Outline) -> bytes:
    source = (files(resources) / "templates" / "report.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(source).render(report=outline, cell=cell_text, picture=_picture).encode()


def _picture(chart: Chart) -> str:
    return (
        "data:image/svg+xml;base64," + base64.b64encode(renderSVG.drawToString(draw(chart)).encode()).decode()
    )
