"""Reading a project's data again."""

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.dataset import Dataset
from ..store.project import Project
from .loading import load


def load_project_data(
    project: Project, *, jobs: int | None = None, monitor: Monitor | None = None
) -> Dataset:
    """The project's sources as they are now, with its labels, groups and marks."""
    if missing := project.missing():
        raise InputError(
            f"{missing[0]} is no longer there. Open the project in the window to say where it has gone."
        )
    return project.adopt(load(project.sources, project.options, jobs=jobs, monitor=monitor))
