"""A map's intensity in one band, as an image whose cells can be clicked."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtWidgets import QWidget

from ...engine.data.dataset import Sample
from ...engine.raman.display import MapImage
from ..labels import paragraph
from ..layout import column
from ..legends import ColourBar
from ..plots import Plot
from ..theme import colours


class MapPanel(QWidget):
    picked = Signal(object)  # Sample

    def __init__(self) -> None:
        super().__init__()
        self._map: MapImage | None = None
        self.plot = Plot("Stage x", "Stage y")
        self.plot.box.setAspectLocked(True)
        self.plot.box.invertY(True)
        self.colour_bar = ColourBar(self.plot)
        self.caption = paragraph(role="muted")
        column((self.plot, 1), self.caption, on=self)
        self.plot.clicked.connect(self._clicked)

    def show_map(self, image: MapImage, band: str, steps: str, marked: Sample) -> None:
        self._map = image
        low, high = np.nanpercentile(image.image, (1, 99)).tolist()
        self.plot.reset()
        drawn = self.plot.image(
            image.image,
            QRectF(image.left, image.bottom, image.width, image.height),
            (low, max(high, low + 1e-12)),
        )
        self.colour_bar.show_image(drawn, "Mean intensity (a.u.)")
        x, y = marked.content.position
        self.plot.add(
            pg.ScatterPlotItem(
                [x], [y], symbol="o", size=11, brush="white", pen=pg.mkPen(colours().bad, width=2)
            )
        )
        self.caption.setText(
            f"Mean intensity at {band} ({steps}). Drag the band on the spectrum, or click a place."
        )

    def show_message(self, message: str) -> None:
        """In place of the image, which would be that of another band or other steps."""
        self._map = None
        self.plot.reset()
        self.colour_bar.remove()
        self.caption.setText(message)

    def _clicked(self, x: float, y: float) -> None:
        if (image := self._map) is None:
            return
        down, across = (y - image.bottom) / image.height, (x - image.left) / image.width
        if 0 <= down < 1 and 0 <= across < 1:
            rows, columns = image.sample_at.shape
            if (at := image.sample_at[int(down * rows), int(across * columns)]) >= 0:
                self.picked.emit(image.samples[at])
