"""How a recording was made."""

from ..data.recording import Recording
from .features.montage import channel_key, reference_of


def conditions(recording: Recording) -> dict[str, str | float]:
    """A window has those of its whole recording. What the file does not state is left out."""
    whole = recording.whole
    eeg = [channel for channel in whole.channels if channel.role == "eeg"]
    found = {
        "day": whole.start and whole.start.date().isoformat(),
        "instrument": whole.instrument,
        "rate": float(max((channel.rate for channel in eeg), default=0)),
        "reference": reference_of(whole),
        "channels": " ".join(sorted(map(channel_key, eeg))),
        "filters": whole.filters,
        "file format": whole.format,
        "duration": float(whole.duration),
    }
    return {noun: value for noun, value in found.items() if value}
