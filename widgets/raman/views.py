"""The three views of Raman spectra."""

from ..kind_view import KindViews
from .data_view import SpectraView
from .run_view import SpectrumRunView
from .scan_view import ScanView

VIEWS = KindViews(data=SpectraView, run=SpectrumRunView, verdict=ScanView)
