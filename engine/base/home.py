"""Where the program keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder(name: str) -> Path:
    """A folder for unnamed projects, logs and the like, under SWARMSCOPE_HOME or the system's usual place."""
    folder = Path(os.environ.get("SWARMSCOPE_HOME") or user_data_path("Swarmscope", appauthor=False)) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
