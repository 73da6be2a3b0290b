"""What every reader returns, and what several of them have to say."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...data.dataset import Event, ReadOptions
from ...data.recording import ArraySignals, Recording
from ..runs import true_runs
from .channels import NO_UNIT_NOTE, VOLTS_NOTE, make_channels
from .patient import Patient

FILE_CHANGED = "The file was moved or cut short after it was opened."
PAUSES_NOTE = "The recording was paused or cut, and its parts are joined: later times leave the pauses out."

# No amplifier resolves this little in µV, while as volts it is ordinary EEG.
_STEP_OF_VOLTS = 2e-4


@dataclass(frozen=True)
class Reading:
    recording: Recording
    events: tuple[Event, ...] = ()
    patient: Patient = field(default_factory=Patient)
    label: str | None = None
    ignored: tuple[str, ...] = ()
    simulated: bool = False
    notes: tuple[str, ...] = ()


def given_rate(options: ReadOptions) -> float:
    if options.rate is None:
        raise NeedsAnswerError("rate", "The file does not state its sampling rate.")
    return options.rate


def array_reading(
    values: np.ndarray,
    rate: float,
    labels: Sequence[str],
    units: Sequence[str],
    options: ReadOptions,
) -> Reading:
    """A recording of channels x samples held in memory."""
    if values.shape[1] < 2:
        raise InputError("It holds too few values to be a recording.")
    channels, scales, notes = make_channels(labels, [rate] * len(labels), units, options)
    values = np.where(np.isfinite(values), values, np.nan)
    eeg = [index for index, channel in enumerate(channels) if channel.role == "eeg"]
    if NO_UNIT_NOTE in notes:
        head = values[eeg, :20_000]
        steps = np.abs(np.diff(head))
        if (steps > 0).any() and np.nanmax(np.abs(head)) < 1 and np.nanmean(steps) < _STEP_OF_VOLTS:
            channels, scales, _ = make_channels(
                labels, [rate] * len(labels), units, options.replace(unit="V")
            )
            notes = (VOLTS_NOTE,)
    values = np.ascontiguousarray(values * np.array(scales)[:, None])
    missing = np.logical_and.reduce(np.isnan(values[eeg] if eeg else values))
    gaps = tuple((first / rate, last / rate) for first, last in true_runs(missing).tolist())
    return Reading(
        Recording(channels, values.shape[1] / rate, ArraySignals(values, rate), gaps=gaps), notes=notes
    )


def missing_companion(name: str, role: str = "data file") -> InputError:
    return InputError(f"Its {role} {name} is missing. Keep the files of a recording together in one folder.")
