"""Swarmscope without a window: the workflow, the estimators and the fast SVM scorer.

Names are imported on first use, as listed in `__init__.pyi`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # pyright: ignore[reportUnsupportedDunderAll]
