"""What the user can say about the alpha matrix and the Kohonen maps."""

from typing import Self

from pydantic import model_validator

from ...base.settings import Settings, setting
from ..electrodes import POSITIONS, typed_electrodes


class AlphaSettings(Settings):
    electrodes: str = setting("O1,O2,P3,P4,Cz,F3,F4", "The rows of the alpha matrix, with commas between.")
    seconds: int = setting(
        50, "How many clean seconds make the matrix's columns.", low=10, high=600, unit="s"
    )
    start: float | None = setting(
        None, "Where the background begins; by default the annotations say.", low=0, unit="s"
    )
    stop: float | None = setting(None, "Where the background ends.", low=0, unit="s")
    alpha_ratio: float = setting(
        3.0,
        "Alpha is present where 8-13 Hz power is this many times the channel's 1/f background.",
        low=1.5,
        high=50,
        unit="×",
    )

    @property
    def electrode_names(self) -> tuple[str, ...]:
        return typed_electrodes(self.electrodes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        unknown = [name for name in self.electrode_names if name not in POSITIONS]
        if unknown or not self.electrode_names:
            raise ValueError(
                f"electrodes cannot be {self.electrodes!r}: it should list 10-10 electrodes, such as O1,O2,F3,F4."
            )
        if self.stop is not None and self.stop <= (self.start or 0):
            raise ValueError(f"stop cannot be {self.stop:g}: it should come after start.")
        return self


class KohonenSettings(AlphaSettings):
    first_side: int = setting(3, "Each column's map is a square of this many units a side.", low=2, high=6)
    second_side: int | None = setting(
        None, "The side of the second map; by default it grows with the number of recordings.", low=2, high=12
    )
    epochs: int = setting(20, "How many times each map is shown all recordings.", low=2, high=500)
    compare: bool = setting(True, "Also validate the automatic method on the same folds, for comparison.")
