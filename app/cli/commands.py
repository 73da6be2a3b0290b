"""One function for each command. Each returns whether every file could be read."""

import time
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from ... import engine
from ...engine.base.errors import InputError
from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, ReadOptions
from ...engine.data.simulated import NEW_FOLDER
from ...engine.data.table import Table
from ...engine.kind import FOLDERS, all_kinds, kind_named
from ...engine.results.batch import Batch
from ...engine.results.run import Request
from ...engine.store import summaries
from ...engine.store.as_json import comparison_json, run_json
from ...engine.store.project import PROJECT_SUFFIX
from ...engine.workflow.loading import with_answers
from . import printing
from .terminal import progress, say, say_left_out, say_notes, show, show_json, show_table, with_option

_WATCH_SECONDS = 0.5


def inspect(options: Namespace) -> bool:
    with progress("Reading") as monitor:
        entries = engine.inspect(options.paths, _read_options(options), jobs=options.jobs, monitor=monitor)
    show_json(entries) if options.json else printing.show_contents(entries)
    failed = [entry for entry in entries if "error" in entry]
    if len(failed) == len(entries):
        raise InputError(
            f"{failed[0]['path']}: {failed[0]['error']}" if len(failed) == 1 else "No file could be read."
        )
    return not failed


def export(options: Namespace) -> bool:
    _check_outputs(options, options.paths)
    _write(engine.export(options.paths[0], _read_options(options)), options)
    return True


def events(options: Namespace) -> bool:
    options.kind = "eeg"
    dataset, _ = _load(options)
    if len(dataset.samples) != 1:
        raise InputError(f"There are {len(dataset.samples):,} recordings. Name one at a time.")
    _write(engine.events_table(dataset.samples[0].events), options)
    return not dataset.unreadable


def features(options: Namespace) -> bool:
    dataset, request = _load(options)
    with progress("Measuring features") as monitor:
        table, left_out = engine.features(dataset, request, jobs=options.jobs, monitor=monitor)
    say_left_out("Left out", left_out)
    _write(table, options)
    return not dataset.unreadable


def train(options: Namespace) -> bool:
    dataset, request = _load(options)
    with progress("Training") as monitor:
        run = engine.train(dataset, request, jobs=options.jobs, monitor=monitor)
    say_notes(note for note in run.notes if note not in dataset.notes)
    say_left_out("Left out", run.excluded)
    try:  # files first, since a closed pipe ends the command
        if options.model:
            engine.save_model(run.model, options.model)
        if options.csv:
            engine.write_table(summaries.held_out_table(run), options.csv)
        if options.report:
            engine.write_report(run, options.report)
    finally:
        show_json(run_json(run)) if options.json else printing.show_run(run)
    return not dataset.unreadable


def compare(options: Namespace) -> bool:
    dataset, request = _load(options)
    with progress("Comparing") as monitor:
        result = engine.compare(
            dataset, options.methods, request, repeats=options.repeats, jobs=options.jobs, monitor=monitor
        )
    try:
        if options.csv:
            engine.write_table(summaries.comparison_table(result), options.csv)
        if options.report:
            engine.write_report(result, options.report)
    finally:
        show_json(comparison_json(result)) if options.json else printing.show_comparison(result)
    return not dataset.unreadable


def classify(options: Namespace) -> bool:
    _check_outputs(options, [options.model, *options.paths], protected=("csv", "report"))
    model = engine.load_model(options.model)
    if options.watch:
        return _watch(model, options)
    with progress("Classifying") as monitor:
        judged = engine.classify(
            model, options.paths, _read_options(options), jobs=options.jobs, monitor=monitor
        )
    _check_outputs(
        options, (path for sample in judged.dataset.samples for path in sample.files), ("csv", "report")
    )
    say_notes(judged.batch.notes)
    try:
        _save_verdicts(judged.batch, options)
    finally:
        if options.json:
            show_json([verdict.as_dict() for verdict in judged.verdicts])
        else:
            printing.show_verdicts(judged.verdicts)
    if len(judged.dataset.unreadable) == len(judged.verdicts):
        raise judged.dataset.question or InputError("No file could be read.")
    return not judged.dataset.unreadable


def _watch(model: engine.Model, options: Namespace) -> bool:
    """With --json, each verdict is one line of JSON. The table and report are rewritten as verdicts come."""
    watches = [engine.FolderWatch(folder, model.card.kind) for folder in options.paths]
    outputs = {path.resolve() for path in (options.csv, options.report) if path}
    given, complete = {}, True
    say("Watching. Press Ctrl+C to stop.")
    try:
        while True:
            for path in (path for watch in watches for path in watch.poll() if path.resolve() not in outputs):
                judged = engine.classify(model, path, _read_options(options), jobs=options.jobs)
                if not given:
                    say_notes(judged.batch.notes)
                new = [
                    v
                    for v in judged.verdicts
                    if (key := (v.path, v.sample)) not in given or given[key].as_dict() != v.as_dict()
                ]
                given |= {(verdict.path, verdict.sample): verdict for verdict in new}
                complete &= not judged.dataset.unreadable
                _save_verdicts(judged.batch.replace(verdicts=tuple(given.values())), options)
                for verdict in new:
                    show_json(verdict.as_dict(), indent=None) if options.json else printing.show_verdicts(
                        [verdict], header=False
                    )
            time.sleep(_WATCH_SECONDS)
    except KeyboardInterrupt:
        return complete


def _save_verdicts(batch: Batch, options: Namespace) -> None:
    if options.csv:
        engine.write_table(summaries.verdicts_table(batch.verdicts), options.csv)
    if options.report:
        engine.write_report(batch, options.report)


