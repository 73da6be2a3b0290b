"""One function for each command. Each returns whether every file could be read."""

from argparse import Namespace

from ... import engine
from ...engine.base.errors import InputError
from ...engine.base.settings import build_settings, refuse_unknown
from ...engine.data.simulated import NEW_FOLDER
from ...engine.data.table import Table
from ...engine.kind import FOLDERS, kind_named
from ...engine.pipeline.model import HOLDS_ROWS
from ...engine.reporting.as_json import comparison_json, run_json
from . import printing
from .inputs import is_project, load, merged_classes, read_options
from .outputs import check_outputs, guarded, save_result, save_table
from .terminal import progress, say, say_left_out, say_notes, show, show_json, show_table


def inspect(options: Namespace) -> bool:
    with progress("Reading") as monitor:
        entries = engine.inspect(options.paths, read_options(options), jobs=options.jobs, monitor=monitor)
    if options.json:
        show_json(entries)
    else:
        printing.show_contents(entries)
    failed = [entry for entry in entries if "error" in entry]
    if len(failed) == len(entries):
        raise InputError(
            f"{failed[0]['path']}: {failed[0]['error']}" if len(failed) == 1 else "No file could be read."
        )
    return not failed


@guarded
def export(options: Namespace) -> bool:
    save_table(engine.export(options.paths[0], read_options(options)), options)
    return True


@guarded
def events(options: Namespace) -> bool:
    options.kind = "eeg"
    dataset, _ = load(options)
    if len(dataset.samples) != 1:
        raise InputError(f"There are {len(dataset.samples):,} recordings. Name one at a time.")
    save_table(engine.events_table(dataset.samples[0].events), options)
    return not dataset.unreadable


@guarded
def features(options: Namespace) -> bool:
    dataset, request = load(options)
    with progress("Measuring features") as monitor:
        table, left_out = engine.features(dataset, request, jobs=options.jobs, monitor=monitor)
    say_left_out("Left out", left_out)
    save_table(table, options)
    return not dataset.unreadable


@guarded
def train(options: Namespace) -> bool:
    dataset, request = load(options)
    with progress("Training") as monitor:
        run = engine.train(dataset, request, jobs=options.jobs, monitor=monitor)
    say_notes(note for note in run.notes if note not in dataset.notes)
    say_left_out("Left out", run.excluded)
    _give_run(run, options)
    return not dataset.unreadable


@guarded
def evaluate(options: Namespace) -> bool:
    model = engine.load_model(options.model)
    with progress("Evaluating") as monitor:
        shared = {"classes": merged_classes(options), "jobs": options.jobs, "monitor": monitor}
        if is_project(options):
            dataset, request = load(options)
            run = engine.evaluate(model, dataset, prevalence=request.settings.get("prevalence"), **shared)
        else:
            run = engine.evaluate(model, options.paths, read_options(options), **shared)
    check_outputs(options)
    say_notes(run.notes)
    say_left_out("Unreadable", run.provenance.unreadable)
    say_left_out("Left out", run.excluded)
    _give_run(run, options)
    return not run.provenance.unreadable


def _give_run(run: engine.Run, options: Namespace) -> None:
    try:  # files first, since a closed pipe ends the command
        if options.command == "train" and options.model:
            engine.save_model(run.model, options.model)
            say_notes([HOLDS_ROWS] * run.model.holds_rows)
        save_result(run, options)
    finally:
        if options.json:
            show_json(run_json(run))
        else:
            printing.show_run(run)


@guarded
def compare(options: Namespace) -> bool:
    dataset, request = load(options)
    with progress("Comparing") as monitor:
        result = engine.compare(
            dataset, options.methods, request, repeats=options.repeats, jobs=options.jobs, monitor=monitor
        )
    try:
        save_result(result, options)
    finally:
        if options.json:
            show_json(comparison_json(result))
        else:
            printing.show_comparison(result)
    return not dataset.unreadable


@guarded
def classify(options: Namespace) -> bool:
    model = engine.load_model(options.model)
    if options.watch:
        from .watching import watch_folders

        return watch_folders(model, options)
    with progress("Classifying") as monitor:
        judged = engine.classify(
            model, options.paths, read_options(options), jobs=options.jobs, monitor=monitor
        )
    check_outputs(options)
    say_notes(judged.batch.notes)
    try:
        save_result(judged.batch, options)
    finally:
        if options.json:
            show_json([verdict.as_dict() for verdict in judged.verdicts])
        else:
            printing.show_batch(judged.batch)
    if len(judged.dataset.unreadable) == len(judged.verdicts):
        raise judged.dataset.question or InputError("No file could be read.")
    return not judged.dataset.unreadable


def alpha(options: Namespace) -> bool:
    options.kind = "eeg"
    dataset, request = load(options)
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
        for target, declared in methods[name].target_settings.items():
            printing.show_settings(f"\nFor a {target}", declared)
        for preset, values in methods[name].presets.items():
            changes = ", ".join(f"{key}={value}" for key, value in values.items())
            show(f"--set preset={preset} sets: {changes or 'nothing more'}")
    if name in FOLDERS:
        printing.show_settings("Reading and classifying", kind_named(name).read_settings)
        printing.show_settings("Training", kind_named(name).train_settings)
    if name in simulators():
        printing.show_settings("Simulating", simulators()[name].settings_type)
    return True
