"""The settings for reading, training on and simulating sweeps."""

from typing import Literal, Self

from pydantic import model_validator

from ..base.settings import Settings, Value, setting

TraceFormat = Literal["db", "real-imaginary", "magnitude"]
FeatureSet = Literal[
    "all", "magnitude", "slope", "phase", "time", "magnitude+slope", "magnitude+phase", "magnitude+time"
]
# Wu and Xi (2016): each antenna pair's 401 magnitudes are a row, and the training set is grown.
PAPER_SETTINGS: dict[str, Value] = {
    "features": "magnitude",
    "rows": "sweep",
    "bands": 401,
    "learning_curve": True,
}


class ReadSettings(Settings):
    trace_format: TraceFormat | None = setting(
        None, "What the columns hold where the header does not say.", title="Unnamed columns hold"
    )
    trace_name: str = setting(
        "S21", "The parameter that was measured, where a file does not name it.", title="Unnamed parameter"
    )
    scans: Literal["auto", "always", "never"] = setting(
        "auto", "Whether the files of a folder are joined as the antenna pairs of a scan.", title="Join scans"
    )
    pattern: str | None = setting(
        None, "Where scan and pair stand in a file's name, as in {scan}_{pair}.", title="File-name pattern"
    )


class TrainSettings(Settings):
    features: FeatureSet | None = setting(
        None, "What is measured on each sweep: by default all that the files allow, and magnitude for pso."
    )
    parameter: str | None = setting(
        None, "The S-parameter to use, or 'reflection': by default S21, or what the files have."
    )
    band_low: float | None = setting(None, "The lowest frequency to use.", title="From", low=0, unit="GHz")
    band_high: float | None = setting(None, "The highest frequency to use.", title="To", low=0, unit="GHz")
    bands: int | None = setting(None, "How many frequency bands each sweep is cut into.", low=1, high=10_001)
    reference: str | None = setting(
        None, "A scan's name, file or folder, to subtract from every scan.", path=True
    )
    rows: Literal["scan", "sweep"] | None = setting(
        None, "Whether a row of features is a whole scan or, as pso has it, one antenna pair's sweep."
    )

    @model_validator(mode="after")
    def _band_ascends(self) -> Self:
        if self.band_low is not None and self.band_high is not None and self.band_low >= self.band_high:
            raise ValueError(f"band_low ({self.band_low:g}) should be below band_high ({self.band_high:g}).")
        return self


class PhantomSettings(Settings):
    scans: int = setting(10, "How many scans to write with a clot, and as many without.", low=1, high=500)
    clot_radius: float = setting(20.0, "The radius of the clot.", low=1, high=40, unit="mm")
    clot_x: float | None = setting(
        None, "The clot's place to the right of the centre; random if not set.", low=-60, high=60, unit="mm"
    )
    clot_y: float | None = setting(
        None, "The clot's place in front of the centre; random if not set.", low=-80, high=80, unit="mm"
    )
    variation: float = setting(
        1.0, "The standard deviation of size and tissue between heads.", low=0, high=8, unit="%"
    )
    drift: float = setting(
        0.1, "The standard deviation of each antenna's gain between scans.", low=0, high=3, unit="dB"
    )
    noise: float = setting(-110.0, "The noise floor of the instrument.", low=-200, high=-20, unit="dB")