def alpha(options: Namespace) -> bool:
    from ...engine.base.settings import build_settings, refuse_unknown

    options.kind = "eeg"
    dataset, request = _load(options)
    refuse_unknown(request.settings, [engine.AlphaSettings])
    settings = build_settings(engine.AlphaSettings, request.settings)
    entries, measured = [], 0
    for sample in dataset.samples:
        entry = {"path": str(sample.path), "sample": sample.name, "simulated": sample.simulated}
        try:
            report = engine.alpha_report(sample, settings)
            facts, lines = report.as_dict(), report.lines()
            measured += 1
        except InputError as error:
            facts, lines = {"reason": str(error)}, [str(error)]
        entries.append(entry | facts)
        if not options.json:
            show("\n  ".join([sample.name + " (simulated)" * sample.simulated, *lines]))
    if options.json:
        show_json(entries)
    if not measured:
        raise InputError("No recording could be measured.")
    return not dataset.unreadable


def simulate(options: Namespace) -> bool:
    with progress("Simulating") as monitor:
        engine.simulate(
            options.name, options.folder, seed=options.seed, monitor=monitor, **dict(options.settings)
        )
    say(f"Wrote simulated data to {options.folder}. Files to classify are in {options.folder / NEW_FOLDER}.")
    if options.json:
        show_json({"path": str(options.folder), "simulated": True})
    return True


def settings(options: Namespace) -> bool:
    from ...engine.evaluation.settings import RunSettings
    from ...engine.workflow.simulating import simulators

    name, methods = options.name, {method.name: method for method in engine.methods()}
    if name is None:
        show_table(Table(["Method", ""], [[method.name, method.summary] for method in methods.values()]))
        printing.show_settings("\nSettings of every run", RunSettings)
        show(
            f"\nFor more, name a method, a kind ({', '.join(FOLDERS)}) or a simulator ({', '.join(simulators())})."
        )
    elif name not in {*methods, *FOLDERS, *simulators()}:
        raise InputError(
            f"{name!r} is no method, kind of data or simulator. 'swarmscope settings' lists them."
        )
    if name in methods:
        printing.show_settings(
            methods[name].summary, methods[name].settings_type, dict(methods[name].defaults)
        )
        for preset, values in methods[name].presets.items():
            changes = ", ".join(f"{key}={value}" for key, value in values.items())
            show(f"--set preset={preset} sets: {changes or 'nothing more'}")
    if name in FOLDERS:
        printing.show_settings("Reading and classifying", kind_named(name).read_settings)
        printing.show_settings("Training", kind_named(name).train_settings)
    if name in simulators():
        printing.show_settings("Simulating", simulators()[name].settings_type)
    return True


def _read_options(options: Namespace, settings: dict[str, Value] | None = None) -> ReadOptions:
    answers = {name: getattr(options, name) for name in ReadOptions.model_fields if name != "settings"}
    return with_answers(None, answers | (dict(options.settings) if settings is None else settings))


def _load(options: Namespace) -> tuple[Dataset, Request]:
    """`--set` keys go to reading or to the request, whichever declares them."""
    from ...engine.workflow.loading import kind_of_sources

    _check_outputs(options, options.paths)
    settings = dict(options.settings) | (
        {"features": options.features} if getattr(options, "features", None) else {}
    )
    with progress("Reading") as monitor:
        if len(options.paths) == 1 and options.paths[0].suffix.casefold() == PROJECT_SUFFIX:
            with engine.Project(options.paths[0], read_only=True) as project:
                dataset = engine.load_project_data(project, jobs=options.jobs, monitor=monitor)
        else:
            reading = {key for kind in all_kinds() for key in kind.read_settings.model_fields} & set(settings)
            if reading:
                reading &= set(
                    kind_of_sources(options.paths, _read_options(options, {})).read_settings.model_fields
                )
            read_options = _read_options(options, {key: settings.pop(key) for key in reading})
            dataset = engine.load(options.paths, read_options, jobs=options.jobs, monitor=monitor)
    _check_outputs(options, dataset.stamps)
    say_notes(dataset.notes)
    say_left_out("Unreadable", dataset.unreadable)
    if dataset.question:
        say(with_option(dataset.question))
    classes: dict[str, tuple[str, ...]] = {}
    for name, labels in getattr(options, "classes", ()):
        classes[name] = classes.get(name, ()) + labels
    asked = {key: getattr(options, key) for key in ("method", "seed", "positive") if hasattr(options, key)}
    return dataset, Request(classes=classes, settings=settings, **asked)


def _check_outputs(
    options: Namespace, inputs: Iterable[Path], protected: tuple[str, ...] = ("csv", "report", "model")
) -> None:
    """Before the work, so that none is lost to a typing slip, and no source file is ever written over."""
    outputs = [path for name in protected if (path := getattr(options, name, None))]
    if (report := getattr(options, "report", None)) and report.suffix.casefold() not in (
        ".pdf",
        ".html",
        ".htm",
    ):
        raise InputError(f"The report cannot be {report.name}: it should end in .pdf or .html.")
    for path in outputs:
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise InputError(
                f"{path} cannot be written: {'it is a folder' if path.is_dir() else 'its folder does not exist'}."
            )
    if existing := [path for path in outputs if path.exists()]:
        side_files = (Path(path) for name in ("labels", "events") if (path := getattr(options, name, None)))
        for source in (*inputs, *side_files):
            if source.exists() and any(source.samefile(path) for path in existing):
                raise InputError(f"{source} is an input, and would be written over. Choose another name.")


def _write(table: Table, options: Namespace) -> None:
    with progress("Writing") as monitor:
        engine.write_table(table, options.csv, monitor)
    if options.json:
        show_json({"path": str(options.csv), "columns": list(table.columns)})
