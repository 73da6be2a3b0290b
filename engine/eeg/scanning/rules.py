"""What a model looks for in a scan."""

from ...base.stored import Stored


class ScanRules(Stored):
    """The classes that stand for events, and how their probabilities become candidates."""

    classes: tuple[str, ...]
    labels: tuple[str, ...]  # of the marked events that count as true ones
    smoothing: int  # windows averaged; odd
    merge_gap: float  # seconds
    usual_size: float = 0.0  # µV, the median and the largest of the training background
    largest_size: float = 0.0
