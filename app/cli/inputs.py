"""From a command's options to its data and its request."""

from argparse import Namespace
from pathlib import Path

from ... import engine
from ...engine.base.errors import InputError
from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, ReadOptions
from ...engine.evaluation.run import Request
from ...engine.kind import all_kinds
from ...engine.store.project import PROJECT_SUFFIX
from ...engine.workflow.loading import kind_of_sources, with_answers
from .outputs import check_outputs
from .terminal import progress, say, say_left_out, say_notes, with_option


def read_options(options: Namespace, settings: dict[str, Value] | None = None) -> ReadOptions:
    answers = {name: getattr(options, name) for name in ReadOptions.model_fields if name != "settings"}
    return with_answers(None, answers | (dict(options.settings) if settings is None else settings))


def load(options: Namespace) -> tuple[Dataset, Request]:
    """`--set` keys go to reading or to the request, whichever declares them."""
    settings = dict(options.settings)
    if getattr(options, "features", None):
        settings["features"] = options.features
    with progress("Reading") as monitor:
        if is_project(options):
            with engine.Project(options.paths[0], read_only=True) as project:
                _refuse_other_reading(options, project)
                dataset = engine.load_project_data(project, jobs=options.jobs, monitor=monitor)
        else:
            for_reading = {key: settings.pop(key) for key in _reading_keys(options, settings)}
            dataset = engine.load(
                options.paths, read_options(options, for_reading), jobs=options.jobs, monitor=monitor
            )
    check_outputs(options, dataset.sources)
    say_notes(dataset.notes)
    say_left_out("Unreadable", dataset.unreadable)
    if dataset.question:
        say(with_option(dataset.question))
    asked = {key: getattr(options, key) for key in ("method", "seed", "positive") if hasattr(options, key)}
    return dataset, Request(classes=merged_classes(options), settings=settings, **asked)


def is_project(options: Namespace) -> bool:
    return len(options.paths) == 1 and options.paths[0].suffix.casefold() == PROJECT_SUFFIX


def merged_classes(options: Namespace) -> dict[str, tuple[str, ...]]:
    classes: dict[str, tuple[str, ...]] = {}
    for name, labels in getattr(options, "classes", ()):
        classes[name] = classes.get(name, ()) + labels
    return classes


def _reading_keys(options: Namespace, settings: dict[str, Value]) -> set[str]:
    """Telling the kind takes a look at the files, so that is done only if some kind reads with one of the keys."""
    if not any(key in settings for kind in all_kinds() for key in kind.read_settings.model_fields):
        return set()
    kind = kind_of_sources(options.paths, read_options(options, {}))
    return settings.keys() & kind.read_settings.model_fields


def _refuse_other_reading(options: Namespace, project: engine.Project) -> None:
    """A project's edits rest on its files being read as they were."""
    given = read_options(options, {}).model_dump(exclude={"kind", "settings"}, exclude_none=True)
    given |= {name: str(Path(given[name]).absolute()) for name in ("labels", "events") if name in given}
    for name, value in given.items():
        if value != getattr(project.options, name):
            raise InputError(
                f"--{name} cannot change how a project is read. Change that in the window, or name its data instead."
            )
