"""The three views of tables."""

from ..kind_view import KindViews
from .data_view import TableDataView
from .run_view import TableRunView
from .verdict_view import TableVerdictView

VIEWS = KindViews(data=TableDataView, run=TableRunView, verdict=TableVerdictView)
