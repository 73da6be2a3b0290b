"""Remake docs/images from the real window on simulated data.

python scripts/screenshots.py       (without a display: xvfb-run -a python scripts/screenshots.py)
"""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from swarmscope import engine
from swarmscope.app.window import Window

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
SIZE = 1366, 768
# For each simulator, the pages to photograph and their files' names.
PICTURES = {
    "eeg-seizure": {"data": "eeg"},
    "eeg-alpha": {"results": "results"},
    "raman": {"classify": "raman"},
    "vna": {"data": "vna"},
    "genes": {"data": "tables"},
}


class Camera:
    def __init__(self, folder: Path, theme: str = "light") -> None:
        self.folder = folder
        self.window = Window()
        self.window.set_theme(theme)
        self.window.resize(*SIZE)
        self.window.show()
        self.bench = self.window.workbench

    def settle(self) -> None:
        """Until no job has run for a moment, since a redrawn page may start one."""
        calm_since = time.monotonic()
        while time.monotonic() - calm_since < 0.4:
            QApplication.processEvents()
            time.sleep(0.005)
            calm_since = calm_since if self.bench.runner.idle else time.monotonic()

    def shoot(self, page: str, name: str) -> None:
        self.window.go(page)
        self.window.messages.clear()
        self.settle()
        self.window.grab().save(str(self.folder / f"{name}.png"))

    def walk(self, source: Path, pictures: dict[str, str]) -> None:
        steps = {
            "data": lambda: self.bench.sources.open([source]),
            "results": self.bench.training.train,
            "classify": lambda: self.bench.classifying.classify([source / "new"]),
        }
        left = dict(pictures)
        for page, step in steps.items():
            if left:
                step()
                self.settle()
            if page in left:
                self.shoot(page, left.pop(page))


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARMSCOPE_HOME"] = scratch
        camera = Camera(IMAGES)
        camera.shoot("start", "start")
        for name, pictures in PICTURES.items():
            camera.walk(engine.simulate(name, Path(scratch) / name), pictures)
        camera.window.close()
    app.quit()


if __name__ == "__main__":
    main()
