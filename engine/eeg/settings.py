"""What the user can say about reading, judging and training on EEG."""

from typing import Literal

from ..base.settings import Settings, setting
from .features.extractor import FeatureSet

EACH_CHANNEL = "each"


class EegReadSettings(Settings):
    variable: str | None = setting(None, "The array to read from a MATLAB file that holds several.")
    train_on: Literal["auto", "recordings", "seizures", "events"] = setting(
        "auto", "Whether to learn the recordings' labels, the marked seizures, or all marked events."
    )
    channel: str | None = setting(
        None, "The channel to give to a single-channel model, or 'each' to scan every channel with it."
    )
    scan: bool | None = setting(None, "Whether to look for timed events instead of giving one verdict.")
    threshold: float = setting(
        0.5, "The probability above which a scan proposes an event.", low=0.01, high=0.999
    )


class EegTrainSettings(Settings):
    features: FeatureSet = setting(
        "standard",
        "What is measured: bands and shapes below 45 Hz, one of the seizure paper's two sets, or the signal itself.",
    )
    window: float | None = setting(None, "The length of one window.", low=1, high=120, unit="s")
    channels: str | None = setting(
        None, "The channels to use, with commas between; by default all that the recordings share."
    )
