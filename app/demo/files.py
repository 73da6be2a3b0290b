"""The demos' simulated files: one folder for each simulator, written once and used again."""

import shutil
import threading
from importlib.metadata import version
from pathlib import Path

from ...engine.base.home import home_folder
from ...engine.base.monitor import Monitor
from ...engine.evaluation.run import Request
from ...engine.workflow.simulating import simulate
from .stories import Story

_RECEIPT = ".written"
_writing = threading.Lock()  # a double click asks twice


def demo_folder(story: Story, monitor: Monitor) -> Path:
    """It is written again if it is unfinished, has been changed, or is of another version."""
    folder = home_folder("demos") / f"simulated {story.simulator}"
    receipt = folder / _RECEIPT
    with _writing:
        if not (receipt.is_file() and receipt.read_bytes() == _describe(story, folder)):
            shutil.rmtree(folder, ignore_errors=True)
            simulate(story.simulator, folder, seed=0, monitor=monitor, **story.sizes)
            receipt.write_bytes(_describe(story, folder))
    return folder


def request_of(story: Story) -> Request:
    return Request(method=story.method, settings=dict(story.settings))


def _describe(story: Story, folder: Path) -> bytes:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _RECEIPT)
    sizes = [(path.relative_to(folder).as_posix(), path.stat().st_size) for path in files]
    return ascii((version("swarmscope"), story.sizes, sizes)).encode()
