"""What a trained alpha model is made of, beside its maps."""

import numpy as np

from ...base.errors import CannotJudgeError
from ...base.words import listed
from ...data.dataset import Sample
from ...data.rows import Extractor, Features
from ..electrodes import POSITIONS
from .maps import KohonenMaps
from .matrix import ALPHA_BAND, PEAK_MARGIN, AlphaMatrix, alpha_matrix
from .settings import AlphaSettings

_SAME_ROW = 0.12  # of the head's radius


class AlphaExtractor(Extractor):
    """One row for a recording: the columns of its alpha matrix, one after another."""

    settings: AlphaSettings
    columns: int  # the clean seconds that are needed, and used; at most `settings.seconds`
    peak_margin: float = PEAK_MARGIN  # Hz by which a peak may lie outside the band and still count

    @property
    def electrodes(self) -> tuple[str, ...]:
        return self.settings.electrode_names

    def expects(self) -> str:
        return f"resting EEG with {', '.join(self.electrodes)} and {self.columns} clean seconds"

    def features(self) -> Features:
        cells = [(name, second) for second in range(self.columns) for name in self.electrodes]
        return Features(
            names=tuple(f"{name} alpha in second {second + 1}" for name, second in cells),
            channels=tuple(name for name, _ in cells),
            low=np.full(len(cells), ALPHA_BAND[0]),
            high=np.full(len(cells), ALPHA_BAND[1]),
            unit="Hz",
        )

    def extract(self, sample: Sample) -> np.ndarray:
        return self.matrix(sample).bits[:, : self.columns].T.reshape(1, -1).astype(float)

    def matrix(self, sample: Sample) -> AlphaMatrix:
        """With every row, and enough columns."""
        matrix = alpha_matrix(sample, self.settings, self.peak_margin)
        if matrix.missing:
            raise CannotJudgeError(
                f"It lacks {listed(matrix.missing)} (absent, flat or marked bad), and the alpha matrix "
                f"needs {listed(self.electrodes)}."
            )
        if len(matrix.times) < self.columns:
            raise CannotJudgeError(
                f"Its background has {len(matrix.times)} clean seconds, but {self.columns} are needed."
            )
        return matrix

    def as_matrices(self, X: np.ndarray) -> np.ndarray:
        """Rows x electrodes x columns."""
        return X.reshape(len(X), self.columns, -1).transpose(0, 2, 1)

    def back_and_front(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the features at the rearmost electrodes, and at the foremost."""
        forward = np.tile([POSITIONS[name][1] for name in self.electrodes], self.columns)
        return forward < forward.min() + _SAME_ROW, forward > forward.max() - _SAME_ROW


def alpha_indices(X: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Each row's alpha index over some features, in the whole percent that the user is shown."""
    return np.rint(100 * X[:, mask].mean(axis=1)).astype(int)


class GradientRule(KohonenMaps):
    """Types each recording by its own gradient. The maps only show which recordings are alike.

    A unit wins recordings from both sides of the threshold, and which ones depends on the seed.
    """

    back: np.ndarray  # masks of the features
    front: np.ndarray
    min_gradient: int  # percentage points

    def scores(self, X: np.ndarray) -> np.ndarray:
        organised = alpha_indices(X, self.back) - alpha_indices(X, self.front) >= self.min_gradient
        return np.column_stack([~organised, organised]).astype(float)
