"""The commands and their options."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_EPILOG = """\
With no command, swarmscope [PATH ...] opens the window on those files, folders or that project.
A SOURCE is a folder (subfolders are classes; a labels.csv overrides that), a zip of one, a table or a project.
Exit status: 0 done, 1 some files unreadable, 2 nothing done."""


def _setting(text: str) -> tuple[str, str | None]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise argparse.ArgumentTypeError(f"{text!r} should be KEY=VALUE")
    return key.strip().replace("-", "_"), value.strip() or None


def _merged_class(text: str) -> tuple[str, tuple[str, ...]]:
    name, equals, members = text.partition("=")
    labels = [
        label.replace("\\,", ",").strip() for label in re.split(r"(?<!\\),", members if equals else name)
    ]
    if not name.strip() or not all(labels):
        raise argparse.ArgumentTypeError(f"{text!r} should be NAME=LABEL or NAME=LABEL,LABEL")
    return name.strip(), tuple(labels)


def _number(text: str) -> float:
    try:
        # 1,000 is as likely a thousand as one, so only other commas are decimal marks.
        return float(text if re.fullmatch(r"\d{1,3},\d{3}", text) else text.replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} should be a number such as 173.61") from None


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"Swarmscope {version('swarmscope')}")
        parser.exit()


_PLACES = "a column, 'file', a level such as 'folder:2', or words such as 'name:1' and 'name:1..3'"
_OPTIONS: dict[str, dict[str, Any]] = {
    "--kind": {
        "choices": ["eeg", "raman", "vna", "table"],
        "help": "the kind of data, if it is not recognised",
    },
    "--rate": {"metavar": "HZ", "type": _number, "help": "the sampling rate, for files that do not say"},
    "--unit": {"help": "the unit, for files that do not say"},
    "--laser": {
        "metavar": "NM",
        "type": _number,
        "help": "the laser's wavelength, for files that do not say",
    },
    "--labels": {"metavar": "FILE", "help": "a sheet with the label of each file or sample"},
    "--events": {"metavar": "FILE", "help": "a list of timed events"},
    "--label": {"metavar": "FROM", "help": f"where the classes are: {_PLACES}"},
    "--target": {"metavar": "COLUMN", "help": "the column of a quantity to predict"},
    "--group": {
        "metavar": "FROM",
        "help": f"who or what was measured, instead of the groups found: {_PLACES}; or 'none'",
    },
    "--class": {
        "metavar": "NAME=A,B",
        "dest": "classes",
        "type": _merged_class,
        "action": "append",
        "default": [],
        "help": "merge labels into a class; labels that no --class names are dropped (repeatable)",
    },
    "--positive": {"metavar": "NAME", "help": "the class that sensitivity refers to"},
    "--features": {"metavar": "NAME", "help": "the feature set"},
    "--set": {
        "metavar": "KEY=VALUE",
        "dest": "settings",
        "type": _setting,
        "action": "append",
        "default": [],
        "help": "change a setting; 'swarmscope settings' lists them (repeatable)",
    },
    "--seed": {
        "metavar": "N",
        "type": int,
        "default": 0,
        "help": "the same seed gives the same result (default 0)",
    },
    "--jobs": {"metavar": "N", "type": int, "help": "threads to use (default: one for each core)"},
    "--json": {"action": "store_true", "help": "print JSON"},
    "--report": {"metavar": "OUT", "type": Path, "help": "write a report, .pdf or .html"},
}
_READING = (
    "--kind",
    "--rate",
    "--unit",
    "--laser",
    "--labels",
    "--events",
    "--label",
    "--target",
    "--group",
    "--set",
    "--jobs",
    "--json",
)
_LEARNING = (*_READING, "--class", "--positive", "--features", "--seed")


def _build() -> tuple[argparse.ArgumentParser, Sequence[str]]:
    parser = argparse.ArgumentParser(
        prog="swarmscope",
        description="From a folder of labelled signals to a verdict on a new one.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, summary: str, shared: Sequence[str] = (), paths: str = ""
    ) -> argparse.ArgumentParser:
        own = commands.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:] + ".", allow_abbrev=False
        )
        if name in ("classify", "evaluate"):
            own.add_argument("model", metavar="MODEL", type=Path)
        if paths:
            own.add_argument("paths", metavar=paths, nargs=1 if name == "export" else "+", type=Path)
        for option in shared:
            own.add_argument(option, **_OPTIONS[option])
        return own

    table: dict[str, Any] = {
        "metavar": "OUT",
        "type": Path,
        "help": "the table to write: .csv, .tsv or .xlsx",
    }
    command("demo", "present the demos full screen").set_defaults(paths=[])
    command("inspect", "say what each file holds", _READING, "PATH")
    command("export", "write one file's numbers, unprocessed", _READING, "PATH").add_argument(
        "--csv", required=True, **table
    )
    events = command("events", "write one recording's events as BIDS has them", _READING, "PATH")
    events.add_argument("--csv", required=True, **table)
    features = command("features", "write the features that training starts from", _LEARNING, "SOURCE")
    features.add_argument("--csv", required=True, **table)
    features.add_argument(
        "--method", metavar="NAME", default="auto", help="the method whose features to write"
    )
    train = command(
        "train", "train a model and measure it on held-out data", (*_LEARNING, "--report"), "SOURCE"
    )
    train.add_argument(
        "--method", metavar="NAME", default="auto", help="'swarmscope settings' lists them (default auto)"
    )
    train.add_argument("--model", metavar="OUT", type=Path, help="save the model")
    train.add_argument("--csv", metavar="OUT", type=Path, help="write each sample's held-out answer")
    compare = command(
        "compare", "run methods on the same folds and budget", (*_LEARNING, "--report"), "SOURCE"
    )
    compare.add_argument(
        "--method", metavar="NAME", dest="methods", action="append", required=True, help="two or more"
    )
    compare.add_argument("--repeats", metavar="N", type=int, default=3, help="how many seeds (default 3)")
    compare.add_argument("--csv", **table)
    evaluate = command(
        "evaluate", "score a saved model on labelled data", (*_READING, "--class", "--report"), "SOURCE"
    )
    evaluate.add_argument("--csv", metavar="OUT", type=Path, help="write each sample's truth and answer")

    classify = command("classify", "give new files a verdict", (*_READING, "--report"), "PATH")
    classify.add_argument("--csv", **table)
    classify.add_argument(
        "--watch", action="store_true", help="go on with files as they appear, until Ctrl+C"
    )
    command("alpha", "measure the alpha rhythm of resting EEG", _READING, "PATH")
    simulate = command("simulate", "write a simulated data set", ("--set", "--seed", "--json"))
    simulate.add_argument("name", metavar="NAME", help="eeg-seizure, eeg-alpha, raman, vna, genes or noise")
    simulate.add_argument("folder", metavar="DIR", type=Path)
    settings = command("settings", "list the methods, or the settings of a method, kind of data or simulator")
    settings.add_argument("name", metavar="NAME", nargs="?")
    return parser, list(commands.choices)


def parse(arguments: list[str]) -> argparse.Namespace:
    parser, commands = _build()
    if not arguments or not (arguments[0] in commands or arguments[0].startswith("-")):
        paths = [Path(argument) for argument in arguments]
        if missing := [path for path in paths if not path.exists()]:
            parser.error(
                f"'{missing[0]}' is neither a file, a folder nor one of the commands: {', '.join(commands)}"
            )
        return argparse.Namespace(command="window", paths=paths)
    options, extra = parser.parse_known_args(arguments)
    # argparse stops collecting paths at the first option, but people also put them after it.
    if extra and (
        options.command in (None, "demo", "export")
        or not hasattr(options, "paths")
        or any(w.startswith("-") for w in extra)
    ):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if options.command is None:
        parser.error("give a command, or nothing to open the window")
    if extra:
        options.paths += map(Path, extra)
    return options
