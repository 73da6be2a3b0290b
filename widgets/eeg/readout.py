"""What the line under the traces says about a point or a selection."""

import math

from ...engine.data.recording import Recording
from ...engine.eeg.display.clock import length_text, time_text
from ...engine.eeg.display.page import Line, Page, measure
from .marks import Selection


def about_point(line: Line, time: float, recording: Recording) -> list[str]:
    values = (f"{value:.4g} {line.unit}" for value in line.between(time, time) if math.isfinite(value))
    return [line.trace.name, time_text(time, recording.start, 3), *values]


def about_selection(page: Page, chosen: Selection, trace: str, recording: Recording) -> list[str]:
    """It is measured on that trace, if all of it is on the page."""
    length = length_text(chosen.stop - chosen.start)
    line = next((line for line in page.lines if line.trace.name == trace), None)
    if not line or chosen.start < page.start or chosen.stop > page.start + page.length + 1e-6:
        return [length, f"from {time_text(chosen.start, recording.start, 1)}"]
    found, parts = measure(line, chosen.start, chosen.stop), [trace, length]
    if found.peak_to_peak is not None:
        parts.append(f"{found.peak_to_peak:.4g} {line.unit} peak to peak")
    if found.frequency is not None:
        parts.append(f"{found.frequency:.1f} Hz")
    return parts
