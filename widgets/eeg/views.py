"""The three views of EEG."""

from ..kind_view import KindViews
from .data_view import EegDataView
from .run_view import EegRunView
from .verdict_view import EegVerdictView

VIEWS = KindViews(EegDataView, EegRunView, EegVerdictView)
