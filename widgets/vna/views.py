"""The views that the window shows for sweeps."""

from ..kind_view import KindViews
from .data_view import SweepDataView
from .run_view import SweepRunView
from .verdict_view import SweepVerdictView

VIEWS = KindViews(SweepDataView, SweepRunView, SweepVerdictView)
